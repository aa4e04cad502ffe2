"""A stand-in for the sounddevice module: one device that takes only 48 kHz, and keeps what it is sent."""

import sys
import time

import numpy as np

RATE = 48000


class FakeSoundDevice:
    class PortAudioError(Exception):
        pass

    def __init__(self, monkeypatch, speed=20):
        self.speed = speed
        self.present = True
        self.written = []
        self.microphone = np.zeros(RATE, np.float32)
        self.after_write = lambda: None
        self.open_streams = 0
        monkeypatch.setitem(sys.modules, "sounddevice", self)

    @property
    def heard(self):
        return np.concatenate(self.written)[:, 0]

    def query_devices(self, kind):
        if not self.present:
            raise self.PortAudioError("Error querying device -1")
        return {"default_samplerate": float(RATE), "max_output_channels": 2}

    def OutputStream(self, rate, **options):
        if rate != RATE:
            raise self.PortAudioError("Invalid sample rate")
        return _Stream(self)

    InputStream = OutputStream


class _Stream:
    latency = 0.05

    def __init__(self, device):
        self.device, self.position = device, 0

    def __enter__(self):
        self.device.open_streams += 1
        return self

    def __exit__(self, *error):
        self.device.open_streams -= 1

    def abort(self):
        pass

    def write(self, block):
        self._take_time(len(block))
        self.device.written.append(block)
        self.device.after_write()

    def read(self, count):
        self._take_time(count)
        self.position += count
        return self.device.microphone.take(range(self.position - count, self.position), mode="wrap")[:, None], False

    def _take_time(self, count):
        if not self.device.present:
            raise self.device.PortAudioError("Device unavailable")
        time.sleep(count / RATE / self.device.speed)
