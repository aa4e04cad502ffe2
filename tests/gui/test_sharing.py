"""The window and four command-line processes on one workspace."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager

from studio import Audio, Studio
from studio.audio.write import write_audio
from studio.sameness import sha256_of
from tests.gui.driving import click, drop, message, press, settle

# Imports first and then waits for the start, so that the commands of all four overlap.
RACER = """
import importlib, sys
from studio.cli.main import trinimark
importlib.import_module(sys.argv[1])
print(flush=True)
sys.stdin.read()
for line in sys.argv[2:]:
    assert not trinimark([*line.split(), "--json"], standalone_mode=False), line
"""


@contextmanager
def racing(workspace, module, commands):
    """Each of four runs `commands`, with its letter for {0}, during the block. Their results follow in the list."""
    environment = os.environ | {"TRINIMARK_HOME": str(workspace), "OMP_NUM_THREADS": "1"}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": workspace.parent, "env": environment}
    with ExitStack() as stack:
        lines = [[command.format(name) for command in commands] for name in "abcd"]
        racers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", RACER, module, *own], **options))
            for own in lines
        ]
        for racer in racers:
            racer.stdout.readline()
        for racer in racers:
            racer.stdin.close()
        yield (results := [])
        results += [json.loads(line) for racer in racers for line in racer.stdout]
    assert [racer.returncode for racer in racers] == [0] * 4


def test_they_race_to_create_it_and_enrol(new_window):
    tab, path = new_window.users, new_window.context.studio.path
    rounds = [(f"users add {{0}}{number}", "keys rotate", "users list", "audit check") for number in range(5)]
    press(new_window, "Ctrl+4")
    with racing(path, "studio.api", [command for commands in rounds for command in commands]):
        for number in range(5):
            tab.new_id.setText(f"window{number}")
            click(tab.add_button)
            settle(new_window)
    tab.refresh()
    settle(new_window)
    assert message(tab) == ""
    assert tab.registry.list.label.text().endswith("25 users")
    with Studio.open(path) as studio:
        assert (studio.workspace.keys.current, studio.workspace.audit.check()) == (21, 46)


def test_they_issue_and_verify_while_the_key_rotates(window, studio, speech, tmp_path):
    write_audio(Audio(speech.samples[:, : 3 * speech.rate], speech.rate), tmp_path / "talk.wav")
    tab = window.studio
    press(window, "Ctrl+2")
    drop(window, tmp_path / "talk.wav")
    tab.bar.user.setCurrentText("bob")
    commands = ["users add {0}", "synth talk.wav --user {0} -o out/{0}.wav", "keys rotate", "verify out/{0}.wav"]
    with racing(studio.path, "studio.issuing.issue", commands) as results:
        click(tab.mark_button)
        settle(window)
        assert (message(tab), tab.readout.verdict.label.text()) == ("", "Traced to bob")
    assert [result["users"] for result in results if "verdict" in result] == [[name] for name in "abcd"]

    press(window, "Ctrl+1")
    drop(window, tmp_path / "out")
    settle(window)
    assert [finding.result.users for finding in window.verify.results.findings] == [(name,) for name in "abcd"]
    workspace = studio.workspace
    saved = {clip.user: [file.sha256 for file in files] for clip, files in workspace.ledger.search()}
    assert saved == {"bob": []} | {name: [sha256_of(tmp_path / "out" / f"{name}.wav")] for name in "abcd"}
    events = [entry.event for entry in workspace.audit.entries(limit=workspace.audit.check())]
    assert [events.count(event) for event in ("issue", "save", "rotate", "verify")] == [5, 4, 5, 8]
