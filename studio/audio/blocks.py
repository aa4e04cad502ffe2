"""Signals as streams of blocks, so that memory does not grow with their length. Time is the last axis.

>>> [window.values.tolist() for window in windows([np.arange(3), np.arange(3, 9)], size=3, context=1)]
[[0, 1, 2, 3], [2, 3, 4, 5, 6], [5, 6, 7, 8]]
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.progress import Progress

BLOCK_SAMPLES = 1 << 19
"""Over all channels: a block that is cheap to hold."""


class Sound(Protocol):
    """Sound that can be read from its start, in blocks of (channels, n)."""

    @property
    def rate(self) -> int: ...
    @property
    def duration_s(self) -> float | None: ...
    def blocks(self) -> Iterator[Samples]: ...


@dataclass(frozen=True, eq=False)
class Window:
    values: Samples
    first: int
    """Where `values` begins in the whole signal."""
    kept: slice
    """The part of `values` that is not context. These parts of all windows, end to end, are the signal."""


def windows(blocks: Iterable[Samples], size: int, context: int = 0) -> Iterator[Window]:
    """Pieces of `size`, with `context` on both sides as far as the signal reaches. The last takes up a short rest.

    Where the pieces lie does not depend on the sizes of `blocks`.
    """
    pending: list[Samples] = []
    first = start = end = 0
    for block in blocks:
        pending.append(block)
        end += block.shape[-1]
        while end - start > size + 2 * context:
            held, lead = join(pending), start - first
            yield Window(held[..., : lead + size + context], first, slice(lead, lead + size))
            start += size
            passed = max(0, start - context) - first
            pending, first = [held[..., passed:]], first + passed
    if end:
        yield Window(join(pending), first, slice(start - first, end - first))


def in_pieces(blocks: Iterable[Samples], size: int) -> Iterator[Samples]:
    """The same signal in blocks of `size`. The last may be shorter."""
    return (window.values for window in windows(blocks, size))


def join(blocks: Iterable[Samples]) -> Samples:
    """The whole signal. A single block is not copied."""
    parts = list(blocks)
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=-1)


def fork(blocks: Iterable[Samples]) -> tuple[Iterator[Samples], Iterator[Samples]]:
    """Two readers of one stream. Only what lies between them is held, where `itertools.tee` holds dozens of blocks."""
    source = iter(blocks)

    def branch(own: deque[Samples], other: deque[Samples]) -> Iterator[Samples]:
        while True:
            if own:
                yield own.popleft()
            elif (block := next(source, None)) is None:
                return
            else:
                other.append(block)
                yield block

    queues: list[deque[Samples]] = [deque(), deque()]
    return branch(*queues), branch(*reversed(queues))


def in_step(leader: Iterable[Samples], follower: Iterable[Samples]) -> Iterator[tuple[Samples, Samples]]:
    """Each block of `leader` with the same span of `follower`, which is cut or padded with silence at its end."""
    source = iter(follower)
    held: list[Samples] = []
    for block in leader:
        length = block.shape[-1]
        while sum(part.shape[-1] for part in held) < length and (part := next(source, None)) is not None:
            held.append(part)
        ready = join(held) if held else block[..., :0]
        held = [ready[..., length:]] if ready.shape[-1] > length else []
        yield block, fit_length(ready, length)


def watched(blocks: Iterable[Samples], length: float, progress: Progress) -> Iterator[Samples]:
    """Tells `progress` what share of `length` has come."""
    done = 0
    for block in blocks:
        done += block.shape[-1]
        progress(min(1, done / length) if length else 0)
        yield block
