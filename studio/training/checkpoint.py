"""All that a run needs to go on: the weights, the optimizer's moments and the position, in one safetensors file."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from studio.errors import TrainingError
from studio.files import write_whole

Moments = dict[int, dict[str, Tensor]]

_CHECKSUM = "sha256"
_ADVICE = "Remove it, and resume to start this run again."


def save_checkpoint(path: Path, networks: nn.Module, moments: Moments, phase: str, step: int) -> None:
    tensors = {f"weights/{name}": value for name, value in networks.state_dict().items()}
    for index, state in moments.items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    if not all(value.isfinite().all() for value in tensors.values()):
        raise TrainingError("The weights are no longer numbers (NaN). The last good checkpoint is kept.")
    tensors = {name: value.cpu().contiguous() for name, value in tensors.items()}
    tensors[f"position/{phase}"] = torch.tensor(step)
    write_whole(path, safetensors.torch.save(tensors | {_CHECKSUM: torch.tensor(_checksum(tensors))}), overwrite=True)


def load_checkpoint(path: Path, networks: nn.Module, phases: Sequence[str]) -> tuple[int, int, Moments]:
    """Loads the weights, and returns the phase's index, its steps done and the moments. Without a file, the start."""
    if not path.exists():
        return 0, 0, {}
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, value in _read(path).items():
        group, _, name = key.partition("/")
        groups[group][name] = value
    try:
        networks.load_state_dict(groups.pop("weights"))
        [(phase, step)] = groups.pop("position").items()
        return phases.index(phase), int(step), {int(index): state for index, state in groups.items()}
    except (RuntimeError, KeyError, ValueError) as error:
        raise TrainingError(f"{path} belongs to other networks or stages than this run's. {_ADVICE}") from error


def _read(path: Path) -> dict[str, Tensor]:
    try:
        tensors = safetensors.torch.load(path.read_bytes())
        if tensors.pop(_CHECKSUM).tolist() != _checksum(tensors):
            raise ValueError("The checksum differs.")
    except (safetensors.SafetensorError, RuntimeError, KeyError, ValueError) as error:
        raise TrainingError(f"{path} is damaged. {_ADVICE}") from error
    return tensors


def _checksum(tensors: dict[str, Tensor]) -> list[int]:
    """Safetensors has none, and a changed byte among the weights would be trained on without a word."""
    digest = hashlib.sha256()
    for name, value in sorted(tensors.items()):
        digest.update(f"{name} {value.dtype} {list(value.shape)}".encode())
        digest.update(value.flatten().view(torch.uint8).numpy().data)
    return list(digest.digest())
