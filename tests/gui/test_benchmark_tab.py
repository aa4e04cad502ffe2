import json
import shutil

from studio.audio.samples import sample_clips
from tests.gui.driving import answer, choose_path, click, drop, message, press, settle, wait_until


def show(window, suite, trials):
    tab = window.benchmark
    window.tabs.setCurrentWidget(tab)
    tab.bar.suite.setCurrentText(suite)
    tab.bar.trials.setValue(trials)
    return tab


def test_a_first_run_needs_no_files_and_can_be_exported(new_window, tmp_path):
    tab = show(new_window, "Noise sweeps", 1)
    click(tab.sample_button)
    settle(new_window)
    assert (tab.table.text(0, 0), tab.table.text(0, 4)) == ("GN 5 dB", "0.9142")
    assert tab.plot.image.width() == tab.plot.width()
    assert not new_window.context.studio.has_workspace

    (tmp_path / "noise.json").write_text("older")
    press(new_window, "Ctrl+S")
    choose_path(new_window, tmp_path)
    assert (tmp_path / "noise.json").read_text() == "older"
    answer(new_window, "Replace")
    settle(new_window)
    assert json.loads((tmp_path / "noise.json").read_text())["seed"] == tab.result.seed

    tab.bar.suite.setCurrentText("Speed")
    assert (tab.filled, tab.save_action()) == (False, None)


def test_a_dropped_folder_is_measured_by_subfolder_and_a_run_can_be_cancelled(new_window, tmp_path):
    for name, file in zip("ab", sample_clips().values(), strict=False):
        (tmp_path / "data" / name).mkdir(parents=True)
        shutil.copy(file, tmp_path / "data" / name)
    (tmp_path / "data" / "empty.wav").touch()
    tab = show(new_window, "Speed", 3)
    drop(new_window, tmp_path / "data")
    click(tab.run_button)
    settle(new_window)
    assert "empty.wav" in message(tab)
    assert [tab.corpus.itemText(index) for index in range(tab.corpus.count())] == ["All files", "a", "b"]
    assert tab.table.text(0, 1) == "3"
    tab.corpus.setCurrentText("b")
    assert tab.table.text(0, 1) in "12"

    finished = tab.result
    tab.bar.trials.setValue(10_000)
    click(tab.run_button)
    wait_until(new_window.status.cancel_button.isVisible)
    click(tab.cancel_button)
    settle(new_window)
    assert (tab.result is finished, tab.run_button.isEnabled()) == (True, True)
