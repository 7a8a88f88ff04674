"""Seeded damage to a sample file. $FUZZ_ROUNDS makes a longer run of it."""

import os
import random

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
SPLINTERS = [
    *(bytes([b]) for b in b"\0\n\r\t\"',;|[]{}<>&\\ \xff/:@%~*$#"),
    *(b" > ", b"\\u0000", b"\\ud800", b"9" * 30, b"null", b"../", b"0001", b"9999"),
]


def damaged_copies(sample, rounds=ROUNDS):
    chance = random.Random(sample)
    for _ in range(rounds):
        data = bytearray(sample)
        for _ in range(chance.randint(1, 3)):
            place, start = chance.randrange(len(data) + 1), chance.randrange(len(sample))
            piece = chance.choice([b"", chance.choice(SPLINTERS), sample[start : start + 12], chance.randbytes(1)])
            data[place : place + chance.choice([0, 1, 1, 6])] = piece
        yield bytes(data)
