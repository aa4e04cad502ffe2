"""Changing the sample rate without delay."""

from collections.abc import Iterable, Iterator

import numpy as np
import soxr

from studio.audio.sound import Samples


def resample(samples: Samples, rate: float, new_rate: float) -> Samples:
    """Resample (length,) or (channels, length) along the last axis. Equal rates give `samples` itself."""
    if rate == new_rate:
        return samples
    return np.ascontiguousarray(soxr.resample(_time_first(samples), rate, new_rate).T)


def resample_blocks(blocks: Iterable[Samples], rate: int, new_rate: int) -> Iterator[Samples]:
    """Resample a stream in constant memory. Joined, the blocks equal `resample` of the whole; none is empty."""
    if rate == new_rate:
        yield from blocks
        return
    stream = None
    for block in blocks:
        frames = _time_first(block)
        if stream is None:
            stream = soxr.ResampleStream(rate, new_rate, 1 if block.ndim == 1 else len(block))
        if len(ready := stream.resample_chunk(frames)):
            yield np.ascontiguousarray(ready.T)
    if stream is not None and len(rest := stream.resample_chunk(frames[:0], last=True)):
        yield np.ascontiguousarray(rest.T)


def fit_length(samples: Samples, length: int) -> Samples:
    """Cut the end of the last axis, or pad it with silence, to give `length` samples."""
    missing = length - samples.shape[-1]
    if missing <= 0:
        return samples[..., :length]
    return np.pad(samples, [(0, 0)] * (samples.ndim - 1) + [(0, missing)])


def _time_first(samples: Samples) -> Samples:
    return np.ascontiguousarray(samples.T, dtype=np.float32)
