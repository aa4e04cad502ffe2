"""Weights on disk: safetensors in half precision, checked against the card's hashes.

The papers' large fully connected layers are stored in 8 bits, with a scale for each row.
"""

import hashlib
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from pathlib import Path

import safetensors.torch
import torch
from torch import nn

from studio.errors import ModelError, os_errors_as
from studio.files import write_whole
from studio.models.card import Card
from studio.schemes.gated.layers import Dense
from studio.schemes.interface import Decoder, Generator, build_decoder, build_generator
from studio.schemes.keyed.carriers import PERIOD

DECODER_FILE = "decoder.safetensors"
GENERATOR_FILE = "generator.safetensors"
LARGEST_BYTES = 2**31
_ADVICE = "Install or restore the model again."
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
    write_whole(path, data, overwrite=True)
    return hashlib.sha256(data).hexdigest()


def read_weights(path: Path, sha256: str) -> bytes:
    with _reading(path):
        if path.stat().st_size > LARGEST_BYTES:
            raise ModelError(f"{path} is over {LARGEST_BYTES >> 30} GiB, too large for a model's weights.")
        data = path.read_bytes()
    if hashlib.sha256(data).hexdigest() != sha256:
        raise ModelError(f"{path} is damaged: it does not match its card. {_ADVICE}")
    return data


def load_weights(network: nn.Module, path: Path, sha256: str) -> None:
    try:
        tensors = safetensors.torch.load(read_weights(path, sha256))
        scales = {name: tensors.pop(name + _SCALES) for name in list(tensors) if name + _SCALES in tensors}
        network.load_state_dict(tensors)
        loaded = network.state_dict()
        for name, scale in scales.items():
            loaded[name].mul_(scale)
    except (RuntimeError, KeyError, safetensors.SafetensorError) as error:
        raise ModelError(f"{path} does not hold the network that its card describes. {_ADVICE}") from error
    if not all(value.sum().isfinite() for value in loaded.values()):
        raise ModelError(f"{path} holds weights that are not numbers, so the model cannot be used.")


def load_decoder(folder: Path, card: Card) -> Decoder:
    if shape := card.shape:
        features = (PERIOD >> len(shape.decoder_widths)) * shape.decoder_widths[-1]
        _check_room(folder / DECODER_FILE, (features, shape.decoder_hidden, shape.bps))
    decoder = build_decoder(card.scheme, shape)
    load_weights(decoder, folder / DECODER_FILE, card.decoder_sha256)
    return decoder


def load_generator(folder: Path, card: Card) -> Generator:
    if shape := card.shape:
        _check_room(folder / GENERATOR_FILE, (shape.bps, *shape.encoder_hidden, PERIOD))
    generator = build_generator(card.scheme, card.vocoder, shape)
    load_weights(generator.stored, folder / GENERATOR_FILE, card.generator_sha256)
    return generator


def _check_room(path: Path, dense_widths: Sequence[int]) -> None:
    """A few digits in a card can ask for gigabytes of layers, but each real weight takes a byte of the file or more."""
    with _reading(path):
        if path.stat().st_size < sum(inputs * outputs for inputs, outputs in pairwise(dense_widths)):
            raise ModelError(f"{path} is too small for the layers in its card: one of the two is damaged. {_ADVICE}")


def _reading(path: Path) -> AbstractContextManager[None]:
    return os_errors_as(ModelError, f"Cannot read the weights {path}")
