"""A trained model, ready to run on arrays of any length at its own sample rate."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from studio.audio.read import to_mono
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples
from studio.errors import UsageError
from studio.models.blocks import PERIOD_HOPS, in_blocks
from studio.models.card import read_card
from studio.models.weights import DECODER_FILE, GENERATOR_FILE, load_weights
from studio.progress import Progress, no_progress
from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, Bits, Carriers
from studio.schemes.keyed.networks import Decoder, Generator
from studio.schemes.keyed.search import Search
from studio.vocoders.spectra import HOP


class Model:
    """`embed` and `read` serve research, with keys and bits of your own:

    model = Studio.open().model()
    marked = model.embed(audio, bits, key=b"my key")
    soft = model.read(marked, len(bits), key=b"my key")
    """

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.folder, self.device, self.card = folder, device, read_card(folder)
        self.rate = self.card.mel.sample_rate
        self._decoder = Decoder()
        load_weights(self._decoder, folder / DECODER_FILE, self.card.decoder_sha256)
        self._decoder.to(device)

    @cached_property
    def generator(self) -> Generator:
        """Loaded on first use: a workspace's copy of a model has only the decoder."""
        generator = Generator()
        load_weights(generator, self.folder / GENERATOR_FILE, self.card.generator_sha256)
        return generator.to(self.device)

    def check_bps(self, bps: int) -> None:
        if bps not in self.card.bps:
            raise UsageError(f"{self.card.name} has no rate of {bps} bps. Choose from: {str(self.card.bps)[1:-1]}.")

    def embed(self, audio: Audio, bits: Bits, key: bytes, *, vocode: bool = True, seed: int = 0) -> Audio:
        """`bits` in every period of `audio`, through the vocoder or else the encoder. Mono, at the model's rate."""
        self.check_bps(len(bits))
        wave = resample(to_mono(audio), audio.rate, self.rate)
        period = Carriers(key).period(np.asarray(bits) > 0, np.zeros(CODE_BITS, bool))
        marked = self.synthesize(self.mel(wave), period, seed)[: len(wave)] if vocode else self.mark(wave[None], period)
        return Audio(marked, self.rate)

    def read(self, audio: Audio, bps: int, key: bytes) -> Samples:
        """Soft bits, positive for 1, at the offset where the pilots fit best."""
        self.check_bps(bps)
        evidence = self.evidence(resample(to_mono(audio), audio.rate, self.rate)[None])[0]
        return next(Search(evidence, Carriers(key)).candidates([bps])).payload(bps)

    def mel(self, wave: Samples) -> Samples:
        """(samples,) to mel magnitudes (frames, bands), one frame for each hop begun."""
        bank = self.generator.synthesizer.vocoder.mel
        hops = -(-len(wave) // HOP)
        return in_blocks(hops, lambda first, end: bank(self._hops(wave[None], first, end)), self.device)[0]

    def synthesize(self, mel: Samples, period: Samples | None, seed: int, progress: Progress = no_progress) -> Samples:
        """(frames, bands) to (frames * hop,), marked with the carrier `period` unless that is None."""

        def run(first: int, end: int) -> Tensor:
            frames = self._tensor(mel[np.arange(first, end + 1).clip(max=len(mel) - 1)][None])
            periods = range(first // PERIOD_HOPS, -(-end // PERIOD_HOPS))
            noise = np.concatenate(
                [np.random.default_rng([seed, n]).standard_normal(PERIOD, np.float32) for n in periods]
            )
            carrier = None if period is None else self._repeated(period, end - first)
            wave = self.generator.synthesizer(
                frames, self._hops(noise[None], 0, end - first), carrier, self.card.synth_strength
            )
            return wave.unflatten(1, (-1, HOP))

        return in_blocks(len(mel), run, self.device, progress).ravel()

    def mark(self, waves: Samples, period: Samples, progress: Progress = no_progress) -> Samples:
        """(channels, samples), each with the carrier `period` pulled into its phase."""

        def encode(block: Tensor) -> Tensor:
            carrier = self._repeated(period, block.shape[1] // HOP)
            return self.generator.encoder(block, carrier, self.card.mark_strength)

        return self._filter(encode, waves, progress)

    def evidence(self, waves: Samples) -> Samples:
        """(channels, samples) whitened and gated: what the carriers are correlated with."""
        return self._filter(self._decoder, waves / (np.abs(waves).max(1, keepdims=True) + 1e-30))

    def _filter(self, network: Callable[[Tensor], Tensor], waves: Samples, progress: Progress = no_progress) -> Samples:
        def run(first: int, end: int) -> Tensor:
            return network(self._hops(waves, first, end)).unflatten(1, (-1, HOP))

        length = waves.shape[1]
        return in_blocks(length // HOP + 2, run, self.device, progress).reshape(len(waves), -1)[:, :length]

    def _hops(self, waves: Samples, first: int, end: int) -> Tensor:
        return self._tensor(fit_length(waves[:, first * HOP : end * HOP], (end - first) * HOP))

    def _repeated(self, period: Samples, hops: int) -> Tensor:
        return self._tensor(np.resize(period, (1, hops * HOP)))

    def _tensor(self, values: Samples) -> Tensor:
        return torch.from_numpy(np.require(values, np.float32, "W")).to(self.device)
