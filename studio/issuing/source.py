"""What a clip is made from. A source is surveyed once, before any work, and then read in blocks as often as needed."""

import hashlib
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from studio.audio.blocks import BLOCK_SAMPLES, in_pieces, join
from studio.audio.limits import TO_ISSUE, check_audio
from studio.audio.mono import channel_products, mono_weights
from studio.audio.read import AudioFile
from studio.audio.sound import Audio, Samples, Source
from studio.errors import AudioError, DamageWarning
from studio.issuing.mel_file import MelFile
from studio.progress import Progress, no_progress
from studio.sameness import unchanged
from studio.vocoders.table import MelFormat


class Recording:
    """Sound that is fit to work on, within full scale."""

    rate: int
    channels: int
    duration_s: float
    digest: str
    """Follows from the sound alone, wherever it came from."""

    def __init__(self, source: Source, progress: Progress = no_progress) -> None:
        self._source = source if isinstance(source, Audio) else Path(source)
        if isinstance(self._source, Audio):
            check_audio(self._source)
            self._survey(self._source, iter([self._source.samples]), "The sound", progress)
            return
        self._check_unchanged = unchanged(self._source)
        with AudioFile(self._source) as file:
            self._survey(file, file.blocks(), file.path.name, progress)
        if file.damage:
            warnings.warn(f"{source}: {file.damage}", DamageWarning, stacklevel=2)

    def blocks(self) -> Iterator[Samples]:
        for block in in_pieces(self._stored_blocks(), BLOCK_SAMPLES // self.channels):
            yield block / self._peak if self._peak > 1 else block

    def mono_blocks(self) -> Iterator[Samples]:
        """Of shape (1, n), mixed as `to_mono` does."""
        return self.blocks() if self.channels == 1 else (self._mono[None] @ block for block in self.blocks())

    def _survey(self, sound: Audio | AudioFile, blocks: Iterator[Samples], name: str, progress: Progress) -> None:
        self.rate, self.channels = rate, channels = sound.rate, sound.channels
        TO_ISSUE.check(sound.duration_s, rate, channels, name)
        hashes = [hashlib.sha256() for _ in range(channels)]
        lows, highs = np.full(channels, np.inf, np.float32), np.full(channels, -np.inf, np.float32)
        products, length = np.zeros((channels, channels), np.float32), 0
        for block in in_pieces(blocks, BLOCK_SAMPLES // channels):
            length += block.shape[1]
            TO_ISSUE.check(length / rate, rate, channels, name)
            for hashed, wave in zip(hashes, block, strict=True):
                hashed.update(wave.data)
            lows, highs = np.minimum(lows, block.min(1)), np.maximum(highs, block.max(1))
            if channels > 1:
                products += channel_products(block)
            progress(min(1, length / rate / sound.duration_s) if sound.duration_s else 0)
        if (lows == highs).all():
            raise AudioError("The source is silent: there is no speech to work on.")
        self.duration_s, self._peak, self._mono = length / rate, max(-lows.min(), highs.max()), mono_weights(products)
        self.digest = "/".join([str(rate), *(hashed.hexdigest() for hashed in hashes)])
        if block.shape[1] == length:  # That was all of it, so it need not be decoded again.
            self._source = Audio(block, rate)

    def _stored_blocks(self) -> Iterator[Samples]:
        if isinstance(self._source, Audio):
            yield self._source.samples
            return
        with AudioFile(self._source) as file:
            for block in file.blocks():
                self._check_unchanged()
                yield block
        self._check_unchanged()


Speech = Recording | MelFile
"""What the vocoder starts from."""


def open_speech(source: Source, form: MelFormat, progress: Progress = no_progress) -> Speech:
    if not isinstance(source, Audio) and Path(source).suffix.lower() == ".npy":
        return MelFile(Path(source), form, progress)
    return Recording(source, progress)


def load_audio(source: Source) -> Audio:
    """A whole `Recording`."""
    recording = Recording(source)
    return Audio(join(recording.blocks()), recording.rate)
