"""What a scheme may rely on, whichever vocoder it drives."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from pystoi import stoi

from studio.vocoders.table import VOCODERS
from studio.vocoders.vocoder import build_vocoder, gaussian

SMALL = ["framegrad", "diffwave-small", "priorgrad-small", "wavegrad-small"]


def inputs(vocoder, speech, hops=8, seed=0):
    wave = torch.from_numpy(speech.samples[:1, 22050 : 22050 + hops * vocoder.form.hop].copy())
    noise = gaussian(np.random.default_rng(seed), (1 + vocoder.draws, *wave.shape), wave.device)
    return wave, vocoder.mel(wave), noise[0], noise[1:]


def test_the_table_imports_no_torch():
    code = "import sys, studio.vocoders.table; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("name", "count"), [("diffwave", 2_619_971), ("priorgrad", 2_619_971), ("wavegrad", 15_920_993)]
)
def test_published_sizes(name, count):
    assert sum(value.numel() for value in build_vocoder(name).parameters()) == count


@pytest.mark.parametrize("name", [*SMALL, "diffwave-speechbrain"])
@pytest.mark.parametrize("hops", [1, 3])
def test_a_few_hops_are_enough(name, hops, speech):
    vocoder = build_vocoder(name)
    wave, mel, latent, noise = inputs(vocoder, speech, hops)
    assert mel.shape == (1, hops + 1, VOCODERS[name].mel.bands)
    with torch.no_grad():
        made = vocoder.sample(mel, latent, noise)
    assert made.shape == wave.shape
    assert made.isfinite().all()


@pytest.mark.parametrize("name", SMALL)
def test_the_sound_follows_from_the_arguments_alone(name, speech):
    vocoder = build_vocoder(name)
    with torch.no_grad():
        first, again, other = (vocoder.sample(*inputs(vocoder, speech, seed=seed)[1:]) for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.allclose(first, other, atol=1e-3)


@pytest.mark.parametrize("name", [*SMALL, "diffwave"])
def test_gradients_reach_the_latent_and_the_weights(name, speech):
    vocoder = build_vocoder(name)
    _, mel, latent, noise = inputs(vocoder, speech, 2)
    vocoder.sample(mel, latent.requires_grad_(), noise).square().sum().backward()
    gradients = [value.grad for network in vocoder.sampler_networks for value in network.parameters()]
    assert latent.grad.norm() > 0
    assert torch.stack([gradient.norm() for gradient in gradients]).sum() > 0


@pytest.mark.parametrize("name", SMALL)
def test_the_loss_can_be_learned(name, speech):
    torch.manual_seed(0)
    vocoder = build_vocoder(name)
    wave = inputs(vocoder, speech)[0]
    weights = [value for network in vocoder.sampler_networks for value in network.parameters()]
    before = vocoder.loss(wave, np.random.default_rng(0))
    before.backward()
    torch.nn.utils.clip_grad_norm_(weights, 0.01)
    torch.optim.SGD(weights, 0.01).step()
    assert vocoder.loss(wave, np.random.default_rng(0)) < before


@pytest.mark.parametrize("name", SMALL[1:])
def test_a_small_vocoder_is_intelligible_before_any_training(name, speech):
    vocoder = build_vocoder(name)
    wave, *rest = inputs(vocoder, speech, 100)
    with torch.no_grad():
        made = vocoder.sample(*rest)
    assert stoi(wave[0].numpy(), made[0].numpy(), speech.rate) > 0.85
    assert made.std() / wave.std() == pytest.approx(1, abs=0.2)
