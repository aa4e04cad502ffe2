"""A small picture of a whole file, made in constant memory."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studio.audio.read import AudioFile, to_mono
from studio.audio.resample import resample_blocks
from studio.audio.sound import Audio

TOP_HZ = 8000
RANGE_DB = 70
_RATE = 2 * TOP_HZ
_FRAME = 256
_COLUMNS = 800


def spectrogram(path: Path, duration_s: float, track: int = 0) -> NDArray[np.uint8]:
    """Grey levels of shape (frequencies, times): the highest frequency first, and the loudest cell black."""
    hop = _FRAME // 2
    frame_count = max(1, int(duration_s * _RATE) // hop - 1)
    power = np.zeros((min(_COLUMNS, frame_count), _FRAME // 2 + 1))
    window = np.hanning(_FRAME)
    pending, done = np.empty(0), 0
    with AudioFile(path, track) as file:
        mono = (to_mono(Audio(block, file.rate))[None] for block in file.blocks())
        for block in resample_blocks(mono, file.rate, _RATE):
            pending = np.concatenate([pending, block[0]])
            if len(pending) >= _FRAME:
                frames = np.lib.stride_tricks.sliding_window_view(pending, _FRAME)[::hop]
                columns = (done + np.arange(len(frames))) * len(power) // frame_count
                np.maximum.at(power, columns.clip(max=len(power) - 1), np.abs(np.fft.rfft(frames * window)) ** 2)
                pending, done = pending[len(frames) * hop :], done + len(frames)
    below_peak_db = -10 * np.log10(power / max(power.max(), 1e-20) + 1e-20)
    return (255 * (below_peak_db / RANGE_DB).clip(0, 1)).astype(np.uint8).T[::-1]
