"""The Studio and Compare tabs, off the happy path."""

import numpy as np
import pytest
from PySide6.QtWidgets import QPlainTextEdit

from studio.audio.read import read_audio
from studio.audio.resample import resample
from studio.audio.sound import Audio
from studio.audio.text_to_speech import speech_unavailable
from studio.audio.write import write_audio
from studio.gui.lanes.content import RESIDUAL_KINDS, residual_lane, waveform_of
from tests.audio.fake_device import RATE
from tests.gui.driving import answer, choose_path, click, dialog, drop, message, pick, press, settle, wait_until


def test_mistakes_get_a_message_and_the_tab_goes_on(window, studio, speech, tmp_path):
    tab, source = window.studio, tmp_path / "stereo.wav"
    write_audio(Audio(np.tile(resample(speech.samples, speech.rate, 48000), (2, 1)), 48000), source)
    press(window, "Ctrl+2")
    click(tab.mark_button)
    assert "Choose some speech" in message(tab)
    drop(window, source)
    click(tab.mark_button)
    assert "Choose the user" in message(tab)
    tab.bar.user.setCurrentText("al")
    click(tab.mark_button)
    settle(window)
    assert "no user 'al'" in message(tab)

    tab.bar.user.setCurrentText("bob")
    click(tab.mark_button)
    settle(window)
    assert (message(tab), tab.readout.verdict.label.text()) == ("", "Traced to bob")
    assert [lane.title for lane in tab.deck.lanes] == ["Source", "Marked", "Attacked", "Residual"]
    assert tab.deck.lanes[3].difference
    tab.residual_kind.setCurrentText("Waveform")

    tab.rack.add("crop")
    tab.rack.cards[0].controls["start_s"].number.setValue(30)
    settle(window)
    assert message(tab)
    assert (tab.readout.acc.text(), tab.readout.verdict.label.text(), tab.preview) == ("n/a", "No verdict", None)
    assert not tab.deck.lanes[3].difference
    click(tab.rack.cards[0].switch)
    settle(window)
    assert (message(tab), tab.readout.verdict.label.text()) == ("", "Traced to bob")

    tab.bar.user.setCurrentText("alice")
    assert tab.deck.title.text().startswith("Settings changed")
    press(window, "Ctrl+S")
    choose_path(window, tmp_path / "marked.flac")
    settle(window)
    assert read_audio(tmp_path / "marked.flac").channels == 2
    assert len(studio.workspace.ledger.files(tab.take.clip.record.clip_id)) == 1
    assert studio.workspace.ledger.count("alice") == 0


def test_the_microphone_is_a_source(window, device, speech):
    device.microphone, device.speed = resample(speech.samples[0], speech.rate, RATE), 50
    picker = window.studio.bar.picker
    press(window, "Ctrl+2")
    for button in ("Cancel", "Stop and use"):
        assert picker.source is None
        pick(picker.menu, "Record")
        wait_until(lambda: device.open_streams)
        answer(window, button)
        settle(window)
    recorded = picker.source.content.samples[0]
    assert np.array_equal(recorded[:2400], device.microphone[:2400])

    device.present = False
    pick(picker.menu, "Record")
    settle(window)
    assert "No microphone" in message(window.studio)


@pytest.mark.skipif(bool(speech_unavailable()), reason="needs the extra 'text'")
def test_typed_text_with_a_broken_voice_file_says_so(window, tmp_path):
    (tmp_path / "voice.onnx").write_text("not a voice")
    press(window, "Ctrl+2")
    pick(window.studio.bar.picker.menu, "Type text")
    form = dialog(window)
    answer(window, "Speak")
    assert "Type the words" in form.problem.text()
    form.findChild(QPlainTextEdit).setPlainText("Good morning.")
    answer(window, "From a file…")
    choose_path(form, tmp_path / "voice.onnx")
    answer(window, "Speak")
    settle(window)
    assert "voice.onnx.json is missing" in message(window.studio)


def test_the_demo_works_without_a_sound_device(open_window, device, studio, tmp_path):
    device.present = False
    window = open_window(studio.path)
    tab = window.compare
    press(window, "Ctrl+3")
    tab.run_demo()
    settle(window)
    assert not tab.deck.play_button.isEnabled()
    assert "No sound output" in tab.deck.play_button.toolTip()
    assert not tab.abx.start_button.isEnabled()
    assert studio.workspace.users.count() == 2

    tab.rack.add("noise")
    tab.rack.cards[0].controls["snr_db"].number.setValue(3)
    tab.residual.setCurrentText("Magnitude residual")
    assert tab.figures.text(2, 2) == "…"
    settle(window)
    assert tab.figures.text(2, 0) == "100 bps, attacked, vs natural"
    assert tab.hearing.accs[2] > tab.hearing.accs[3] > 0.5
    assert [bool(lane.difference) for lane in tab.deck.lanes] == [False, False, True, True]

    click(tab.rack.cards[0].remove)
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Shift+Z")
    assert not tab.rack.cards
    pick(tab.save_button.menu(), "The 500 bps clip")
    choose_path(window, tmp_path / "high")
    settle(window)
    assert studio.verify(tmp_path / "high.wav").note == "Do not share"


def test_a_source_that_is_cut_off_is_used_with_a_warning(window, speech, tmp_path):
    path = tmp_path / "cut.wav"
    write_audio(speech, path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    for tab, button in ((window.studio, window.studio.mark_button), (window.compare, window.compare.compare_button)):
        window.tabs.setCurrentWidget(tab)
        drop(window, path)
        tab.bar.user.setCurrentText("alice")
        click(button)
        settle(window)
        assert tab.filled
        assert message(tab).startswith("cut.wav is damaged")


def test_the_residual_blames_the_phase_only_where_the_waveforms_differ_that_much(speech):
    plain = waveform_of(speech)
    turned, quieter = (waveform_of(Audio(speech.samples * gain, speech.rate)) for gain in (-1, 0.9))
    for kind in RESIDUAL_KINDS:
        assert "phase" in residual_lane("", "", turned, plain, kind).remark
        assert "phase" not in residual_lane("", "", quieter, plain, kind).remark
