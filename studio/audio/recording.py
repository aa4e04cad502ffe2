"""Recording from the default microphone."""

import threading
from collections.abc import Callable

import numpy as np

from studio.audio.devices import default_device
from studio.audio.sound import Audio
from studio.errors import AudioError

BLOCK_S = 0.05


def record(stop: threading.Event, limit_s: float, meter: Callable[[float, float], object]) -> Audio:
    """Record in mono at the device's own rate until `stop` is set or `limit_s` has passed.

    `meter` gets the seconds so far and the last block's peak. It may raise to discard the recording.
    """
    sounddevice, device = default_device("input")
    rate = round(device["default_samplerate"])
    size = round(BLOCK_S * rate)
    blocks = []
    try:
        with sounddevice.InputStream(rate, channels=1, dtype="float32", latency="high") as stream:
            while True:
                blocks.append(stream.read(size)[0][:, 0])
                recorded_s = len(blocks) * size / rate
                meter(recorded_s, float(np.abs(blocks[-1]).max()))
                if stop.is_set() or recorded_s >= limit_s:
                    break
    except sounddevice.PortAudioError as error:
        # What was said before a microphone was unplugged is still worth having.
        if not blocks:
            raise AudioError(f"The microphone cannot be opened: {error}.") from error
    samples = np.concatenate(blocks)
    if not samples.any():
        raise AudioError(
            "The microphone gave only silence. Check that it is not muted and that this program may use it."
        )
    return Audio(samples, rate)
