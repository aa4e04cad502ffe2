"""Starting and ending one of the package's modules as a process of its own."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def start_module(
    module: str, arguments: Sequence[str], environment: Mapping[str, str], **streams: Any
) -> subprocess.Popen[bytes]:
    """Out of reach of Ctrl+C, and with no console. A bundle understands this form of command and no other."""
    # The child finds modules where this process does, and this very package first, whatever its working folder holds.
    search_path = os.pathsep.join([str(Path(__file__).parents[1]), *filter(None, sys.path)])
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env={**os.environ, "PYTHONPATH": search_path, **environment},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )


def end_child(process: subprocess.Popen[bytes] | None) -> None:
    if process:
        process.kill()
        with suppress(OSError):  # Closing a pipe tries to send what the child never read.
            process.__exit__(None, None, None)
        process.wait()
