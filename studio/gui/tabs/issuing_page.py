"""What the Studio and Compare tabs share: a request, lanes, a rack, and results that follow it in two waves."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Slot
from PySide6.QtWidgets import QLayout

from studio.audio.sound import Audio
from studio.evaluation.metrics import measure
from studio.gui.context import Context
from studio.gui.file_chooser import SAVED_AUDIO
from studio.gui.lanes.deck import Deck
from studio.gui.practice import LIMITS, OFFER
from studio.gui.rack.panel import WIDTH, RackPanel
from studio.gui.source.bar import RequestBar
from studio.gui.source.request import Source
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button
from studio.gui.widgets.layout import Group, split
from studio.gui.widgets.messages import EmptyPage
from studio.issuing.clip import Clip
from studio.progress import no_progress
from studio.tracing.result import Verification

LULL_MS = 120
"""The slower results wait this long, so that they take no processor time from a slider that is still moving."""
SHORT_CLIP_S = 30
"""Up to here, letting an unwanted measurement finish costs less than starting its process again."""


class IssuingPage(Page):
    """Subclasses make `bar`, and fill in the four methods at the end."""

    start_button_names: str
    bar: RequestBar
    deck: Deck
    rack: RackPanel

    def __init__(self, context: Context, rack: RackPanel, *, spectral: bool) -> None:
        super().__init__(context)
        self.make_deck(spectral=spectral)
        self.rack = rack
        self.rack.changed.connect(self.refresh)
        self.issuing = self.queue()
        self.previews = context.queue(self._preview_failed)
        self._verdicts, self._figures = self.queue(), self.queue()
        self.sample_button = Button("Try a sample", self.try_sample, icon="wave", role="primary")
        self._rack_error = ""
        self._lull = QTimer(self, singleShot=True, interval=LULL_MS)
        self._lull.timeout.connect(self.start_slow_results)

    def arrange_beside(self, icon: str, title: str, advice: str, main: QLayout, side: QLayout) -> None:
        buttons = self.sample_button, Button("Open a file…", self.browse, icon="file")
        filled = split(Qt.Orientation.Horizontal, (Group(main), 920, 1), (Group(side), WIDTH, 0))
        empty = EmptyPage(icon, title, advice, *buttons, footnote="" if self.context.practice else OFFER)
        self.arrange(self.bar, empty, filled)

        def advise() -> None:
            if self.issuing.busy:
                empty.advice.setText("Working on it…")
            elif source := self.bar.picker.source:
                empty.advice.setText(
                    f"{source.title} is the source. Choose a user above, then press {self.start_button_names}."
                )

        self.bar.changed.connect(advise)
        self.issuing.changed.connect(advise)

    @property
    def settled(self) -> bool:
        """Whether every result that is coming has come."""
        return not (self._lull.isActive() or self.context.busy)

    @property
    def has_something_to_lose(self) -> bool:
        """A recording or a spoken text exists nowhere else."""
        source = self.bar.picker.source
        return super().has_something_to_lose or (source is not None and not source.files)

    def take_files(self, paths: Sequence[Path]) -> None:
        self.bar.take_files(paths)

    def browse(self) -> None:
        self.bar.picker.browse()

    def try_sample(self) -> None:
        choices = self.bar.choices()

        def start(page: IssuingPage) -> None:
            page.bar.restore(choices)
            page.bar.use_sample(page.run)

        self.in_practice(start)

    def show_issued(self, source: Source, damage: str | None) -> None:
        """New clips have replaced the old, so no result for the old may arrive."""
        if damage:
            self.banner.warn(f"{source.title} is damaged, and only what could be read was used. {damage}")
        self.previews.cancel()
        self.set_filled(True)
        self.deck.take_focus()
        self.refresh()
        self.context.workspace_changed.emit()

    @Slot()
    def refresh(self) -> None:
        self.cancel_slow_results()
        self.start_preview()

    def cancel_slow_results(self) -> None:
        self._lull.stop()
        self._verdicts.cancel()
        self._figures.cancel()

    def preview_shown(self, current: bool) -> None:
        if self._rack_error and self._rack_error == self.banner.message.text():
            self.banner.hide()
        self._rack_error = ""
        if current:
            self._lull.start()

    def judge(self, audio: Audio, show: Callable[[Verification], object]) -> None:
        self._verdicts.submit(lambda job: self.studio.verify(audio, audit=False, progress=job.progress), show)

    def measure(self, reference: Audio, degraded: Audio, show: Callable[[dict[str, float | None]], object]) -> None:
        long = reference.duration_s > SHORT_CLIP_S
        self._figures.submit(
            lambda job: measure(reference, degraded, progress=job.progress if long else no_progress), show
        )

    def save_clip(self, clip: Clip, source: Source) -> None:
        """Through the clip itself, so that the ledger learns the file's hash."""

        def write(path: Path, overwrite: bool) -> None:
            clip.save(path, overwrite=overwrite)

        name = f"{source.stem}-{clip.record.user}-{clip.record.bps}bps"
        remark = f"It traces only in this practice workspace. {LIMITS}" if self.context.practice else ""
        self.save("the marked clip", name, SAVED_AUDIO, write, source.files, remark)

    @Slot(str)
    def _preview_failed(self, message: str) -> None:
        if not self.previews.busy:
            self._rack_error = message
            self.banner.error(message)
            self.show_no_preview()

    def run(self) -> None:
        """Issue what the bar asks for."""
        raise NotImplementedError

    def start_preview(self) -> None:
        """Withdraw what no longer holds, and start the quick results on `previews`. They end in `preview_shown`."""
        raise NotImplementedError

    def show_no_preview(self) -> None:
        """The rack cannot be applied as it is set."""
        raise NotImplementedError

    def start_slow_results(self) -> None:
        """Ask for the verdicts and figures, with `judge` and `measure`."""
        raise NotImplementedError
