import torch

from studio.vocoders.spectra import HOP, istft, power, project, stft, white_stft, with_magnitude


def noise(*shape, dtype=torch.float32):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0), dtype=dtype)


def reference(wave):
    return torch.stft(wave, 1024, HOP, window=torch.hann_window(1024), pad_mode="constant", return_complex=True).mT


def test_stft_equals_torchs():
    wave = noise(2, 20 * HOP)
    torch.testing.assert_close(stft(wave), reference(wave), atol=1e-4, rtol=0)


def test_inverse_gives_the_wave_back_away_from_its_ends():
    wave = noise(2, 20 * HOP)
    torch.testing.assert_close(istft(stft(wave))[:, HOP:-HOP], wave[:, HOP:-HOP], atol=1e-5, rtol=0)


def test_gradient_equals_autograds():
    ours, theirs = (noise(1, 12 * HOP).requires_grad_() for _ in range(2))
    weights = noise(1, 13, 513)
    (power(stft(ours)) * weights).sum().backward()
    (power(reference(theirs)) * weights).sum().backward()
    torch.testing.assert_close(ours.grad, theirs.grad, atol=0.01, rtol=1e-4)


def test_gradient_of_the_inverse_is_its_adjoint():
    spectrum, weights = stft(noise(1, 12 * HOP)).requires_grad_(), noise(1, 12 * HOP).flip(1)
    total = (istft(spectrum) * weights).sum()
    total.backward()
    torch.testing.assert_close((spectrum.grad.conj() * spectrum.detach()).real.sum(), total.detach(), atol=0.01, rtol=0)


def test_white_noise_has_unit_power_in_each_cell():
    assert abs(power(white_stft(noise(1, 400 * HOP))).mean() - 1) < 0.02


def test_silence_has_finite_gradients():
    wave = torch.zeros(1, 8 * HOP, requires_grad=True)
    power(project(with_magnitude(stft(wave), torch.ones(1)))).sum().backward()
    assert wave.grad.isfinite().all()
