"""A coarse fingerprint of what a clip says: one bit for each of 63 bands, every 23 ms.

A bit tells whether a band has just grown louder by more than the bands around it. A room smears the end of each sound
and leaves its start, so these bits outlast reverberation as well as noise, codecs and filters. They hold no level,
spectral envelope or phase. A 64th bit tells speech from pause.

Stored, it is little-endian 64-bit words: the format, the number of versions, and then for each cell one word a version.
"""

from collections.abc import Iterable

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from studio.audio.blocks import windows
from studio.audio.sound import Samples
from studio.errors import WorkspaceError
from studio.schemes.keyed.carriers import PERIOD
from studio.tracing.spans import CELL, Cells

Words = NDArray[np.uint64]
BANDS = 63
PERIOD_CELLS = PERIOD // CELL
_FORMAT = 1
_WORD = np.dtype("<u8")
_EDGES = np.rint(np.geomspace(4 + 80, 200 + 80, BANDS + 1) - 80).astype(int)  # Bins: 85 to 4,300 Hz.
_WINDOW = np.hanning(2 * CELL).astype(np.float32)
_BLOCK_CELLS, _CONTEXT_CELLS = 1024, 64
_SPEECH_BIT = np.uint64(1 << 63)
_UNDER_THE_PEAK_DB, _OVER_THE_FLOOR_DB = 21, 10


def averaging(members: NDArray[np.bool_]) -> Samples:
    return (members / members.sum(0)).astype(np.float32)


_BIN_BANDS = averaging(np.digitize(np.arange(_EDGES[-1]), _EDGES)[:, None] == np.arange(1, BANDS + 1))
BANDS_APART = abs(np.arange(BANDS)[:, None] - np.arange(BANDS))
CONTRAST = np.eye(BANDS, dtype=np.float32) - averaging(BANDS_APART <= 12)
"""Takes from each band the mean of those around it."""


def take_fingerprint(blocks: Iterable[Samples]) -> bytes:
    """From blocks of (channels, n). Each channel is a version, and so is their sum, as copies are often mixed down."""
    parts = []
    for window in windows(blocks, _BLOCK_CELLS * CELL, _CONTEXT_CELLS * CELL):
        waves = [*window.values, window.values.sum(0)] if len(window.values) > 1 else window.values
        kept = slice(window.kept.start // CELL, -(-window.kept.stop // CELL))
        parts.append(np.stack([_words(wave)[kept] for wave in waves], axis=1))
    cells, versions = sum(map(len, parts)), parts[0].shape[1]
    padding = np.zeros((-cells % PERIOD_CELLS, versions), _WORD)
    return b"".join(part.tobytes() for part in (np.array([_FORMAT, versions], _WORD), *parts, padding))


def read_fingerprint(stored: bytes) -> Words:
    """(versions, cells), a whole number of periods long, and not a copy. Digital silence is 0."""
    words = np.frombuffer(stored, _WORD, len(stored) // _WORD.itemsize)
    if len(words) < 2 or words[0] != _FORMAT or not words[1] or (len(words) - 2) % (int(words[1]) * PERIOD_CELLS):
        raise WorkspaceError("A fingerprint in the ledger is damaged. Restore a backup.")
    return words[2:].reshape(-1, int(words[1])).T


def pack(bits: NDArray[np.bool_]) -> Words:
    """(cells, bands) to (cells,)."""
    return np.packbits(bits, axis=1, bitorder="little").view(_WORD)[:, 0]


def is_pause(words: Words) -> Cells:
    """Where a clip has sound, but nothing loud."""
    return (words != 0) & (words < _SPEECH_BIT)


def _words(wave: Samples) -> Words:
    powers = band_powers(wave)
    levels, level_db, reach = log_levels(powers), loudness_db(powers), 2 * _CONTEXT_CELLS - 3
    speech = level_db > maximum_filter1d(level_db, reach) - _UNDER_THE_PEAK_DB
    speech &= level_db > minimum_filter1d(level_db, reach) + _OVER_THE_FLOOR_DB
    return (pack((levels - past(levels, 3)) @ CONTRAST > 0) | speech * _SPEECH_BIT) * powers.any(1)


def band_powers(wave: Samples) -> Samples:
    """(cells, bands)."""
    count = -(-len(wave) // CELL)
    padded = np.pad(wave, (CELL // 2, (count + 1) * CELL - len(wave)))
    bins = scipy.fft.rfft(sliding_window_view(padded, 2 * CELL)[::CELL][:count] * _WINDOW)[:, : _EDGES[-1]]
    return (np.square(bins.real) + np.square(bins.imag)) @ _BIN_BANDS


def log_levels(powers: Samples) -> Samples:
    return np.log(powers + (1e-4 * powers.mean(1, keepdims=True) + 1e-20))


def loudness_db(powers: Samples) -> Samples:
    return 10 * np.log10(powers.mean(1) + 1e-20)


def past(levels: Samples, cells: int) -> Samples:
    """The mean of the `cells` before each."""
    padded = np.concatenate([np.repeat(levels[:1], cells, axis=0), levels])
    return np.mean([padded[back : back + len(levels)] for back in range(cells)], axis=0)
