import builtins
import time

import numpy as np
import pytest

from studio.audio.devices import default_device
from studio.audio.playback import Player
from studio.errors import AudioError
from tests.audio.fake_device import RATE, FakeSoundDevice


@pytest.fixture
def device(monkeypatch):
    return FakeSoundDevice(monkeypatch, speed=1000)


def play_out(player, *span):
    player.play(*span)
    while player.playing:
        time.sleep(0.002)
    player.close()


def player_of(*lanes, rate=RATE):
    player = Player()
    player.load([np.asarray(lane, np.float32) for lane in lanes], rate)
    return player


def test_a_click_in_the_last_moment_plays_on_a_device_of_another_rate(device):
    sound = np.zeros(22050)
    sound[-20] = 0.9
    play_out(player_of(sound, rate=22050), 0, 1)
    assert device.heard.argmax() == pytest.approx(22030 / 22050 * RATE, abs=2)
    assert len(device.heard) - device.heard.argmax() >= 0.05 * RATE
    assert device.open_streams == 0


def test_a_switch_keeps_the_place_and_has_no_gap_or_click(device):
    ramp = np.linspace(0.2, 0.4, RATE)
    player = player_of(ramp, ramp + 0.5)
    device.after_write = lambda: setattr(player, "heard", int(len(device.written) >= 10))
    play_out(player, 0, 1)
    heard = device.heard[:RATE]
    assert np.allclose(heard[:5000], ramp[:5000], atol=1e-4)
    assert np.allclose(heard[-5000:], ramp[-5000:] + 0.5, atol=1e-4)
    assert np.abs(np.diff(heard)).max() < 0.005


def test_a_span_loops_without_a_gap(device):
    sound = np.linspace(0, 0.9, RATE)
    player = player_of(sound)
    player.looping = True
    device.after_write = lambda: len(device.written) > 30 and player.stop()
    play_out(player, 0.5, 0.61)
    assert np.allclose(device.heard[: 3 * 5280], np.tile(sound[24000:29280], 3), atol=1e-4)
    assert 0.5 <= player.position_s < 0.61


def test_a_shorter_lane_ends_in_silence_and_loud_samples_do_not_wrap(device):
    play_out(player_of(np.full(4800, 1.3)), 0, 0.2)
    assert device.heard[:4800].min() == 1
    assert not device.heard[4800:].any()


def test_an_unplugged_device_ends_playback_with_a_message(device):
    player = player_of(np.zeros(RATE))
    device.after_write = lambda: setattr(device, "present", False)
    play_out(player, 0, 1)
    assert "Device unavailable" in str(player.error)
    play_out(player, 0, 1)
    assert "No sound output" in str(player.error)


def test_missing_portaudio_is_named(monkeypatch):
    real_import = builtins.__import__

    def refuse(name, *rest):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *rest)

    monkeypatch.setattr(builtins, "__import__", refuse)
    with pytest.raises(AudioError, match="PortAudio"):
        default_device("output")
