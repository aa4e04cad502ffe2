import tempfile
from dataclasses import replace

import numpy as np
import pytest

from studio import Studio
from studio.attacks.chain import apply_chain
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.errors import AudioError, IssueError, UsageError
from studio.evaluation.bench import registry, trial
from studio.evaluation.bench.results import WHOLE_CORPUS
from studio.models.card import Card


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with Studio.open(tmp_path_factory.mktemp("bench") / "workspace") as studio:
        yield lambda *arguments, **options: studio.bench(*arguments, **{"trials": 1, "seed": 0} | options)
        assert not studio.path.exists()


@pytest.fixture
def data(tmp_path, speech):
    write_audio(Audio(speech.samples[:, : 3 * speech.rate], speech.rate), tmp_path / "data" / "ljspeech" / "a.wav")
    return tmp_path / "data"


def column(result, measure):
    rows = result.rows_of(WHOLE_CORPUS)
    return {row.condition.title: row.figures[measure].value for row in rows if measure in row.figures}


def test_fidelity_has_the_three_pairings_and_mark(bench, data):
    result = bench("fidelity", data)
    assert len(column(result, "stoi")) == 4
    assert min(column(result, "stoi").values()) > 0.85
    assert list(column(result, "acc")) == ["Synth against plain", "Synth against natural", "Mark against natural"]
    assert min(column(result, "acc").values()) > 0.9
    assert max(*column(result, "repeat_pause").values(), *column(result, "repeat_noise").values()) < 0.1
    assert result.rows[2].paper["pesq"] == 3.1265


def test_a_model_that_cannot_mark_has_no_such_row(bench, data, monkeypatch):
    monkeypatch.setattr(Card, "can_mark", False)
    assert list(column(bench("speed", data), "speed")) == ["Synth", "Verify, marked", "Verify, unmarked"]


def test_capacity_falls_with_the_rate_and_with_noise(bench, data):
    result = bench("capacity", data, bps=[2000, 100])
    clean, noisy = column(result, "acc"), column(result, "acc_noise")
    assert clean["100 bps"] > 0.9
    assert 0.5 < noisy["2000 bps"] < min(noisy["100 bps"], clean["2000 bps"])


def test_attacks_are_measured_on_attacked_audio(bench, data):
    result = bench("attacks", data)
    stoi, acc = column(result, "stoi_attacked"), column(result, "acc")
    assert stoi["GN 5 dB"] < stoi["GN 20 dB"] < stoi["Clean"]
    assert (len(acc), acc["GN 5 dB"] <= acc["Clean"]) == (28, True)


def test_the_papers_100_bps_figures_do_not_stand_beside_another_rate(bench, data):
    [row] = bench("attacks", data, bps=[500], only=["gn 5"]).rows
    assert (row.condition.title, row.published) == ("GN 5 dB", ())


def test_each_clip_through_a_channel_is_counted_once(bench, data, monkeypatch):
    def note(audio, steps, seed):
        applied.extend(map(str, steps))
        return apply_chain(audio, steps, seed)

    applied, file = [], data / "ljspeech" / "a.wav"
    monkeypatch.setattr(trial, "apply_chain", note)
    result = bench("channels", data, music=[data], rooms=[file], only=["synth:", "mark: nothing"])
    assert {f"music:file={file}", f"reverb:file={file}"} < set(applied)
    assert column(result, "traced")["Synth: Nothing"] == column(result, "traced")["Mark: Nothing"] == 1
    assert {sum(figure.count or 0 for figure in row.figures.values()) for row in result.rows} == {1}


def test_a_wrong_name_is_never_counted_as_traced(bench, data, monkeypatch):
    def blame(*arguments):
        result = verify(*arguments)
        segments = tuple(replace(segment, user="user-7") for segment in result.segments)
        return replace(result, users=("user-7",), segments=segments)

    verify = registry.verify
    monkeypatch.setattr(registry, "verify", blame)
    result = bench("channels", data, only=["synth: nothing"])
    assert [*column(result, "traced").values(), *column(result, "wrong_user").values()] == [0, 1]
    result = bench("collusion", data, bps=[100])
    assert [set(column(result, name).values()) for name in ("one_named", "wrong_user")] == [{0}, {1}]
    assert column(bench("false-matches", data, bps=[100]), "innocent")["Marked speech, limit 0.1"] == 1


def test_unmarked_and_foreign_audio_is_no_mark(bench, data):
    marks = column(bench("false-matches", data), "any_mark")
    assert [count for title, count in marks.items() if title.endswith("1e-06")] == [0, 0, 0]


