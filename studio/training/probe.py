"""How the model sounds and reads so far, on a shipped clip. It goes through `Model`, so any scheme can be probed."""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.errors import StudioError
from studio.evaluation.metrics import measure
from studio.issuing.render import plain_speech
from studio.models.model import Model
from studio.progress import no_progress
from studio.training.run_folder import PROBE_PREFIX, RunFolder

_CLIP_S = 3.2
_KEY = b"probe"
_LEAST_PAUSE_S = 15.0
_MOST_SHARE_OF_TIME = 0.04


class Probe:
    """`save` writes the model as it stands into a folder."""

    def __init__(self, run: RunFolder, save: Callable[[Path], object], device: torch.device, bps: int) -> None:
        self._run, self._save, self._device = run, save, device
        self._bits = np.random.default_rng(0).random(bps) < 0.5
        clip = read_audio(next(iter(sample_clips().values())))
        self._natural = Audio(clip.samples[:, : round(_CLIP_S * clip.rate)], clip.rate)
        self._due_at = time.monotonic() + _LEAST_PAUSE_S / 3

    def __call__(self, phase: str, step: int, marked: bool, is_last: bool) -> None:
        began_at = time.monotonic()
        if self._run.stop_asked or (began_at < self._due_at and not is_last):
            return
        try:
            sound, figures = self._try_model(phase, marked)
            figures |= measure(self._natural, sound, ["pesq"])
            write_audio(self._natural, self._run.natural, overwrite=True)
            write_audio(sound, self._run.sample, overwrite=True)
        except StudioError as error:
            # A half-trained model may make unusable sound and still recover, and Windows replaces no file being played.
            self._run.log("warning", message=f"No sample at step {step:,} of {phase}: {error}")
        else:
            rounded = {name: round(value, 4) for name, value in figures.items() if value is not None}
            self._run.log("probe", phase=phase, step=step, **rounded)
        now = time.monotonic()
        self._due_at = now + max(_LEAST_PAUSE_S, (now - began_at) / _MOST_SHARE_OF_TIME)

    def _try_model(self, phase: str, marked: bool) -> tuple[Audio, dict[str, float | None]]:
        with TemporaryDirectory(prefix=PROBE_PREFIX, dir=self._run.path) as folder:
            self._save(Path(folder))
            model = Model(Path(folder), self._device)
            if not marked:
                return plain_speech(model, self._natural, 0, no_progress).load(), {}
            through_encoder = phase == "stage1" and model.card.can_mark
            sound = model.embed(self._natural, self._bits, _KEY, vocode=not through_encoder)
            return sound, {"acc": float(np.mean((model.read(sound, len(self._bits), _KEY) > 0) == self._bits))}
