"""What every attack must do."""

import subprocess
import sys

import numpy as np
import pytest

from studio.attacks.catalogue import ATTACKS
from studio.attacks.chain import Step, apply_chain
from studio.attacks.presets import PRESETS
from studio.audio.sound import Audio

CHANGE_LENGTH = {"trim", "crop", "excerpt", "cuts", "speed", "tempo"}
pytestmark = pytest.mark.filterwarnings("error")


def noise(channels, length, rate):
    samples = np.random.default_rng(0).uniform(-0.5, 0.5, (channels, length)).astype(np.float32)
    samples.flags.writeable = False
    return Audio(samples, rate)


def assert_sound(name, before, after):
    assert (after.rate, after.channels) == (before.rate, before.channels)
    assert after.length == before.length or (name in CHANGE_LENGTH and after.length > 0)
    assert np.abs(after.samples).max() < 20


@pytest.mark.parametrize("name", ATTACKS)
def test_any_form_of_clip(name):
    for form in [(1, 1, 192000), (2, 1, 8000), (1, 37, 22050), (2, 4001, 8000), (3, 3000, 44100), (1, 19200, 192000)]:
        audio = noise(*form)
        assert_sound(name, audio, apply_chain(audio, [Step(name)]))


@pytest.mark.parametrize("name", [name for name, attack in ATTACKS.items() if attack.parameters])
def test_both_ends_of_every_slider(name):
    for parameter in ATTACKS[name].parameters:
        assert parameter.check(parameter.default) == parameter.default
        for value in (parameter.low, parameter.high) if parameter.kind == "number" else ():
            for audio in (noise(2, 2000, 8000), noise(1, 5000, 48000)):
                assert_sound(name, audio, apply_chain(audio, [Step(name, {parameter.name: value})]))


@pytest.mark.parametrize("name", sorted(set(ATTACKS) - {"paper-pink"}))
def test_silence_stays_silent(name):
    assert np.abs(apply_chain(Audio(np.zeros((2, 5000)), 16000), [Step(name)]).samples).max() < 1e-4


@pytest.mark.parametrize("name", ATTACKS)
def test_it_changes_the_clip_and_repeats_exactly(name):
    audio = noise(1, 36000, 22050)
    first, again = (apply_chain(audio, [Step(name)], seed=3).samples for _ in range(2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, audio.samples)


@pytest.mark.parametrize("name", PRESETS)
def test_presets_run(name):
    assert apply_chain(noise(1, 16000, 16000), PRESETS[name].steps).samples.any()


def test_the_table_loads_no_slow_library():
    code = "import sys, studio.attacks.presets; print({'torch', 'av', 'scipy.signal', 'scipy.fft'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"
