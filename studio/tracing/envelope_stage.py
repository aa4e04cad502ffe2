"""The last stage of the wider search: the envelope layer, which outlasts re-synthesis and a phase vocoder."""

from collections.abc import Iterator

import numpy as np

from studio.attacks.timing import tempo
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import Bits
from studio.schemes.keyed.envelope import BIN_HZ, STEP, envelope_evidence, magnitudes_of, near_speech
from studio.schemes.keyed.envelope_search import EnvelopeSearch
from studio.schemes.keyed.ripples import ripples_of
from studio.tracing.spans import CELL, Support, support_of
from studio.tracing.views import Heard, Timeline, View
from studio.vocoders.table import MelFormat

_OVERSAMPLING = 3.0
"""Neighbouring values of the evidence are alike, so its correlation with a pattern varies this much more by chance."""


class _EnvelopeView(View):
    """Its evidence is (rows, bands), at the pace at which the sound was heard."""

    def support(self, candidate: Candidate, known: Bits, bps: int) -> Support:
        cells = -(-len(self.wave) // CELL)
        rows = np.arange(cells) * len(self.evidence) // cells
        match = np.vecdot(self.evidence, candidate.template(known, bps))
        energy = np.vecdot(self.evidence, self.evidence) * _OVERSAMPLING
        return support_of(match[rows], energy[rows], candidate.start, candidate.stop)


def envelope_views(heard: Heard) -> Iterator[View]:
    magnitudes = magnitudes_of(heard.wave)
    evidence = envelope_evidence(magnitudes, BIN_HZ, near_speech(magnitudes, BIN_HZ))
    evidence *= fit_length(heard.evidence, len(evidence) * STEP).reshape(-1, STEP).any(1, keepdims=True)
    for key in heard.keys:
        search = EnvelopeSearch(evidence, ripples_of(key.carriers))
        for found in search.candidates():
            wave = _as_issued(heard.wave, found.pace, found.pitch)
            timeline = Timeline.steady(len(heard.wave), found.pace, found.pitch)
            yield _EnvelopeView(key, wave, found.evidence, [found], search.lags_tried, timeline)


def _as_issued(wave: Samples, pace: float, pitch: float) -> Samples:
    """With its pace and its pitch undone, since the fingerprint follows both."""
    rate = MelFormat.sample_rate
    lowered = Audio(resample(wave, rate, rate * pitch), rate)
    return fit_length(tempo(lowered, np.random.default_rng(0), pitch / pace)[0], round(len(wave) * pace))
