"""Making or examining several clips at once."""

import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager

import torch

from studio.progress import Progress

_MOST_WORKERS = 4
"""More would mostly wait for Python's global lock."""
_AMPLE_ADDRESS_SPACE = 6e9
"""Torch's CUDA build maps over 3 GB by itself, and each worker needs about 0.4 GB."""
_PROGRESS_INTERVAL_S = 0.1


@contextmanager
def side_by_side[Result](
    jobs: Sequence[Callable[[Progress], Result]], most_workers: int = _MOST_WORKERS
) -> Iterator[Callable[[Progress], Result]]:
    """Yields a function that waits for the next job in order, and returns or raises as it did. Leaving stops the rest.

    Much of a clip's work runs on one core, so the cores are shared among clips before they are shared within one.
    On a GPU, that work then overlaps the networks of other clips.
    """
    threads = torch.get_num_threads()
    workers = min(len(jobs), threads, most_workers)
    if workers < 2 or _address_space_is_tight():
        waiting = iter(jobs)
        yield lambda progress: next(waiting)(progress)
        return
    shares, left = [0.0] * len(jobs), threading.Event()

    def run(number: int) -> Result:
        def report(share: float) -> None:
            if left.is_set():
                raise CancelledError
            shares[number] = share

        return jobs[number](report)

    def next_result(progress: Progress) -> Result:
        number, future = pending.popleft()
        while not wait([future], _PROGRESS_INTERVAL_S).done:
            progress(shares[number])
        return future.result()

    pool = ThreadPoolExecutor(workers, "clip", _use_threads, (threads // workers,))
    try:
        pending = deque((number, pool.submit(run, number)) for number in range(len(jobs)))
        yield next_result
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        left.set()
        pool.shutdown()
        torch.set_num_threads(threads)  # The number that was set last is also the one that new threads begin with.


def _address_space_is_tight() -> bool:
    if sys.platform == "win32":
        return False
    import resource

    return 0 < resource.getrlimit(resource.RLIMIT_AS)[0] < _AMPLE_ADDRESS_SPACE


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # A thread's first call takes over the process's number, and would undo ours later.
    torch.set_num_threads(count)
