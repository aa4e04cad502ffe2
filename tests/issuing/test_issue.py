import hashlib

import numpy as np
import pytest
import scipy.signal

from studio import Audio, StudioError
from studio.audio.read import read_audio
from studio.audio.resample import resample
from studio.audio.write import encode
from studio.errors import AudioError, DamageWarning, IssueError, ModelError, UsageError, WorkspaceError
from studio.models.model import Model
from studio.schemes.keyed.carriers import PERIOD

RATE = 22050
both_ways = pytest.mark.parametrize("way", ["synthesize", "mark"])


def issue(studio, way, samples, rate=RATE, **options):
    return getattr(studio, way)(Audio(np.asarray(samples), rate), user="alice", **options)


def band(samples, rate, low_hz):
    return scipy.signal.sosfiltfilt(scipy.signal.butter(10, low_hz, "high", fs=rate, output="sos"), samples)


@both_ways
def test_a_saved_file_holds_what_was_read_back_and_is_in_the_ledger(studio, speech, tmp_path, way):
    clip, path = issue(studio, way, speech.samples), tmp_path / "out.flac"
    clip.save(path)
    assert np.array_equal(read_audio(path).samples, clip.audio.samples)
    (entry,) = studio.workspace.ledger.files(clip.record.clip_id)
    assert entry.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert studio.verify(path).origin == {"synthesize": "synthesized", "mark": "marked"}[way]
    with pytest.raises(StudioError, match="already exists"):
        clip.save(path)


def test_the_same_request_gives_the_same_clip(studio, speech):
    first, again, other = (studio.synthesize(speech, user="alice", seed=seed) for seed in (0, 0, 1))
    assert first.record == again.record
    assert np.array_equal(first.audio.samples, again.audio.samples)
    assert other.record.clip_id != first.record.clip_id
    assert studio.workspace.ledger.count() == 2


@pytest.mark.parametrize(("rate", "channels", "length"), [(22050, 1, 22051), (48000, 2, 150_001), (8000, 1, 30_000)])
def test_mark_keeps_length_rate_and_channels(studio, speech, rate, channels, length):
    samples = np.tile(resample(speech.samples, RATE, rate)[:, :length], (channels, 1))
    clip = issue(studio, "mark", samples, rate)
    assert (clip.audio.samples.shape, clip.audio.rate) == ((channels, length), rate)
    assert studio.verify(clip.audio).users == ("alice",)


def test_mark_leaves_the_band_above_the_models_alone(studio, speech):
    source = 0.5 * resample(speech.samples[0], RATE, 48000)
    source += 0.003 * np.random.default_rng(0).standard_normal(len(source), np.float32)
    change = issue(studio, "mark", source, 48000).audio.samples[0] - source
    assert band(change, 48000, 13000).std() < 0.02 * band(source, 48000, 13000).std()


def test_a_marked_conversation_traces_as_a_whole_by_channel_and_mixed_down(studio, voices):
    clip = issue(studio, "mark", [voice.samples[0, : 5 * RATE] / 2 for voice in voices[:2]])
    for samples in (clip.audio.samples, clip.audio.samples[1], clip.audio.samples.mean(0)):
        assert studio.verify(Audio(samples, RATE)).verdict == "traced"


@both_ways
def test_digital_silence_stays_silent(studio, speech, way):
    source = speech.samples[0].copy()
    source[2 * RATE : 3 * RATE] = 0
    assert not issue(studio, way, source).audio.samples[0, 2 * RATE + 256 : 3 * RATE - 256].any()


@both_ways
@pytest.mark.parametrize(("dc", "hz"), [(0.1, 60), (0, 35)])
def test_hum_bass_and_dc_pass_around_the_networks(studio, speech, way, dc, hz):
    source = 0.4 * speech.samples[0]
    bass = dc + 0.3 * np.sin(2 * np.pi * hz * np.arange(len(source)) / RATE)
    mel = studio.model().mel
    clean, hummed = (mel(issue(studio, way, source + added).audio.samples[0] - added) for added in (0, bass))
    errors = [np.linalg.norm((made - mel(source))[20:-20]) for made in (clean, hummed)]
    assert errors[1] < 1.3 * errors[0]


@both_ways
def test_room_noise_in_a_long_pause_does_not_loop(studio, speech, way):
    source = np.pad(speech.samples[0], (0, 5 * RATE))
    source += 0.003 * np.random.default_rng(0).standard_normal(len(source), np.float32)
    first, second = issue(studio, way, source).audio.samples[0, -3 * PERIOD : -PERIOD].reshape(2, -1)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.1


@both_ways
def test_full_scale_is_not_clipped(studio, speech, way):
    loud = np.clip(3 * speech.samples / np.abs(speech.samples).max(), -1, 1)
    assert 0.9 < np.abs(issue(studio, way, loud).audio.samples).max() < 0.9995


