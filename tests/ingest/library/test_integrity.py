import json

from themecrawl import Article, Resource, check, train
from themecrawl.ingest.library.schema.resources import contents


def filled(library):
    library.add(Resource(Article(f"https://news.example/{n}", f"Story {n}"), ("A",)) for n in range(3))
    return sorted(library.path.glob("xml/*/*"))


def test_repair_restores_every_file_and_deletes_none(any_library):
    files = filled(any_library)
    before = [file.read_bytes() for file in files]
    files[0].unlink()
    files[1].write_text("<resource")
    files[2].with_name("notes.xml").write_text("mine")

    found = check(any_library)
    assert (len(found.missing), len(found.differing), len(found.surplus), found.is_sound) == (1, 1, 1, False)
    assert check(any_library, repair=True).is_sound
    assert check(any_library).is_sound
    assert [file.read_bytes() for file in files] == before
    assert (any_library.path / "lost+found/notes.xml").read_text() == "mine"


def test_a_damaged_database_is_not_written_over_the_files(any_library):
    files = filled(any_library)
    with any_library.writing() as connection:
        connection.execute(contents.delete().filter_by(resource_id=2))
    found = check(any_library, repair=True)
    assert (found.damage, found.is_sound) == (("Resource 2 has lost its text.",), False)
    assert all(file.exists() for file in files)


def test_the_command_fails_until_the_library_is_repaired(library, cli):
    filled(library)[0].unlink()
    assert "check --repair" in cli("check", exit_code=1).stderr
    assert len(json.loads(cli("check", "--repair", "--json").stdout)["missing"]) == 1
    assert "3 articles" in cli("check").stderr


def test_a_model_with_its_second_half_zeroed_is_found(library, cli):
    library.add(Resource(Article(title=f"{word} story {n}"), (word,)) for n in range(9) for word in ("Wind", "Goal"))
    model = train(library).path
    whole = model.read_bytes()
    model.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    draft = model.with_name(".part-0123abcd-model")
    draft.touch()
    assert model.name in cli("check", "--repair", exit_code=1).stdout
    assert not draft.exists()
