import hashlib
import tracemalloc

import numpy as np
import pytest
import soundfile

from studio import Studio
from studio.audio.resample import resample
from studio.errors import WorkspaceError
from studio.schemes.keyed.carriers import PERIOD
from tests.tracing.waves import RATE, attacked, verify


def silence(seconds):
    return np.zeros(round(seconds * RATE), np.float32)


def spans(result):
    return [(segment.user, segment.start_s, segment.end_s) for segment in result.segments]


def test_a_saved_clip_is_traced_to_its_user_model_and_content(issued, tmp_path):
    clip, path = issued.clips[0], tmp_path / "李 é.WAV"
    clip.save(path)
    result = issued.studio.verify(path).to_json()
    assert result["sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
    assert (result["verdict"], result["users"], result["acc"]) == ("traced", ("alice",), 1)
    for name in ("model", "bps", "key_version", "clip_id", "origin", "issued_at", "bits"):
        assert result[name] == clip.to_json()[name]
    assert -22 < result["log10_p"] < -15
    assert result["hypotheses"] >= 1000


@pytest.mark.parametrize(
    "chain",
    [
        "invert gain:db=-40",
        "trim noise:snr_db=10",
        "music:snr_db=10",
        "mp3:kbps=32",
        "aac:kbps=32",
        "opus:kbps=16",
        "phone",
        "noise:snr_db=20 denoise",
        "cuts",
        "echo",
        "hum:snr_db=-10",
        "paper-pink",
    ],
)
def test_everyday_damage_is_traced(issued, chain):
    for user, samples in (("alice", issued.alice), ("bob", issued.bob)):
        result = verify(issued, attacked(samples, chain))
        assert (result.verdict, result.users) == ("traced", (user,))


@pytest.mark.parametrize("trimmed", [1, 10, 9736, 50_000])
def test_a_trimmed_clip_is_placed_in_its_original(issued, trimmed):
    (segment,) = verify(issued, issued.alice[trimmed:]).segments
    assert (segment.verdict, segment.clip_id) == ("traced", issued.clips[0].record.clip_id)
    assert segment.clip_start_s - segment.start_s == pytest.approx(trimmed / RATE, abs=0.002)


@pytest.mark.parametrize(
    ("rate", "form", "subtype"),
    [
        (8000, "WAV", "ULAW"),
        (16000, "WAV", "PCM_U8"),
        (44100, "MP3", None),
        (48000, "OGG", "OPUS"),
        (192000, "RF64", "FLOAT"),
    ],
)
def test_other_formats_and_rates_are_traced(issued, tmp_path, rate, form, subtype):
    soundfile.write(tmp_path / "clip", resample(issued.alice, RATE, rate), rate, subtype, format=form)
    assert issued.studio.verify(tmp_path / "clip").users == ("alice",)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: [x, -x],
        lambda x: [0 * x, x],
        lambda x: x * 1.3 / np.abs(x).max(),
        lambda x: x + 0.3,
        lambda x: x * 1e-6,
    ],
    ids=["opposed channels", "one channel", "over full scale", "dc", "very quiet"],
)
def test_odd_levels_and_channels_are_traced(issued, change):
    result = verify(issued, change(issued.alice))
    assert (result.verdict, result.users) == ("traced", ("alice",))


def test_each_channel_names_its_own_user(issued):
    result = verify(issued, [issued.alice[: 5 * RATE], issued.bob[: 5 * RATE]])
    assert {(segment.channel, segment.user) for segment in result.segments} == {(0, "alice"), (1, "bob")}


def test_two_users_speaking_at_once_are_both_named(issued):
    result = verify(issued, sum(x[: 6 * RATE] / x.std() for x in (issued.alice, issued.bob)))
    assert (result.verdict, set(result.users)) == ("traced", {"alice", "bob"})


@pytest.mark.parametrize("start_s", [12, 28])
def test_a_short_mark_in_a_long_recording_gets_its_span(issued, voices, start_s):
    long = np.concatenate([voice.samples[0] for voice in voices] * 3)
    long[start_s * RATE : (start_s + 3) * RATE] = issued.alice[RATE : 4 * RATE]
    result = verify(issued, long)
    ((user, start, end),) = spans(result)
    assert f"{end - start:.1f} s of its {len(long) / RATE:.1f} s" in result.reason
    assert (user, start, end) == ("alice", pytest.approx(start_s, abs=0.5), pytest.approx(start_s + 3, abs=0.5))


def test_a_splice_gets_a_span_for_each_user(issued, voices):
    pieces = [issued.alice, voices[3].samples[0], issued.bob]
    first, second = spans(verify(issued, np.concatenate([piece[RATE : 4 * RATE] for piece in pieces])))
    assert first == ("alice", pytest.approx(0, abs=0.5), pytest.approx(3, abs=0.5))
    assert second == ("bob", pytest.approx(6, abs=0.5), pytest.approx(9, abs=0.5))


def test_words_put_into_a_clip_are_left_out_of_its_spans(issued, voices):
    edited = issued.alice.copy()
    edited[2 * RATE : 3 * RATE] = voices[2].samples[0, RATE : 2 * RATE]
    found = spans(verify(issued, edited))
    assert found
    assert not any(start < 2.5 < end for _, start, end in found)


@pytest.mark.parametrize("level_db", [-6, -12])
def test_a_quieter_user_in_a_mix_is_no_mismatch(issued, level_db):
    alice, bob = (x[: 6 * RATE] / x.std() for x in (issued.alice, issued.bob))
    result = verify(issued, alice + bob * 10 ** (level_db / 20))
    assert (result.verdict, result.users[0]) == ("traced", "alice")


