"""The audible difference between two sounds' magnitudes."""

import numpy as np

from studio.audio.sound import Samples
from studio.audio.spectrogram import frame_size
from studio.audio.spectrum import istft, stft

BLOCK = 1 << 18


def magnitude_difference(changed: Samples, reference: Samples, rate: int) -> Samples:
    """A sound whose short-time magnitudes are those by which the two differ, with the phase of `changed`.

    Two sounds that differ only in phase give near silence, where plain subtraction would be as loud as either.
    """
    length = min(len(changed), len(reference))
    size = frame_size(rate)
    pieces = []
    # In blocks, each with a frame of context at both ends, so that memory does not grow with the length.
    for start in range(0, length, BLOCK):
        first, last = max(0, start - size), min(length, start + BLOCK + size)
        spectrum = stft(changed[first:last], size)
        magnitude = np.abs(spectrum)
        spectrum *= 1 - np.abs(stft(reference[first:last], size)) / np.maximum(magnitude, 1e-12)
        pieces.append(istft(spectrum, last - first)[start - first :][:BLOCK])
    return np.concatenate(pieces)
