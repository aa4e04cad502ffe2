"""Mixing channels down to one."""

import numpy as np

from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples


def to_mono(audio: Audio) -> Samples:
    """One channel, of shape (length,). Inverted channels are turned over, and near-silent ones left out."""
    if audio.channels == 1:
        return audio.samples[0]
    return mono_weights(channel_products(audio.samples)) @ audio.samples


def mono_at(audio: Audio, rate: int) -> Samples:
    return resample(to_mono(audio), audio.rate, rate)


def channel_products(samples: Samples) -> Samples:
    """(channels, channels): how the channels vary together. Those of a long sound's blocks may be summed."""
    centred = samples - samples.mean(axis=1, keepdims=True)
    return centred @ centred.T


def mono_weights(products: Samples) -> Samples:
    """(channels,): each channel's share in the mono sound."""
    energies = products.diagonal()
    weights = np.where(products[energies.argmax()] < 0, -1, 1) * (energies >= energies.max() / 100)
    return (weights / np.count_nonzero(weights)).astype(np.float32)
