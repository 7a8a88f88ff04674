import zipfile

import psutil
import pytest

from tests.classify.themed import resources
from tests.damage import damaged_copies
from themecrawl import ThemecrawlError, check, load_model, train
from themecrawl.api.models.files import model_path


@pytest.fixture(params=["auto", "3", "0.1.0"])
def saved(request, library, fixtures):
    if request.param == "0.1.0":
        zipfile.ZipFile(fixtures / "libraries" / "0.1.0.zip").extract("models/classifier.model", library.path)
    else:
        library.add(resources(20, split="train"))
        train(library, request.param)
    return model_path(library)


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_model_whose_end_is_zeroed_is_refused_and_reported(library, saved, kept):
    whole = saved.read_bytes()
    assert check(library).is_sound
    saved.write_bytes(whole[: int(kept * len(whole))].ljust(len(whole), b"\0"))
    with pytest.raises(ThemecrawlError, match=r"is damaged\. Run `themecrawl train`"):
        load_model(library)
    assert not check(library).is_sound


def test_a_fuzzed_model_is_refused_or_answers_the_same(library):
    library.add(resources(20, split="train"))
    path = train(library).path
    wanted = load_model(library).classify(["the umpire"])
    for damaged in damaged_copies(path.read_bytes()):
        path.write_bytes(damaged)
        try:
            assert load_model(library).classify(["the umpire"]) == wanted
        except ThemecrawlError:
            continue


def test_a_loaded_model_keeps_no_hold_on_its_file(library, saved):
    """Windows cannot replace a file that is open or mapped."""
    model = load_model(library)
    process = psutil.Process()
    assert str(saved) not in {held.path for held in (*process.open_files(), *process.memory_maps())}
    assert model.classify(["the umpire"])
