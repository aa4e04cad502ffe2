"""What a training run is asked to do. Imports no torch."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError, model_validator

from studio.errors import UsageError
from studio.schemes.table import SCHEMES

TRAINING_BPS = (100, 200, 500)


class Settings(BaseModel):
    """The defaults are the `standard` preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0)
    magnitude_steps: PositiveInt = 16000
    denoiser_steps: PositiveInt = 1200
    stage1_steps: PositiveInt = 2500
    stage2_steps: PositiveInt = 3000
    batch_scale: PositiveFloat = 1.0
    """Multiplies every stage's batch size."""
    stage1_speech_weight: PositiveFloat = 3.0
    """Sound against legibility: the weight of the speech loss beside the bits' loss."""
    stage2_speech_weight: PositiveFloat = 2.5
    bfloat16: bool = False
    """Trains the magnitude network in mixed precision: faster on a GPU or a CPU with bfloat16, slower elsewhere."""
    gpu_bfloat16: bool = True
    """Turns `bfloat16` on wherever the run finds a CUDA GPU that has it."""


PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "quick": {"magnitude_steps": 2000, "denoiser_steps": 200, "stage1_steps": 300, "stage2_steps": 300},
    "tiny": {"magnitude_steps": 6, "denoiser_steps": 4, "stage1_steps": 4, "stage2_steps": 3, "batch_scale": 0.25},
}


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    stage: str
    data: Path
    scheme: str = "keyed"
    vocoder: str = "framegrad"
    bps: tuple[int, ...] = TRAINING_BPS
    """The rates of the training messages. A keyed model serves every rate, whichever these are."""
    start_from: str | None = None
    settings: Settings = Settings()

    @property
    def stages(self) -> tuple[str, ...]:
        return SCHEMES[self.scheme].stages if self.stage == "all" else (self.stage,)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _choose("scheme", self.scheme, tuple(SCHEMES))
        scheme = SCHEMES[self.scheme]
        _choose("vocoder", self.vocoder, scheme.vocoders)
        _choose("stage", self.stage, (*scheme.stages, "all"))
        for bps in self.bps:
            _choose("rate", bps, scheme.bps)
        if self.stage == "stage2" and self.start_from is None:
            raise UsageError("Stage II tunes a trained vocoder and decoder: name that model with --from.")
        return self


def _choose(kind: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise UsageError(f"There is no {kind} '{value}' here. Choose from: {', '.join(map(str, choices))}.")


def read_settings(preset: str = "standard", overrides: Path | None = None) -> Settings:
    """A preset, with the values of a TOML file on top."""
    _choose("preset", preset, tuple(PRESETS))
    try:
        return Settings(**PRESETS[preset] | (tomllib.loads(overrides.read_text("utf-8-sig")) if overrides else {}))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{overrides}: {fault['loc'][0]}: {fault['msg']}.") from error
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the settings in {overrides}: {error}") from error
