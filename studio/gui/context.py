"""What the tabs of one open workspace share."""

import importlib
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, Signal

from studio.api import Studio
from studio.audio.devices import default_device
from studio.errors import AudioError, WorkspaceError
from studio.gui.jobs import Job, JobQueue
from studio.models.card import Card

_SLOW_IMPORTS = ("scipy.fft", "scipy.signal", "scipy.ndimage", "studio.tracing.verify", "studio.tracing.extract")
"""Loading a compiled module holds the interpreter, so all are loaded at the start and none in mid-gesture."""


class Context(QObject):
    failed = Signal(str)
    jobs_changed = Signal()
    workspace_changed = Signal()
    """Users, keys or the ledger have changed."""
    sound_checked = Signal(object)
    """With the reason why nothing can be played, or None."""
    cards_listed = Signal()
    """At the start, and whenever the models have changed."""
    model_chosen = Signal(str)
    warmed_up = Signal()
    files_to_verify = Signal(list)
    workspace_wanted = Signal(Path)
    practice_wanted = Signal(object)
    """With what to do to the tab in front, once the window has turned to a practice workspace."""

    def __init__(self, parent: QObject, studio: Studio, settings: QSettings, *, practice: bool) -> None:
        super().__init__(parent)
        self.studio = studio
        self.settings = settings
        self.practice = practice
        self.cards: list[Card] = []
        self.device: str | None = None
        """Known once the model has loaded."""
        self.queues: list[JobQueue] = []
        self._scratch = tempfile.TemporaryDirectory(prefix="trinimark-")
        self._loaded = threading.Event()
        self._start_up = self.queue(self.failed.emit, needs_model=False)
        self._listing = self.queue(self.failed.emit, needs_model=False)
        self._model_problems: list[str] = []

    def queue(self, failed: Callable[[str], object], *, needs_model: bool = True) -> JobQueue:
        """A queue that `needs_model` waits for the warm-up, so that two threads never import torch at once."""
        queue = JobQueue(self, self._loaded.wait if needs_model else None)
        queue.failed.connect(failed)
        queue.changed.connect(self.jobs_changed)
        self.queues.append(queue)
        return queue

    @property
    def busy(self) -> bool:
        return any(queue.jobs for queue in self.queues)

    @property
    def runs_a_users_job(self) -> bool:
        return any(job.title and job.cancellable and not job.cancelled for queue in self.queues for job in queue.jobs)

    @property
    def exported_at(self) -> str | None:
        """The date of a verify-only workspace. One that cannot be opened says so in the jobs that use it."""
        try:
            return self.studio.workspace.exported_at
        except WorkspaceError:
            return None

    def scratch_folder(self) -> Path:
        """A new folder that lasts as long as this workspace is open."""
        return Path(tempfile.mkdtemp(dir=self._scratch.name))

    def first_user(self) -> str:
        """Whom a practice workspace's samples are issued to. For use inside a job."""
        return self.studio.workspace.users.page(limit=1)[0].id

    def warm_up(self) -> None:
        self.list_models()
        self._start_up.submit(_sound_problem, self.sound_checked.emit, cancellable=False)
        self._start_up.submit(self._load_model, self._show_device, "Loading the model", cancellable=False)

    def list_models(self, then: Callable[[], object] = lambda: None) -> None:
        """Look again, since a run or an import may have installed one."""

        def show(cards: list[Card]) -> None:
            if cards != self.cards:
                self.cards = cards
                self.cards_listed.emit()
            if problems and problems != self._model_problems:
                self.failed.emit(" ".join(problems))
            self._model_problems = problems
            then()

        problems: list[str] = []
        self._listing.submit(lambda _: self.studio.models(problems.append), show, cancellable=False)

    def choose_model(self, name: str) -> None:
        """In every model picker."""

        def choose() -> None:
            if any(card.name == name for card in self.cards):
                self.model_chosen.emit(name)
            else:
                self.failed.emit(f"The model {name} is no longer installed.")

        self.list_models(choose)

    def close(self) -> None:
        """Cancel what can be cancelled, and wait for the rest, so that nothing is left half saved."""
        for queue in self.queues:
            queue.stop()
        self._start_up.wait()
        self._loaded.set()
        for queue in self.queues:
            queue.wait()
        self.studio.close()
        self._scratch.cleanup()

    def _load_model(self, job: Job) -> str:
        try:
            for module in _SLOW_IMPORTS:
                importlib.import_module(module)
            return self.studio.warm_up()
        finally:
            self._loaded.set()

    def _show_device(self, device: str) -> None:
        self.device = device
        self.warmed_up.emit()


def _sound_problem(job: Job) -> str | None:
    try:
        default_device("output")
    except AudioError as error:
        return str(error)
    return None
