"""A training run on disk, and the right to train in it. Imports no torch."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from studio.errors import TrainingError, UsageError
from studio.files import write_whole
from studio.training.config import RunConfig

Event = dict[str, Any]

PROBE_PREFIX = ".probe-"
_LOCK_WAIT_S = 1.0
"""Longer than `is_running` holds the lock."""
_RESERVE_BYTES = 16384


class RunFolder:
    """Under `torchrun` every process reads the folder, and only the first one writes."""

    def __init__(self, path: Path, on_event: Callable[[Event], object] | None = None) -> None:
        self.path, self._on_event = path, on_event
        self.in_team = os.environ.get("WORLD_SIZE", "1") != "1"
        self.is_writer = not self.in_team or os.environ.get("RANK", "0") == "0"
        self.config_file = path / "config.json"
        self.checkpoint = path / "checkpoint.safetensors"
        self.events = path / "events.jsonl"
        self.model = path / "model"
        self.natural = path / "sample-natural.wav"
        self.sample = path / "sample.wav"
        self.output = path / "output.log"
        """What the command printed, if the window started it."""
        self.signalled = False
        self._lock = path / ".lock-train"
        self._reserve = path / ".reserve"
        self._stop = path / ".stop"

    @property
    def exists(self) -> bool:
        return self.config_file.exists()

    def config(self) -> RunConfig:
        try:
            return RunConfig.model_validate_json(self.config_file.read_text("utf-8-sig"))
        except OSError as error:
            raise TrainingError(f"{self.path} holds no run that can be resumed.") from error
        except (ValueError, UsageError) as error:
            raise TrainingError(
                f"{self.config_file} is damaged, or from a newer TriniMark Studio. "
                "Remove it, and repeat the run's first command with --resume."
            ) from error

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keep every other process out. The system frees the lock however this one ends."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self._lock).acquire(_LOCK_WAIT_S)
        except Timeout as error:
            raise TrainingError(f"Another process is training in {self.path}. Stop it first, or wait.") from error
        except OSError as error:
            raise TrainingError(f"Cannot train in {self.path}: {error.strerror or error}.") from error
        with lock:
            self._stop.unlink(missing_ok=True)
            yield

    def is_running(self) -> bool:
        if not self._lock.exists():
            return False
        try:
            with FileLock(self._lock, blocking=False):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def start(self, config: RunConfig) -> None:
        """A run that never reached a checkpoint has nothing to lose, and is replaced."""
        if self.checkpoint.exists() or self.model.exists():
            raise TrainingError(
                f"{self.path} already holds a run. Continue it with --resume, or choose another folder."
            )
        if any(file.exists() for file in (self.config_file, self.events, self.natural, self.sample)):
            try:
                self.config()
            except TrainingError as error:
                raise TrainingError(f"A run would replace files in {self.path}. Choose an empty folder.") from error
        for file in (self.events, self.sample):
            file.unlink(missing_ok=True)
        self.save_config(config)

    def save_config(self, config: RunConfig) -> None:
        write_whole(self.config_file, config.model_dump_json(indent=2).encode(), overwrite=True)

    def prepare(self) -> None:
        """Clear what a kill left half written, and set room aside to report a full disk."""
        for draft in self.path.glob(".*.part"):
            draft.unlink()
        for scratch in self.path.glob(f"{PROBE_PREFIX}*"):
            shutil.rmtree(scratch)
        self._end_torn_line()
        self._reserve.write_bytes(os.urandom(_RESERVE_BYTES))

    def ask_to_stop(self) -> None:
        """From any process. The run finishes its step and saves a checkpoint first."""
        write_whole(self._stop, b"", overwrite=True)

    @property
    def stop_asked(self) -> bool:
        return self.signalled or (self.is_writer and self._stop.exists())

    def log(self, kind: str, **fields: object) -> None:
        event = {"event": kind, "time": round(time.time(), 1), **fields}
        if self.is_writer:
            with self.events.open("a", encoding="utf-8") as events:
                events.write(json.dumps(event) + "\n")
        # Each process meets unreadable files of its own.
        if self._on_event and (self.is_writer or kind == "skipped"):
            self._on_event(event)

    def log_end(self, kind: str, **fields: object) -> None:
        """The last event of an attempt, which must get through even when the disk is full."""
        if self.is_writer:
            self._reserve.unlink(missing_ok=True)
            self._end_torn_line()
            self.log(kind, **fields)

    def _end_torn_line(self) -> None:
        with self.events.open("a+b") as events:
            events.seek(max(0, events.tell() - 1))
            if events.read(1) not in (b"", b"\n"):
                events.write(b"\n")
