import json
import os

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.gui.lanes.viewport import SHORTEST_VIEW_S
from studio.gui.tabs.verify.detail import facts_of
from studio.gui.tabs.verify.examine import Finding, examine_file, examine_selection
from studio.progress import no_progress
from studio.reporting.check import check_report
from studio.reporting.timeline import span_title
from studio.tracing.result import Segment, Verdict, Verification
from tests.audio.encoding import write_media
from tests.gui.driving import (
    answer,
    choose_path,
    click,
    click_row,
    dialog,
    drop,
    message,
    pick,
    press,
    select,
    settle,
    turn_wheel,
    wait_until,
)


def test_a_first_run_explains_itself_and_reaches_a_traced_clip(new_window, speech, tmp_path):
    tab = new_window.verify
    write_audio(speech, tmp_path / "speech.wav")
    drop(new_window, tmp_path / "speech.wav")
    settle(new_window)
    assert "no workspace" in message(tab)
    assert not tab.results.findings

    click(tab.sample_button)
    settle(new_window)
    tab = new_window.verify
    assert [finding.result.users for finding in tab.results.findings] == [("demo",), ("demo",), ()]
    assert not message(tab)
    assert new_window.status.workspace.text() == "Workspace: practice"
    assert not (tmp_path / "new workspace").exists()

    tab.results.verdicts.setCurrentText("Traced")
    tab.results.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert [finding.name[:5] for finding in tab.results.shown()] == ["splic", "noisy"]
    tab.results.search.setText("NOISY c")
    pick(tab.export_button.menu(), "Report")
    answer(new_window, "Save the report", Case="17")
    assert "examiner" in dialog(new_window).problem.text()
    answer(new_window, "Save the report", Examiner="The examiner")
    assert "passphrase" in dialog(new_window).problem.text()
    answer(new_window, "Save the report", **{"Passphrase": "long enough", "Once more": "long enough"})
    choose_path(new_window, tmp_path / "report.pdf")
    settle(new_window)
    assert "the 1 shown of 3" in message(tab)
    assert check_report(tmp_path / "report.pdf").case == "17"

    pick(new_window.menuBar().actions()[0].menu(), "Save an examiner's public key")
    answer(new_window, "Save the public key")
    choose_path(new_window, tmp_path / "key.pem")
    settle(new_window)
    pick(new_window.menuBar().actions()[0].menu(), "Check a report")
    choose_path(new_window, tmp_path / "report.pdf")
    answer(new_window, "Check", **{"Key file": str(tmp_path / "key.pem")})
    settle(new_window)
    assert "unchanged since it was signed, with the key given" in message(tab)


def test_exports_replace_nothing_unasked_and_never_an_input(window, tmp_path):
    evidence, old = tmp_path / "evidence.json", tmp_path / "old.json"
    for path in (evidence, old):
        path.write_text("precious")
    drop(window, evidence)
    settle(window)
    for path, button in ((evidence, "OK"), (tmp_path / "old", "Cancel")):
        pick(window.verify.export_button.menu(), "Results as JSON")
        choose_path(window, path)
        answer(window, button)
        settle(window)
    assert evidence.read_text() == old.read_text() == "precious"
    pick(window.verify.export_button.menu(), "Results as JSON")
    choose_path(window, old)
    answer(window, "Replace")
    settle(window)
    assert json.loads(old.read_text())[0]["verdict"] == "unusable"


