"""What a training run is asked to do. Imports no torch."""

import tomllib
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    ValidationError,
    field_validator,
    model_validator,
)

from studio.errors import UsageError
from studio.schemes.table import SCHEMES, Shape

TRAINING_BPS = (100, 200, 500)
_LARGEST_COUNT = 2**32


class Settings(BaseModel):
    """The defaults are the `standard` preset."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    seed: int = Field(default=0, ge=0)
    magnitude_steps: PositiveInt = 16000
    denoiser_steps: PositiveInt | None = None
    """None for the number in the vocoder's recipe."""
    stage1_steps: PositiveInt = 2500
    stage2_steps: PositiveInt = 1500
    batch_scale: float = Field(default=1.0, gt=0, le=256)
    """Multiplies every stage's batch size."""
    stage1_speech_weight: PositiveFloat = 0.45
    """Sound against legibility: the weight of the speech loss beside the bits' loss."""
    stage2_speech_weight: PositiveFloat = 0.6
    bfloat16: bool = False
    """Trains the magnitude network in mixed precision: faster on a GPU or a CPU with bfloat16, slower elsewhere."""
    gpu_bfloat16: bool = True
    """Turns `bfloat16` on wherever the run finds a CUDA GPU that has it."""

    @field_validator("*")
    @classmethod
    def _within_reach(cls, value: object) -> object:
        if isinstance(value, int) and value > _LARGEST_COUNT:
            raise ValueError(f"it must be at most {_LARGEST_COUNT:,}")
        return value


class PaperSettings(Settings):
    """For the papers' schemes. The defaults are sized for a CPU; the `paper` preset has the published values."""

    stage1_steps: PositiveInt = 2400
    stage2_steps: PositiveInt = 500
    stage1_speech_weight: PositiveFloat = 1.0
    stage2_speech_weight: PositiveFloat = 1.0
    stage1_batch: int = Field(default=16, gt=0, le=1024)
    stage2_batch: int = Field(default=2, gt=0, le=1024)
    stage1_learning_rate: PositiveFloat = 3e-3
    stage2_learning_rate: PositiveFloat | None = None
    """Left out: 0.3 of the rate at which the vocoder is trained."""
    bit_loss_threshold: PositiveFloat = 0.15
    """The speech loss counts from the first step whose bit loss is under this."""
    one_message_a_batch: bool = False
    warm_up_steps: NonNegativeInt = 300
    """GROOT only: steps in which the decoder learns without the vocoder."""
    sampler_gradients: bool = False
    """GROOT only: the encoder's gradient comes through the sampler, and not through a linear stand-in for it.

    FrameGrad's gradient to its latent is chaotic, and drives the encoder off faster than the decoder can follow.
    """
    vocoder_noise_layer: bool = True
    """Attacks the vocoder's output too, in TriniMark's Stage II and in GROOT."""
    stage2_target: Literal["natural", "marked"] = "natural"
    """What Stage II compares the vocoder's output with: the speech itself, or the frozen encoder's marked copy."""
    encoder_hidden: tuple[int, ...] | None = None
    """The hidden layers between message and signal. Left out: one, with a unit for each bit."""
    encoder_widths: tuple[int, ...] = (4, 8, 16, 16)
    decoder_widths: tuple[int, ...] = (16, 16, 32, 32, 64, 64, 64)
    decoder_hidden: int | None = None
    """Left out: two units for each bit."""

    def shape(self, bps: int) -> Shape:
        hidden, widths = self.encoder_hidden or (bps,), self.encoder_widths
        try:
            return Shape(bps, hidden, widths, self.decoder_widths, self.decoder_hidden or 2 * bps)
        except ValueError as error:
            raise UsageError(f"These settings cannot be built: {error}.") from error


def _settings_type(scheme: str) -> type[Settings]:
    _choose("scheme", scheme, tuple(SCHEMES))
    return PaperSettings if SCHEMES[scheme].from_paper else Settings


PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "quick": {"magnitude_steps": 2000, "denoiser_steps": 200, "stage1_steps": 300, "stage2_steps": 300},
    "tiny": {"magnitude_steps": 6, "denoiser_steps": 4, "stage1_steps": 4, "stage2_steps": 3, "batch_scale": 0.25},
    "paper": {},
}
# The papers count epochs. LJSpeech has 86,000 seconds, so 80 epochs in batches of 16 are 430,000 steps.
_PUBLISHED: dict[str, Any] = {
    "stage1_steps": 430_000,
    "stage2_steps": 860_000,
    "stage1_batch": 16,
    "stage1_learning_rate": 2e-4,
    "stage2_learning_rate": 2e-4,
    "stage2_target": "marked",
    "vocoder_noise_layer": False,
    "warm_up_steps": 0,
    "sampler_gradients": True,
    "decoder_widths": (32, 32, 64, 64, 64, 128, 256),
    "decoder_hidden": 512,
}
_SMALLEST = {"warm_up_steps": 3, "decoder_widths": (4, 4, 4, 4, 4, 4, 4)}
_SCHEME_PRESETS: dict[str, dict[str, dict[str, Any]]] = {
    "trinimark": {
        "tiny": _SMALLEST,
        "paper": _PUBLISHED
        | {"encoder_hidden": (512,), "encoder_widths": (8, 16, 32, 32), "one_message_a_batch": True},
    },
    "groot": {
        "standard": {"stage1_steps": 1600, "stage1_batch": 8},
        "quick": {"warm_up_steps": 300, "stage1_batch": 8},
        "tiny": _SMALLEST | {"stage1_batch": 8},
        "paper": _PUBLISHED | {"encoder_hidden": (512, 1024, 2048, 4096, 8192)},
    },
}


def presets_of(scheme: str) -> tuple[str, ...]:
    return tuple(name for name in PRESETS if name != "paper" or SCHEMES[scheme].from_paper)


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    stage: str
    data: Path
    scheme: str = "keyed"
    vocoder: str = "framegrad"
    bps: tuple[int, ...] = TRAINING_BPS
    """The rates of the training messages. A keyed model serves every rate, whichever these are."""
    start_from: str | None = None
    """A model to go on from. One of another scheme gives only its vocoder."""
    vocoder_from: str | None = None
    """A model whose vocoder is taken instead."""
    settings: SerializeAsAny[Settings] = Settings()

    @property
    def stages(self) -> tuple[str, ...]:
        return SCHEMES[self.scheme].stages if self.stage == "all" else (self.stage,)

    @property
    def shape(self) -> Shape | None:
        return self.settings.shape(self.bps[0]) if isinstance(self.settings, PaperSettings) else None

    @model_validator(mode="before")
    @classmethod
    def _fit_to_scheme(cls, fields: Any) -> Any:
        """Each kind of scheme has its own settings, and its own rates where none are given."""
        if not isinstance(fields, dict):
            return fields  # Pydantic refuses it.
        scheme, settings = fields.get("scheme", "keyed"), fields.get("settings", {})
        kind = _settings_type(scheme)
        if isinstance(settings, Settings):
            settings = settings.model_dump(exclude_unset=True)
        usual_bps = SCHEMES[scheme].bps[:1] if kind is PaperSettings or not SCHEMES[scheme].bps else TRAINING_BPS
        return fields | {"settings": kind.model_validate(settings), "bps": fields.get("bps") or usual_bps}

    @model_validator(mode="after")
    def _check(self) -> Self:
        scheme = SCHEMES[self.scheme]
        _choose("vocoder", self.vocoder, scheme.vocoders)
        _choose("stage", self.stage, (*scheme.stages, "all"))
        if self.bps and not scheme.bps:
            raise UsageError(f"A {self.scheme} model carries no mark. Leave out --bps.")
        for bps in self.bps:
            _choose("rate", bps, scheme.bps)
        if scheme.from_paper and len(self.bps) > 1:
            raise UsageError(f"A {self.scheme} model serves one rate. Give --bps once.")
        if isinstance(self.settings, PaperSettings):
            self.settings.shape(self.bps[0])
        if self.stage == "stage1" and not (scheme.can_mark or self.start_from or self.vocoder_from):
            raise UsageError(
                f"The {self.scheme} scheme needs a trained vocoder: name its model with --from, "
                "or train the stage 'all'."
            )
        if self.stage == "stage2" and self.start_from is None:
            raise UsageError("Stage II tunes a trained vocoder and decoder: name that model with --from.")
        return self


def _choose(kind: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise UsageError(f"There is no {kind} '{value}' here. Choose from: {', '.join(map(str, choices))}.")


def read_settings(preset: str = "standard", overrides: Path | None = None, scheme: str = "keyed") -> Settings:
    """A preset, with the values of a TOML file on top."""
    kind = _settings_type(scheme)
    _choose("preset", preset, presets_of(scheme))
    values = PRESETS[preset] | _SCHEME_PRESETS.get(scheme, {}).get(preset, {})
    try:
        return kind(**values | (tomllib.loads(overrides.read_text("utf-8-sig")) if overrides else {}))
    except ValidationError as error:
        fault = error.errors()[0]
        raise UsageError(f"{overrides}: {fault['loc'][0]}: {fault['msg']}.") from error
    except (OSError, ValueError, RecursionError) as error:
        raise UsageError(f"Cannot read the settings in {overrides}: {error}") from error
