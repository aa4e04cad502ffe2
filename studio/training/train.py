"""From a run's folder to a model's folder."""

from pathlib import Path
from pkgutil import resolve_name

import torch
from torch import nn

from studio.models.card import Card, write_card
from studio.models.weights import DECODER_FILE, GENERATOR_FILE, save_weights
from studio.schemes.table import SCHEMES
from studio.training.config import RunConfig
from studio.training.corpus import Corpus
from studio.training.loop import run_phases
from studio.training.probe import Probe
from studio.training.run_folder import RunFolder
from studio.training.start import start_networks
from studio.training.vocoder_phases import vocoder_phases
from studio.vocoders.table import VOCODERS


def train(run: RunFolder, config: RunConfig, device: torch.device) -> None:
    """Train from the run's checkpoint, if it has one, and write `run.model`."""
    mel = VOCODERS[config.vocoder].mel
    corpus = Corpus(config.data, mel.sample_rate, lambda message: run.log("skipped", message=message))
    start = start_networks(config)
    generator, decoder = start.generator.to(device), start.decoder and start.decoder.to(device)
    networks = nn.ModuleDict({"generator": generator})
    plan = vocoder_phases(generator.get_vocoder(), corpus, config) if "vocoder" in config.stages else []
    if decoder:
        phases = resolve_name(f"{__package__}.{SCHEMES[config.scheme].phases}")(generator, decoder, corpus, config)
        networks.update({"decoder": decoder, "phases": phases.state})
        plan += [phase for stage in config.stages if stage != "vocoder" for phase in phases.of(stage)]

    # Cards are shared with others, so they name the corpus without its place on this machine.
    record = config.model_dump(include={"stage", "scheme", "vocoder", "bps", "settings"}) | {
        "data": config.data.resolve().name,
        "files": len(corpus.files),
    }

    def save(folder: Path) -> None:
        card = Card(
            name=run.path.resolve().name,
            scheme=config.scheme,
            vocoder=config.vocoder,
            mel=mel,
            shape=start.shape,
            decoder_sha256=save_weights(decoder, folder / DECODER_FILE) if decoder else "",
            generator_sha256=save_weights(generator.stored, folder / GENERATOR_FILE),
            training=(*(earlier for parent in start.parents for earlier in parent.training), record),
            credits=tuple(dict.fromkeys(credit for parent in start.parents for credit in parent.credits)),
        )
        write_card(card, folder)

    run_phases(networks, plan, run, config.settings.seed, Probe(run, save, device, next(iter(config.bps), 0)))
    if run.is_writer:
        save(run.model)