def test_fifty_mixed_files_and_a_folder_get_a_row_each_as_they_finish(window, studio, speech, tmp_path):
    user, second = "<b>x</b>", Audio(speech.samples[:, speech.rate : 2 * speech.rate], speech.rate)
    studio.add_user(user)
    sounds = [studio.synthesize(second, user=user).audio, second]
    files = [tmp_path / f"{number}{('.wav', '.flac', '.txt')[number % 3]}" for number in range(50)]
    for number, file in enumerate(files):
        if file.suffix == ".txt":
            file.write_text("not audio")
        else:
            write_audio(sounds[number % 3], file)
    write_audio(sounds[0], tmp_path / "folder" / "inside.wav")
    table = window.verify.results.table

    drop(window, *files, tmp_path / "folder")
    wait_until(table.model().rowCount)
    assert table.model().rowCount() < 51
    settle(window)
    verdicts = [table.text(row, 1) for row in range(table.model().rowCount())]
    assert verdicts == [*["Traced", "No mark", "Unusable"] * 16, "Traced", "No mark", "Traced"]
    naming = [label for label in window.verify.findChildren(QLabel) if user in label.text()]
    assert (table.text(0, 2), {label.textFormat() for label in naming}) == (user, {Qt.TextFormat.PlainText})


def test_cancel_keeps_the_rows_so_far_and_closing_in_mid_batch_is_clean(window, speech, tmp_path):
    write_audio(speech, tmp_path / "speech.wav")
    findings = window.verify.results.findings
    drop(window, *[tmp_path / "speech.wav"] * 500)
    drop(window, tmp_path / "speech.wav")
    wait_until(lambda: findings and window.status.cancel_button.isVisible())
    assert "of 500" in window.status.job.text()
    click(window.status.cancel_button)
    settle(window)
    done = len(findings)
    assert 0 < done < 500
    assert message(window.verify).endswith(f"not in the table: {500 - done} files, and those added later.")

    drop(window, *[tmp_path / "speech.wav"] * 500)
    wait_until(lambda: len(findings) > done)
    assert window.close()
    assert len(findings) < 500


def test_the_timeline_zooms_plays_and_notices_a_changed_file(window, speech, device, tmp_path):
    path, tab, deck = tmp_path / "one side.wav", window.verify, window.verify.deck
    write_audio(Audio(np.stack([speech.samples[0], np.zeros(speech.length)]), speech.rate), path)
    drop(window, path)
    settle(window)
    assert [lane.title for lane in deck.lanes] == ["Left", "Right"]
    assert not tab.detail.grid.isVisible()

    for picture in ("Spectrogram", "Waveform"):
        deck.picture.setCurrentText(picture)
        for notches, width_s in ((100, SHORTEST_VIEW_S), (-100, speech.duration_s)):
            turn_wheel(deck.rows[1].plot, notches, zoom=True)
            deck.repaint()
            assert np.isclose(deck.view.width_s, width_s)

    select(deck, 1, 1.5)
    click(deck.play_button)
    wait_until(lambda: not deck.player.playing)
    assert abs(len(device.heard) / 48000 - 0.55) < 0.03
    press(window, "End")
    assert (deck.view.selection, deck.view.playhead_s) == (None, speech.duration_s)

    select(deck, 1, 4)
    os.utime(path, (0, 0))
    click(tab.verify_selection_button)
    settle(window)
    assert "has changed" in message(tab)
    press(window, "Esc")
    assert not tab.verify_selection_button.isEnabled()


def test_a_content_mismatch_names_nobody_as_the_source(window, tmp_path):
    segment = Segment(0, 3, 0, Verdict.CONTENT_MISMATCH, -12.5, "alice")
    result = Verification("x.wav", None, Verdict.CONTENT_MISMATCH, "Copied.", log10_p=-12.5, segments=(segment,))
    results = window.verify.results
    results.add(Finding(tmp_path / "x.wav", result, None))
    results.table.choose_row(0)
    assert [results.table.text(0, column) for column in (1, 2)] == ["Content mismatch", ""]
    assert window.verify.detail.badge.label.text() == "Content mismatch"
    assert "Traced" not in span_title(segment)


