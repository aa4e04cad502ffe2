"""Measuring a model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase
from studio.progress import Progress, no_progress

if TYPE_CHECKING:
    from studio.evaluation.bench.results import Benchmark


class BenchmarkMethods(StudioBase):
    def bench(
        self,
        suite: str,
        data: str | Path | None = None,
        *,
        model: str | None = None,
        trials: int | None = None,
        seed: int | None = None,
        bps: Sequence[int] = (),
        only: Sequence[str] = (),
        music: Sequence[str | Path] = (),
        rooms: Sequence[str | Path] = (),
        progress: Progress = no_progress,
    ) -> Benchmark:
        """Run a suite on a folder of speech, or else on the shipped samples. It never touches this workspace."""
        from studio.evaluation.bench.results import Request
        from studio.evaluation.bench.run import run_suite

        folder = None if data is None else Path(data)
        sounds = tuple(map(Path, music)), tuple(map(Path, rooms))
        request = Request(suite, folder, trials, seed, tuple(bps), tuple(only), *sounds)
        return run_suite(request, self.model(model), progress)
