"""The one training loop. A phase is some networks and a loss; a run is a list of phases."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from studio.errors import TrainingError
from studio.files import whole_file
from studio.training.run_folder import RunFolder

Losses = dict[str, Tensor]
"""`loss` is minimised; the other entries are only logged."""

CHECKPOINT_EVERY_S = 30.0
_EVENTS_A_PHASE = 100
_WARM_UP_STEPS = 50
_MOST_BAD_STEPS_IN_A_ROW = 10


@dataclass(frozen=True)
class Phase:
    name: str
    steps: int
    peak_rate: float
    networks: Sequence[nn.Module]
    losses: Callable[[np.random.Generator], Losses]


def run_phases(networks: nn.Module, phases: Sequence[Phase], run: RunFolder, seed: int) -> None:
    """Train from the run's checkpoint, if it has one. Each step seeds itself, so resuming changes nothing."""
    first_phase, first_step, moments = _restore(networks, run)
    for number, phase in list(enumerate(phases))[first_phase:]:
        networks.requires_grad_(False)
        parameters = [value for network in phase.networks for value in network.requires_grad_().parameters()]
        optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        recent: list[dict[str, float]] = []
        saved_at, bad_steps = time.monotonic(), 0
        for step in range(first_step, phase.steps):
            rate = phase.peak_rate * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - step / phase.steps)
            optimizer.param_groups[0]["lr"] = rate
            optimizer.zero_grad()
            losses = phase.losses(np.random.default_rng([seed, step, *phase.name.encode()]))
            losses["loss"].backward()
            if nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
                optimizer.step()
                recent.append({name: value.item() for name, value in losses.items()})
                bad_steps = 0
            elif (bad_steps := bad_steps + 1) == _MOST_BAD_STEPS_IN_A_ROW:
                raise TrainingError(f"The {phase.name} loss is no longer a number at step {step}. Check the corpus.")

            done = step + 1
            if done == phase.steps or time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                _save(networks, optimizer, run, number, done)
                saved_at = time.monotonic()
            if recent and (done == phase.steps or done % -(-phase.steps // _EVENTS_A_PHASE) == 0):
                means = {name: round(fmean(row[name] for row in recent), 5) for name in recent[0]}
                run.log("step", phase=phase.name, step=done, steps=phase.steps, **means)
                recent.clear()
        first_step, moments = 0, {}


def _save(networks: nn.Module, optimizer: torch.optim.Optimizer, run: RunFolder, phase: int, step: int) -> None:
    tensors = {f"weights/{name}": value for name, value in networks.state_dict().items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": value for name, value in state.items()}
    with whole_file(run.checkpoint, overwrite=True) as draft:
        draft.write_bytes(safetensors.torch.save(tensors | {"position/": torch.tensor([phase, step])}))


def _restore(networks: nn.Module, run: RunFolder) -> tuple[int, int, dict[int, dict[str, Tensor]]]:
    """Loads the weights, and returns the phase, the step and the optimizer's state."""
    if not run.checkpoint.exists():
        return 0, 0, {}
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    try:
        for path, value in safetensors.torch.load(run.checkpoint.read_bytes()).items():
            group, name = path.split("/")
            groups[group][name] = value
        networks.load_state_dict(groups.pop("weights"))
    except (safetensors.SafetensorError, RuntimeError, KeyError, ValueError) as error:
        raise TrainingError(f"{run.checkpoint} is damaged. Remove it to start this run again.") from error
    phase, step = groups.pop("position")[""].tolist()
    return phase, step, {int(index): state for index, state in groups.items()}
