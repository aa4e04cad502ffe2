"""Training a model."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase

if TYPE_CHECKING:
    from studio.training.run_folder import Event


class TrainingMethods(StudioBase):
    def train(
        self,
        stage: str,
        data: str | Path,
        out: str | Path,
        *,
        scheme: str = "keyed",
        vocoder: str = "framegrad",
        bps: Sequence[int] = (),
        preset: str = "standard",
        config: str | Path | None = None,
        start_from: str | None = None,
        vocoder_from: str | None = None,
        resume: bool = False,
        on_event: Callable[[Event], object] | None = None,
    ) -> Path:
        """Train in the run folder `out`, and return the folder of the finished model, which is also installed by name.

        With `resume`, a run that this same call began goes on from its checkpoint.
        """
        from studio.training.config import RunConfig, read_settings
        from studio.training.run_folder import RunFolder
        from studio.training.supervisor import inherited_bps, supervise

        run = RunConfig(
            stage=stage,
            data=Path(data),
            scheme=scheme,
            vocoder=vocoder,
            bps=tuple(bps) or inherited_bps(start_from, scheme),
            start_from=start_from,
            vocoder_from=vocoder_from,
            settings=read_settings(preset, Path(config) if config else None, scheme),
        )
        return supervise(RunFolder(Path(out), on_event), run, self.device, resume=resume)

    def resume_training(self, out: str | Path, *, on_event: Callable[[Event], object] | None = None) -> Path:
        from studio.training.run_folder import RunFolder
        from studio.training.supervisor import supervise

        return supervise(RunFolder(Path(out), on_event), None, self.device, resume=True)
