"""Weights on disk: safetensors in half precision, checked against the card's hashes."""

import hashlib
from pathlib import Path

import safetensors.torch
from torch import nn

from studio.errors import ModelError
from studio.files import whole_file

DECODER_FILE = "decoder.safetensors"
GENERATOR_FILE = "generator.safetensors"


def save_weights(network: nn.Module, path: Path) -> str:
    """Returns the file's SHA-256."""
    data = safetensors.torch.save({name: value.cpu().half() for name, value in network.state_dict().items()})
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
        network.load_state_dict(safetensors.torch.load(read_weights(path, sha256)))
    except (RuntimeError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} does not hold the network that its card names.") from error
