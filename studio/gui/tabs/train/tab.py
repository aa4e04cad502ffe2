"""Start, follow, stop and resume training runs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtGui import QShowEvent

from studio.audio.mono import mono_at
from studio.audio.peaks import Waveform
from studio.audio.read import read_audio
from studio.errors import UsageError
from studio.gui.context import Context
from studio.gui.dialogs import confirm
from studio.gui.jobs import Job
from studio.gui.lanes.content import Lane, waveform_of
from studio.gui.tabs.page import Page
from studio.gui.tabs.train.detail import RunDetail
from studio.gui.tabs.train.form import RunForm
from studio.gui.tabs.train.listing import RunList, RunLog
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import Group, column, split
from studio.gui.widgets.messages import EmptyPage
from studio.paths import shipped
from studio.training.follow import RunState
from studio.training.launch import Runs
from studio.training.run_folder import Event, RunFolder

POLL_MS = 700
_OTHER_RUNS = "train/other-runs"


class TrainTab(Page):
    title = "Train"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._runs = Runs(context.studio.device)
        self._work, self._listening = (self.queue(needs_model=False) for _ in range(2))
        self._listed: list[RunState] = []
        self._wanted: Path | None = None
        """A run to choose as soon as it is listed."""
        self._heard: tuple[Path, Event | None] | None = None
        self._sound = self.make_deck(spectral=True)
        self._sound.hint = "Space plays, and 1 and 2 switch between the natural clip and the model's."
        self._sound.show_title("A sample clip, through the model as it stands", outdated=False)
        self.form = RunForm(self, self.start)
        self.listing, self.log = RunList(self.ask_for_run, self.remove), RunLog()
        self.detail = RunDetail(self._sound, self.stop, self.resume, self.use_model)
        self.listing.chosen.connect(self._show_chosen)
        self.sample_button = Button("Try a tiny run", self.try_sample, icon="wave", role="primary")
        empty = EmptyPage(
            "sweep",
            "Train a model of your own",
            "Choose a folder of speech above, or drop one here, and press Start. The run goes on when this window "
            "closes, and its model can be chosen as soon as it finishes.",
            self.sample_button,
            Button("Follow a run…", self.ask_for_run, icon="folder", explanation="One begun on the command line"),
            footnote="The tiny run takes a few steps on the sample clips. It shows the tab, and makes a poor model.",
        )
        side = Group(column((self.listing, 2), (self.log, 3)))
        self.arrange(self.form, empty, split(Qt.Orientation.Horizontal, (side, 330, 0), (self.detail, 930, 1)))
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._tick)
        context.warmed_up.connect(self.refresh)

    def start(self) -> None:
        try:
            arguments = self.form.arguments()
        except UsageError as error:
            self.banner.error(str(error))
            return
        self.context.settings.setValue("train/corpus", self.form.corpus.text())
        self._start(self.form.name.text().strip(), self.form.usual_name, arguments)

    def try_sample(self) -> None:
        self._start("", "trial", ["all", f"--data={shipped('resources') / 'samples'}", "--preset=tiny"])

    def stop(self) -> None:
        self._act(lambda path: RunFolder(path).ask_to_stop())

    def resume(self) -> None:
        self._act(self._runs.resume)

    def use_model(self) -> None:
        if state := self.listing.state:
            self.context.choose_model(state.model)

    def remove(self) -> None:
        """Only the window's own runs are deleted. One from another folder just leaves the list."""
        if (path := self.listing.path) is None:
            return
        if path.parent == self._runs.home:
            question = f"Delete the run {path.name}, with its checkpoint and log? A model that it installed stays."
            confirm(self, "Delete", question, partial(self._act, self._runs.delete, path))
        else:
            self._remember([other for other in self._other_runs() if other != path])

    def ask_for_run(self) -> None:
        self.chooser.folder("Follow a run", self._follow)

    def browse(self) -> None:
        self.chooser.folder("Choose the corpus", lambda folder: self.form.corpus.setText(str(folder)))

    def take_files(self, paths: Sequence[Path]) -> None:
        """One folder is a run to follow, or else the corpus."""
        if len(paths) > 1 or not paths[0].is_dir():
            super().take_files(paths)
        elif RunFolder(paths[0]).events.exists():
            self._follow(paths[0])
        else:
            self.form.corpus.setText(str(paths[0]))

    @Slot()
    def refresh(self) -> None:
        others = self._other_runs()
        # Not cancellable, since a poll that is dropped could take the only report of a refusal with it.
        self._work.submit(
            lambda job: self._runs.poll(others, partial(job.send, self.banner.error)), self._show, cancellable=False
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()
        self.refresh()

    @Slot()
    def _tick(self) -> None:
        """Out of sight, only a live run is watched: its model must reach the other tabs."""
        if not (self.isVisible() or any(state.active for state in self._listed)):
            self._timer.stop()
        elif not self._work.busy:
            self.refresh()

    def _start(self, name: str, usual_name: str, arguments: Sequence[str]) -> None:
        def work(job: Job) -> Path:
            return self._runs.start(name or self._runs.free_name(usual_name), arguments)

        def done(path: Path) -> None:
            self._wanted = path
            self.refresh()

        self.banner.hide()
        self._work.submit(work, done, cancellable=False)

    def _act(self, action: Callable[[Path], object], path: Path | None = None) -> None:
        if chosen := path or self.listing.path:
            self.banner.hide()
            self._work.submit(lambda _: action(chosen), lambda _: self.refresh(), cancellable=False)

    def _follow(self, folder: Path) -> None:
        path = folder if folder.parent == self._runs.home else folder.resolve()

        def done(config: object) -> None:
            self._wanted = path
            self._remember([*(other for other in self._other_runs() if other != path), path])

        self.banner.hide()
        self._work.submit(lambda _: RunFolder(path).config(), done)

    def _other_runs(self) -> list[Path]:
        return [Path(text) for text in self.context.settings.value(_OTHER_RUNS, [], list)]  # type: ignore[attr-defined]

    def _remember(self, paths: Sequence[Path]) -> None:
        self.context.settings.setValue(_OTHER_RUNS, [str(path) for path in paths])
        self.refresh()

    def _show(self, states: list[RunState]) -> None:
        earlier, self._listed = self._listed, states
        if any(state.active for state in states):
            self._timer.start()
        if {state.model for state in states} - {state.model for state in earlier}:
            self.context.list_models()
        if wanted := next((state.path for state in states if state.path == self._wanted), None):
            self.listing.path, self._wanted = wanted, None
        if wanted or states != earlier:
            self.set_filled(bool(states))
            self.listing.show_runs(states)

    @Slot()
    def _show_chosen(self) -> None:
        if (state := self.listing.state) is None:
            return
        self.listing.remove_button.setEnabled(not state.active or state.path.parent != self._runs.home)
        self.detail.show_run(state)
        self.log.show_run(state)
        latest = state.probes[-1] if state.probes else None
        if (state.path, latest) == self._heard:
            return
        if latest is None or self._heard is None or self._heard[0] != state.path:
            self._listening.cancel()
            self._sound.clear()
        self._heard = state.path, latest
        if latest:
            self._listening.replace(lambda _: _lanes(RunFolder(state.path), latest), self._sound.show_lanes)


def _lanes(run: RunFolder, probe: Event) -> list[Lane]:
    natural, made = read_audio(run.natural), read_audio(run.sample)
    reference = Waveform(mono_at(natural, made.rate), made.rate)
    title = "Marked" if "acc" in probe else "Plain"
    return [Lane("Natural", reference), Lane(title, waveform_of(made), f"{probe['phase']}, step {probe['step']:,}")]
