import math

import numpy as np
import pytest
import torch

from studio.vocoders.diffusion import signal_levels
from studio.vocoders.diffwave import FAST_BETAS, training_steps
from studio.vocoders.vocoder import build_vocoder


@pytest.fixture(scope="module")
def vocoder():
    """Untrained, so it predicts a constant, which is set to zero."""
    network = build_vocoder("priorgrad").requires_grad_(False)
    network.energy_min.fill_(0.5)
    network.output_projection.bias.zero_()
    return network


def mel_with_energies(*energies):
    return (torch.tensor([*energies, 0.0]).square() / 80)[None, :, None].expand(1, -1, 80)


def test_the_prior_follows_the_energy_between_its_limits(vocoder):
    std = vocoder.prior_std(mel_with_energies(0.0, 0.6, 1.2, 2.25, 4.0, 9.0))
    torch.testing.assert_close(std[0], torch.tensor([0.1, 0.1, 0.2, 0.5, 1.0, 1.0]).repeat_interleave(256))


def test_the_least_energy_starts_as_silence():
    assert build_vocoder("priorgrad-small").energy_min == pytest.approx(math.sqrt(80e-5))


def test_errors_count_by_the_inverse_variance(vocoder):
    error = vocoder.noise_error(torch.tensor([0.3, 1.0]), torch.tensor([0.1, -1.0]), torch.tensor([0.1, 1.0]))
    assert error == pytest.approx((0.2**2 / 0.01 + 2**2) / 2)


@pytest.mark.parametrize("gain", [0.001, 0.3])
def test_predicting_nothing_costs_one_at_any_loudness(vocoder, gain):
    wave = gain * torch.sin(torch.arange(16 * 256) / 9)[None]
    assert vocoder.loss(wave, np.random.default_rng(0)) == pytest.approx(1, abs=0.06)


def test_the_prior_scales_the_latent_and_the_noise_of_each_step(vocoder):
    latent, noise = torch.full((1, 512), 0.1), torch.zeros(5, 1, 512)
    noise[0] = 1
    made = vocoder.sample(mel_with_energies(1.2, 2.25), latent, noise)
    # The six steps divide the latent by sqrt(0.375786); the last noise has the variance 1e-3 * 1e-4 / 1.0999e-3.
    unit = 0.1 / math.sqrt(0.375786) + math.sqrt(1e-7 / 1.0999e-3 / 0.9999)
    torch.testing.assert_close(made[0], unit * torch.tensor([0.2, 0.5]).repeat_interleave(256))


def test_the_fast_schedule_falls_on_the_published_training_steps():
    steps = training_steps(signal_levels(FAST_BETAS))
    assert steps == pytest.approx([0, 0.8941, 4.0867, 10.4518, 22.9925, 42.9186], abs=1e-4)
