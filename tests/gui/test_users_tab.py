from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from tests.gui.driving import answer, choose_path, click, click_row, dialog, drop, message, press, settle, turn_wheel

MARKUP = "<b>x</b> & '; --"


def test_users_are_added_imported_found_and_revoked(new_window, tmp_path):
    window, tab = new_window, new_window.users
    press(window, "Ctrl+4")
    assert not tab.filled
    (tmp_path / "staff.csv").write_text("ID;Name\n" + "".join(f"{n:03};Number {n}\n" for n in range(250)))
    drop(window, tmp_path / "staff.csv")
    answer(window, "Import")
    settle(window)
    assert "Added 250 users" in message(tab)
    table, last = tab.registry.table, tab.registry.list.room - 1
    tab.registry.list.bar.setValue(100)
    settle(window)
    assert (table.text(0, 0), tab.registry.list.label.text()) == ("100", f"101 to {101 + last} of 250 users")
    assert (table.chosen_row(), tab.profile.heading.text()) == (None, "000")
    turn_wheel(table, -1, zoom=False)
    settle(window)
    click_row(table, last)
    QTest.keyClick(table, Qt.Key.Key_Down)
    settle(window)
    assert (table.text(0, 0), tab.profile.heading.text()) == ("104", str(104 + last))

    for _ in range(2):
        QTest.keyClicks(tab.new_id, MARKUP)
        QTest.keyClick(tab.new_id, Qt.Key.Key_Return)
        settle(window)
    assert "already enrolled" in message(tab)
    assert tab.profile.heading.text() == MARKUP
    assert tab.profile.tag.reading.bits.count("1") == tab.studio.workspace.tags.of(MARKUP, 1, 100).sum()
    assert "<b>" not in table.cells.item(table.chosen_row(), 0).toolTip()

    click(tab.profile.revoke_button)
    showing = [label for label in window.findChildren(QLabel) if "<b>" in label.text()]
    assert len(showing) == 3
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    answer(window, "Revoke")
    settle(window)
    assert table.text(table.chosen_row(), 2) == "Revoked"
    assert window.studio.bar.user.findText(MARKUP) == -1

    QTest.keyClicks(tab.registry.search, "007")
    settle(window)
    assert tab.registry.table.shown_rows() == [0]
    assert tab.profile.standing.text() == "Number 7"


def test_a_rotated_backed_up_and_restored_workspace_still_traces(window, studio, speech, tmp_path):
    studio.synthesize(speech, user="alice").save(tmp_path / "alice.wav")
    tab = window.users
    press(window, "Ctrl+4")
    settle(window)
    assert tab.profile.clips.text(0, 2) == "synthesized"
    click(tab.keys.rotate_button)
    answer(window, "Rotate")
    settle(window)
    assert [tab.keys.table.text(row, 2) for row in range(2)] == ["New clips", "Tracing only"]

    click(tab.keys.backup_button)
    answer(window, "Back up", **{"Passphrase": "long enough", "Once more": "long enouhg"})
    assert "differ" in dialog(window).problem.text()
    answer(window, "Back up", **{"Once more": "long enough"})
    choose_path(window, tmp_path / "saved")
    settle(window)
    click(tab.keys.restore_button)
    choose_path(window, tmp_path / "saved.backup")
    answer(window, "Restore", Passphrase="long enough", Folder=str(tmp_path / "restored"))
    settle(window)
    answer(window, "Open the workspace")
    drop(window, tmp_path / "alice.wav")
    settle(window)
    assert window.context.studio.path == tmp_path / "restored"
    assert window.verify.detail.badge.label.text() == "Traced to alice"


def test_an_export_is_dropped_on_an_analysts_window_and_updated_there(window, open_window, studio, speech, tmp_path):
    studio.synthesize(speech, user="alice").save(tmp_path / "alice.wav")
    press(window, "Ctrl+4")
    settle(window)
    click(window.users.keys.export_button)
    answer(window, "Export", **{"Passphrase": "long enough", "Once more": "long enough"})
    choose_path(window, tmp_path / "first")
    settle(window)
    signer = message(window.users).split()[-1]
    studio.add_user("carol")
    studio.export(tmp_path / "second.export", "long enough")

    analyst = open_window(tmp_path / "analyst")
    for name, said in (("first", signer), ("second", signer), ("first", "is older")):
        drop(analyst, tmp_path / f"{name}.export")
        answer(analyst, "Restore", Passphrase="long enough", Signer=signer)
        settle(analyst)
        assert said in message(analyst.page)
    analyst.verify_files([tmp_path / "alice.wav"])
    settle(analyst)
    assert analyst.verify.detail.badge.label.text() == "Traced to alice"
    assert analyst.status.workspace.text().startswith("Verify-only")

    analyst.tabs.setCurrentWidget(tab := analyst.users)
    settle(analyst)
    assert (tab.registry.list.label.text(), tab.profile.clips.text(0, 2)) == ("3 users", "synthesized")
    assert not any(button.isVisible() for button in (tab.add_button, tab.keys.rotate_button, tab.profile.revoke_button))
    click(tab.keys.audit_button)
    settle(analyst)
    log = dialog(analyst)
    assert [log.table.text(row, 2) for row in range(3)] == ["verify", "update", "install"]
    assert "whole" in message(log)
    answer(analyst, "Close")
