import os
import subprocess

import pytest

from studio.paths import shipped, user_folder
from studio.training.config import RunConfig
from studio.training.follow import Status
from studio.training.run_folder import RunFolder
from tests.gui.driving import answer, choose_path, click, drop, message, settle, wait_until


@pytest.fixture
def processes(monkeypatch):
    """The training processes that the window starts. None outlives its test."""
    started, popen = [], subprocess.Popen

    def noting(command, **options):
        process = popen(command, **options)
        if "train" in command:
            started.append(process)
        return process

    monkeypatch.setattr("studio.gui.tabs.train.tab.POLL_MS", 100)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(subprocess, "Popen", noting)
    yield started
    for process in started:
        process.kill()
        process.wait()


def train_tab(window):
    window.tabs.setCurrentWidget(window.train)
    return window.train


def reach(tab, status):
    wait_until(lambda: tab.detail.state and tab.detail.state.status in (status, Status.FAILED, Status.DONE), 300)
    assert tab.detail.state.status is status, tab.detail.standing.text()


def test_a_run_outlives_the_window_is_killed_stopped_and_resumed_and_its_model_used(
    open_window, studio, processes, tmp_path
):
    (tmp_path / "longer.toml").write_text("stage1_steps = 40")
    first = open_window(studio.path)
    tab = train_tab(first)
    drop(first, shipped("resources") / "samples")
    tab.form.preset.setCurrentText("tiny")
    tab.form.name.setText("mine")
    click(tab.form.settings_button)
    choose_path(first, tmp_path / "longer.toml")
    click(tab.form.start_button)
    reach(tab, Status.STARTING)
    first.close()

    window = open_window(studio.path)
    tab, run = train_tab(window), RunFolder(user_folder("runs") / "mine")
    wait_until(lambda: run.events.exists() and '"stage1", "step": 3' in run.events.read_text(), 300)
    processes[0].kill()
    # On Windows a kill gives the exit status of a failure.
    reach(tab, Status.FAILED if os.name == "nt" else Status.INTERRUPTED)
    assert not tab.detail.use_button.isEnabled()
    wait_until(lambda: len(tab.deck.lanes) == 2)

    click(tab.detail.resume_button)
    reach(tab, Status.RUNNING)
    click(tab.detail.stop_button)
    reach(tab, Status.STOPPED)
    assert "Resuming after step" in tab.log.text.toPlainText()
    click(tab.detail.resume_button)
    reach(tab, Status.DONE)
    steps = [event["step"] for event in tab.detail.state.steps if event["phase"] == "stage1"]
    assert steps == list(range(1, 41))
    assert tab.detail.curves["acc"].latest.text().endswith("%")

    click(tab.detail.use_button)
    wait_until(lambda: window.page is window.studio)
    assert window.compare.bar.card.name == "mine"
    click(window.studio.sample_button)
    settle(window)
    [clip] = window.context.studio.workspace.ledger.clips()
    assert (clip.model, clip.model_id) == ("mine", studio.model(run.model).card.model_id)


def test_a_run_that_cannot_start_says_why_and_leaves_nothing(window, processes, tmp_path):
    tab = train_tab(window)

    def refusal():
        tab.banner.hide()
        click(tab.form.start_button)
        wait_until(lambda: message(tab))
        return message(tab)

    assert "Choose a folder of speech" in refusal()
    tab.form.corpus.setText(str(tmp_path / "<b>absent"))
    tab.form.name.setText("keyed-framegrad")
    assert "already a run or a model" in refusal()
    tab.form.name.clear()
    assert refusal().startswith(f"There is no folder {tmp_path / '<b>absent'}.")
    wait_until(lambda: not tab.filled)
    assert list(user_folder("runs").iterdir()) == []
    tab.form.stage.setCurrentText("Stage II")
    assert "Start from" in refusal()


def test_only_the_windows_own_runs_are_deleted(open_window, studio, tmp_path):
    own, other = RunFolder(user_folder("runs") / "own"), RunFolder(tmp_path / "other")
    for run in (own, other):
        run.start(RunConfig(stage="all", data=tmp_path))
        run.log_end("failed", message=f"Why {run.path.name} failed.")
    first = open_window(studio.path)
    tab = train_tab(first)
    drop(first, other.path)
    wait_until(lambda: tab.detail.standing.text() == "Why other failed.")
    first.close()

    window = open_window(studio.path)
    tab = train_tab(window)
    wait_until(lambda: len(tab.listing.table.shown_rows()) == 2)
    tab.listing.table.choose_row([tab.listing.table.text(row, 0) for row in range(2)].index("other"))
    click(tab.listing.remove_button)
    wait_until(lambda: tab.listing.path == own.path)
    click(tab.listing.remove_button)
    answer(window, "Delete")
    wait_until(lambda: not tab.filled)
    assert (own.path.exists(), other.exists) == (False, True)
