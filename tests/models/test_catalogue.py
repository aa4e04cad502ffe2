import shutil

import pytest

from studio.errors import StudioError, UsageError
from studio.models.card import DEFAULT_MODEL, read_card, write_card
from studio.models.catalogue import USER_MODELS, find_model, install_model, list_cards, model_folders
from studio.paths import shipped, user_folder


@pytest.fixture
def make(tmp_path):
    def model(sha256):
        folder = tmp_path / sha256
        write_card(read_card(find_model(None)).model_copy(update={"decoder_sha256": sha256}), folder)
        (folder / "decoder.safetensors").write_text(sha256)
        return folder

    return model


def test_an_installed_model_is_found_by_name_without_its_source(make):
    source = make("a")
    card = install_model(source, "José-1")
    shutil.rmtree(source)
    assert card in list_cards(pytest.fail)
    assert (find_model("José-1") / "decoder.safetensors").read_text() == "a"
    assert not find_model("José-1").is_relative_to(shipped("models"))


@pytest.mark.parametrize("name", ["mine", "MINE", DEFAULT_MODEL])
def test_no_model_takes_the_name_of_another(make, name):
    install_model(make("a"), "mine")
    before = list_cards(pytest.fail)
    with pytest.raises(UsageError, match="already a model named"):
        install_model(make("b"), name)
    assert [install_model(make("b"), name, renumber=True).name for _ in range(2)] == [f"{name}-2"] * 2
    assert [card for card in list_cards(pytest.fail) if card.name != f"{name}-2"] == before


@pytest.mark.parametrize("name", ["", "..", "../up", ".hidden", "two words", "NUL", "aux.2", "x" * 61])
def test_a_name_that_suits_no_folder_is_refused(make, name):
    with pytest.raises(UsageError, match="cannot name a model"):
        install_model(make("a"), name)


def test_a_failed_copy_installs_nothing(make):
    (make("a") / "generator.safetensors").mkdir()
    with pytest.raises(StudioError, match="Cannot"):
        install_model(make("a"), "mine")
    assert "mine" not in model_folders()


def test_damaged_and_clashing_models_are_reported_and_the_rest_listed(make):
    good = list_cards(pytest.fail)
    home = user_folder(USER_MODELS)
    for name in ("renamed", "damaged", DEFAULT_MODEL):
        shutil.copytree(make("a"), home / name)
    (home / "damaged/card.json").write_text("{")
    problems = []
    *cards, renamed = list_cards(problems.append)
    assert (cards, renamed.name, renamed.default) == (good, "renamed", False)
    assert len(problems) == 2
    assert find_model(DEFAULT_MODEL).is_relative_to(shipped("models"))


def test_a_name_that_is_also_another_models_folder_must_be_spelt_out(make, tmp_path, monkeypatch):
    install_model(make("a"), "b")
    monkeypatch.chdir(tmp_path)
    other = make("b")
    with pytest.raises(UsageError, match="names two models"):
        find_model("b")
    assert find_model("./b") == other.resolve()


def test_what_a_killed_install_left_is_no_model_and_is_cleared(make):
    left = shutil.copytree(make("a"), user_folder(USER_MODELS) / ".installing-1")
    assert left not in model_folders().values()
    install_model(make("a"), "mine")
    assert not left.exists()