def test_a_seed_repeats_the_speech_but_never_a_key_or_a_message(bench, monkeypatch):
    def embed(self, bps):
        made.append((self.natural.samples.tobytes(), self.seed, real(self, bps)))
        return made[-1][2]

    made, real = [], trial.Trial.embed
    monkeypatch.setattr(trial.Trial, "embed", embed)
    for _ in range(2):
        bench("noise", only=["PN 0.1"])
    first, second = made
    assert first[:2] == second[:2]
    assert first[2].key != second[2].key
    assert (first[2].bits != second[2].bits).any()


def test_subfolders_are_reported_apart_and_bad_files_are_skipped(bench, data, speech):
    stereo = np.repeat(speech.samples[:, : 3 * speech.rate], 2, axis=0)
    write_audio(Audio(stereo, 16000), data / "LibriTTS" / "19" / "b.flac")
    write_audio(Audio(stereo[:, :9000], 16000), data / "LibriTTS" / "short.wav")
    (data / "LibriTTS" / "19" / "b.txt").write_text("A transcript is no fault.")
    (data / "LibriTTS" / "broken.wav").write_text("Not audio.")
    result = bench("attacks", data, trials=3, only=["clean"])
    assert (result.corpora, result.files) == ([WHOLE_CORPUS, "LibriTTS", "ljspeech"], 2)
    assert [row.published[0].corpus for row in result.rows] == ["LJSpeech", "LibriTTS", "LJSpeech"]
    assert result.rows[0].trials == result.rows[1].trials + result.rows[2].trials == 3
    assert sorted(result.skipped) == [str(data / "LibriTTS" / name) for name in ("broken.wav", "short.wav")]


def test_a_folder_with_nothing_usable_is_an_error(bench, tmp_path):
    (tmp_path / "a.wav").touch()
    with pytest.raises(AudioError, match=r"None of the 1 files.*empty"):
        bench("speed", tmp_path)


def test_clips_that_are_refused_are_counted(bench, data, monkeypatch):
    def refuse(*arguments):
        raise IssueError("Not read back.")

    monkeypatch.setattr(registry.Issuer, "synthesize", refuse)
    assert bench("fidelity", data).refused == bench("notes", data, only=["noise 20"]).refused == 1
    with pytest.raises(IssueError, match="nothing to measure"):
        bench("channels", data, only=["synth:"])


def test_cancelling_leaves_no_workspace_behind(bench, data, tmp_path, monkeypatch):
    def cancel(share):
        if any(scratch.iterdir()):
            raise KeyboardInterrupt

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(KeyboardInterrupt):
        bench("channels", data, progress=cancel)
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("suite", "options", "message"),
    [
        ("table", {}, "no suite"),
        ("noise", {"trials": 0}, "1 to 100,000 trials"),
        ("noise", {"seed": -1}, "seed"),
        ("noise", {"bps": [100, 500]}, "one rate"),
        ("capacity", {"bps": [150]}, "no rate of 150"),
        ("channels", {"only": ["vinyl"]}, "no attack with 'vinyl'"),
        ("notes", {"bps": [100]}, "300 bps"),
        ("speed", {"music": ["a.wav"]}, "no use for"),
        ("speed", {"data": "nowhere"}, "no folder"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(bench, suite, options, message):
    with pytest.raises(UsageError, match=message):
        bench(suite, **options)


def test_no_copied_mark_is_traced(bench):
    result = bench("copies")
    assert list(column(result, "file_traced").values()) == [0] * 10
    assert column(result, "content_mismatch")["Onto the same voice"] == 1
    assert column(result, "traced")["Honest: MP3 32 kbps"] == 1


def test_tampering_shows_what_passes_and_what_does_not(bench, data):
    passed = column(bench("tampering", data), "passed")
    assert (passed["Moved back onto its own source"], passed["0.3 s replaced, with the mark"]) == (1, 0)


@pytest.mark.parametrize(
    ("suite", "measure", "rows"), [("splices", "located", 6), ("notes", "note", 6), ("collusion", "one_named", 8)]
)
def test_splices_notes_and_colluders_are_found_and_nobody_else(bench, suite, measure, rows):
    result = bench(suite)
    assert list(column(result, measure).values()) == [1] * rows
    assert not any(column(result, "wrong_user").values())


def test_trials_that_reuse_clips_issue_each_once(bench, data, monkeypatch):
    issued, real = [], registry.Registry.issue
    monkeypatch.setattr(
        registry.Registry, "issue", lambda *given, **options: issued.append(1) or real(*given, **options)
    )
    assert (bench("notes", data, trials=3, only=["noise 20"]).trials, len(issued)) == (3, 2)
