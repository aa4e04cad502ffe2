import pytest

from tests.gui.driving import click, message, press, settle


@pytest.mark.parametrize(("name", "can_mark"), [("trinimark-framegrad", True), ("groot-framegrad", False)])
def test_a_papers_model_issues_and_previews(window, name, can_mark):
    tab = window.studio
    press(window, "Ctrl+2")
    window.context.model_chosen.emit(name)
    tab.bar.picker.choose(tab.bar.picker.samples[0])
    tab.bar.user.setCurrentText("bob")
    assert (tab.mark_button.isEnabled(), tab.bar.rates[0].count(), tab.bar.note.isEnabled()) == (can_mark, 1, False)
    click(tab.synthesize_button)
    settle(window)
    tab.rack.add("trim")
    settle(window)
    assert (message(tab), tab.readout.verdict.label.text()) == ("", "Traced to bob")
