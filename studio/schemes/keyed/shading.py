"""Writing the envelope layer: a gain for each cell of a spectrogram or a mel."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, Bits, start_lag
from studio.schemes.keyed.envelope import BIN_HZ, STEP, envelope_evidence, near_speech
from studio.schemes.keyed.envelope_search import PERIOD_ROWS, EnvelopeCandidate, EnvelopeSearch
from studio.schemes.keyed.ripples import Positions, Ripples, band_of, pattern
from studio.vocoders.spectra import HOP

_DEPTH_DB = {800: 0.0, 1100: 0.7, 2500: 1.4, 7800: 1.4, 8500: 0.0}
"""The pattern's RMS, by frequency. The same depth under 1 kHz, among the harmonics, would cost far more."""
_WORTH_ERASING = 4.2
"""Pilots that an unmarked source shows about once in a thousand blocks. A mark with weaker ones proves no tag."""
_PRESENT_SHARE = 0.4
_PERIOD_HOPS = PERIOD // HOP


@dataclass(frozen=True, eq=False, repr=False)
class Shading:
    """One clip's envelope mark."""

    ripples: Ripples
    payload: Bits
    code: Bits
    mel_hz: Positions
    """The middle of each of the vocoder's mel bands."""

    def for_mel(self, mel: Tensor) -> Tensor:
        """The gain for (batch, frames, bands) that begin with a period."""
        return self._gains(mel, self.mel_hz)

    def for_spectrum(self, magnitudes: Tensor) -> Tensor:
        """The gain for (batch, frames, bins) that begin with a period."""
        return self._gains(magnitudes, BIN_HZ)

    def _gains(self, magnitudes: Tensor, hz: Positions) -> Tensor:
        gains = [self._gain(one, hz) for one in magnitudes.detach().cpu().numpy()]
        return torch.from_numpy(np.stack(gains)).to(magnitudes.device)

    def _gain(self, magnitudes: Samples, hz: Positions) -> Samples:
        speech = near_speech(magnitudes, hz)
        times = HOP * np.arange(_PERIOD_HOPS, dtype=np.float64) - start_lag(self.code)
        period = pattern(self.ripples.spectrum(self.payload, self.code), times, band_of(hz))
        shades = np.resize(period, magnitudes.shape)
        self._take_off_earlier_marks(shades, envelope_evidence(magnitudes, hz, speech), band_of(hz))
        shades *= speech[:, None]
        shades *= (np.interp(hz, list(_DEPTH_DB), list(_DEPTH_DB.values())) * (np.log(10) / 20)).astype(np.float32)
        return np.exp(shades, out=shades)

    def _take_off_earlier_marks(self, shades: Samples, evidence: Samples, bands: Positions) -> None:
        """The envelope outlasts synthesis, so a source that was issued before would hand its owner's mark on.

        Taken off twice, or where it does not lie, a mark would be put there upside down, and could be read.
        """
        times, left = HOP * np.arange(len(shades), dtype=np.float64), np.ones(len(evidence), bool)
        for earlier in EnvelopeSearch(evidence, self.ripples, wide=False).candidates():
            if earlier.pilot_score >= _WORTH_ERASING:
                rows = _present(earlier) & left
                left &= ~rows
                shades -= earlier.as_read(times, bands) * rows.repeat(STEP // HOP)[: len(shades), None]


def _present(mark: EnvelopeCandidate) -> NDArray[np.bool_]:
    """The rows around which the mark's share of the evidence is not far under that in its window."""
    match = uniform_filter1d(np.vecdot(mark.evidence, mark.shown()), PERIOD_ROWS)
    energy = uniform_filter1d(np.vecdot(mark.evidence, mark.evidence), PERIOD_ROWS)
    return match * energy[mark.window].sum() > _PRESENT_SHARE * match[mark.window].sum() * energy
