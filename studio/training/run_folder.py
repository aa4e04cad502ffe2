"""A training run on disk: `config.json`, `events.jsonl`, `checkpoint.safetensors` and, at the end, `model/`."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from studio.errors import TrainingError
from studio.files import whole_file
from studio.training.config import RunConfig

Event = dict[str, Any]


class RunFolder:
    def __init__(self, path: Path, on_event: Callable[[Event], object] | None = None) -> None:
        self.path, self._on_event = path, on_event
        self.checkpoint = path / "checkpoint.safetensors"
        self.model = path / "model"
        self._config = path / "config.json"

    def start(self, config: RunConfig) -> None:
        if self._config.exists():
            raise TrainingError(
                f"{self.path} already holds a run. Continue it with --resume, or choose another folder."
            )
        with whole_file(self._config) as draft:
            draft.write_text(config.model_dump_json(indent=2), encoding="utf-8")

    def config(self) -> RunConfig:
        try:
            return RunConfig.model_validate_json(self._config.read_bytes())
        except (OSError, ValidationError) as error:
            raise TrainingError(f"{self.path} holds no run that can be resumed.") from error

    def log(self, kind: str, **fields: object) -> None:
        event = {"event": kind, "time": round(time.time(), 1), **fields}
        with (self.path / "events.jsonl").open("a", encoding="utf-8") as events:
            events.write(json.dumps(event) + "\n")
        if self._on_event:
            self._on_event(event)
