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


def test_a_model_with_one_rate_is_compared_in_three_lanes(window):
    tab = window.compare
    tab.bar.picker.choose(tab.bar.picker.samples[0])
    tab.bar.user.setCurrentText("bob")
    for name, titles in (("trinimark-framegrad", ["100 bps"]), ("keyed-framegrad", ["100 bps", "500 bps"])):
        window.context.model_chosen.emit(name)
        press(window, "Ctrl+3")
        click(tab.compare_button)
        settle(window)
        assert (message(tab), [lane.title for lane in tab.hearing.lanes]) == ("", ["Natural", "Plain", *titles])


def test_stage_two_takes_its_vocoder_from_another_model(window):
    form = window.train.form
    form.corpus.setText("speech")
    for box, text in (
        (form.scheme, "trinimark"),
        (form.stage, "Stage II"),
        (form.start_from, "trinimark-wavegrad-small"),
        (form.vocoder_from, "keyed-framegrad"),
    ):
        box.setCurrentText(text)
    assert form.arguments()[-2:] == ["--from=trinimark-wavegrad-small", "--vocoder-from=keyed-framegrad"]
    assert form.minimumSizeHint().width() < 1260
