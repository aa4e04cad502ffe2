import shutil
from pathlib import Path

import numpy as np
import pytest

from studio.attacks.catalogue import ATTACKS
from studio.attacks.presets import PRESETS
from studio.audio.read import read_audio


def test_a_chain_is_applied_in_order(run_json):
    [result] = run_json("attack speech.flac --apply invert --apply gain:db=-20 -o out.flac")
    assert (result["output"], result["steps"]) == ("out.flac", ["invert", "gain:db=-20"])
    assert np.allclose(read_audio(Path("out.flac")).samples, -0.1 * read_audio(Path("speech.flac")).samples, atol=1e-4)


def test_the_seed_fixes_the_damage(run):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"attack speech.flac --preset phone-call --seed {seed} -o {name}.wav")
    assert Path("a.wav").read_bytes() == Path("b.wav").read_bytes() != Path("c.wav").read_bytes()


def test_the_list_has_every_attack_and_preset(run, run_json):
    assert [entry["name"] for entry in run_json("attack --list")] == [*ATTACKS, *PRESETS]
    assert "noise:snr_db=20" in run("attack --list").stdout


def test_a_bad_input_does_not_stop_the_batch(run_json):
    Path("text.wav").write_text("not audio")
    results = run_json("attack text.wav absent.wav speech.flac --apply invert -o out", 1)
    assert ["error" in result for result in results] == [True, True, False]
    assert list(Path("out").iterdir()) == [Path("out/speech.wav")]


@pytest.mark.parametrize("arguments", ["speech.flac -o out/", "in -o out"])
def test_a_trailing_slash_or_an_input_folder_makes_out_a_folder(run, arguments):
    Path("in").mkdir()
    shutil.copy("speech.flac", "in")
    run(f"attack {arguments} --apply invert")
    assert Path("out/speech.wav").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("speech.flac SPEECH.mp3 --apply invert -o out", "would both be saved"),
        ("speech.flac --apply invert -o ./speech.flac --overwrite", "also an input"),
        ("speech.flac --apply music:file=old.wav -o old.wav --overwrite", "also an input"),
        ("speech.flac old.flac --apply invert -o .", "old.wav already exists"),
        ("speech.flac --apply invert -o old.wav/", "not a folder"),
        ("speech.flac --apply invert -o out.mp3", ".wav or .flac"),
        ("speech.flac --apply nois -o out.wav", "no attack"),
        ("speech.flac --preset none -o out.wav", "no preset"),
        ("speech.flac -o out.wav", "--apply or --preset"),
        ("speech.flac --apply invert", "--out"),
        ("--apply invert -o out.wav", "INPUT"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(run, arguments, message):
    Path("old.wav").write_text("mine")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(f"attack {arguments}", 2).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_output_is_replaced_when_asked(run):
    Path("old.wav").write_text("mine")
    run("attack speech.flac --apply invert -o old.wav --overwrite")
    assert Path("old.wav").read_bytes().startswith(b"RIFF")
