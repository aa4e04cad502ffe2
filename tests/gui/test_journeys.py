"""The three kinds of user, each from start to finish, on real widgets and the shipped model."""

import csv

import numpy as np
from PySide6.QtTest import QTest

from studio.attacks.chain import apply_chain, parse_step
from studio.audio.read import read_audio
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from tests.gui.driving import (
    answer,
    choose_path,
    click,
    click_row,
    drag,
    drop,
    message,
    pick,
    press,
    select,
    settle,
    wait_until,
)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_an_analyst_drops_a_folder_opens_a_row_and_exports(window, studio, speech, tmp_path):
    folder = tmp_path / "evidence"
    alice, bob = (studio.synthesize(speech, user=user).audio for user in ("alice", "bob"))
    write_audio(apply_chain(alice, [parse_step("trim"), parse_step("mp3")]), folder / "a leak.flac")
    write_audio(Audio(np.concatenate([alice.samples, bob.samples], axis=1), bob.rate), folder / "b splice.wav")
    write_audio(speech, folder / "c 未标记.wav")
    (folder / "d notes.wav").write_text("not audio")
    tab, table = window.verify, window.verify.results.table

    press(window, "Ctrl+4")
    drop(window, folder)
    settle(window)
    assert window.page is tab
    assert [table.text(row, 1) for row in range(4)] == ["Traced", "Traced", "No mark", "Unusable"]
    assert tab.detail.badge.label.text() == "Traced to alice"
    assert tab.detail.grid.reading.acc > 0.9

    click_row(table, 1)
    settle(window)
    assert {span.text for span in tab.deck.lanes[0].spans} == {"Traced to alice", "Traced to bob"}
    assert tab.detail.facts["SHA-256"].text().replace("\n", "") == studio.verify(folder / "b splice.wav").sha256
    select(tab.deck, alice.duration_s + 1, alice.duration_s + 5)
    click(tab.verify_selection_button)
    settle(window)
    assert tab.detail.badge.label.text() == "Traced to bob"
    assert tab.deck.lanes[0].spans[0].start_s > alice.duration_s

    pick(tab.export_button.menu(), "Table as CSV")
    choose_path(window, tmp_path / "case")
    settle(window)
    rows = read_rows(tmp_path / "case.csv")
    assert [row["verdict"] for row in rows] == ["traced", "traced", "no_mark", "unusable", "traced"]
    assert (rows[0]["users"], rows[4]["users"]) == ("alice", "bob")
    assert "Saved 5 results" in message(tab)


def test_a_presenter_adds_a_user_compares_two_rates_and_takes_an_abx_test(new_window, device):
    window, tab = new_window, new_window.compare
    press(window, "Ctrl+3")
    click(tab.bar.add_user_button)
    answer(window, "Add the user", ID="carol")
    settle(window)
    pick(tab.bar.picker.menu, f"Sample: {tab.bar.picker.samples[0].title}")
    QTest.keyClicks(tab.bar.note, "take 1")
    click(tab.compare_button)
    settle(window)

    figures, acc = tab.figures, tab.figures.first_extra_column
    assert [lane.title for lane in tab.deck.lanes] == ["Natural", "Plain", "100 bps", "500 bps"]
    assert figures.text(3, 0) == "500 bps vs natural"
    assert float(figures.text(3, 2)) > 0.8
    assert [figures.text(row, acc + 1) for row in range(4)] == ["No mark"] * 2 + ["Traced to carol"] * 2
    assert [figures.text(row, acc + 2) for row in (2, 3)] == ["(no room)", "take 1"]

    for keys in ("L", "Space", "3"):
        press(window, keys)
    wait_until(lambda: tab.deck.view.playhead_s > 0.3)
    press(window, "4")
    assert tab.deck.player.playing
    assert tab.deck.player.lane() is tab.deck.lanes[3].waveform.samples
    assert [lane_row.button.isChecked() for lane_row in tab.deck.rows] == [False, False, False, True]
    assert np.abs(device.heard).max() > 0.01
    click(tab.deck.rows[0].button)
    assert (tab.deck.player.heard, tab.deck.player.playing) == (0, True)

    click(tab.abx.start_button)
    for _ in range(12):
        assert not tab.abx.answer_buttons["A"].isEnabled()
        click(tab.abx.listen_buttons["X"])
        heard = tab.deck.player.heard
        press(window, "1")
        assert tab.deck.player.heard == heard
        assert not any(lane_row.button.isChecked() for lane_row in tab.deck.rows)
        assert not tab.abx.score.isVisible()
        click(tab.abx.answer_buttons["A" if heard == 2 else "B"])
    assert tab.abx.score.text() == "12 of 12 right, p < 0.001"
    assert tab.bar.isEnabled()


def test_a_researcher_stacks_attacks_drags_undoes_sweeps_and_saves(window, studio, tmp_path):
    tab, readout = window.studio, window.studio.readout
    press(window, "Ctrl+2")
    drop(window, tab.bar.picker.samples[1].content)
    tab.bar.user.setCurrentText("alice")
    tab.bar.rates[0].setCurrentText("300 bps")
    click(tab.synthesize_button)
    settle(window)
    entries = studio.workspace.audit.check()
    for path in (("Filters", "Low-pass"), ("Filters", "Echo"), ("Noise", "White noise")):
        pick(tab.rack.add_menu, *path)
    settle(window)
    before = readout.grid.reading.acc
    assert readout.verdict.label.text() == "Traced to alice"
    assert readout.figures.text(3, 0) == "Attacked vs marked"
    assert 0 < float(readout.figures.text(3, 2)) < 1

    press(window, "Ctrl+=")
    zoom = (tab.deck.view.start_s, tab.deck.view.end_s)
    control = tab.rack.cards[2].controls["snr_db"]
    drag(control.slider, control.slider.width() / 2, 0)
    assert not readout.verdict.label.text().startswith("Traced")
    settle(window)
    assert control.number.value() == -20
    assert readout.grid.reading.acc < before - 0.2
    assert readout.acc.isEnabled()
    assert (tab.deck.view.start_s, tab.deck.view.end_s) == zoom != (0, tab.deck.view.duration_s)

    press(window, "Ctrl+Z")
    settle(window)
    assert (control.number.value(), readout.grid.reading.acc) == (20, before)

    click(control.sweep_button)
    settle(window)
    assert studio.workspace.audit.check() == entries
    click(tab.sweep_panel.save_button)
    choose_path(window, tmp_path / "curve.csv")
    pick(tab.save_button.menu(), "Attacked clip")
    choose_path(window, tmp_path / "attacked.wav")
    settle(window)
    curve = {float(row["snr_db"]): float(row["acc"]) for row in read_rows(tmp_path / "curve.csv")}
    assert curve[-20] < curve[20] == before
    assert studio.verify(read_audio(tmp_path / "attacked.wav")).users == ("alice",)

    click(tab.rack.cards[0].remove)
    assert tab.sweep_panel.again_button.isVisible()
    assert not tab.sweep_panel.save_button.isEnabled()
