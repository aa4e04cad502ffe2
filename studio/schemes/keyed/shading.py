"""Writing the envelope layer: a gain for each cell of a spectrogram or a mel."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.ndimage import uniform_filter1d
from torch import Tensor

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import PERIOD, Bits, start_lag
from studio.schemes.keyed.envelope import BIN_HZ, envelope_evidence, near_speech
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
        speech, bands = near_speech(magnitudes, hz), band_of(hz)
        times = HOP * np.arange(len(magnitudes), dtype=np.float64)
        depth = (np.interp(hz, list(_DEPTH_DB), list(_DEPTH_DB.values())) * (np.log(10) / 20)).astype(np.float32)
        spectrum = self.ripples.spectrum(self.payload, self.code)
        shades = np.resize(
            pattern(spectrum, times[:_PERIOD_HOPS] - start_lag(self.code), bands) * depth, magnitudes.shape
        )
        # The envelope outlasts synthesis, so a source that was issued before would hand its owner's mark on.
        for earlier in EnvelopeSearch(envelope_evidence(magnitudes, hz, speech), self.ripples, wide=False).candidates():
            if earlier.pilot_score >= _WORTH_ERASING:
                shades -= earlier.as_read(times, bands) * depth * _present(earlier).repeat(2)[: len(times), None]
        shades *= speech[:, None]
        return np.exp(shades, out=shades)


def _present(mark: EnvelopeCandidate) -> Samples:
    """(rows,): 1 where the mark lies. Taken off anywhere else, it would be put there upside down."""
    depths = mark.depths()
    energy = uniform_filter1d(np.square(mark.evidence).sum(1), PERIOD_ROWS)
    there = depths * energy[mark.window].sum() > _PRESENT_SHARE * depths[mark.window].sum() * energy
    return uniform_filter1d(there.astype(np.float32), 3)
