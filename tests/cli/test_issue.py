import hashlib
from pathlib import Path

import pytest

from studio import Audio
from studio.audio.read import read_audio
from studio.audio.write import write_audio


@pytest.mark.parametrize(("command", "origin"), [("synth", "synthesized"), ("mark", "marked")])
def test_an_issued_clip_is_in_the_ledger_and_traces(run_json, enrolled, command, origin):
    [clip] = run_json(f"{command} speech.flac --user alice -o out.wav")
    expected = {"input": "speech.flac", "output": "out.wav", "user": "alice", "bps": 100, "key_version": 1}
    assert clip.items() >= expected.items()
    assert (len(clip["bits"]), set(clip["bits"])) == (100, {"0", "1"})
    assert [record["clip_id"] for record in run_json("clips list --user alice")] == [clip["clip_id"]]
    assert run_json("extract out.wav --bps 100") == [{"file": "out.wav", "bits": clip["bits"]}]
    [result] = run_json("verify out.wav")
    assert (result["verdict"], result["users"], result["origin"]) == ("traced", ["alice"], origin)
    assert (result["clip_id"], result["model"]) == (clip["clip_id"], clip["model"])
    assert result["sha256"] == hashlib.sha256(Path("out.wav").read_bytes()).hexdigest()


def test_a_note_comes_back(run, enrolled):
    run("synth speech.flac --user bob --bps 500 --note '案件 7' -o out.flac")
    assert "Note: 案件 7" in run("verify out.flac").stdout


def test_plain_needs_no_workspace(run_json):
    [result] = run_json("synth speech.flac --plain -o out.wav")
    assert (result["user"], Path("out.wav").exists(), Path("home").exists()) == (None, True, False)


def test_plain_speech_from_an_issued_clip_is_not_called_unmarked(run, run_json, enrolled):
    run("synth speech.flac --user alice -o alice.wav")
    assert "no mark added" in run("synth alice.wav --plain -o plain.wav").stdout
    assert run_json("verify plain.wav")[0]["users"] == ["alice"]


def test_text_is_spoken_in_the_chosen_voice_and_marked(run_json, enrolled, monkeypatch):
    spoken = []

    def speak(text, voice, progress):
        spoken.append((text, voice))
        return read_audio(Path("speech.flac"))

    monkeypatch.setattr("studio.audio.text_to_speech.speak", speak)
    [clip] = run_json("synth --text 'Hello there' --voice john --user alice -o out/")
    assert (spoken, clip["user"], Path("out/text.wav").exists()) == ([("Hello there", "john")], "alice", True)


def test_a_bad_input_does_not_stop_the_batch(run, enrolled):
    Path("empty.wav").touch()
    result = run("synth empty.wav speech.flac --user alice -o out", 1)
    assert "is empty" in result.stderr
    assert "issued to alice" in result.stdout
    assert list(Path("out").iterdir()) == [Path("out/speech.wav")]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("synth speech.flac", 2, "--user ID or --plain"),
        ("synth speech.flac --user alice --plain", 2, "--user ID or --plain"),
        ("synth speech.flac --plain --bps 100", 2, "makes no mark"),
        ("synth speech.flac --user alice --text hello", 2, "INPUT files or --text"),
        ("synth speech.flac --user alice --voice john", 2, "goes with --text"),
        ("synth speech.flac --user alice --bps 123", 2, "123"),
        ("synth speech.flac --user alice --note hello", 2, "note"),
        ("synth speech.flac --user alice --model none", 2, "no model"),
        ("synth speech.flac --user alice --device abacus", 2, "no device"),
        ("synth speech.flac --user carol", 1, "no user 'carol'"),
        ("mark speech.flac --user bob", 1, "revoked"),
        ("synth speech.flac --user bob --user alice", 2, "one --user"),
        ("mark speech.flac --user bob --user alice", 2, "one --user"),
        ("mark speech.flac", 2, "--user"),
        ("mark speech.flac --user alice --manifest jobs.csv", 2, "either --user"),
        ("synth --manifest jobs.csv", 2, "Cannot read jobs.csv"),
    ],
)
def test_a_mistake_is_explained_and_issues_nothing(run, run_json, enrolled, line, status, message):
    run("users revoke bob")
    assert message in run(f"{line} -o out.wav", status).stderr
    assert (Path("out.wav").exists(), run_json("clips list")) == (False, [])


def test_a_manifest_is_issued_once_and_the_ledger_shows_who_got_which_file(run, run_json, enrolled):
    Path("jobs.csv").write_text("User;Input\nalice;\nbob;absent.wav\nbob;\n")
    line = "synth speech.flac --manifest jobs.csv --bps 200 -o out"
    first = run_json(line, 1)
    assert [(row["line"], row["user"], row.get("output"), row.get("bps")) for row in first] == [
        (2, "alice", str(Path("out/speech-alice.wav")), 200),
        (3, "bob", None, None),
        (4, "bob", str(Path("out/speech-bob.wav")), 200),
    ]
    assert "0 issued, 2 there already, 1 failed" in run(line, 1).stderr

    sha256 = hashlib.sha256(Path("out/speech-bob.wav").read_bytes()).hexdigest()
    for wanted in ("--user bob", "--search H-BOB", f"--search {sha256}", f"--search {first[2]['clip_id'][:8]}"):
        [clip] = run_json(f"clips list --since 2020-01-01 {wanted}")
        assert (clip["user"], clip["files"], clip["sha256"]) == ("bob", ["speech-bob.wav"], [sha256])
    assert run_json("clips list --since 2999-01-01") == run_json("clips list --search %") == []
    assert "speech-alice.wav" in run("clips list").stdout


@pytest.mark.parametrize("command", ["synth", "mark"])
def test_neither_the_input_nor_an_existing_output_is_touched(run, run_json, enrolled, command):
    original = Path("speech.flac").read_bytes()
    Path("out.wav").write_text("mine")
    assert "also an input" in run(f"{command} speech.flac --user alice -o ./speech.flac --overwrite", 2).stderr
    assert "already exists" in run(f"{command} speech.flac --user alice -o out.wav", 2).stderr
    assert (Path("speech.flac").read_bytes(), Path("out.wav").read_text()) == (original, "mine")
    assert run_json("clips list") == []


@pytest.mark.parametrize("command", ["synth", "mark"])
def test_silence_and_too_short_a_clip_leave_no_file(run, run_json, enrolled, command):
    speech = read_audio(Path("speech.flac"))
    write_audio(Audio(0 * speech.samples, speech.rate), Path("in/silence.wav"))
    write_audio(Audio(speech.samples[:, 9000:9001], 48000), Path("in/sample.wav"))
    write_audio(Audio(speech.samples[:, 9000:9002], 192_000), Path("in/samples.wav"))
    write_audio(Audio(speech.samples[:, 9000:12000], speech.rate), Path("in/short.wav"))
    errors = [row["error"] for row in run_json(f"{command} in --user alice -o out", 1)]
    assert ["silent" in error or "1 s of clear speech" in error for error in errors] == [True] * 4
    assert (Path("out").exists(), run_json("clips list")) == (False, [])
