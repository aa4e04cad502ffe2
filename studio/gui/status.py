"""The status bar: the running job with its Cancel, then the workspace, the model and the device."""

from PySide6.QtCore import QTimer, Slot
from PySide6.QtWidgets import QProgressBar, QStatusBar

from studio.gui.context import Context
from studio.gui.jobs import Job
from studio.gui.widgets.controls import Button, ElidedLabel, Label, tip
from studio.gui.widgets.layout import STRETCH, Group, row
from studio.gui.wording import short_path

STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._context = context
        self.setSizeGripEnabled(False)
        self.job = ElidedLabel(role="muted")
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress")
        self.progress.setTextVisible(False)
        self.progress.setFixedWidth(130)
        self.cancel_button = Button("Cancel", self._cancel, role="slim", explanation="Stop this job")
        self.workspace, self.model, self.device = ElidedLabel(role="muted"), Label(role="muted"), Label(role="muted")
        self.workspace.setMaximumWidth(340)
        facts = row(self.workspace, self.model, self.device, gap=22)
        layout = row(self.progress, self.cancel_button, self.job, STRETCH, facts)
        layout.setContentsMargins(8, 0, 10, 0)
        content = Group(layout)
        content.setFixedHeight(22)
        self.addPermanentWidget(content, 1)
        # Jobs only note their progress, and it is read from here, so a chatty job cannot flood the event loop.
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_job)
        context.jobs_changed.connect(self._watch)
        for signal in (context.workspace_changed, context.cards_listed, context.warmed_up):
            signal.connect(self._show_facts)
        self._show_facts()
        self._show_job()

    def _running(self) -> Job | None:
        jobs = (job for queue in self._context.queues for job in queue.jobs)
        return next((job for job in jobs if job.title and not job.cancelled), None)

    def _cancel(self) -> None:
        if job := self._running():
            job.queue.cancel()

    @Slot()
    def _watch(self) -> None:
        if self._running() is None:
            self._show_job()
        elif not self._ticker.isActive():
            self._ticker.start()

    @Slot()
    def _show_job(self) -> None:
        job = self._running()
        self.job.setText(job.title if job else "Ready")
        self.progress.setVisible(job is not None)
        self.cancel_button.setVisible(job is not None and job.cancellable)
        if job is None:
            self._ticker.stop()
        else:
            self.progress.setMaximum(0 if job.share is None else STEPS)
            self.progress.setValue(round((job.share or 0) * STEPS))

    @Slot()
    def _show_facts(self) -> None:
        studio = self._context.studio
        place = "practice" if self._context.practice else short_path(studio.path)
        kind = "Verify-only workspace" if self._context.exported_at else "Workspace"
        self.workspace.setText(f"{kind}: {place}" if studio.has_workspace else "No workspace yet")
        self.workspace.setToolTip(tip(f"Users, keys and the ledger are kept in {studio.path}"))
        default = next((card.name for card in self._context.cards if card.default), "…")
        self.model.setText(f"Default model: {default}")
        self.device.setText(f"Device: {self._context.device or '…'}")
