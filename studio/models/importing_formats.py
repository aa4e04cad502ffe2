"""Recognising the checkpoint files that the makers of DiffWave, PriorGrad and WaveGrad publish."""

import pickle
import re
import struct
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from studio.errors import ModelError
from studio.models.weights import LARGEST_BYTES
from studio.vocoders import diffwave, priorgrad
from studio.vocoders.table import VOCODERS

_ACCEPTED = "The checkpoints of lmnt's DiffWave and WaveGrad, SpeechBrain's DiffWave and PriorGrad can be imported."
_UNREADABLE = (pickle.PickleError, struct.error, RuntimeError, OSError, EOFError, LookupError, ValueError, TypeError)
_OLD_FORMAT_MARK = torch.serialization.MAGIC_NUMBER.to_bytes(10, "little")
_LOOKALIKES = {
    "nn.dblock_preconv": "ivanvovk's WaveGrad",
    "conv_pre": "HiFi-GAN or BigVGAN",
    "backbone.convnext": "Vocos",
    "upsample_net": "Parallel WaveGAN",
    "y_conv": "Coqui's WaveGrad",
}


@dataclass(frozen=True)
class Checkpoint:
    vocoder: str
    maker: str
    weights: dict[str, Tensor]
    """Under the names that our network uses."""
    steps: int | None = None


def read_checkpoint(path: Path) -> Checkpoint:
    content = _load(path)
    weights = _weights(content)
    if "residual_layers.0.dilated_conv.conv.weight" in weights:
        renamed = {re.sub(r"\.(conv|w)\.(weight|bias)$", r".\2", name): value for name, value in weights.items()}
        return Checkpoint("diffwave-speechbrain", "SpeechBrain", renamed)
    is_diffwave = "residual_layers.0.dilated_conv.weight" in weights
    if not is_diffwave and "film.0.output_conv.weight" not in weights:
        known = (title for start, title in _LOOKALIKES.items() if any(name.startswith(start) for name in weights))
        raise ModelError(f"{path.name} holds {next(known, 'no vocoder that is known here')}. {_ACCEPTED}")

    params = content.get("params")
    if not isinstance(params, Mapping):
        raise ModelError(
            f"{path.name} holds weights without their `params`, so the mel that they expect is unknown. "
            "Import the whole checkpoint, as training saved it."
        )
    if not is_diffwave:
        vocoder, maker = "wavegrad-24k" if _same(params.get("sample_rate"), 24000) else "wavegrad", "lmnt"
    elif "use_prior" in params:
        vocoder, maker = "priorgrad", "Microsoft NeuralSpeech"
    else:
        vocoder, maker = "diffwave", "lmnt"
    for name, wanted in _published_params(vocoder).items():
        if name in params and not _same(params[name], wanted):
            raise ModelError(
                f"{path.name} was trained with another `{name}` than the published {vocoder}, "
                "and only the published settings can be imported."
            )
    steps = content.get("step")
    return Checkpoint(vocoder, maker, weights, steps if isinstance(steps, int) else None)


def _load(path: Path) -> Any:
    """Torch's restricted reader builds tensors and plain data, and here NumPy's numbers. It calls nothing else."""
    builders = (np.empty(0).__reduce__()[0], np.float64().__reduce__()[0])
    allowed: list[Any] = [np.ndarray, np.dtype, *(type(np.dtype(code)) for code in ("f4", "f8", "i4", "i8"))]
    allowed += [(each, f"numpy.{core}.multiarray.{each.__name__}") for each in builders for core in ("core", "_core")]  # type: ignore[union-attr]
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise ModelError(f"{path.name} is over {LARGEST_BYTES >> 30} GiB, too large for a vocoder. {_ACCEPTED}")
        with path.open("rb") as file, torch.serialization.safe_globals(allowed), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return torch.load(file, map_location="cpu", weights_only=True)
    except (FileNotFoundError, PermissionError) as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
    except _UNREADABLE as error:
        if _starts_as_old_format(path):
            raise ModelError(
                f"{path.name} has the format of PyTorch before 1.6, which cannot be read safely. "
                "If you trust it, load it with PyTorch yourself, save it again and import that."
            ) from error
        if code := re.search(r"GLOBAL ([\w.]+)", str(error)):
            raise ModelError(f"{path.name} holds pickled code ({code[1]}), which is never run. {_ACCEPTED}") from error
        raise ModelError(f"{path.name} is not a PyTorch checkpoint, or its download is incomplete.") from error


def _starts_as_old_format(path: Path) -> bool:
    with path.open("rb") as file:
        return _OLD_FORMAT_MARK in file.read(32)


def _weights(content: Any) -> dict[str, Tensor]:
    if not isinstance(content, Mapping):
        return {}
    for holder in ("model", "generator", "state_dict"):
        if isinstance(content.get(holder), Mapping):
            content = content[holder]
    return {str(name): value for name, value in content.items() if isinstance(value, Tensor)}


def _published_params(vocoder: str) -> dict[str, object]:
    """The settings that change what a network does without showing in the shapes of its weights."""
    mel = VOCODERS[vocoder].mel
    params: dict[str, object] = {"sample_rate": mel.sample_rate, "hop_samples": mel.hop}
    if vocoder in ("diffwave", "priorgrad"):
        params |= {
            "n_fft": mel.fft_size,
            "dilation_cycle_length": diffwave.DILATION_CYCLE,
            "noise_schedule": diffwave.TRAINING_BETAS,
            "unconditional": False,
        }
    if vocoder == "priorgrad":
        params |= {
            "use_prior": True,
            "condition_prior": False,
            "condition_prior_global": False,
            "fmin": mel.low_hz,
            "fmax": mel.high_hz,
            "std_min": priorgrad.STD_MIN,
            "max_energy_override": priorgrad.ENERGY_MAX,
        }
    return params


def _same(value: Any, wanted: Any) -> bool:
    try:
        return np.shape(value) == np.shape(wanted) and np.allclose(np.asarray(value, float), wanted, 1e-5, 0)
    except TypeError, ValueError:
        return False
