"""The one training loop. A phase is some networks and a loss; a run is a list of phases."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from studio.errors import TrainingError, TrainingStoppedError
from studio.training import team
from studio.training.checkpoint import load_checkpoint, save_checkpoint
from studio.training.run_folder import RunFolder

Losses = dict[str, Tensor]
"""`loss` is minimised; the other entries are only logged."""

Watcher = Callable[[str, int, bool, bool], object]
"""Told after each `step` event: the phase's name, its steps done, whether it reports `acc`, and whether it is over."""

CHECKPOINT_EVERY_S = 30.0
_EVENTS_A_PHASE = 100
_EVENT_EVERY_S = 10.0
_WARM_UP_STEPS = 50
_MOST_BAD_STEPS_IN_A_ROW = 10


@dataclass(frozen=True)
class Phase:
    name: str
    steps: int
    peak_rate: float
    networks: Sequence[nn.Module]
    losses: Callable[[np.random.Generator], Losses]


class _Objective(nn.Module):
    """A phase as one module with one forward pass, which is what DistributedDataParallel can wrap."""

    def __init__(self, phase: Phase) -> None:
        super().__init__()
        self.networks, self._losses = nn.ModuleList(phase.networks), phase.losses

    def forward(self, entropy: list[int]) -> Losses:
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))
        losses = self._losses(np.random.default_rng(entropy))
        return {name: value if name == "loss" else value.detach() for name, value in losses.items()}


class _Reporter:
    """Turns a phase's steps into events, with the means since the last one."""

    def __init__(self, phase: Phase, first_step: int, run: RunFolder, watcher: Watcher | None) -> None:
        self._phase, self._first_step, self._run, self._watcher = phase, first_step, run, watcher
        self._recent: list[dict[str, float]] = []
        self._began_at = self._logged_at = time.monotonic()

    def add(self, done: int, figures: dict[str, float]) -> None:
        phase, now = self._phase, time.monotonic()
        self._recent.append(figures)
        is_due = done % math.ceil(phase.steps / _EVENTS_A_PHASE) == 0 or now - self._logged_at > _EVENT_EVERY_S
        if not (is_due or done == phase.steps):
            return
        means = {name: float(f"{fmean(row[name] for row in self._recent if name in row):.5g}") for name in figures}
        left_s = round((now - self._began_at) / (done - self._first_step) * (phase.steps - done))
        self._run.log("step", phase=phase.name, step=done, steps=phase.steps, left_s=left_s, **means)
        self._recent, self._logged_at = [], now
        if self._watcher and self._run.is_writer:
            self._watcher(phase.name, done, "acc" in means, done == phase.steps)


def run_phases(
    networks: nn.Module, phases: Sequence[Phase], run: RunFolder, seed: int, watcher: Watcher | None = None
) -> None:
    """Train from the run's checkpoint, if it has one. Each step seeds itself, so resuming changes nothing."""
    plan = {phase.name: phase.steps for phase in phases}
    first_phase, first_step, moments = load_checkpoint(run.checkpoint, networks, list(plan))
    run.log("plan", phases=plan, phase=phases[first_phase].name, step=first_step, processes=team.size())
    for phase in phases[first_phase:]:
        networks.requires_grad_(False)
        parameters = [value for network in phase.networks for value in network.requires_grad_().parameters()]
        optimizer = torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
        objective, reporter = team.shared(_Objective(phase)), _Reporter(phase, first_step, run, watcher)
        saved_at, bad_steps = time.monotonic(), 0
        for step in range(first_step, phase.steps):
            rate = phase.peak_rate * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - step / phase.steps)
            optimizer.param_groups[0]["lr"] = rate
            optimizer.zero_grad()
            losses = objective([seed, step, *phase.name.encode(), team.rank()])
            losses["loss"].backward()
            norm = nn.utils.clip_grad_norm_(parameters, 1.0)
            loss, stop = team.mean(torch.stack([losses["loss"].detach(), norm.new_tensor(run.stop_asked)]))
            is_good = math.isfinite(loss + norm.item())
            bad_steps = 0 if is_good else bad_steps + 1
            if is_good:
                optimizer.step()
            elif bad_steps == min(_MOST_BAD_STEPS_IN_A_ROW, phase.steps):
                raise TrainingError(
                    f"The {phase.name} loss is no longer a number (NaN) at step {step + 1}. Check the corpus, "
                    "or start a new run with another seed or a larger batch_scale."
                )

            done = step + 1
            if run.is_writer and (stop or done == phase.steps or time.monotonic() - saved_at > CHECKPOINT_EVERY_S):
                save_checkpoint(run.checkpoint, networks, optimizer.state_dict()["state"], phase.name, done)
                saved_at = time.monotonic()
            if is_good:
                reporter.add(done, {name: value.item() for name, value in losses.items()} | {"loss": loss})
            if stop:
                raise TrainingStoppedError(f"Stopped and saved at step {done:,} of {phase.name}.")
        first_step, moments = 0, {}
        # Its hooks would go on averaging gradients in the next phase.
        del objective
