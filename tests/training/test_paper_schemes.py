import json

import numpy as np
import pytest
import torch

from studio import Audio
from studio.errors import TrainingError, UsageError
from studio.training.config import RunConfig, read_settings
from studio.training.corpus import Corpus
from studio.training.paper_phases import TriniMarkPhases
from studio.training.probe import Probe
from studio.training.start import start_networks


@pytest.fixture
def train(studio, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(Probe, "__call__", lambda *_: None)

    def run(name, stage, toml="", **options):
        (tmp_path / "settings.toml").write_text(toml)
        folder = studio.train(
            stage, corpus, tmp_path / name, preset="tiny", config=tmp_path / "settings.toml", **options
        )
        return studio.model(folder)

    return run


def same(one, other):
    return all(map(torch.equal, one.state_dict().values(), other.state_dict().values(), strict=True))


@pytest.mark.parametrize(
    ("scheme", "vocoder", "bps"), [("trinimark", "framegrad", 500), ("groot", "priorgrad-small", 1000)]
)
def test_one_command_trains_a_model_for_one_rate(train, speech, scheme, vocoder, bps):
    model = train("all", "all", "encoder_hidden = [8]\ndecoder_hidden = 8", scheme=scheme, vocoder=vocoder, bps=[bps])
    assert model.card.bps == (bps,)
    marked = model.embed(Audio(speech.samples[:, :30000], speech.rate), np.ones(bps, bool), b"")
    assert marked.length == 30000
    assert model.read(marked, bps, b"").shape == (bps,)


def test_stage_two_refuses_an_untrained_vocoder_and_keeps_its_parents_rate(train, tmp_path):
    train("first", "stage1", "encoder_hidden = [8]\ndecoder_hidden = 8", scheme="trinimark", bps=[200])
    options = {"scheme": "trinimark", "start_from": str(tmp_path / "first")}
    with pytest.raises(UsageError, match="untrained"):
        train("second", "stage2", **options)
    assert train("third", "stage2", vocoder_from="keyed-framegrad", **options).card.bps == (200,)


def test_a_network_that_diverges_is_reported_as_such(train):
    with pytest.raises(TrainingError, match="no longer a number"):
        train("nan", "stage1", "stage1_learning_rate = 1e20\nstage1_steps = 30", scheme="trinimark")


def test_one_stage_one_serves_another_vocoder_and_stays_frozen(train, studio, speech):
    first = train("first", "stage1", scheme="trinimark")
    bare = train("bare", "vocoder", scheme="plain", vocoder="wavegrad-small")
    second = train(
        "second",
        "stage2",
        scheme="trinimark",
        vocoder="wavegrad-small",
        start_from="first",
        vocoder_from="bare",
    )
    assert second.card.decoder_sha256 == first.card.decoder_sha256
    assert same(second.generator.encoder, first.generator.encoder)
    assert not same(second.generator.get_vocoder(), bare.generator.get_vocoder())
    assert [record["stage"] for record in second.card.training] == ["vocoder", "stage1", "stage2"]

    assert studio.synthesize_plain(Audio(speech.samples[:, :9000], speech.rate), model="bare").length == 9000
    with pytest.raises(UsageError, match="bare vocoder"):
        studio.synthesize(speech, user="alice", model="bare")


def test_groot_leaves_its_vocoder_frozen(train, studio):
    model = train("groot", "stage1", scheme="groot", start_from="keyed-framegrad")
    assert same(model.generator.get_vocoder(), studio.model().generator.get_vocoder())
    assert model.card.credits == studio.model().card.credits


def test_a_keyed_card_names_no_shape(train):
    assert "shape" not in json.loads((train("keyed", "stage1").folder / "card.json").read_text())


@pytest.mark.parametrize(("threshold", "counts"), [(1e-9, False), (9, True)])
def test_the_speech_loss_counts_once_the_bits_are_read(corpus, threshold, counts):
    settings = read_settings("tiny", scheme="trinimark").model_copy(update={"bit_loss_threshold": threshold})
    config = RunConfig(stage="stage1", data=corpus, scheme="trinimark", settings=settings)
    start = start_networks(config)
    phases = TriniMarkPhases(start.generator, start.decoder, Corpus(corpus, 22050, print), config)
    losses = phases.of("stage1")[0].losses(np.random.default_rng(0))
    assert (losses["loss"] - counts * losses["speech"]).item() == pytest.approx(np.log(2), abs=0.02)
    assert phases.state.state_dict()["stage1"] == counts


@pytest.mark.parametrize(
    ("stage", "options", "message"),
    [
        ("stage1", {"scheme": "trinimark", "bps": [100, 200]}, "one rate"),
        ("stage1", {"scheme": "trinimark", "bps": [2000]}, "no rate"),
        ("stage1", {"scheme": "trinimark", "toml": "decoder_widths = [4]"}, "7 decoder widths"),
        ("stage1", {"scheme": "groot"}, "trained vocoder"),
        ("stage2", {"scheme": "groot"}, "no stage"),
        ("stage2", {"scheme": "trinimark", "start_from": "keyed-framegrad"}, "Stage I first"),
        ("stage2", {"scheme": "trinimark", "start_from": "trinimark-framegrad", "bps": [200]}, "--bps 100"),
        ("stage2", {"scheme": "trinimark", "start_from": "trinimark-framegrad", "vocoder": "diffwave"}, "vocoder-from"),
        ("vocoder", {"scheme": "plain", "bps": [100]}, "Leave out"),
    ],
)
def test_runs_that_make_no_sense_are_refused(train, stage, options, message):
    with pytest.raises(UsageError, match=message):
        train("run", stage, **options)