def test_crosstalk_between_channels_is_no_mismatch(issued, voices):
    alice = issued.alice[: 6 * RATE]
    for other, users in ((issued.bob, {"alice", "bob"}), (voices[3].samples[0], {"alice"})):
        result = verify(issued, [alice + 0.03 * other[: 6 * RATE], other[: 6 * RATE] + 0.03 * alice])
        assert (result.verdict, set(result.users)) == ("traced", users)


@pytest.mark.parametrize("over_s", [0.08, 0.15, 0.3])
def test_a_sliver_past_the_edge_of_a_stretch_is_no_mismatch(issued, over_s):
    piece = attacked(issued.alice, "noise:snr_db=15")[: 4 * RATE]
    before = np.zeros(30 * PERIOD - len(piece) + round(over_s * RATE), np.float32)
    assert verify(issued, np.concatenate([before, piece, silence(12)])).verdict == "traced"


@pytest.mark.parametrize("periods", [[0, 1, 2, 4, 5], [0, 1, 2] * 3, [3, 4, 5, 0, 1, 2]], ids=["cut", "loop", "swap"])
def test_edits_of_whole_periods_are_traced_piece_by_piece(issued, periods):
    result = verify(issued, issued.alice[: 6 * PERIOD].reshape(6, -1)[periods].ravel())
    assert result.verdict == "traced"
    assert len(result.segments) == 1 + np.count_nonzero(np.diff(periods) != 1)


def test_digital_silence_changes_nothing(issued):
    noisy = attacked(issued.alice, "noise:snr_db=5")
    padded = np.concatenate([silence(4), noisy[: 3 * RATE], silence(3), noisy[3 * RATE :], silence(5)])
    assert verify(issued, noisy).users == verify(issued, padded).users == ("alice",)


def test_a_file_that_is_cut_off_is_examined_and_called_damaged(issued, tmp_path):
    path = tmp_path / "cut.wav"
    issued.clips[0].save(path)
    path.write_bytes(path.read_bytes()[:150_001])
    result = issued.studio.verify(path)
    assert result.users == ("alice",)
    assert result.damage in result.reason


def test_nothing_of_ours_is_no_mark(issued, studio, speech):
    time = np.arange(5 * RATE) / RATE
    sounds = [
        speech.samples[0],
        studio.synthesize_plain(speech).samples[0],
        studio.synthesize(speech, user="alice").audio.samples[0],
        attacked(speech.samples[0], "music:snr_db=-20"),
        np.sin(2 * np.pi * 440 * time),
        np.full(RATE, 0.5),
        *(np.tile(np.random.default_rng(0).standard_normal(period), 5) for period in (RATE, 21504)),
    ]
    assert [verify(issued, sound).verdict for sound in sounds] == ["no_mark"] * len(sounds)


def test_our_pilots_with_nobodys_tag_are_an_unknown_user(issued, speech):
    record = issued.clips[0].record
    key = issued.studio.workspace.keys.derive(record.key_version, "carriers", record.model_id)
    marked = issued.studio.model().embed(speech, np.random.default_rng(0).random(100) < 0.5, key)
    result = issued.studio.verify(marked)
    assert (result.verdict, result.users, result.model) == ("unknown_user", (), record.model)


@pytest.mark.parametrize(
    ("samples", "cause"), [(silence(2), "silence"), (silence(0.1) + 0.1, "too short"), (silence(1) + np.nan, "NaN")]
)
def test_sound_that_cannot_be_examined_is_unusable(issued, samples, cause):
    result = verify(issued, samples)
    assert result.verdict == "unusable"
    assert cause in result.reason


def test_files_that_cannot_be_read_are_unusable(issued, tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    (tmp_path / "empty.wav").touch()
    verdicts = [issued.studio.verify(tmp_path / name).verdict for name in ("text.wav", "empty.wav", "missing.wav", ".")]
    assert verdicts == ["unusable"] * 4


def test_without_a_workspace_there_is_no_verdict(tmp_path, speech):
    with pytest.raises(WorkspaceError, match="no workspace"):
        Studio.open(tmp_path / "none").verify(speech)


def test_rate_and_key_version_are_found_without_being_told(studio, speech):
    clips = []
    for bps in studio.model().card.bps:
        clips.append(studio.synthesize(speech, user="alice", bps=bps))
        if bps in (200, 500):
            studio.workspace.keys.rotate()
    studio.workspace.users.revoke("alice")
    for clip in clips:
        result, record = studio.verify(clip.audio), clip.record
        assert (result.clip_id, result.bps, result.key_version) == (record.clip_id, record.bps, record.key_version)
        assert studio.extract(clip.audio, bps=record.bps).bits == result.reading.bits


def test_a_relaxed_limit_still_holds(issued, voices):
    """Each piece is a fresh draw of soft bits against the same thousand tags."""
    speech = np.concatenate([voice.samples[0] for voice in voices])
    pieces = [speech[start : start + RATE] for start in range(0, len(speech) - RATE, RATE // 4)]
    named = [any(segment.user for segment in verify(issued, piece, limit=0.1).segments) for piece in pieces]
    assert np.mean(named) <= 0.1


def test_memory_does_not_grow_with_length(issued, tmp_path):
    peaks, shares = [], []
    for repeats in (12, 48):
        soundfile.write(tmp_path / "long.wav", np.tile(issued.alice, repeats), RATE)
        tracemalloc.start()
        assert issued.studio.verify(tmp_path / "long.wav", progress=shares.append).verdict == "traced"
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
    assert len(shares) > 10
