"""Writing the envelope layer: a gain for each cell of a spectrogram or a mel."""

from collections.abc import Iterator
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
_WORTH_ERASING = 10.5
"""Log odds that an unmarked source reaches in a few blocks of a thousand. A weaker mark hardly ever proves a tag."""
_PRESENT_SHARE = 0.4
_PERIOD_HOPS = PERIOD // HOP

Rows = NDArray[np.bool_]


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
        bands = band_of(hz)
        depth = (np.interp(hz, list(_DEPTH_DB), list(_DEPTH_DB.values())) * (np.log(10) / 20)).astype(np.float32)
        times = HOP * np.arange(magnitudes.shape[1], dtype=np.float64)
        period = pattern(
            self.ripples.spectrum(self.payload, self.code), times[:_PERIOD_HOPS] - start_lag(self.code), bands
        )
        gains = np.expm1(period * depth)[np.broadcast_to(np.arange(len(times)) % _PERIOD_HOPS, magnitudes.shape[:2])]
        for gain, source in zip(gains, magnitudes.detach().cpu().numpy(), strict=True):
            speech = near_speech(source, hz)
            gain *= speech[:, None]
            gain += 1
            for earlier, rows in self._earlier_marks(envelope_evidence(source, hz, speech)):
                shares = speech * rows.repeat(STEP // HOP)[: len(times)]
                gain /= 1 + np.expm1(earlier.as_read(times, bands) * depth) * shares[:, None]
        return torch.from_numpy(gains).to(magnitudes.device)

    def _earlier_marks(self, evidence: Samples) -> Iterator[tuple[EnvelopeCandidate, Rows]]:
        """The envelope outlasts synthesis, so a source that was issued before would hand its owner's mark on.

        Each row goes to one mark at most. Taken off twice, or where it does not lie, a mark would be put there upside
        down, and could be read.
        """
        left = np.ones(len(evidence), bool)
        for earlier in EnvelopeSearch(evidence, self.ripples, wide=False).candidates():
            if earlier.log_odds >= _WORTH_ERASING:
                rows = _present(earlier) & left
                left &= ~rows
                yield earlier, rows


def _present(mark: EnvelopeCandidate) -> Rows:
    """The rows around which the mark's share of the evidence is not far under that in its window."""
    match = uniform_filter1d(np.vecdot(mark.evidence, mark.shown()), PERIOD_ROWS)
    energy = uniform_filter1d(np.vecdot(mark.evidence, mark.evidence), PERIOD_ROWS)
    return match * energy[mark.window].sum() > _PRESENT_SHARE * match[mark.window].sum() * energy
