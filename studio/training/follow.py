"""Following a run from outside, through its folder alone. Imports no torch."""

import json
import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from studio.errors import TrainingError
from studio.training.config import RunConfig
from studio.training.events import sentence
from studio.training.run_folder import Event, RunFolder

LOG_LINES = 500
_MOST_POINTS_A_PHASE = 400


class Status(StrEnum):
    STARTING = "starting"
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    """The process is gone and left no last word."""
    FAILED = "failed"
    DONE = "done"


@dataclass(frozen=True)
class RunState:
    path: Path
    status: Status = Status.INTERRUPTED
    config: RunConfig | None = None
    began_at: float = math.inf
    phases: dict[str, int] = field(default_factory=dict)
    """The steps of each, in their order."""
    phase: str = ""
    step: int = 0
    left_s: float | None = None
    """In this phase."""
    message: str = ""
    """Why it stopped or failed."""
    model: str = ""
    """The finished model's name."""
    steps: tuple[Event, ...] = ()
    probes: tuple[Event, ...] = ()
    log: tuple[tuple[float, str], ...] = ()
    """The latest sentences, with their times."""

    @property
    def active(self) -> bool:
        return self.status in (Status.STARTING, Status.RUNNING, Status.STOPPING)

    @property
    def share(self) -> float:
        """Of the run that is done, with each phase counting the same."""
        return self.position(self.phase, self.step) / max(1, len(self.phases))

    def position(self, phase: str, step: int) -> float:
        """In phases from the start: 1.5 is halfway through the second."""
        return list(self.phases).index(phase) + step / self.phases[phase] if phase in self.phases else 0.0


class Follower:
    """Each `poll` reads only the events that are new."""

    def __init__(self, path: Path) -> None:
        self.run = RunFolder(path)
        self._forget()

    def poll(self) -> RunState:
        # Asked before the events are read, so that a run that ends in between is not taken for a killed one.
        running = self.run.is_running()
        with suppress(OSError):
            self._read()
        state = self._state
        if running:
            status = Status.STOPPING if self.run.stop_asked else state.status if state.active else Status.STARTING
        else:
            status = Status.INTERRUPTED if state.active else state.status
        return replace(state, status=status)

    def _forget(self) -> None:
        self._state = RunState(self.run.path)
        self._first_line, self._offset = b"", 0
        self._steps: list[Event] = []
        self._probes: list[Event] = []
        self._log: deque[tuple[float, str]] = deque(maxlen=LOG_LINES)

    def _read(self) -> None:
        if self._state.config is None:
            self._read_config()
        with self.run.events.open("rb") as file:
            if (first_line := file.readline()) != self._first_line:
                # Another run has taken the folder.
                self._forget()
                self._first_line = first_line
                self._read_config()
            file.seek(self._offset)
            lines = [line for line in file if line.endswith(b"\n")]
        for line in lines:
            self._offset += len(line)
            with suppress(ValueError, KeyError, TypeError, AttributeError, ArithmeticError):  # A kill can tear a line.
                self._take(json.loads(line))
        if lines:
            self._state = replace(
                self._state, steps=tuple(self._steps), probes=tuple(self._probes), log=tuple(self._log)
            )

    def _read_config(self) -> None:
        with suppress(TrainingError):
            self._state = replace(self._state, config=self.run.config())

    def _take(self, event: Event) -> None:
        kind, state = event["event"], self._state
        # The curves show the steps, which here would bury the warnings.
        if kind != "step" or event["step"] == event["steps"]:
            self._log.append((float(event["time"]), sentence(event)))
        if kind == "started":
            began_at = min(state.began_at, event["time"])
            state = replace(state, status=Status.STARTING, began_at=began_at, message="", left_s=None)
        elif kind == "plan":
            state = replace(
                state, status=Status.RUNNING, phases=event["phases"], phase=event["phase"], step=event["step"]
            )
            # Steps past the checkpoint are about to be taken again.
            here = state.position(state.phase, state.step)
            for points in (self._steps, self._probes):
                points[:] = [point for point in points if state.position(point["phase"], point["step"]) <= here]
        elif kind == "step":
            state = replace(state, phase=event["phase"], step=event["step"], left_s=event["left_s"])
            _add_point(self._steps, event, state.phases)
        elif kind == "probe":
            _add_point(self._probes, event, state.phases)
        elif kind in ("stopped", "failed", "done"):
            state = replace(state, status=Status(kind), message=event.get("message", ""), model=event.get("name", ""))
        self._state = state


def _add_point(points: list[Event], event: Event, phases: dict[str, int]) -> None:
    """Each slice of a phase keeps its latest event, so that a run of weeks draws as fast as one of minutes."""

    def place(point: Event) -> tuple[str, int]:
        return point["phase"], point["step"] * _MOST_POINTS_A_PHASE // phases[point["phase"]]

    here = place(event)
    if points and place(points[-1]) == here:
        points.pop()
    points.append(event)
