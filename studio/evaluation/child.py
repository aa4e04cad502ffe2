"""The caller's side of the process that computes the metrics.

The PESQ library holds the GIL and can abort, and the other metrics' imports hold it for long too. The child is a plain
subprocess, since `multiprocessing` would run the caller's script again.

A request is a line of JSON and then both clips' samples. The answer is lines of JSON: `progress`, `figures`, `done`.
"""

import atexit
import contextlib
import json
import os
import threading
from collections.abc import Iterator
from subprocess import PIPE, Popen
from typing import Any

from studio.audio.sound import Audio
from studio.children import ONE_THREAD, end_child, start_module
from studio.errors import StudioError
from studio.progress import Progress


class Meter:
    """One child, started on first use and kept. Calls from several threads take turns."""

    _process: Popen[bytes] | None

    def __init__(self) -> None:
        self._forget()

    def measure(
        self, reference: Audio, degraded: Audio, names: list[str], progress: Progress
    ) -> dict[str, float | None]:
        figures: dict[str, float | None] | None = None
        with self._lock:
            done = False
            try:
                for message in self._ask(reference, degraded, names):
                    if "progress" in message:
                        progress(message["progress"])
                    elif "figures" in message:
                        figures = message["figures"]
                    else:
                        done = True
                        break
            finally:
                # After a crash or a cancel, the child's next words would belong to this request.
                if not done:
                    self.close()
        # The other figures are sent before PESQ starts, so a crash in its library costs only its own.
        if figures is None:
            raise StudioError("The process that measures quality stopped. Try again, or try shorter clips.")
        return figures

    def close(self) -> None:
        """End the child. The next call starts another."""
        process, self._process = self._process, None
        end_child(process)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._process = None

    def _ask(self, reference: Audio, degraded: Audio, names: list[str]) -> Iterator[dict[str, Any]]:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = start_module("studio.evaluation.serve", [], ONE_THREAD, stdin=PIPE, stdout=PIPE)
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        header = {"names": names, "clips": [(*clip.samples.shape, int(clip.rate)) for clip in (reference, degraded)]}
        # ValueError: at exit, `close` may shut the pipes under another thread.
        with contextlib.suppress(OSError, ValueError):
            requests.writelines([json.dumps(header).encode(), b"\n", reference.samples.data, degraded.samples.data])
            requests.flush()
            yield from map(json.loads, answers)


METER = Meter()
atexit.register(METER.close)
if hasattr(os, "register_at_fork"):
    # A forked worker must not talk to its parent's child.
    os.register_at_fork(after_in_child=METER._forget)
