"""Ctrl-C while a C library calls back into Python."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def interrupts_deferred() -> Iterator[Callable[[], None]]:
    """Hold Ctrl-C back until the block ends, or until the function that it yields is called.

    Raised inside one of libsndfile's callbacks, it would be lost, and so would the sound that was being moved.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield lambda: None
        return
    waiting: list[FrameType | None] = []

    def deliver() -> None:
        if waiting:
            handler(signal.SIGINT, waiting.pop())

    signal.signal(signal.SIGINT, lambda _, frame: waiting.append(frame))
    try:
        yield deliver
    finally:
        signal.signal(signal.SIGINT, handler)
        deliver()
