"""Work off the window's thread. Every job ends as done, failed or cancelled, and reports on the window's thread."""

import logging
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal, Slot

from studio.errors import StudioError
from studio.progress import Progress, part

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    """The handle that a job's function receives. The function must not touch a widget."""

    queue: JobQueue
    title: str
    """Shown in the status bar, if not empty. The job may change it."""
    cancellable: bool
    share: float | None = None
    started: bool = False
    cancelled: bool = False

    def check(self) -> None:
        """Ends the job here if it has been cancelled."""
        if self.cancelled:
            raise CancelledError

    def progress(self, share: float) -> None:
        self.check()
        self.share = share

    def part(self, index: int, count: int) -> Progress:
        """A progress callback for one of `count` equal parts."""
        self.progress(index / count)
        return part(self.progress, index / count, (index + 1) / count)

    def send(self, receiver: Callable[..., object], *values: object) -> None:
        """Hand over an early result: `receiver(*values)` runs on the window's thread, unless the job is cancelled."""
        self.queue.posted.emit(self, partial(receiver, *values), False)


class JobQueue(QObject):
    """Runs jobs in order on one thread, which first calls `prepare`."""

    failed = Signal(str)
    changed = Signal()
    """A job was added, or ended in any way."""
    posted = Signal(object, object, bool)

    def __init__(self, parent: QObject, prepare: Callable[[], object] | None = None) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._pool = ThreadPoolExecutor(1, "job", prepare)
        self._closed = False
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return any(not job.cancelled for job in self.jobs)

    def submit(
        self, work: Callable[[Job], Any], done: Callable[[Any], object], title: str = "", *, cancellable: bool = True
    ) -> None:
        """Run `work` after the jobs before it, then call `done` with its result.

        Work that saves something is not `cancellable`: it is finished even if the window closes first.
        """
        if self._closed:
            return
        job = Job(self, title, cancellable)
        self.jobs.append(job)
        self._pool.submit(self._run, job, work, done)
        self.changed.emit()

    def replace(self, work: Callable[[Job], Any], done: Callable[[Any], object], title: str = "") -> None:
        """Run `work` in place of everything earlier, whose results are never shown."""
        self._cancel(self.jobs)
        self.submit(work, done, title)

    def follow(self, work: Callable[[Job], Any], done: Callable[[Any], object]) -> None:
        """Let the running job finish, and run `work` in place of any that wait: what a moving slider needs."""
        self._cancel([job for job in self.jobs if not job.started])
        self.submit(work, done)

    def cancel(self) -> None:
        self._cancel(self.jobs)
        self.changed.emit()

    def stop(self) -> None:
        """Cancel what can be cancelled, take no more jobs and deliver no more results."""
        self._closed = True
        self._cancel(self.jobs)

    def wait(self) -> None:
        self._pool.shutdown()

    @staticmethod
    def _cancel(jobs: list[Job]) -> None:
        for job in jobs:
            job.cancelled = job.cancellable

    def _run(self, job: Job, work: Callable[[Job], Any], done: Callable[[Any], object]) -> None:
        job.started = True
        outcome: Callable[[], object] | None
        try:
            job.check()
            outcome = partial(done, work(job))
        except CancelledError:
            outcome = None
        except StudioError as error:
            if self._closed:
                log.error("%s", error)
            outcome = partial(self.failed.emit, str(error))
        except Exception as error:
            log.exception("A job failed")
            outcome = partial(self.failed.emit, unforeseen(error))
        self.posted.emit(job, outcome, True)

    @Slot(object, object, bool)
    def _deliver(self, job: Job, outcome: Callable[[], object] | None, ended: bool) -> None:
        if ended:
            self.jobs.remove(job)
        if self._closed:
            return
        if outcome and not job.cancelled:
            outcome()
        if ended:
            self.changed.emit()


def unforeseen(error: BaseException) -> str:
    """What the user is told of a fault in the program itself."""
    return f"That did not work ({type(error).__name__}: {error})."
