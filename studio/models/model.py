"""A trained model, ready to run on arrays of any length at its own sample rate."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from studio.audio.blocks import join
from studio.audio.mono import mono_at
from studio.audio.resample import fit_length
from studio.audio.sound import Audio, Samples
from studio.errors import UsageError
from studio.models.blocks import in_blocks
from studio.models.c_libraries import keep_freed_memory, one_blas_thread
from studio.models.card import read_card
from studio.models.weights import load_decoder, load_generator
from studio.schemes.interface import Generator, Search
from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, Bits, Carriers
from studio.schemes.keyed.shading import Shading
from studio.vocoders.spectra import HOP


class Model:
    """`embed` and `read` serve research, with keys and bits of your own:

    model = Studio.open().model()
    marked = model.embed(audio, bits, key=b"my key")
    soft = model.read(marked, len(bits), key=b"my key")

    The papers' schemes have no key, and ignore it.
    """

    def __init__(self, folder: Path, device: torch.device) -> None:
        self.folder, self.device, self.card = folder, device, read_card(folder)
        self.rate = self.card.mel.sample_rate
        keep_freed_memory()
        if self.card.bps:
            self._decoder = load_decoder(folder, self.card).to(device).eval()

    @cached_property
    def generator(self) -> Generator:
        """Loaded on first use: a workspace's copy of a model has only the decoder."""
        return load_generator(self.folder, self.card).to(self.device)

    def check_bps(self, bps: int) -> None:
        if not self.card.bps:
            raise UsageError(
                f"{self.card.name} is a bare vocoder, with no mark. Use it for plain speech, or train a scheme on it."
            )
        if bps not in self.card.bps:
            rates = ", ".join(map(str, self.card.bps))
            raise UsageError(f"{self.card.name} has no rate of {bps} bps. Choose from: {rates}.")

    def check_can_mark(self) -> None:
        if not self.card.can_mark:
            raise UsageError(
                f"{self.card.name} marks speech only as it makes it, and cannot mark a recording. "
                "Synthesize instead, or choose another model."
            )

    @one_blas_thread()
    def embed(self, audio: Audio, bits: Bits, key: bytes, *, vocode: bool = True, seed: int = 0) -> Audio:
        """`bits` in every period of `audio`, through the vocoder or else the encoder. Mono, at the model's rate."""
        self.check_bps(len(bits))
        wave = mono_at(audio, self.rate)
        message = np.asarray(bits) > 0, np.zeros(CODE_BITS, bool), Carriers(key)
        period, shading = self.generator.period(*message), self.generator.shading(*message)
        if vocode:
            return Audio(self.synthesize(self.mel(wave), period, seed, shading)[: len(wave)], self.rate)
        return Audio(self.mark(wave[None], period, shading), self.rate)

    @one_blas_thread()
    def read(self, audio: Audio, bps: int, key: bytes) -> Samples:
        """Soft bits, positive for 1, at the offset that fits best."""
        self.check_bps(bps)
        wave = mono_at(audio, self.rate)
        return next(self.search(wave, self.evidence(wave[None])[0], Carriers(key)).candidates([bps])).payload(bps)

    def search(self, wave: Samples, evidence: Samples, carriers: Carriers) -> Search:
        """Where this model's mark may lie in (samples,)."""
        return self._decoder.search(wave, evidence, carriers)

    def mel(self, wave: Samples) -> Samples:
        """(samples,) to mel magnitudes (frames, bands), one frame for each hop begun."""
        return np.ascontiguousarray(join(self.mel_blocks([wave[None]])).T)

    def mel_blocks(self, wave: Iterable[Samples]) -> Iterator[Samples]:
        """Blocks of (1, samples) to blocks of (bands, frames)."""
        bank, hop = self.generator.get_vocoder().mel, self.card.mel.hop

        def run(block: Samples, first: int) -> Tensor:
            return bank(self._tensor(fit_length(block, -(-block.shape[1] // hop) * hop)))[0].T

        return in_blocks(wave, run, self.device, hop, 1)

    def synthesize(self, mel: Samples, period: Samples | None, seed: int, shading: Shading | None = None) -> Samples:
        """(frames, bands) to (frames * hop,), marked with the carrier `period` and with `shading`, if given."""
        return join(self.synthesize_blocks([mel.T], period, seed, shading))[0]

    def synthesize_blocks(
        self, mel: Iterable[Samples], period: Samples | None, seed: int, shading: Shading | None = None
    ) -> Iterator[Samples]:
        """Blocks of (bands, frames) to blocks of (1, samples)."""
        generator, hop = self.generator, self.card.mel.hop
        draws = 1 + generator.get_vocoder().draws
        if period is not None:
            with torch.inference_mode():
                period = generator.latent(self._tensor(period[None]))[0].cpu().numpy()

        def run(block: Samples, first: int) -> Tensor:
            start, stop = first * hop, (first + block.shape[1]) * hop
            noise = np.concatenate([_noise(seed, n, draws) for n in range(start // PERIOD, -(-stop // PERIOD))], 2)
            frames = self._tensor(np.concatenate([block.T, block.T[-1:]])[None])
            return generator.synthesize(
                frames * shading.for_mel(frames) if shading else frames,
                self._tensor(noise[..., start % PERIOD :][..., : stop - start]),
                None if period is None else self._repeated(period, start, stop),
                self.card.synth_strength,
            )

        return in_blocks(mel, run, self.device, 1, hop)

    def mark(self, waves: Samples, period: Samples, shading: Shading | None = None) -> Samples:
        """(channels, samples), each marked with the carrier `period`, and with `shading` if given."""
        return join(self.mark_blocks([waves], period, shading))

    def mark_blocks(
        self, waves: Iterable[Samples], period: Samples, shading: Shading | None = None
    ) -> Iterator[Samples]:
        self.check_can_mark()

        def encode(wave: Tensor, first: int) -> Tensor:
            carrier = self._repeated(period, first, first + wave.shape[1])
            return self.generator.encode(wave, carrier, self.card.mark_strength, shading)

        return self._filter(encode, waves)

    def evidence(self, waves: Samples) -> Samples:
        """(channels, samples) whitened and gated: what the carriers are correlated with."""
        levelled = waves / (np.abs(waves).max(1, keepdims=True) + 1e-30)
        return join(self._filter(lambda wave, _: self._decoder.evidence(wave), [levelled]))

    def _filter(self, network: Callable[[Tensor, int], Tensor], waves: Iterable[Samples]) -> Iterator[Samples]:
        def run(block: Samples, first: int) -> Tensor:
            padded = self._tensor(fit_length(block, (block.shape[1] // HOP + 2) * HOP))
            # A channel at a time, so that the network's memory does not grow with their number.
            return torch.cat([network(wave, first) for wave in padded.split(1)])

        return in_blocks(waves, run, self.device, HOP, HOP)

    def _repeated(self, period: Samples, start: int, stop: int) -> Tensor:
        return self._tensor(np.resize(np.roll(period, -start), (1, stop - start)))

    def _tensor(self, values: Samples) -> Tensor:
        return torch.from_numpy(np.require(values, np.float32, ["C", "W"])).to(self.device)


@lru_cache(maxsize=32)
def _noise(seed: int, number: int, draws: int) -> Samples:
    """(draws, 1, PERIOD), the same in whichever block the period falls. Most clips ask for the same first few."""
    return np.random.default_rng([seed, number]).standard_normal((draws, 1, PERIOD), np.float32)
