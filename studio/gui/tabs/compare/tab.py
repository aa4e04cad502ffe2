"""One utterance as natural, plain and two watermark rates: by ear, by the figures, and blind."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Slot

from studio.gui.context import Context
from studio.gui.lanes.content import RESIDUAL_KINDS, RESIDUAL_TIP
from studio.gui.rack.panel import RackPanel
from studio.gui.source.bar import RequestBar
from studio.gui.tabs.compare.abx_panel import AbxPanel
from studio.gui.tabs.compare.comparison import Comparison, Hearing, Version, compare, hear
from studio.gui.tabs.issuing_page import IssuingPage
from studio.gui.widgets.controls import Button, choice, menu_button
from studio.gui.widgets.figures import WAITING, Figures
from studio.gui.widgets.layout import Panel, column
from studio.gui.widgets.table import Cell, Column
from studio.gui.wording import ACC_TIP, VERDICTS, headline
from studio.reporting.wording import percent
from studio.tracing.result import Verification

MARK_COLUMNS = (
    Column("ACC", 68, numeric=True, explanation=ACC_TIP),
    Column("Verdict", 150),
    Column("Note", explanation="The hidden note, as it reads back", least_width=130),
)
RACK_ADVICE = "Add an attack to put every version through the same damage, and see which rate survives it."
DEMO_NOTE = "Do not share"


class CompareTab(IssuingPage):
    title = start_button_names = "Compare"

    def __init__(self, context: Context) -> None:
        super().__init__(
            context, RackPanel("Attack them all", RACK_ADVICE, context.settings, sweeps=False), spectral=False
        )
        self.comparison: Comparison | None = None
        self.hearing: Hearing | None = None
        """Set only while it matches the comparison and the rack."""
        self.compare_button = Button(
            "Compare", self.run, role="primary", explanation="Synthesize the source plain and at both rates"
        )
        self.bar = RequestBar(self, {"First rate": 100, "Second rate": 500}, self.compare_button)
        self.bar.changed.connect(self._show_request)
        kinds = [(f"{text} residual", kind) for kind, text in RESIDUAL_KINDS.items()]
        self.residual = choice("What the marked lanes play", [("Whole sound", None), *kinds], RESIDUAL_TIP)
        self.residual.setMinimumWidth(84)
        self.residual.currentIndexChanged.connect(self.refresh)
        self.save_button, self._save_menu = menu_button("Save", icon="save")
        self.deck.hint = "Levels are matched. Space plays, and 1 to 4 switch lanes without a gap."
        self.deck.tools.addWidget(self.residual)
        self.deck.tools.addWidget(self.save_button)
        self.figures = Figures(208, MARK_COLUMNS)
        self.figures.fit_rows(4)
        self.abx = AbxPanel(self.deck)
        self.abx.running_changed.connect(self._lock)

        self.arrange_beside(
            "compare",
            "Hear 100 bps against 500 bps",
            "Choose a source and a user above, then press Compare. You get the speech four ways: natural, plain and at "
            "two rates. Switch among them as they play, attack them all alike, or test yourself blind.",
            column((self.deck, 1), Panel(column(self.figures, margin=6))),
            column((self.rack, 1), self.abx),
        )

    def run_demo(self) -> None:
        self.bar.note.setText(DEMO_NOTE)
        self.bar.use_sample(self.run)

    def run(self) -> None:
        if request := self.bar.complete():
            self.issuing.replace(
                lambda job: compare(self.studio, request, job.progress), self._show_comparison, "Synthesizing"
            )

    def save_action(self) -> Callable[[], object] | None:
        return self.save_button.showMenu if self.comparison else None

    def _show_comparison(self, comparison: Comparison) -> None:
        if self.comparison and self.comparison.request.source != comparison.request.source:
            self.deck.clear()
        self.deck.show_lanes(())
        self.comparison = comparison
        self._save_menu.clear()
        for version in comparison.versions:
            if version.clip:
                save = partial(self.save_clip, version.clip, comparison.request.source)
                self._save_menu.addAction(f"The {version.title} clip…", save)
        self._show_request()
        self.show_issued(comparison.request.source, comparison.damage)

    @Slot()
    def _show_request(self) -> None:
        if self.comparison:
            request = self.comparison.request
            title = f"{request.source.title} for {request.user}"
            self.deck.show_title(title, outdated=self.bar.current() != request)

    def start_preview(self) -> None:
        if (comparison := self.comparison) is None:
            return
        setup, residual = self.rack.setup, self.residual.currentData()
        self.hearing = None
        self.previews.follow(lambda _: hear(self.studio, comparison, setup, residual), self._show_hearing)
        self.deck.mark_updating(range(len(self.deck.lanes)))
        self.abx.withdraw("Switch from the residual to the whole sound to take the test." if residual else "")
        attacked = ", attacked," if setup.steps else ""
        pairs = [f"{version.title}{attacked} vs natural" for version in comparison.versions]
        if not setup.steps:
            pairs[0] = "Natural (the reference)"
        if [self.figures.text(row, 0) for row in range(self.figures.cells.rowCount())] == pairs:
            for row in range(len(pairs)):
                self.figures.fill(row, WAITING)
                self.figures.set_cells(row, self.figures.first_extra_column + 1, [WAITING, WAITING])
        else:
            self.figures.show_pairs(pairs)
        self.figures.setEnabled(False)

    def _show_hearing(self, hearing: Hearing) -> None:
        current = (hearing.setup, hearing.residual) == (self.rack.setup, self.residual.currentData())
        self.deck.show_lanes(hearing.lanes)
        if not current:
            self.deck.mark_updating(range(len(hearing.lanes)))
        for row, acc in enumerate(hearing.accs):
            self.figures.set_cells(row, self.figures.first_extra_column, [percent(acc) or "–"])
        self.figures.setEnabled(current)
        if current:
            self.hearing = hearing
            if not hearing.residual:
                self.abx.offer([lane.title for lane in hearing.lanes])
        self.preview_shown(current)

    def show_no_preview(self) -> None:
        self.deck.show_lanes(())
        for row in range(self.figures.cells.rowCount()):
            self.figures.set_cells(row, 1, ["n/a"] * (self.figures.cells.columnCount() - 1))

    def start_slow_results(self) -> None:
        if self.comparison is None or self.hearing is None:
            return
        natural = self.comparison.versions[0].audio
        for row, (version, sound) in enumerate(zip(self.comparison.versions, self.hearing.sounds, strict=True)):
            self.judge(sound, partial(self._show_verdict, row, version))
        for row, sound in enumerate(self.hearing.sounds):
            if row == 0 and not self.hearing.setup.steps:
                self.figures.fill(row, "–")
            else:
                self.measure(natural, sound, partial(self.figures.show_figures, row))

    def _show_verdict(self, row: int, version: Version, result: Verification) -> None:
        verdict = Cell(headline(result), None, result.reason, (result.verdict.value, VERDICTS[result.verdict].tone))
        if version.clip and version.clip.record.has_note:
            note = result.note or "(lost)"
        else:
            note = "(no room)" if version.clip and self.comparison and self.comparison.request.note else "–"
        self.figures.set_cells(row, self.figures.first_extra_column + 1, [verdict, note])

    @Slot(bool)
    def _lock(self, testing: bool) -> None:
        """During a blind test nothing may change the lanes, or choose among them."""
        if testing:
            self.deck.take_focus()
        for widget in (self.bar, self.rack, self.residual):
            widget.setEnabled(not testing)
        self.deck.set_blind(testing)
