"""The processes that train together under `torchrun`. Started plainly, the team is one process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from studio.errors import TrainingError
from studio.models.device import choose_device, wanted_device


@contextmanager
def joined(device_name: str | None, in_team: bool) -> Iterator[torch.device]:
    """Wait for the other processes, and yield this one's device."""
    if not in_team:
        yield choose_device(device_name)
        return
    device_name = wanted_device(device_name)
    gpus = torch.cuda.device_count() if device_name in (None, "cuda") and torch.cuda.is_available() else 0
    device = choose_device(f"cuda:{int(os.environ.get('LOCAL_RANK', 0)) % gpus}" if gpus else device_name or "cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device)
    try:
        # NCCL refuses processes that share a GPU.
        dist.init_process_group("nccl" if gpus >= int(os.environ.get("LOCAL_WORLD_SIZE", 1)) else "gloo")
    except (ValueError, RuntimeError) as error:
        raise TrainingError(f"WORLD_SIZE is set, but the other processes cannot be reached: {error}") from error
    try:
        yield device
    except RuntimeError as error:
        # Gloo reports a lost peer as a plain RuntimeError.
        if isinstance(error, dist.DistError) or "gloo" in str(error).lower():
            raise TrainingError("Another process of this run has ended: see its output. Then resume.") from error
        raise
    finally:
        dist.destroy_process_group()


def rank() -> int:
    return dist.get_rank() if dist.is_initialized() else 0


def size() -> int:
    return dist.get_world_size() if dist.is_initialized() else 1


def shared(module: nn.Module) -> nn.Module:
    """`module`, with its gradients averaged over the team. A step may leave some parameters unused."""
    return DistributedDataParallel(module, find_unused_parameters=True) if dist.is_initialized() else module


def mean(values: Tensor) -> list[float]:
    """Over the team, so that all its processes take the same decision from them."""
    if dist.is_initialized():
        dist.all_reduce(values)
    return (values / size()).tolist()
