from studio.audio.write import write_audio
from studio.gui.practice import SAMPLE_USER
from tests.gui.driving import answer, choose_path, click, drop, message, press, settle


def test_samples_leave_the_real_workspace_as_it_was(window, studio, speech, tmp_path):
    entries = studio.workspace.audit.check()
    press(window, "Ctrl+2")
    window.studio.bar.rates[0].setCurrentText("500 bps")
    window.studio.bar.note.setText("Kept")
    click(window.studio.sample_button)
    settle(window)
    readout, practice = window.studio.readout, window.context.studio.path
    assert (readout.verdict.label.text(), readout.note.text()) == (f"Traced to {SAMPLE_USER}", "Note: Kept")
    press(window, "Ctrl+S")
    choose_path(window, tmp_path / "sample.wav")
    settle(window)
    assert "only in this practice workspace" in message(window.studio)

    write_audio(speech, tmp_path / "evidence.wav")
    window.verify_files([tmp_path / "evidence.wav"])
    settle(window)
    assert "marks from your own are not looked for" in message(window.verify)

    click(window.tabs.cornerWidget().leave_button)
    answer(window, "Leave")
    settle(window)
    assert (window.context.studio.path, window.tabs.cornerWidget()) == (studio.path, None)
    assert not practice.exists()
    assert (studio.workspace.users.count(), studio.workspace.ledger.count()) == (2, 0)
    assert studio.workspace.audit.check() == entries


def test_a_sample_asks_before_it_clears_results(window, tmp_path):
    (tmp_path / "notes.txt").write_text("Not audio.")
    drop(window, tmp_path / "notes.txt")
    settle(window)
    press(window, "Ctrl+3")
    click(window.compare.sample_button)
    answer(window, "Cancel")
    settle(window)
    assert window.verify.results.findings
    assert not window.context.practice
