"""Choosing where the networks run."""

import os

import torch

from studio.errors import UsageError


def wanted_device(name: str | None) -> str | None:
    return name or os.environ.get("TRINIMARK_DEVICE") or None


def choose_device(name: str | None) -> torch.device:
    """The device named here or by TRINIMARK_DEVICE, or else CUDA or MPS where there is one."""
    name, accelerator = wanted_device(name), torch.accelerator.current_accelerator(check_available=True)
    if name is None:
        return accelerator or torch.device("cpu")
    available = ["cpu"]
    if accelerator:
        available += [accelerator.type, *(f"{accelerator.type}:{i}" for i in range(torch.accelerator.device_count()))]
    if name not in available:
        raise UsageError(f"There is no device '{name}' here. Choose from: {', '.join(available)}.")
    return torch.device(name)