def test_each_span_shows_its_own_channel_bound_and_note(window, tmp_path):
    segments = (
        Segment(0, 3, 0, Verdict.TRACED, -20.5, "alice", "a" * 32, found_by="speed", speed=1.05),
        Segment(4, 6, 0, Verdict.TRACED, -6.5, "bob", "b" * 32, note="Draft 3"),
    )
    stereo = "WAV, 48000 Hz, 2 channels"
    result = Verification("x.wav", None, Verdict.TRACED, "", ("alice", "bob"), segments=segments, format=stereo)
    finding, results = Finding(tmp_path / "x.wav", result, None), window.verify.results
    results.add(finding)
    results.table.choose_row(0)
    assert "channel 0: Traced to bob (≤ 10⁻⁶; note “Draft 3”)" in window.verify.spans.table.cells.item(1, 1).toolTip()
    facts = facts_of(finding)
    assert facts["Span"] == "alice, 0:00.0 to 0:03.0, channel 0, the strongest of 2 spans"
    assert facts["Search"].startswith("Found by searching")
    for word in ("draft 3", "b" * 32):
        results.search.setText(word)
        assert results.shown() == [finding]


def test_the_audit_log_says_which_file_a_selection_came_from(studio, speech, tmp_path, monkeypatch):
    write_audio(speech, tmp_path / "speech.wav")
    whole, logged = examine_file(studio, tmp_path / "speech.wav", no_progress), []
    monkeypatch.setattr(studio.workspace.audit, "append", lambda event, details: logged.append(details))
    examine_selection(studio, whole, (1, 4), no_progress)
    [entry] = logged
    assert (entry["file"], entry["sha256"]) == (f"{whole.path} [0:01.00 to 0:04.00]", whole.result.sha256)


def test_a_long_id_is_shown_whole_and_leaves_room_for_the_file(window, tmp_path):
    user, table = "customer-00417-north-desk", window.verify.results.table
    spans = tuple(Segment(start_s, start_s + 3, 0, Verdict.TRACED, -20, user, "a" * 32) for start_s in (0, 4))
    result = Verification("x.wav", None, Verdict.TRACED, "", (user,), segments=spans)
    window.verify.results.add(Finding(tmp_path / "x.wav", result, None))
    table.choose_row(0)
    window.verify.set_filled(True)
    window.resize(960, 540)
    settle(window)
    assert table.columnWidth(2) >= table.sizeHintForColumn(2)
    assert table.columnWidth(0) >= 130
    timeline = window.verify.spans.table
    assert timeline.columnWidth(1) >= timeline.sizeHintForColumn(1)


def test_every_track_has_its_lanes_and_is_in_a_selection(window, studio, voices, tmp_path):
    rate, tab = voices[0].rate, window.verify
    clip = studio.synthesize(voices[0], user="bob").audio.samples
    edited = Audio(np.concatenate([clip[:, : 2 * rate], clip[:, int(3.5 * rate) :]], axis=1), rate)
    stereo = Audio(np.tile(voices[1].samples[:, : 3 * rate], (2, 1)), rate)
    drop(window, write_media(tmp_path / "film.mkv", "matroska", "flac", stereo, edited))
    settle(window)
    assert [(lane.title, lane.caption) for lane in tab.deck.lanes] == [
        ("Track 0", "channel 0"),
        ("Track 0", "channel 1"),
        ("Track 1", ""),
    ]
    [cut] = [row for row in tab.spans.table.shown_rows() if tab.spans.table.text(row, 1).startswith("Cut: 1.5 s")]
    click_row(tab.spans.table, cut + 1)
    assert abs(tab.deck.view.selection[0] - 2) < 0.5
    tab.deck.clear_selection()
    select(tab.deck, 2.5, 4.8)
    click(tab.verify_selection_button)
    settle(window)
    [span] = tab.results.chosen().result.segments
    assert (span.user, span.track, span.channel, len(tab.deck.lanes)) == ("bob", 1, 0, 3)
    assert abs(span.clip_start_s - span.start_s - 1.5) < 0.02


def test_without_a_sound_device_play_is_disabled_and_says_why(open_window, device, studio, speech, tmp_path):
    device.present = False
    window = open_window(studio.path)
    write_audio(speech, tmp_path / "speech.wav")
    drop(window, tmp_path / "speech.wav")
    settle(window)
    button = window.verify.deck.play_button
    assert (len(window.verify.deck.lanes), button.isEnabled(), "No sound" in button.toolTip()) == (1, False, True)
