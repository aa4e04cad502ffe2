"""What a lane shows. Built inside jobs, so nothing here imports Qt."""

from dataclasses import dataclass

import numpy as np

from studio.audio.difference import magnitude_difference
from studio.audio.mono import to_mono
from studio.audio.peaks import Waveform
from studio.audio.sound import Audio

MOST_LANES = 4
_AS_LOUD = 0.5
"""A waveform difference with this share of the speech's level needs explaining."""
RESIDUAL_KINDS = {"magnitude": "Magnitude", "waveform": "Waveform"}
RESIDUAL_TIP = (
    "The default model hides its mark in the phase, which the ear hardly notices. Subtracting the waveforms therefore "
    "leaves something as loud as the speech, though the two sound alike. The difference of their magnitudes is closer "
    "to what can be heard."
)


@dataclass(frozen=True)
class Span:
    """A labelled stretch of a lane, or with no length a labelled point."""

    start_s: float
    end_s: float
    text: str
    tone: str


@dataclass(frozen=True, eq=False)
class Lane:
    title: str
    waveform: Waveform
    caption: str = ""
    remark: str = ""
    """A sentence written over the picture."""
    spans: tuple[Span, ...] = ()
    difference: tuple[Waveform, Waveform] | None = None
    """If set, the spectrogram shows the first's level minus the second's."""


def waveform_of(audio: Audio) -> Waveform:
    return Waveform(to_mono(audio), audio.rate)


def residual_lane(title: str, caption: str, changed: Waveform, reference: Waveform, kind: str) -> Lane:
    """What sets `changed` apart from `reference`, as one of RESIDUAL_KINDS."""
    length = min(len(changed.samples), len(reference.samples))
    samples = changed.samples[:length] - reference.samples[:length]
    loud = np.std(samples) > _AS_LOUD * np.std(reference.samples)
    if kind == "magnitude":
        samples = magnitude_difference(changed.samples, reference.samples, changed.rate)
        why = ": the two differ in phase, so their waveforms differ far more than the sound does" if loud else ""
        remark = f"Magnitudes only{why}"
        return Lane(title, Waveform(samples, changed.rate), caption, remark, difference=(changed, reference))
    remark = "Waveform difference" + (": a change of phase is loud here, though it is hard to hear" if loud else "")
    return Lane(title, Waveform(samples, changed.rate), caption, remark)