@both_ways
@pytest.mark.parametrize("length", [1, 300, 3000])
def test_too_short_a_clip_is_told_the_length_needed(studio, speech, way, length):
    with pytest.raises(StudioError, match=r"1 s of clear speech|silent"):
        issue(studio, way, speech.samples[0, RATE : RATE + length])
    assert studio.workspace.ledger.count() == 0


@both_ways
def test_one_word_is_issued_and_traced(studio, speech, way):
    clip = issue(studio, way, speech.samples[0, RATE : RATE + 12000])
    assert studio.verify(clip.audio).users == ("alice",)


@both_ways
def test_silence_is_refused(studio, way):
    with pytest.raises(AudioError, match="silent"):
        issue(studio, way, np.zeros(RATE))


def test_a_model_that_fails_to_mark_issues_nothing(studio, speech, monkeypatch):
    monkeypatch.setattr(Model, "mark_blocks", lambda self, waves, *_: waves)
    with pytest.raises(IssueError, match="not issued"):
        studio.mark(speech, user="alice")
    assert studio.workspace.ledger.count() == 0


@pytest.mark.parametrize(("way", "network"), [("mark", "mark_blocks"), ("synthesize", "synthesize_blocks")])
def test_a_model_that_makes_no_numbers_issues_nothing(studio, speech, monkeypatch, way, network):
    monkeypatch.setattr(Model, network, lambda *_: iter([speech.samples * np.nan]))
    with pytest.raises(ModelError, match="broken"):
        issue(studio, way, speech.samples)
    assert studio.workspace.ledger.count() == 0


def test_a_clip_that_is_mostly_untraceable_is_not_issued(studio, speech):
    buzz = 0.5 * np.sign(np.sin(2 * np.pi * 441 * np.arange(15 * RATE) / RATE))
    with pytest.raises(IssueError, match="steady noise"):
        issue(studio, "mark", np.concatenate([0.2 * speech.samples[0], buzz]))


def test_a_source_that_is_cut_off_is_reported(studio, speech, tmp_path):
    (tmp_path / "cut.wav").write_bytes(encode(speech, ".wav")[:150_000])
    with pytest.warns(DamageWarning, match="cut off"):
        studio.mark(tmp_path / "cut.wav", user="alice", bps=np.int64(200))
    assert studio.workspace.ledger.formats()[0].bps == 200


def test_a_marked_clip_is_not_marked_again(studio, speech):
    with pytest.raises(IssueError, match="mark of alice"):
        studio.mark(studio.synthesize(speech, user="alice").audio, user="bob")


@pytest.mark.parametrize("note", ["", "case 7", "李雷的副本", "🙂🙂", "x" * 22])
def test_a_note_comes_back_exactly(studio, speech, note):
    studio.synthesize(speech, user="bob", bps=500)
    result = studio.verify(studio.synthesize(speech, user="alice", bps=500, note=note).audio)
    assert (result.users, result.note, result.acc) == (("alice",), note, pytest.approx(1, abs=0.01))


def test_wrong_requests_say_what_to_change(studio, speech):
    studio.workspace.users.revoke("bob")
    for options, error, message in [
        ({"user": "nobody"}, WorkspaceError, "nobody"),
        ({"user": "bob"}, WorkspaceError, "revoked"),
        ({"user": "alice", "bps": 150}, UsageError, "100, 200"),
        ({"user": "alice", "note": "hi"}, UsageError, "500 bps"),
        ({"user": "alice", "bps": 500, "note": "李" * 30}, UsageError, r"\d+ bytes"),
        ({"user": "alice", "seed": -1}, UsageError, "seed"),
    ]:
        with pytest.raises(error, match=message):
            studio.synthesize(speech, **options)


def test_cancelling_leaves_nothing(studio, speech):
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        studio.synthesize(speech, user="alice", progress=cancel)
    assert studio.workspace.ledger.count() == 0


@pytest.mark.parametrize("shape", [lambda mel: mel, lambda mel: mel.T, lambda mel: mel.T[None].astype(np.float64)])
def test_a_mel_file_is_synthesized(studio, speech, tmp_path, shape):
    np.save(tmp_path / "mel.npy", shape(np.log(studio.model().mel(speech.samples[0]).clip(min=1e-5))))
    clip = studio.synthesize(tmp_path / "mel.npy", user="alice")
    assert clip.audio.duration_s == pytest.approx(speech.duration_s, abs=0.02)
    assert studio.verify(clip.audio).users == ("alice",)


@pytest.mark.parametrize(
    "stored",
    [np.zeros((64, 200)), np.full((80, 200), -80.0), np.ones((80, 200)), np.full((80, 9), np.nan), np.array([{}])],
    ids=["bands", "decibels", "linear", "nan", "pickle"],
)
def test_other_arrays_are_refused(studio, tmp_path, stored):
    np.save(tmp_path / "mel.npy", stored)
    with pytest.raises(AudioError, match=r"mel\.npy"):
        studio.synthesize(tmp_path / "mel.npy", user="alice")
