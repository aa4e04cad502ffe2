"""Copies that keep nothing of the phase are traced by the envelope layer, under the same rules."""

import numpy as np
import pytest
import torch
from torchaudio.functional import phase_vocoder

from studio import Audio
from studio.audio.resample import resample
from studio.errors import IssueError
from studio.evaluation.bench.forgery import transplant, transplant_envelope
from tests.tracing.waves import RATE, attacked, verify


def rebuilt(samples):
    return attacked(samples, "remel")


def through_a_phase_vocoder(samples, pace, pitch):
    window = torch.hann_window(1024)
    spectrum = torch.stft(torch.tensor(samples), 1024, 256, window=window, return_complex=True)
    spectrum = phase_vocoder(spectrum, pace / pitch, torch.linspace(0, 256 * np.pi, 513)[:, None])
    return resample(torch.istft(spectrum, 1024, 256, window=window).numpy(), RATE * pitch, RATE)


def test_a_rebuilt_excerpt_is_traced_to_its_place(issued):
    result = verify(issued, rebuilt(issued.alice[RATE:]))
    assert (result.verdict, result.users, result.clip_id) == ("traced", ("alice",), issued.clips[0].record.clip_id)
    (segment,) = result.segments
    assert segment.found_by == "envelope"
    assert segment.clip_start_s - segment.start_s == pytest.approx(1, abs=0.03)


def test_a_marked_recording_is_traced_after_the_vocoder_though_its_note_is_lost(studio, speech):
    clip = studio.mark(speech, user="bob", bps=500, note="for Friday")
    result = studio.verify(studio.synthesize_plain(clip.audio))
    assert (result.verdict, result.users, result.bps, result.note) == ("traced", ("bob",), 500, None)


@pytest.mark.parametrize(("pace", "semitones"), [(1, 1), (1, -1), (1.2, 2)])
def test_pitch_and_pace_from_a_phase_vocoder_are_traced_and_measured(issued, pace, semitones):
    result = verify(issued, through_a_phase_vocoder(issued.bob, pace, 2 ** (semitones / 12)))
    assert (result.verdict, result.users) == ("traced", ("bob",))
    segment = max(result.segments, key=lambda one: one.end_s - one.start_s)
    assert segment.speed == pytest.approx(pace, abs=0.01)
    assert segment.pitch_semitones == pytest.approx(semitones, abs=0.3)


def test_a_rebuilt_clip_beside_an_untouched_one_names_both(issued):
    result = verify(issued, np.concatenate([rebuilt(issued.alice), issued.bob]))
    assert [(one.user, one.found_by) for one in result.segments] == [("alice", "envelope"), ("bob", "quick")]
    assert result.segments[0].end_s == pytest.approx(len(issued.alice) / RATE, abs=0.5)


@pytest.mark.parametrize("way", ["synthesize", "mark"])
def test_no_clip_is_made_from_a_rebuilt_copy_of_another_under_any_key(studio, speech, way):
    for_alice = studio.synthesize(speech, user="alice").audio.samples[0]
    studio.workspace.keys.rotate()
    with pytest.raises(IssueError, match="mark of alice"):
        getattr(studio, way)(Audio(rebuilt(for_alice), RATE), user="bob")


def test_speech_made_from_the_mel_of_another_users_clip_names_only_its_own(studio, speech, tmp_path):
    mel = studio.model().mel(studio.synthesize(speech, user="alice").audio.samples[0])
    np.save(tmp_path / "mel.npy", np.log(mel.clip(min=1e-5)))
    for_bob = studio.synthesize(tmp_path / "mel.npy", user="bob")
    result = studio.verify(Audio(rebuilt(for_bob.audio.samples[0]), RATE))
    assert [(one.user, one.verdict) for one in result.segments] == [("bob", "traced")]


@pytest.mark.parametrize("target", [1, 2], ids=["another voice", "the source of her other clip"])
def test_a_copied_envelope_mark_is_a_content_mismatch(issued, voices, target):
    result = verify(issued, transplant_envelope(issued.alice, voices[target].samples[0]))
    assert (result.verdict, result.users) == ("content_mismatch", ())


def test_a_phase_mark_copied_onto_another_users_clip_does_not_pass_for_it(issued):
    result = verify(issued, transplant(issued.studio.model(), issued.alice, rebuilt(issued.bob)))
    assert (result.verdict, result.users) == ("content_mismatch", ("bob",))
