"""Weights on disk: safetensors in half precision, checked against the card's hashes.

The papers' large fully connected layers are stored in 8 bits, with a scale for each row.
"""

import hashlib
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from studio.errors import ModelError
from studio.files import whole_file
from studio.schemes.gated.layers import Dense

DECODER_FILE = "decoder.safetensors"
GENERATOR_FILE = "generator.safetensors"
_LARGE = 100_000
_SCALES = ".scales"


def save_weights(network: nn.Module, path: Path) -> str:
    """Returns the file's SHA-256."""
    tensors = {name: value.cpu() for name, value in network.state_dict().items()}
    tensors = {name: value.half() if value.is_floating_point() else value for name, value in tensors.items()}
    for name, layer in network.named_modules():
        if isinstance(layer, Dense) and layer.weight.numel() > _LARGE:
            weight = layer.weight.detach().cpu()
            scales = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
            tensors |= {f"{name}.weight": (weight / scales).round().to(torch.int8), f"{name}.weight{_SCALES}": scales}
    data = safetensors.torch.save(tensors)
    with whole_file(path, overwrite=True) as draft:
        draft.write_bytes(data)
    return hashlib.sha256(data).hexdigest()


def read_weights(path: Path, sha256: str) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the weights {path}: {error.strerror}.") from error
    if hashlib.sha256(data).hexdigest() != sha256:
        raise ModelError(f"{path} is damaged: it does not match its card. Install or restore the model again.")
    return data


def load_weights(network: nn.Module, path: Path, sha256: str) -> None:
    try:
        tensors = safetensors.torch.load(read_weights(path, sha256))
        for name in [name for name in tensors if name + _SCALES in tensors]:
            tensors[name] = tensors[name] * tensors.pop(name + _SCALES)
        network.load_state_dict(tensors)
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} does not hold the network that its card names.") from error
