"""Running a network over a long signal in overlapping blocks, so that its working memory stays small."""

from collections.abc import Callable

import torch
from torch import Tensor

from studio.audio.sound import Samples
from studio.progress import Progress, no_progress
from studio.schemes.keyed.carriers import PERIOD
from studio.vocoders.spectra import HOP

PERIOD_HOPS = PERIOD // HOP
_BLOCK_PERIODS = {"cpu": 10}
_ACCELERATOR_BLOCK_PERIODS = 120


def in_blocks(
    hops: int, run: Callable[[int, int], Tensor], device: torch.device, progress: Progress = no_progress
) -> Samples:
    """Join `run(first_hop, end_hop)`, of shape (batch, hops, values), over all `hops`.

    Blocks start on whole periods, so each sees the carrier from its beginning. Each has a period of context on both
    sides, which is further than the networks look.
    """
    size = _BLOCK_PERIODS.get(device.type, _ACCELERATOR_BLOCK_PERIODS) * PERIOD_HOPS
    joined, start = None, 0
    while start < hops:
        stop = hops if hops - start <= size + 2 * PERIOD_HOPS else start + size
        first = max(0, start - PERIOD_HOPS)
        with torch.inference_mode():
            block = run(first, min(hops, stop + PERIOD_HOPS))[:, start - first : stop - first]
            if joined is None:
                joined = torch.empty(len(block), hops, block.shape[2])
            joined[:, start:stop] = block
        start = stop
        progress(stop / hops)
    assert joined is not None
    return joined.numpy()
