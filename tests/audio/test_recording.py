import threading

import numpy as np
import pytest

from studio.audio.recording import record
from studio.errors import AudioError
from tests.audio.fake_device import RATE, FakeSoundDevice


@pytest.fixture
def device(monkeypatch):
    device = FakeSoundDevice(monkeypatch, speed=1000)
    device.microphone = np.linspace(-0.5, 0.5, RATE, dtype=np.float32)
    return device


def test_recording_keeps_every_sample_until_stopped(device):
    stop = threading.Event()
    audio = record(stop, 10, lambda seconds, peak: seconds >= 0.5 and stop.set())
    assert audio.rate == RATE
    assert np.array_equal(audio.samples[0], device.microphone[: RATE // 2])


def test_recording_ends_at_the_limit(device):
    assert record(threading.Event(), 0.2, lambda *_: None).duration_s == pytest.approx(0.2)


def test_unplugging_keeps_what_was_said(device):
    audio = record(threading.Event(), 10, lambda seconds, _: setattr(device, "present", seconds < 0.3))
    assert audio.duration_s == pytest.approx(0.3)


def test_a_muted_or_missing_microphone_is_named(device):
    device.microphone[:] = 0
    with pytest.raises(AudioError, match="muted"):
        record(threading.Event(), 0.1, lambda *_: None)
    device.present = False
    with pytest.raises(AudioError, match="No microphone"):
        record(threading.Event(), 0.1, lambda *_: None)
