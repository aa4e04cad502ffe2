"""From a run's folder to a model's folder."""

from pathlib import Path

import torch
from torch import nn

from studio.models.card import Card, read_card, write_card
from studio.models.catalogue import find_model
from studio.models.weights import DECODER_FILE, GENERATOR_FILE, load_weights, save_weights
from studio.schemes.keyed.networks import Decoder, Generator
from studio.training.config import RunConfig
from studio.training.corpus import Corpus
from studio.training.keyed_phases import KeyedPhases
from studio.training.loop import run_phases
from studio.training.probe import Probe
from studio.training.run_folder import RunFolder
from studio.vocoders.table import VOCODERS


def train(run: RunFolder, config: RunConfig, device: torch.device) -> None:
    """Train from the run's checkpoint, if it has one, and write `run.model`."""
    mel = VOCODERS[config.vocoder]
    corpus = Corpus(config.data, mel.sample_rate, lambda message: run.log("skipped", message=message))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(config.settings.seed)
        generator, decoder = Generator(), Decoder()
    parent = None
    if config.start_from:
        folder = find_model(config.start_from)
        parent = read_card(folder)
        load_weights(generator, folder / GENERATOR_FILE, parent.generator_sha256)
        load_weights(decoder, folder / DECODER_FILE, parent.decoder_sha256)
    networks = nn.ModuleDict({"generator": generator, "decoder": decoder}).to(device)

    phases = KeyedPhases(generator, decoder, corpus, config)

    # Cards are shared with others, so they name the corpus without its place on this machine.
    record = config.model_dump(include={"stage", "bps", "settings"}) | {
        "data": config.data.resolve().name,
        "files": len(corpus.files),
    }

    def save(folder: Path) -> None:
        card = Card(
            name=run.path.resolve().name,
            scheme=config.scheme,
            vocoder=config.vocoder,
            mel=mel,
            decoder_sha256=save_weights(decoder, folder / DECODER_FILE),
            generator_sha256=save_weights(generator, folder / GENERATOR_FILE),
            training=(*(parent.training if parent else ()), record),
            credits=parent.credits if parent else (),
        )
        write_card(card, folder)

    plan = [phase for stage in config.stages for phase in phases.of(stage)]
    run_phases(networks, plan, run, config.settings.seed, Probe(run, save, device, config.bps[0]))
    if run.is_writer:
        save(run.model)
