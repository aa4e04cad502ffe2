"""Starting the ordinary `trinimark train` command as a process that outlives its caller."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from studio.errors import TrainingError
from studio.training.run_folder import RunFolder


def launch(run: RunFolder, arguments: Sequence[str]) -> "subprocess.Popen[bytes]":
    """`arguments` are all of the command's but --out. What it prints goes to `run.output`."""
    # The process runs this very package, installed or not, whatever the working folder holds.
    search_path = os.pathsep.join(filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]))
    try:
        run.path.mkdir(parents=True, exist_ok=True)
        with run.output.open("ab") as output:
            return subprocess.Popen(
                [sys.executable, "-P", "-m", "studio", "train", *arguments, f"--out={run.path}"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "PYTHONPATH": search_path, "PYTHONIOENCODING": "utf-8"},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
    except OSError as error:
        raise TrainingError(f"Cannot start a run in {run.path}: {error.strerror or error}.") from error


def last_words(run: RunFolder) -> str:
    """The last line that a launched command printed: the cause, if it ended without an event to say so."""
    try:
        with run.output.open("rb") as output:
            output.seek(max(0, run.output.stat().st_size - 2000))
            return output.read().decode("utf-8", "replace").strip().rpartition("\n")[2].removeprefix("Error: ")
    except OSError:
        return ""
