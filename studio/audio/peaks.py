"""Waveform outlines whose cost depends on the width of the view, not on the length of the sound."""

import tempfile
from collections.abc import Iterable
from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.errors import AudioError, os_errors_as

FAN_OUT = 16
"""Cells of one level of the pyramid that make a cell of the next."""


class Waveform:
    """One channel, of shape (length,), with a pyramid of its minima and maxima."""

    def __init__(self, samples: Samples, rate: int) -> None:
        self.samples = samples
        self.rate = rate
        self._levels = [(1, samples, samples)]
        size, low, high = self._levels[0]
        while len(low) > 4096:
            # Skipping the finest level keeps an hour's pyramid to a few megabytes.
            factor = FAN_OUT**2 if size == 1 else FAN_OUT
            edges = np.arange(0, len(low), factor)
            size, low, high = size * factor, np.minimum.reduceat(low, edges), np.maximum.reduceat(high, edges)
            self._levels.append((size, low, high))
        self.peak = float(max(-low.min(initial=0), high.max(initial=0)))

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate

    def outline(self, start_s: float, end_s: float, columns: int) -> tuple[NDArray[np.float64], Samples]:
        """Times and values of a line that covers every sample in the span, with about two points a column.

        Close up these are the samples themselves; further out, each column's minimum and maximum in turn.
        """
        first = max(0, int(start_s * self.rate))
        last = min(len(self.samples), int(end_s * self.rate) + 2)
        per_column = (end_s - start_s) * self.rate / columns
        if per_column <= 2 or last <= first:
            return np.arange(first, last) / self.rate, np.asarray(self.samples[first:last])
        size, low, high = next(level for level in reversed(self._levels) if level[0] <= per_column)
        # Columns lie on a grid fixed to the sound, so the outline does not shimmer as the view pans.
        grid = np.arange(first // per_column, last / per_column) * per_column
        edges = (grid / size).astype(np.intp)
        stop = -(-last // size)
        extremes = [np.minimum.reduceat(low[:stop], edges), np.maximum.reduceat(high[:stop], edges)]
        return np.repeat(grid / self.rate, 2), np.column_stack(extremes).ravel()


def spool_waveforms(blocks: Iterable[Samples], rate: int, channels: int) -> list[Waveform]:
    """A waveform for each channel of blocks of shape (channels, n).

    The samples are mapped from nameless temporary files, so a long recording does not have to fit in memory.
    """
    with os_errors_as(AudioError, "Cannot keep the waveform in the temporary folder"), ExitStack() as stack:
        spools = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(channels)]
        for block in blocks:
            for spool, channel in zip(spools, block, strict=True):
                spool.write(channel.tobytes())
        if not spools[0].tell():
            raise AudioError("The file holds no sound.")
        return [Waveform(np.asarray(np.memmap(spool, np.float32, "r")), rate) for spool in spools]
