import gc
import sys
from pathlib import Path

import pytest

from studio.attacks.chain import Step, apply_chain

THREADS = Path("/proc/self/task")


@pytest.mark.skipif(sys.platform != "linux", reason="counts the threads in /proc")
@pytest.mark.parametrize("name", ["tempo", "mp3"])
def test_ffmpeg_leaves_no_threads_for_the_garbage_collector(speech, name):
    """A search of a long file changes the tempo of every stretch, and seldom collects."""
    apply_chain(speech, [Step(name)])
    gc.disable()
    try:
        before = set(THREADS.iterdir())
        apply_chain(speech, [Step(name)])
        assert set(THREADS.iterdir()) <= before
    finally:
        gc.enable()
