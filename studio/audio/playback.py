"""Playback of parallel lanes, one heard at a time, with no gap or click at a switch."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
import soxr

from studio.audio.devices import default_device
from studio.audio.sound import Samples
from studio.errors import AudioError

BLOCK_S = 0.02
FADE_S = 0.008
LATENCY_S = 0.12
"""Sound queued in the device: enough to ride out a busy interpreter, little enough that a switch feels prompt."""


class Player:
    """Plays one of several mono lanes that share a rate and a position.

    `heard`, `looping` and the lanes may change during playback. A thread of its own resamples to the device's rate and
    writes to a blocking stream, so no Python runs in the device's callback and an hour starts as fast as a second.
    """

    def __init__(self) -> None:
        self.heard = 0
        self.looping = False
        self.error: AudioError | None = None
        """Why the last playback ended early."""
        self._lanes: Sequence[Samples] = ()
        self._rate = 1
        self._run: _Run | None = None

    def load(self, lanes: Sequence[Samples], rate: int) -> None:
        if rate != self._rate or not lanes:
            self.stop()
        self._lanes, self._rate = lanes, rate

    def play(self, start_s: float, end_s: float, from_s: float | None = None) -> None:
        """Play the span, beginning at `from_s` if that lies inside it."""
        self.stop()
        self.error = None
        if from_s is None or not start_s <= from_s < end_s:
            from_s = start_s
        start, end, position = (round(time_s * self._rate) for time_s in (start_s, end_s, from_s))
        self._run = _Run(self, self._rate, range(start, end), position, self._run)
        self._run.start()

    def stop(self) -> None:
        if self._run:
            self._run.stopping.set()

    def close(self) -> None:
        """Stop, and wait until the device is released."""
        self.stop()
        if self._run:
            self._run.join()

    @property
    def playing(self) -> bool:
        return self._run is not None and self._run.is_alive() and not self._run.stopping.is_set()

    @property
    def position_s(self) -> float:
        """What is being heard now, which lags what has been sent."""
        return self._run.heard_s if self._run else 0.0

    def lane(self) -> Samples:
        lanes, heard = self._lanes, self.heard
        return lanes[heard] if heard < len(lanes) else np.zeros(0, np.float32)


class _Run(threading.Thread):
    """One stretch of playback, from Play to Stop or the end."""

    def __init__(self, player: Player, rate: int, span: range, position: int, previous: _Run | None) -> None:
        super().__init__(name="playback")
        self.stopping = threading.Event()
        self._player, self._rate, self._span, self._previous = player, rate, span, previous
        self._first = self._position = position
        self._sent = 0
        self._latency_s = 0.0
        self._lane = player.lane()

    @property
    def heard_s(self) -> float:
        played = max(0, self._sent - round(self._latency_s * self._rate))
        return (self._span.start + (self._first - self._span.start + played) % max(1, len(self._span))) / self._rate

    def run(self) -> None:
        if self._previous:
            self._previous.join()
            self._previous = None
        try:
            sounddevice, device = default_device("output")
        except AudioError as error:
            self._player.error = error
            return
        rate, channels = device["default_samplerate"], min(2, device["max_output_channels"])
        try:
            with sounddevice.OutputStream(rate, channels=channels, dtype="float32", latency=LATENCY_S) as stream:
                self._latency_s = stream.latency
                self._feed(stream, rate, channels)
        except sounddevice.PortAudioError as error:
            self._player.error = AudioError(f"The sound device failed: {error}.")
        del self._lane

    def _feed(self, stream: Any, device_rate: float, channels: int) -> None:
        resampler = soxr.ResampleStream(self._rate, device_rate, 1)
        last = False
        while not last:
            if self.stopping.is_set():
                stream.abort()
                return
            block = self._next_block()
            last = not len(block)
            if last:
                # Some drivers drop what is still queued when the stream stops; let that be silence.
                block = np.zeros(round(self._latency_s * self._rate), np.float32)
            sound = np.clip(resampler.resample_chunk(block, last), -1, 1)
            stream.write(np.repeat(sound[:, None], channels, axis=1))

    def _next_block(self) -> Samples:
        if self._position >= self._span.stop and self._player.looping:
            self._position = self._span.start
        count = max(0, min(round(BLOCK_S * self._rate), self._span.stop - self._position))
        lane = self._player.lane()
        block = self._cut(lane, count)
        if lane is not self._lane:
            rise = np.minimum(1, np.arange(count, dtype=np.float32) / (FADE_S * self._rate))
            block = rise * block + (1 - rise) * self._cut(self._lane, count)
            self._lane = lane
        self._position += count
        self._sent += count
        return block

    def _cut(self, lane: Samples, count: int) -> Samples:
        piece = lane[self._position : self._position + count]
        return np.pad(piece, (0, count - len(piece)))
