"""The table of verdicts, with its filter and tally."""

from collections import Counter

from PySide6.QtCore import QRegularExpression, Qt, Slot

from studio.gui.tabs.verify.examine import Finding
from studio.gui.widgets.controls import ElidedLabel, choice, line_edit
from studio.gui.widgets.layout import Panel, column, row
from studio.gui.widgets.table import Cell, Column, Table
from studio.gui.wording import ACC_TIP, BOUND_TIP, VERDICTS, bound, counted
from studio.reporting.wording import percent
from studio.tracing.result import Verdict

COLUMNS = (
    Column("File", least_width=130),
    Column("Verdict", 104),
    Column("User", 64, explanation="Named only where the verdict for a span is Traced."),
    Column("False match", 90, numeric=True, explanation=BOUND_TIP),
    Column("ACC", 64, numeric=True, explanation=ACC_TIP),
)
WIDEST_COLUMN = 280


class Results(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.findings: list[Finding] = []
        self._tally: Counter[Verdict] = Counter()
        self.table = Table("Results", COLUMNS)
        self.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.search = line_edit("Filter", "Filter by path, user, note, clip or hash")
        self.search.setClearButtonEnabled(True)
        options = [("All verdicts", ""), *((look.title, verdict.value) for verdict, look in VERDICTS.items())]
        self.verdicts = choice("Verdict filter", options)
        self.summary = ElidedLabel(role="caption")
        self.search.textChanged.connect(self._filter)
        self.verdicts.currentIndexChanged.connect(self._filter)
        self.setLayout(column(row((self.search, 1), self.verdicts), (self.table, 1), self.summary, gap=6, margin=8))

    def add(self, finding: Finding) -> None:
        result, look = finding.result, VERDICTS[finding.result.verdict]
        self.findings.append(finding)
        self._tally[result.verdict] += 1
        clips = dict.fromkeys(word for span in result.segments for word in (span.note, span.clip_id))
        words = (result.verdict.value, str(finding.path), *result.users, result.note, *clips, result.sha256)
        users = ", ".join(result.users)
        if users and result.verdict is not Verdict.TRACED:
            users = f"In part: {users}"
        damaged = " (damaged)" if result.damage else ""
        self.table.add_row(
            [
                Cell(finding.name + damaged, explanation=str(finding.path), keywords=" ".join(filter(None, words))),
                Cell(look.title, list(Verdict).index(result.verdict), result.reason, (result.verdict.value, look.tone)),
                users,
                Cell(bound(result.log10_p), result.log10_p or 0),
                Cell(percent(result.acc), result.acc or 0),
            ]
        )
        # An ID that has lost its middle can read as somebody else's.
        for index in (1, 2):
            self.table.widen(len(self.findings) - 1, index, WIDEST_COLUMN)
        self._show_tally()

    def clear(self) -> None:
        self.table.set_rows(())
        self.findings.clear()
        self._tally.clear()
        self.search.clear()
        self.verdicts.setCurrentIndex(0)

    def chosen(self) -> Finding | None:
        index = self.table.chosen_row()
        return None if index is None else self.findings[index]

    def shown(self) -> list[Finding]:
        return [self.findings[index] for index in self.table.shown_rows()]

    @Slot()
    def _filter(self) -> None:
        pattern = f"^{self.verdicts.currentData()}\\S* .*{QRegularExpression.escape(self.search.text().strip())}"
        option = QRegularExpression.PatternOption
        options = option.CaseInsensitiveOption | option.DotMatchesEverythingOption
        self.table.proxy.setFilterRegularExpression(QRegularExpression(pattern, options))
        self._show_tally()

    def _show_tally(self) -> None:
        shown, total = self.table.proxy.rowCount(), len(self.findings)
        head = counted(total, "result") if shown == total else f"Showing {shown:,} of {counted(total, 'result')}"
        parts = [f"{self._tally[each]:,} {look.title.lower()}" for each, look in VERDICTS.items() if self._tally[each]]
        self.summary.setText(f"{head}: {', '.join(parts)}")
