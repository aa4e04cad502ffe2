import threading

import pytest
from PySide6.QtCore import QObject

from studio.errors import AudioError
from studio.gui.jobs import JobQueue
from tests.gui.driving import wait_until


@pytest.fixture
def queue(no_leaks):
    owner = QObject()
    queue = JobQueue(owner)
    yield queue
    queue.stop()
    queue.wait()


def hold(queue, done):
    """Occupy the queue until the returned event is set."""
    release = threading.Event()
    queue.submit(lambda job: release.wait() and "held", done)
    wait_until(lambda: queue.jobs[0].started)
    return release


def test_work_runs_elsewhere_and_reports_here(queue):
    seen = []
    queue.submit(
        lambda job: threading.current_thread(), lambda worker: seen.extend([worker, threading.current_thread()])
    )
    wait_until(lambda: seen)
    assert seen[0] is not seen[1] is threading.main_thread()


def test_failures_become_messages_and_the_queue_goes_on(queue):
    seen = []
    queue.failed.connect(seen.append)
    for error in (AudioError("No sound."), RuntimeError("out of memory")):
        queue.submit(lambda job, error=error: (_ for _ in ()).throw(error), seen.append)
    queue.submit(lambda job: "fine", seen.append)
    wait_until(lambda: not queue.jobs)
    assert seen == ["No sound.", "That did not work (RuntimeError: out of memory).", "fine"]


@pytest.mark.parametrize(("method", "expected"), [("follow", ["held", 9]), ("replace", [9])])
def test_only_the_newest_waiting_job_runs(queue, method, expected):
    seen, ran = [], []
    release = hold(queue, seen.append)
    for value in range(10):
        getattr(queue, method)(lambda job, value=value: ran.append(value) or value, seen.append)
    release.set()
    wait_until(lambda: not queue.jobs)
    assert (seen, ran) == (expected, [9])


def test_stopping_drops_previews_but_finishes_saves(queue):
    ran = []
    release = hold(queue, ran.append)
    queue.submit(lambda job: ran.append("preview"), ran.append)
    queue.submit(lambda job: ran.append("save"), ran.append, cancellable=False)
    queue.stop()
    release.set()
    queue.wait()
    wait_until(lambda: not queue.jobs)
    assert ran == ["save"]
