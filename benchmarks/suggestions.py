"""Accuracy of folder and tag suggestions on the last 20% of real histories.

usage: python -m benchmarks.suggestions --corpora DIR
"""

import argparse
from pathlib import Path

from benchmarks.measuring import print_table
from themecrawl.classify.recommending.replay import Task, replay
from training.suggestions import read_history


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    corpora = parser.parse_args().corpora
    for task in Task:
        paths = sorted((corpora / task).glob("*.jsonl.gz"))
        replays = [replay(task, read_history(path)).methods for path in paths]
        print_table(
            (f"{task}: {' / '.join(replays[0][0].total)}", *(path.name.partition(".")[0] for path in paths)),
            (
                (row[0].method, *(" / ".join(f"{value:.3f}" for value in one.total.values()) for one in row))
                for row in zip(*replays, strict=True)
            ),
        )


if __name__ == "__main__":
    main()
