"""The window's state that needs no Qt."""

import random

import numpy as np
import pytest
from scipy.stats import binomtest

from studio.attacks.catalogue import ATTACKS
from studio.attacks.presets import PRESETS
from studio.gui import wording
from studio.gui.lanes.viewport import SHORTEST_VIEW_S, Viewport
from studio.gui.rack import slider_scale
from studio.gui.rack.state import Rack
from studio.gui.tabs.compare.abx import AbxTest
from studio.gui.tabs.compare.comparison import match_levels


def chain(rack):
    return [str(step) for step in rack.setup.steps]


def test_a_drag_is_one_step_of_undo():
    rack = Rack()
    rack.add("noise")
    for drag in ((15, 10, 5), (4, 3)):
        for snr_db in drag:
            rack.set_value(0, "snr_db", snr_db)
        rack.end_gesture()
    seen = []
    while rack.can_undo:
        seen.append(chain(rack))
        rack.undo()
    assert seen == [["noise:snr_db=3"], ["noise:snr_db=5"], ["noise:snr_db=20"]]
    rack.redo()
    rack.add("invert")
    assert chain(rack) == ["noise:snr_db=20", "invert"]
    assert not rack.can_redo


def test_attacks_move_bypass_and_give_way_to_a_preset():
    rack = Rack()
    for name in ("invert", "phone", "invert"):
        rack.add(name)
    rack.move(1, -1)
    rack.set_active(2, False)
    assert chain(rack) == ["phone", "invert"]
    rack.load(PRESETS["phone-call"].steps)
    assert [step.name for step in rack.setup.steps] == ["pink", "phone", "trim"]
    rack.undo()
    rack.remove(1)
    assert chain(rack) == ["invert"]


def test_every_slider_spans_its_range_with_allowed_values():
    for parameter in (each for attack in ATTACKS.values() for each in attack.parameters if each.kind == "number"):
        values = slider_scale.spread(parameter, 41)
        assert (values[0], values[-1]) == (parameter.low, parameter.high)
        assert [slider_scale.value_at(parameter, slider_scale.share_of(parameter, value)) for value in values] == values


def test_zoom_keeps_its_anchor_and_its_limits():
    view = Viewport()
    view.set_duration(100)
    view.zoom(4, 80)
    assert (view.start_s, view.end_s) == (60, 85)
    view.set_duration(90)
    assert (view.start_s, view.end_s) == (60, 85)
    view.zoom(1e12, 80)
    assert view.width_s == pytest.approx(SHORTEST_VIEW_S)
    view.zoom(1e-12, 80)
    assert (view.start_s, view.end_s) == (0, 90)


def test_a_selection_is_ordered_and_ends_with_the_sound():
    view = Viewport(duration_s=10)
    view.select(12, 7)
    assert view.selection == (7, 10)
    view.set_duration(5)
    assert view.selection is None


@pytest.mark.parametrize("right", [0, 6, 9, 10, 12])
def test_the_abx_p_value_is_the_one_sided_binomial(right):
    test = AbxTest(2, 3, 12, random.Random(right))
    for index in range(12):
        test.answer(test.lane_x if index < right else 5 - test.lane_x)
    assert test.finished
    assert test.correct == right
    assert test.p_value == pytest.approx(binomtest(right, 12, alternative="greater").pvalue)
    assert ("probably hear" in test.conclusion()) == (right >= 10)


def test_always_answering_a_scores_like_a_coin():
    test = AbxTest(0, 1, 1000, random.Random(0))
    while not test.finished:
        test.answer(0)
    assert 450 < test.correct < 550


def test_matched_levels_are_equal_and_do_not_clip():
    steady = np.random.default_rng(0).uniform(-0.9, 0.9, 9999).astype(np.float32)
    matched = match_levels([steady, 0.01 * steady**9, np.zeros(9, np.float32)])
    assert matched[0].std() == pytest.approx(matched[1].std(), rel=1e-4)
    assert max(np.abs(sound).max() for sound in matched) < 1


def test_rounding_never_overstates():
    assert wording.bound(-8.99) == "≤ 10⁻⁸"
    assert [wording.clock(59.999), wording.clock(3725, 0)] == ["1:00.00", "1:02:05"]
