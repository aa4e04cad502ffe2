"""Models in and out: a maker's checkpoint or a model's folder in, a model's folder out."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from studio.errors import ModelError, StudioError, UsageError, os_errors_as
from studio.files import refuse_existing, write_whole
from studio.models.card import CARD_FILE, Card, read_card, write_card
from studio.models.catalogue import check_name, find_model, install_model
from studio.models.importing_formats import Checkpoint, read_checkpoint
from studio.models.weights import DECODER_FILE, GENERATOR_FILE, load_decoder, load_generator, read_weights
from studio.sameness import sha256_of
from studio.vocoders.priorgrad import ENERGY_MAX
from studio.vocoders.table import VOCODERS
from studio.vocoders.vocoder import build_vocoder


def import_model(source: Path, name: str | None, energy_min: Path | None) -> Card:
    """Install `source` among the user's models. A checkpoint becomes a plain vocoder, by default under its own name."""
    if name is not None:
        check_name(name)
    if source.name in (CARD_FILE, DECODER_FILE, GENERATOR_FILE):
        raise UsageError(f"{source.name} is one part of a model. Give its folder: {source.parent}")
    checkpoint = None if source.is_dir() else read_checkpoint(source)
    if energy_min and (checkpoint is None or checkpoint.vocoder != "priorgrad"):
        raise UsageError("Only a PriorGrad checkpoint takes --energy-min.")
    with TemporaryDirectory() as staging:
        folder = Path(staging)
        card = _copy(source, folder) if checkpoint is None else _convert(checkpoint, source, energy_min, folder)
        return install_model(folder, name or card.name)


def export_model(model: str | Path, destination: Path) -> Card:
    """Copy a model into the new folder `destination`, whole or not at all."""
    source = find_model(model)
    refuse_existing(destination)
    with os_errors_as(StudioError, f"Cannot write {destination}"):
        destination.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=destination.parent) as staging:
            card = _copy(source, Path(staging, "model"))
            Path(staging, "model").rename(destination)
    return card


def _copy(source: Path, destination: Path) -> Card:
    """Only the card and the weights that it vouches for, and only if they make a model."""
    card = read_card(source)
    load_generator(source, card)
    if card.bps:
        load_decoder(source, card)
    for file, sha256 in ((GENERATOR_FILE, card.generator_sha256), (DECODER_FILE, card.decoder_sha256)):
        if sha256:
            write_whole(destination / file, read_weights(source / file, sha256))
    write_card(card, destination)
    return card


def _convert(checkpoint: Checkpoint, source: Path, energy_min: Path | None, destination: Path) -> Card:
    vocoder = build_vocoder(checkpoint.vocoder)
    _check_weights(checkpoint, dict(vocoder.named_parameters()), source.name)
    statistics = {"energy_min": _read_energy_min(energy_min)} if energy_min else {}
    vocoder.load_state_dict(vocoder.state_dict() | checkpoint.weights | statistics)
    # Full precision, unlike the models trained here: the result is to equal the maker's.
    data = safetensors.torch.save(vocoder.state_dict())
    write_whole(destination / GENERATOR_FILE, data)
    sha256 = sha256_of(source)
    card = Card(
        name=checkpoint.vocoder,
        scheme="plain",
        vocoder=checkpoint.vocoder,
        mel=VOCODERS[checkpoint.vocoder].mel,
        decoder_sha256="",
        generator_sha256=hashlib.sha256(data).hexdigest(),
        training=({"stage": "import", "format": checkpoint.maker, "sha256": sha256, "steps": checkpoint.steps},),
    )
    write_card(card, destination)
    return card


def _check_weights(checkpoint: Checkpoint, wanted: dict[str, Tensor], file: str) -> None:
    for name in sorted(wanted.keys() | checkpoint.weights.keys()):
        value = checkpoint.weights.get(name)
        if value is None or name not in wanted:
            fault = "is missing" if value is None else "is one too many"
        elif value.shape != wanted[name].shape:
            fault = f"has the shape {tuple(value.shape)}, not {tuple(wanted[name].shape)}"
        elif not value.isfinite().all():
            fault = "holds values that are not numbers"
        else:
            continue
        raise ModelError(f"{file} is not a {checkpoint.vocoder} as published: the weight {name} {fault}.")


def _read_energy_min(path: Path) -> Tensor:
    try:
        value = float(np.lib.format.open_memmap(path, mode="r").item())
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise ModelError(f"Cannot read one number from {path}: {error}") from error
    if not 0 <= value < ENERGY_MAX:
        raise ModelError(f"{path.name} holds {value:.3g}, which is no least energy. Give energy_min_train.npy.")
    return torch.tensor(value)
