"""Finding the few tags among millions that score above a threshold, without scoring them all.

The soft bits are written as a few layers of -1, 0 and 1, each with a height, plus a remainder. A layer's product with
a tag is a count of bits, 64 at a time, and the remainder can add no more than the sum of its sizes. That bounds each
score from above, so the answer is exactly that of scoring every tag.
"""

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.tracing.matching import scores
from studio.workspace.tags import WORD_BITS, Words, as_rows

_CHUNK_USERS = 1 << 15
"""Few enough that the work stays in the processor's cache."""
_LAYERS_SCORE = 3.0
"""Layers are added until a tag needs this much from them alone, which about one in a thousand gets by chance."""
_MOST_LAYERS = 6
_ROUNDING = 1e-3

_Layer = tuple[np.float32, NDArray[np.uint64], NDArray[np.uint64]]
"""Its height, its signs, and the places where it is not 0."""


def scores_above(words: Words, soft: Samples, least: float) -> dict[int, float]:
    """The score of each tag that scores over `least`, by its column in `words`."""
    remainder = soft / (np.linalg.norm(soft) + 1e-20)
    if not np.abs(remainder).sum() > least - _ROUNDING:
        return {}
    layers: list[_Layer] = []
    best = 0.0
    while np.abs(remainder).sum() > max(least - _LAYERS_SCORE, _ROUNDING) and len(layers) < _MOST_LAYERS:
        sizes = np.abs(remainder)
        height = np.float32(np.median(sizes[sizes >= 0.75 * sizes.mean()]))
        places = sizes > height / 2
        layers.append((height, _as_words(remainder > 0), _as_words(places)))
        best += float(height) * np.count_nonzero(places)
        remainder = remainder - height * places * np.sign(remainder)
    most_lost = (best + float(np.abs(remainder).sum()) - least) / 2 + _ROUNDING
    chunks = np.array_split(words, words.shape[1] // _CHUNK_USERS + 1, axis=1)
    hopeful = np.flatnonzero(np.concatenate([_lost(chunk, layers) <= most_lost for chunk in chunks]))
    found = scores(as_rows(words[:, hopeful]), soft)
    return dict(zip(hopeful[found > least].tolist(), found[found > least].tolist(), strict=True))


def _as_words(bits: NDArray[np.bool_]) -> NDArray[np.uint64]:
    """(words, 1)."""
    return np.packbits(np.pad(bits, (0, -len(bits) % WORD_BITS))).view(np.uint64)[:, None]


def _lost(words: Words, layers: list[_Layer]) -> Samples:
    """For each tag, the summed height of the layers' places at which it has the other sign."""
    lost = np.zeros(words.shape[1], np.float32)
    for height, signs, places in layers:
        wrong = words ^ signs
        wrong &= places
        lost += height * np.bitwise_count(wrong).sum(axis=0, dtype=np.uint16)
    return lost
