"""Issue a clip, attack it, and watch its bits, ACC and verdict follow the sliders."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMenu

from studio.api import Studio
from studio.attacks.catalogue import Parameter
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.gui.context import Context
from studio.gui.file_chooser import SAVED_AUDIO
from studio.gui.jobs import Job
from studio.gui.lanes.content import RESIDUAL_KINDS, RESIDUAL_TIP, Lane
from studio.gui.rack.panel import RackPanel
from studio.gui.source.bar import RequestBar
from studio.gui.source.request import Request
from studio.gui.tabs.issuing_page import IssuingPage
from studio.gui.tabs.studio import take as takes
from studio.gui.tabs.studio.readout import Readout
from studio.gui.tabs.studio.sweep import Sweep
from studio.gui.tabs.studio.sweep_panel import SweepPanel
from studio.gui.tabs.studio.take import Preview, Take
from studio.gui.widgets.controls import Button, choice, menu_button
from studio.gui.widgets.figures import WAITING
from studio.gui.widgets.layout import column
from studio.progress import Progress

ATTACKED_LANE, RESIDUAL_LANE = 2, 3
ATTACKED_PAIR = "Attacked vs marked"
RACK_ADVICE = (
    "Add an attack, then drag its slider: the bits, ACC and the verdict follow. Attacks run from top to bottom."
)


class StudioTab(IssuingPage):
    title = "Studio"
    start_button_names = "Synthesize or Mark"

    def __init__(self, context: Context) -> None:
        super().__init__(context, RackPanel("Attack rack", RACK_ADVICE, context.settings, sweeps=True), spectral=True)
        self.take: Take | None = None
        self.preview: Preview | None = None
        """Set only while it matches the take and the rack."""
        self.sweep: Sweep | None = None
        self._unmeasured: dict[int, tuple[Audio, Audio]] = {}
        self._sweeping, self._residuals = self.queue(), self.queue()

        self.synthesize_button = Button(
            "Synthesize",
            self.run,
            role="primary",
            explanation="Speak the source anew through the vocoder, with this user's watermark",
        )
        self.mark_button = Button(
            "Mark", partial(self._issue, takes.mark), explanation="Keep the recording, and add this user's watermark"
        )
        self.bar = RequestBar(self, {"Rate": 100}, self.synthesize_button, self.mark_button)
        self.bar.changed.connect(self._show_request)
        self.residual_kind = choice(
            "Kind of residual", [(text, kind) for kind, text in RESIDUAL_KINDS.items()], RESIDUAL_TIP
        )
        self.residual_kind.setProperty("role", "slim")
        self.residual_kind.currentIndexChanged.connect(self._make_residual)
        self.deck.rows[RESIDUAL_LANE].header.insertWidget(2, self.residual_kind)
        self.save_button, menu = menu_button("Save", icon="save")
        self._fill_save_menu(menu)
        self.deck.tools.addWidget(self.save_button)
        self.readout = Readout()
        self.rack.sweep_wanted.connect(self.start_sweep)
        self.sweep_panel = SweepPanel(self._sweep_again, self.save_sweep, self._close_sweep)
        self._sweeping.changed.connect(self._show_sweep)

        self.arrange_beside(
            "wave",
            "Watermark some speech, then try to break it",
            "Choose a source and a user above, then press Synthesize to speak it anew with that user's mark, "
            "or Mark to add the mark to the recording as it is.",
            column((self.deck, 1), self.readout),
            column((self.rack, 1), self.sweep_panel),
        )
        self.sweep_panel.hide()

    def _fill_save_menu(self, menu: QMenu) -> None:
        menu.addAction("Marked clip…", self.save_marked)
        attacked = menu.addAction("Attacked clip…", self.save_attacked)
        menu.addAction("Unmarked twin…", self.save_plain)
        curve = menu.addAction("ACC curve as CSV…", self.save_sweep)

        def enable() -> None:
            attacked.setEnabled(self.preview is not None)
            curve.setEnabled(self.sweep is not None and self.sweep_panel.save_button.isEnabled())

        menu.aboutToShow.connect(enable)

    def run(self) -> None:
        self._issue(takes.synthesize)

    def _issue(self, make: Callable[[Studio, Request, Progress], Take]) -> None:
        if request := self.bar.complete():
            title = f"Issuing a clip to {request.user}"
            self.issuing.replace(lambda job: make(self.studio, request, job.progress), self._show_take, title)

    def _show_take(self, take: Take) -> None:
        if self.take and self.take.request.source != take.request.source:
            self.deck.clear()
        self.take = take
        self.deck.show_lanes([take.plain_lane, take.marked_lane, take.blank("Attacked"), take.blank("Residual")])
        self.deck.hear(1)
        self.readout.show_reading(None, current=False)
        self.readout.figures.show_pairs([*take.pairs, ATTACKED_PAIR])
        self._unmeasured = dict(enumerate(take.pairs.values()))
        self._show_request()
        self.show_issued(take.request.source, take.damage)
        self._make_residual()

    @Slot()
    def _show_request(self) -> None:
        self.mark_button.setEnabled(self.bar.card is None or self.bar.card.can_mark)
        if self.take:
            self.deck.show_title(self.take.description(), outdated=self.bar.current() != self.take.request)

    @Slot()
    def _make_residual(self) -> None:
        if take := self.take:
            kind = self.residual_kind.currentData()
            self._residuals.replace(lambda _: take.residual(kind), partial(self._show_lane, RESIDUAL_LANE))

    def _show_lane(self, index: int, lane: Lane) -> None:
        lanes = list(self.deck.lanes)
        lanes[index] = lane
        self.deck.show_lanes(lanes)

    def start_preview(self) -> None:
        if (take := self.take) is None:
            return
        setup = self.rack.setup
        self.preview = None
        self.previews.follow(lambda _: takes.preview(self.studio, take.clip, setup), self._show_preview)
        self.deck.mark_updating([ATTACKED_LANE])
        self.readout.set_current(False)
        self.readout.withhold_verdict("Checking…")
        self.readout.figures.fill(len(take.pairs), WAITING)
        self._show_sweep()

    def _show_preview(self, preview: Preview) -> None:
        current = preview.setup == self.rack.setup
        self.preview = preview if current else None
        self.readout.show_reading(preview.reading, current=current)
        self._show_lane(ATTACKED_LANE, preview.lane)
        if not current:
            self.deck.mark_updating([ATTACKED_LANE])
        self.preview_shown(current)

    def show_no_preview(self) -> None:
        if self.take:
            self._show_lane(ATTACKED_LANE, self.take.blank("Attacked", "The rack cannot be applied as it is set"))
            self.readout.show_reading(None, current=True)
            self.readout.withhold_verdict("No verdict")
            self.readout.figures.fill(len(self.take.pairs), "n/a")

    def start_slow_results(self) -> None:
        take, preview = self.take, self.preview
        if take is None or preview is None:
            return
        self.judge(preview.audio, partial(self.readout.show_verdict, take.clip.record.has_note))
        pairs, attacked_row = dict(self._unmeasured), len(take.pairs)
        if preview.setup.steps:
            pairs = {attacked_row: (take.clip.audio, preview.audio)} | pairs
        else:
            self.readout.figures.fill(attacked_row, "–")
        for row, pair in pairs.items():
            self.measure(*pair, partial(self._show_figures, row))

    def _show_figures(self, row: int, figures: dict[str, float | None]) -> None:
        self._unmeasured.pop(row, None)
        self.readout.figures.show_figures(row, figures)

    @Slot(int, object)
    def start_sweep(self, key: int, parameter: Parameter) -> None:
        if self.take is None:
            return
        sweep = self.sweep = Sweep(self.take.clip, self.rack.setup, key, parameter)

        def work(job: Job) -> None:
            sweep.run(self.studio, partial(job.send, add), job.progress)

        def add(value: float, acc: float) -> None:
            sweep.points[value] = acc
            self._show_sweep()

        def finish(_: None) -> None:
            sweep.finished = True

        self._sweeping.replace(work, finish, f"Sweeping {sweep.title}")

    @Slot()
    def _show_sweep(self) -> None:
        sweep, setup = self.sweep, self.rack.setup
        self.sweep_panel.setVisible(sweep is not None)
        if sweep is None or self.take is None:
            return
        unit = setup.unit(sweep.key)
        if unit is None:
            self._close_sweep()
        elif sweep.holds_for(self.take.clip, setup):
            self.sweep_panel.show_sweep(sweep, float(unit.step.values[sweep.parameter.name]))
        else:
            self.sweep_panel.show_sweep(sweep, None)
            self.sweep_panel.again_button.setEnabled(unit.active)

    def _sweep_again(self) -> None:
        if self.sweep:
            self.start_sweep(self.sweep.key, self.sweep.parameter)

    def _close_sweep(self) -> None:
        self.sweep = None
        self._sweeping.cancel()

    def save_action(self) -> Callable[[], object] | None:
        return self.save_marked if self.take else None

    def save_marked(self) -> None:
        if take := self.take:
            self.save_clip(take.clip, take.request.source)

    def save_attacked(self) -> None:
        if self.take and self.preview:
            self._save_sound(self.take, "attacked", self.preview.audio)

    def save_plain(self) -> None:
        if self.take:
            self._save_sound(self.take, "unmarked", self.take.plain)

    def _save_sound(self, take: Take, kind: str, audio: Audio) -> None:
        source = take.request.source

        def write(path: Path, overwrite: bool) -> None:
            write_audio(audio, path, overwrite=overwrite)

        self.save(f"the {kind} clip", f"{source.stem}-{kind}", SAVED_AUDIO, write, source.files)

    def save_sweep(self) -> None:
        if sweep := self.sweep:
            self.save("the ACC curve", f"acc-{sweep.parameter.name}", {".csv": "CSV"}, sweep.save)
