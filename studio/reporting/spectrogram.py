"""A small picture of a whole file, made in constant memory."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from studio.audio.blocks import BLOCK_SAMPLES, windows
from studio.audio.mono import to_mono
from studio.audio.read import AudioFile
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
    taper = np.hanning(_FRAME)
    with AudioFile(path, track) as file:
        mono = (to_mono(Audio(block, file.rate))[None] for block in file.blocks())
        for window in windows(resample_blocks(mono, file.rate, _RATE), BLOCK_SAMPLES, hop):
            wave = window.values[0, window.kept.start :]
            if len(wave) >= _FRAME:
                frames = np.lib.stride_tricks.sliding_window_view(wave, _FRAME)[::hop]
                numbers = (window.first + window.kept.start) // hop + np.arange(len(frames))
                columns = (numbers * len(power) // frame_count).clip(max=len(power) - 1)
                np.maximum.at(power, columns, np.abs(np.fft.rfft(frames * taper)) ** 2)
    below_peak_db = -10 * np.log10(power / max(power.max(), 1e-20) + 1e-20)
    return (255 * (below_peak_db / RANGE_DB).clip(0, 1)).astype(np.uint8).T[::-1]
