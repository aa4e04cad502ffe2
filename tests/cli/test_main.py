import subprocess
import sys
from pathlib import Path

import pytest

from studio.workspace.workspace import Workspace


@pytest.mark.parametrize(
    "line",
    [
        "--json --workspace other --device cpu users add alice",
        "users --json --workspace other --device cpu add alice",
        "users add alice --json --workspace other --device cpu",
    ],
)
def test_shared_options_stand_anywhere(run, line):
    assert run(line).stdout.startswith('{"id": "alice"')
    assert Workspace.exists(Path("other"))
    assert not Path("home").exists()


def test_commands_without_a_model_load_nothing_heavy(run):
    script = """
import sys
from studio.cli.main import trinimark
for line in ["--help", "users add a", "users list", "keys list", "clips list", "audit check", "models list"]:
    trinimark(line.split(), standalone_mode=False)
assert "numpy" not in sys.modules
for line in ["attack --list", "attack speech.flac --apply noise -o noisy.wav"]:
    trinimark(line.split(), standalone_mode=False)
sys.exit(" ".join({"torch", "PySide6", "scipy.fft", "scipy.signal", "tqdm"} & sys.modules.keys()) or 0)
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (finished.returncode, finished.stdout.count("Usage:")) == (0, 1), finished.stderr


def test_a_misspelt_command_or_missing_file_opens_no_window(run):
    assert "No such command 'verfy'" in run("verfy speech.flac", 2).stderr
    assert "does not exist" in run("absent.wav", 2).stderr


@pytest.fixture
def window_calls(monkeypatch):
    calls = []

    def record(files, workspace, device, demo):
        users = None
        if demo:
            with Workspace.open(workspace) as opened:
                users = opened.users.count()
        calls.append((list(files), workspace, device, users))
        return 0

    monkeypatch.setattr("studio.gui.app.run", record)
    return calls


def test_no_command_opens_the_window(run, window_calls):
    run("")
    run("--device cpu speech.flac . --workspace other")
    assert window_calls == [([], None, None, None), ([Path("speech.flac"), Path()], Path("other"), "cpu", None)]


def test_the_demo_window_gets_a_workspace_that_is_then_removed(run, window_calls):
    run("demo --window")
    [(_, workspace, _, users)] = window_calls
    assert (users, workspace.exists(), Path("home").exists()) == (3, False, False)
