"""The Compare tab's work, free of Qt: one utterance several ways, attacked alike and matched in level."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from studio.api import Studio
from studio.attacks.chain import apply_chain
from studio.audio.mono import mono_at, to_mono
from studio.audio.peaks import Waveform
from studio.audio.sound import Audio, Samples
from studio.gui.lanes.content import Lane, residual_lane
from studio.gui.rack.state import Setup
from studio.gui.source.request import Request
from studio.issuing.clip import Clip
from studio.progress import Progress, part
from studio.tracing.note import note_capacity_bytes

HIGHEST_PEAK = 0.98
PLAIN = 1
"""The index of the unmarked synthesis, which residuals are taken against."""


@dataclass(frozen=True, eq=False)
class Version:
    title: str
    caption: str
    audio: Audio
    clip: Clip | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    request: Request
    versions: tuple[Version, ...]
    """Natural, plain, then one for each rate. All have the model's sample rate."""
    damage: str | None


@dataclass(frozen=True, eq=False)
class Hearing:
    """A comparison after the rack."""

    setup: Setup
    residual: str | None
    sounds: list[Audio]
    """As attacked, before any change of level: the figures and verdicts are taken on these."""
    lanes: list[Lane]
    accs: list[float | None]


def compare(studio: Studio, request: Request, progress: Progress) -> Comparison:
    """The note goes into each rate that has room for it. If none has, issuing says so."""
    rates = list(dict.fromkeys(request.rates_bps))  # A paper's model has only one.
    source, damage = request.source.read()
    parts = len(rates) + 1
    plain = studio.synthesize_plain(source, model=request.model, progress=part(progress, 0, 1 / parts))
    natural = Audio(mono_at(source, plain.rate), plain.rate)
    versions = [Version("Natural", "the source", natural), Version("Plain", "vocoder, no mark", plain)]
    needed = len((request.note or "").encode())
    clips = {}
    # The highest rate goes first, so that a note that fits nowhere is refused before anything is issued.
    for done, bps in enumerate(sorted(rates, reverse=True), 1):
        progress(done / parts)
        fits = done == 1 or note_capacity_bytes(bps) >= needed
        options = replace(request, rates_bps=(bps,), note=request.note if fits else None).options()
        clips[bps] = studio.synthesize(source, **options)
    for bps in rates:
        caption = "mark and note" if clips[bps].record.has_note else "marked"
        versions.append(Version(f"{bps} bps", caption, clips[bps].audio, clips[bps]))
    return Comparison(request, tuple(versions), damage)


def hear(studio: Studio, comparison: Comparison, setup: Setup, residual: str | None) -> Hearing:
    """Attack every version with the same random draws. With a `residual` kind, marked lanes show what plain lacks."""
    versions = comparison.versions
    sounds = [apply_chain(version.audio, setup.steps, setup.seed) for version in versions]
    accs = [
        studio.read_back(version.clip, sound).acc if version.clip else None
        for version, sound in zip(versions, sounds, strict=True)
    ]
    waveforms = [Waveform(samples, sounds[0].rate) for samples in match_levels([to_mono(sound) for sound in sounds])]
    lanes = [
        residual_lane(version.title, "minus plain", waveform, waveforms[PLAIN], residual)
        if residual and version.clip
        else Lane(version.title, waveform, "after the attacks" if setup.steps else version.caption)
        for version, waveform in zip(versions, waveforms, strict=True)
    ]
    return Hearing(setup, residual, sounds, lanes, accs)


def match_levels(sounds: Sequence[Samples]) -> list[Samples]:
    """All at the first one's RMS level, turned down together if any would clip: the louder sound wins a test."""
    levels = [max(1e-9, float(np.std(sound))) for sound in sounds]
    matched = [sound * np.float32(levels[0] / level) for sound, level in zip(sounds, levels, strict=True)]
    peak = max(float(np.abs(sound).max()) for sound in matched)
    return [sound * np.float32(HIGHEST_PEAK / max(peak, HIGHEST_PEAK)) for sound in matched]
