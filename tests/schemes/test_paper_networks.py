import numpy as np
import pytest
import torch

from studio.models.weights import load_weights, save_weights
from studio.schemes.gated.decoder import GatedDecoder
from studio.schemes.gated.layers import MessageBlock
from studio.schemes.interface import build_generator
from studio.schemes.keyed.carriers import PERIOD
from studio.schemes.table import Shape
from studio.schemes.trinimark.encoder import SECOND, Encoder, SRNet
from studio.training.config import read_settings
from studio.training.losses import PaperLoss
from studio.training.noise_layer import distort_as_published

SMALL = Shape(100, (100,), (4, 4, 4, 4), (4, 4, 4, 4, 4, 4, 4), 200)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def test_srnet_has_the_published_layers_and_is_linear():
    net = SRNet((4, 8, 16, 16))
    assert [layer.padding[1] for layer in net.down] == [2, 2, 2, 1]
    assert [layer.padding[1] for layer in reversed(net.up)] == [1, 2, 2, 2]
    torch.nn.init.normal_(net.merge[0].weight)
    speech, embedding = torch.randn(2, 1, SECOND)
    apart = net(speech, 0 * embedding) + net(0 * speech, embedding)
    assert apart.shape == (1, SECOND)
    assert torch.allclose(net(speech, embedding), apart, atol=1e-4)


def test_the_paper_presets_have_the_published_sizes():
    with torch.device("meta"):
        encoder = Encoder(read_settings("paper", scheme="trinimark").shape(100))
        decoder = GatedDecoder(read_settings("paper", scheme="groot").shape(2000))
    assert [tuple(layer.weight.shape) for layer in encoder.message] == [(512, 100), (22050, 512)]
    assert [layer.linear.out_channels for layer in decoder.layers] == [32, 32, 64, 64, 64, 128, 256]
    assert tuple(decoder.last.weight.shape) == (2000, 512)


def test_hidden_units_beyond_one_a_bit_can_learn():
    block = MessageBlock(10, (20, 40), 50)
    block(torch.rand(64, 10) < 0.5).square().sum().backward()
    assert (block[-1].weight.grad.abs().sum(0) > 0).float().mean() > 0.8


def test_the_mark_follows_the_loudness_of_each_period():
    encoder, wave = Encoder(SMALL), torch.randn(1, 2 * PERIOD + 100)
    wave[:, :PERIOD] *= 0.01
    change = encoder(wave, encoder.carrier(torch.rand(1, 100) < 0.5).repeat(1, 3)[:, : wave.shape[1]]) - wave
    assert (change[:, :PERIOD].std() / change[:, PERIOD : 2 * PERIOD].std()).item() == pytest.approx(0.01, rel=0.05)


def test_the_responses_are_the_decoders_gradient_at_silence():
    decoder, silence = GatedDecoder(SMALL).eval(), torch.zeros(1, 1, 1, PERIOD, requires_grad=True)
    features = decoder.layers(silence).squeeze(2).mT.flatten()
    (decoder.last.weight @ (decoder.hidden.weight @ features))[7].backward()
    assert torch.allclose(decoder.responses()[7], silence.grad.flatten(), atol=1e-4)


@pytest.mark.parametrize("scheme", ["trinimark", "groot"])
def test_latents_have_unit_variance_and_follow_the_message(scheme):
    generator, bits = build_generator(scheme, "diffwave-small", SMALL), torch.rand(1, 100) < 0.5
    one, other = generator.latent(generator.carrier(torch.cat([bits, torch.rand(1, 100) < 0.5])))
    assert one.std().item() == pytest.approx(1, abs=0.01)
    assert abs(one @ other) < 0.3 * PERIOD


def test_large_dense_layers_are_stored_in_eight_bits(tmp_path):
    saved, loaded, path = Encoder(SMALL), Encoder(SMALL), tmp_path / "weights"
    load_weights(loaded, path, save_weights(saved, path))
    assert path.stat().st_size < 1.1 * sum(value.numel() for value in saved.parameters())
    bits = torch.rand(1, 100) < 0.5
    assert (loaded.carrier(bits) - saved.carrier(bits)).norm() < 0.02 * saved.carrier(bits).norm()


def test_a_gain_costs_its_logarithm_in_both_speech_losses():
    noise = torch.randn(1, PERIOD)
    assert PaperLoss()(2 * noise, noise, 0.9, 0.1).item() == pytest.approx(np.log(2), abs=1e-3)


def test_the_noise_layer_passes_gradients_but_few_above_the_low_pass():
    waves = torch.randn(24, PERIOD, requires_grad=True)
    (distort_as_published(waves, 22050, np.random.default_rng(0)) * torch.randn(24, PERIOD)).sum().backward()
    powers = torch.fft.rfft(waves.grad).abs().square().mean(0)
    assert powers[-1000:].mean() < 0.6 * powers[1000:2000].mean()


@pytest.mark.parametrize("change", [{"decoder_widths": (4, 4)}, {"decoder_hidden": 10**6}, {"encoder_hidden": (0,)}])
def test_shapes_that_cannot_be_built_are_refused(change):
    with pytest.raises(ValueError, match="widths"):
        Shape(**vars(SMALL) | change)
