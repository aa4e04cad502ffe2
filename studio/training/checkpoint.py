"""All that a run needs to go on: the weights, the optimizer's moments and the position, in one safetensors file."""

from collections import defaultdict
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from studio.errors import TrainingError
from studio.files import whole_file

Moments = dict[int, dict[str, Tensor]]


def save_checkpoint(path: Path, networks: nn.Module, moments: Moments, phase: int, step: int) -> None:
    tensors = {f"weights/{name}": value for name, value in networks.state_dict().items()}
    for index, state in moments.items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    if not all(value.isfinite().all() for value in tensors.values()):
        raise TrainingError("The weights are no longer numbers (NaN). The last good checkpoint is kept.")
    tensors = {name: value.contiguous() for name, value in tensors.items()}
    with whole_file(path, overwrite=True) as draft:
        draft.write_bytes(safetensors.torch.save(tensors | {"position/": torch.tensor([phase, step])}))


def load_checkpoint(path: Path, networks: nn.Module) -> tuple[int, int, Moments]:
    """Loads the weights, and returns the phase, its steps done and the moments. Without a file, the very start."""
    if not path.exists():
        return 0, 0, {}
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        for key, value in safetensors.torch.load(path.read_bytes()).items():
            group, name = key.split("/")
            groups[group][name] = value
        networks.load_state_dict(groups.pop("weights"))
        phase, step = groups.pop("position")[""].tolist()
        return phase, step, {int(index): state for index, state in groups.items()}
    except (safetensors.SafetensorError, RuntimeError, KeyError, ValueError) as error:
        raise TrainingError(f"{path} is damaged. Remove it, and resume to start this run again.") from error
