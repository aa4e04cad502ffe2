"""Processes that share a large manifest on a GPU, where Python's global lock, and not the networks, sets the pace.

Each is a plain subprocess, since `multiprocessing` would run the caller's script again. It reads an order as a line of
JSON, and answers with a line of its own: see crew_member.py.
"""

import json
import threading
from contextlib import suppress
from dataclasses import asdict
from subprocess import PIPE, Popen
from typing import Any

import torch

from studio.children import ONE_THREAD, end_child, start_module
from studio.errors import IssueError
from studio.issuing.manifest import Order

_LEAST_CLIPS = 1000
"""With fewer, threads are done before the processes have loaded torch."""
_MOST_MEMBERS = 16
_GPU_BYTES_A_MEMBER = 2 * 2**30


def crew_size(device: torch.device, clips: int) -> int:
    """Zero where the threads of one process do as well."""
    if device.type != "cuda" or clips < _LEAST_CLIPS:
        return 0
    size = min(torch.get_num_threads(), _MOST_MEMBERS, torch.cuda.mem_get_info(device)[0] // _GPU_BYTES_A_MEMBER)
    return size if size > 2 else 0


class Crew:
    """A process for each thread that asks. `settings` are the arguments of `crew_member.serve`."""

    def __init__(self, **settings: object) -> None:
        self._settings = json.dumps(settings)
        self._members: dict[int, Popen[bytes]] = {}
        self._lock, self._closed = threading.Lock(), False

    def ask(self, order: Order) -> dict[str, Any]:
        with suppress(OSError, ValueError):  # The pipes break, or hold half a line, when the process ends.
            member = self._member()
            assert member.stdin and member.stdout
            member.stdin.write(json.dumps(asdict(order), default=str).encode() + b"\n")
            member.stdin.flush()
            return dict(json.loads(member.stdout.readline()))
        with self._lock:
            end_child(self._members.pop(threading.get_ident(), None))
        raise IssueError("The process that made this clip stopped, perhaps for lack of memory. Run the manifest again.")

    def close(self) -> None:
        """Clips under way are dropped. As after any kill, each is whole or absent."""
        with self._lock:
            self._closed = True
            while self._members:
                end_child(self._members.popitem()[1])

    def _member(self) -> Popen[bytes]:
        with self._lock:
            if self._closed:
                raise BrokenPipeError
            if (thread := threading.get_ident()) not in self._members:
                self._members[thread] = start_module(
                    "studio.issuing.crew_member", [self._settings], ONE_THREAD, stdin=PIPE, stdout=PIPE
                )
            return self._members[thread]
