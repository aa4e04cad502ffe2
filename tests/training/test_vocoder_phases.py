import numpy as np
import pytest

from studio.audio.samples import sample_clips
from studio.training.config import RunConfig
from studio.training.corpus import Corpus
from studio.training.vocoder_phases import vocoder_phases
from studio.vocoders.vocoder import build_vocoder


@pytest.fixture(scope="module")
def corpus():
    return Corpus(next(iter(sample_clips().values())).parent, 22050, pytest.fail)


@pytest.mark.parametrize(("name", "steps"), [("priorgrad-small", 5000), ("wavegrad-small", 9000)])
def test_mixed_precision_gives_the_same_loss(name, steps, corpus):
    vocoder, losses = build_vocoder(name), []
    for bfloat16 in (False, True):
        settings = {"bfloat16": bfloat16, "batch_scale": 0.25}
        config = RunConfig(stage="vocoder", data=".", scheme="plain", vocoder=name, settings=settings)
        [phase] = vocoder_phases(vocoder, corpus, config)
        losses.append(phase.losses(np.random.default_rng(0))["loss"].item())
    assert phase.steps == steps
    assert losses[1] == pytest.approx(losses[0], rel=0.02)
