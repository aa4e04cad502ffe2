"""Running a network over a stream in overlapping blocks, so that its working memory stays small."""

from collections.abc import Callable, Iterable, Iterator

import torch
from torch import Tensor

from studio.audio.blocks import windows
from studio.audio.sound import Samples
from studio.errors import ModelError
from studio.schemes.keyed.carriers import PERIOD
from studio.vocoders.spectra import HOP

PERIOD_HOPS = PERIOD // HOP
_BLOCK_PERIODS = {"cpu": 10}
_ACCELERATOR_BLOCK_PERIODS = 120


def in_blocks(
    stream: Iterable[Samples], run: Callable[[Samples, int], Tensor], device: torch.device, taken: int, given: int
) -> Iterator[Samples]:
    """The stream of `run(block, its first position)`. Time is the last axis, and each hop turns `taken` into `given`.

    Blocks start on whole periods. Each has a period of context on both sides, which is further than the networks look.
    """
    period = PERIOD_HOPS * taken
    for window in windows(stream, _BLOCK_PERIODS.get(device.type, _ACCELERATOR_BLOCK_PERIODS) * period, period):
        try:
            with torch.inference_mode():
                block = run(window.values, window.first)
        except RuntimeError as error:
            if not isinstance(error, torch.OutOfMemoryError) and "DefaultCPUAllocator" not in str(error):
                raise
            advice = "Close other programs" + ("" if device.type == "cpu" else ", or choose the device cpu")
            raise ModelError(f"There is not enough memory on the device {device} for the model. {advice}.") from error
        yield block[..., window.kept.start * given // taken : -(-window.kept.stop * given // taken)].cpu().numpy()
