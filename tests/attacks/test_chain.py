from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.attacks.catalogue import ATTACKS
from studio.attacks.chain import Step, apply_chain, parse_step
from studio.attacks.presets import PRESETS
from studio.audio.sound import Audio
from studio.errors import AudioError, UsageError
from tests.fuzzing import quick, with_bytes_changed

PRESET_STEPS = [str(step).encode() for preset in PRESETS.values() for step in preset.steps]
TONE = Audio(np.sin(np.arange(8000) / 5), 8000)


def added(*texts, seed=0):
    return (apply_chain(TONE, [parse_step(text) for text in texts], seed).samples - TONE.samples)[0]


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("invert", Step("invert")),
        (" MP3 : kbps = 64 ", Step("mp3", {"kbps": 64})),
        ("echo:delay_ms=120, gain=.3", Step("echo", {"delay_ms": 120, "gain": 0.3})),
        (r"music:file=C:\Bach, J. S.mp3,snr_db=-5", Step("music", {"file": r"C:\Bach, J. S.mp3", "snr_db": -5})),
    ],
)
def test_parsing(text, step):
    assert parse_step(text) == step == parse_step(str(step))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nosie", "Did you mean 'noise'"),
        ("", "Choose from"),
        ("noise:snr=3", "It takes snr_db"),
        ("invert:db=3", "It takes none"),
        ("noise:10", "noise:snr_db=20"),
        ("noise:snr_db=loud", "must be a number"),
        ("noise:snr_db=nan", "-20 to 60 dB"),
        ("speed:factor=0", "0.5 to 2"),
        ("gain:db=1,db=2", "twice"),
    ],
)
def test_mistakes_are_named(text, message):
    with pytest.raises(UsageError, match=message):
        parse_step(text)


@settings(derandomize=True)
@given(st.sampled_from(list(ATTACKS)), st.data())
def test_any_step_survives_being_written_down(name, data):
    numbers = [parameter for parameter in ATTACKS[name].parameters if parameter.kind == "number"]
    step = Step(name, {p.name: data.draw(st.floats(p.low, p.high)) for p in numbers})
    assert parse_step(str(step)) == step


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["echo", "music", "gain", "file", ":", "=", ",", " ", "1", "-", "é"])).map("".join))
def test_any_text_gives_a_step_or_a_usage_error(text):
    try:
        assert parse_step(text).name in ATTACKS
    except UsageError as error:
        assert str(error).endswith((".", "?"))


@pytest.mark.parametrize("values", [{"snr_db": 10**400}, {"snr_db": None}, {"file": "a\0"}])
def test_values_that_only_python_can_give_are_refused(values):
    with pytest.raises(UsageError, match="must be"):
        Step("music", values)


@quick
@given(st.sampled_from(PRESET_STEPS).flatmap(with_bytes_changed))
def test_a_mistyped_step_of_a_preset_is_refused_or_survives_being_written_down(typed):
    with suppress(UsageError):
        step = parse_step(typed.decode("utf-8", "surrogateescape"))
        assert parse_step(str(step)) == step


def test_a_slider_or_another_step_leaves_the_noise_in_place():
    np.testing.assert_allclose(added("noise:snr_db=0"), 10 * added("noise:snr_db=20"), atol=1e-5)
    np.testing.assert_array_equal(added("noise"), added("gain:db=0", "noise"))


def test_other_seeds_and_repeated_steps_draw_afresh():
    once = added("noise")
    assert abs(np.corrcoef(once, added("noise", seed=-1))[0, 1]) < 0.05
    assert abs(np.corrcoef(once, added("noise", "noise") - once)[0, 1]) < 0.05


@pytest.mark.parametrize("audio", [Audio(np.zeros(0), 8000), Audio(np.array([np.nan]), 8000), Audio(np.ones(9), 0)])
def test_what_is_not_sound_is_refused(audio):
    with pytest.raises(AudioError):
        apply_chain(audio, [Step("noise")])
