"""Using an installed `trinimark` as a newcomer would, far from the checkout. Linux only: the window opens in Xvfb."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import ImageGrab

ROOT = Path(__file__).resolve().parents[1]
_PATIENCE_S = 600
_PAINTING_S = 5


def expect(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED  {claim}")
    print(f"ok      {claim}", flush=True)


class Trial:
    """An empty home folder that holds speech.flac, and an environment that knows of no Python."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.environment = {"HOME": str(folder), "PATH": os.defpath, "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}
        shutil.copy(min(ROOT.glob("resources/samples/*.flac")), folder / "speech.flac")

    def run(self, *words: str | Path, program: Path | None = None) -> str:
        command = [program or self.program, *words]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=_PATIENCE_S
        )
        if done.returncode:
            sys.exit(f"FAILED  {' '.join(map(str, command))}\n{done.stderr}")
        return done.stdout

    def ask(self, *words: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run(*words, "--json").splitlines()]

    def check_first_steps(self, screenshot: Path) -> None:
        """Leaves alice.wav, issued to alice."""
        expect([row["verdict"] for row in self.ask("demo")] == ["traced", "traced", "no_mark"], "the demo traces")
        self.run("users", "add", "alice")
        self.run("synth", "speech.flac", "--user", "alice", "-o", "alice.wav")
        self._check_window(screenshot)

    def _check_window(self, screenshot: Path) -> None:
        logged, deadline = self.ask("audit", "check"), time.monotonic() + _PATIENCE_S
        with _virtual_screen() as display:
            environment = self.environment | {"DISPLAY": display}
            with subprocess.Popen(
                [self.program, "alice.wav"], cwd=self.folder, env=environment, stderr=subprocess.PIPE, text=True
            ) as window:
                try:
                    while (
                        window.poll() is None and self.ask("audit", "check") == logged and time.monotonic() < deadline
                    ):
                        time.sleep(2)
                    time.sleep(_PAINTING_S)
                    screenshot.parent.mkdir(parents=True, exist_ok=True)
                    ImageGrab.grab(xdisplay=display).save(screenshot)
                finally:
                    window.terminate()
                complaints = window.communicate()[1]
        sys.stderr.write(complaints)
        expect(self.ask("audit", "check") != logged, f"the window verifies a clip: see {screenshot}")
        expect(window.returncode == 0 and "Traceback" not in complaints, "the window closes cleanly")


@contextmanager
def trial_of(program: Path) -> Iterator[Trial]:
    with TemporaryDirectory(prefix="trinimark-trial-") as folder:
        yield Trial(program.absolute(), Path(folder))


@contextmanager
def _virtual_screen() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()
