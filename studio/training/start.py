"""The networks that a run starts from: new ones, or parts of other models."""

from dataclasses import dataclass

import torch

from studio.errors import UsageError
from studio.models.card import Card
from studio.models.catalogue import find_model
from studio.models.model import Model
from studio.models.weights import load_decoder
from studio.schemes.interface import Decoder, Generator, build_decoder, build_generator
from studio.schemes.table import SCHEMES, Shape
from studio.training.config import RunConfig
from studio.vocoders.table import VOCODERS

_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Start:
    generator: Generator
    decoder: Decoder | None
    shape: Shape | None
    parents: tuple[Card, ...]


def start_networks(config: RunConfig) -> Start:
    parent = Model(find_model(config.start_from), _CPU) if config.start_from else None
    donor = Model(find_model(config.vocoder_from), _CPU) if config.vocoder_from else parent
    if parent and parent.card.scheme != config.scheme:
        parent = None
    _check(config, parent.card if parent else None, donor.card if donor else None)

    shape = parent.card.shape if parent else config.shape
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(config.settings.seed)
        generator = build_generator(config.scheme, config.vocoder, shape)
        decoder = build_decoder(config.scheme, shape) if config.bps else None

    if parent:
        weights = parent.generator.state_dict()
        if parent.card.vocoder != config.vocoder:
            weights = generator.state_dict() | {name: weights[name] for name in weights if name.startswith("encoder.")}
        generator.load_state_dict(weights)
        if decoder:
            decoder = load_decoder(parent.folder, parent.card)
    if donor:
        generator.get_vocoder().load_state_dict(donor.generator.get_vocoder().state_dict())
    return Start(generator, decoder, shape, tuple(model.card for model in dict.fromkeys([donor, parent]) if model))


def _can_adapt(vocoder: str, config: RunConfig) -> bool:
    """The vocoder's stage can retrain the same network for another mel, such as one at another sample rate."""
    given, wanted = VOCODERS[vocoder], VOCODERS[config.vocoder]
    return "vocoder" in config.stages and (given.network, given.options) == (wanted.network, wanted.options)


def _check(config: RunConfig, parent: Card | None, donor: Card | None) -> None:
    if donor and donor.vocoder != config.vocoder and not _can_adapt(donor.vocoder, config):
        raise UsageError(
            f"{donor.name} holds a {donor.vocoder} vocoder, not {config.vocoder}. "
            f"Give --vocoder {donor.vocoder}, or name a {config.vocoder} model with --vocoder-from."
        )
    if config.stage == "stage2" and not parent:
        raise UsageError(
            f"Stage II needs the encoder and decoder of a {config.scheme} model, and {config.start_from} is none. "
            "Train Stage I first."
        )
    needs_vocoder = config.stage == "stage2" or (config.stage == "stage1" and not SCHEMES[config.scheme].can_mark)
    if needs_vocoder and donor and not donor.has_trained_vocoder:
        raise UsageError(
            f"The vocoder in {donor.name} is untrained. Name a model with a trained one with --vocoder-from."
        )
    if parent and parent.shape and parent.bps != config.bps:
        raise UsageError(f"{parent.name} serves {parent.shape.bps} bps alone. Give --bps {parent.shape.bps}.")
