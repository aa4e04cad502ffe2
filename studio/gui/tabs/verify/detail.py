"""Everything that is known about one row."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout

from studio.gui.tabs.verify.examine import Finding
from studio.gui.tabs.verify.spans import in_full, place
from studio.gui.widgets.bit_grid import LEGEND, BitGrid, wrong_bits
from studio.gui.widgets.controls import Button, ElidedLabel, Label, tip
from studio.gui.widgets.layout import STRETCH, Group, Panel, column, row, scrolling
from studio.gui.widgets.messages import VerdictBadge
from studio.gui.wording import ACC_TIP, BOUND_TIP, bound, clock, counted, moment, short_path
from studio.reporting.timeline import clip_place, content_fit, how_found, lines, strongest_span
from studio.reporting.wording import CONTENT_FIT, percent
from studio.tracing.result import Verdict

FACTS = {
    "File": "",
    "Span": "The span that the bits and the next facts describe: the strongest with the file's verdict.",
    "Search": "How the mark was found, and what had been done to the sound's speed and pitch.",
    "False match": BOUND_TIP,
    "Model": "",
    "Clip": "The issued clip, in this workspace's ledger, that the sound comes from.",
    "Content fit": CONTENT_FIT,
    "Issued": "",
    "Note": "The text that was hidden in the clip when it was issued.",
    "Ledger": "The date of the ledger that was searched. Nothing issued after it can be traced.",
    "Format": "",
    "SHA-256": "The hash of the whole file, as it was examined.",
}
WRAPPED = ("Span", "Search", "Clip", "Note", "SHA-256")


def facts_of(finding: Finding) -> dict[str, str]:
    """Text for those FACTS that apply."""
    result = finding.result
    length = f", {clock(result.duration_s)} long" if result.duration_s and not finding.selection else ""
    strongest, count = strongest_span(result), len(result.segments)
    among = f", the strongest of {count:,} spans" if count > 1 else ""
    whose = f"{strongest.user}, " if strongest and result.verdict is Verdict.TRACED and len(result.users) > 1 else ""
    within = strongest and clip_place(strongest)
    facts = {
        "File": result.file,
        "Span": strongest and whose + place(result, strongest) + among,
        "Search": strongest and "; ".join(how_found(strongest)).capitalize(),
        "Model": result.model and ", ".join(filter(None, [result.model, *_format_parts(finding)])),
        "Clip": result.clip_id and result.clip_id + (f"\nFrom its {within}" if within else ""),
        "Content fit": content_fit(strongest),
        "Issued": result.issued_at and f"{moment(result.issued_at)}, {result.origin}",
        "Note": result.note,
        "Ledger": result.ledger_date and f"As of {moment(result.ledger_date)}",
        "Format": result.format and result.format + length,
        "SHA-256": result.sha256,
    }
    if result.log10_p is not None:
        facts["False match"] = f"{bound(result.log10_p)} by chance, over {counted(result.hypotheses, 'comparison')}"
    return {name: text for name in FACTS if (text := facts.get(name))}


def _format_parts(finding: Finding) -> list[str | None]:
    bps, version = finding.result.bps, finding.result.key_version
    return [f"{bps} bps" if bps else None, f"key version {version}" if version else None]


class Detail(Panel):
    def __init__(self) -> None:
        super().__init__()
        self._summary = ""
        self.badge = VerdictBadge("title", 24)
        self.reason = Label(wrap=True).selectable()
        self.acc = Label(role="heading", explanation=ACC_TIP)
        self.grid = BitGrid()
        self.facts = {name: Label(wrap=True).selectable() if name in WRAPPED else ElidedLabel() for name in FACTS}
        self._names = {name: Label(name, "muted", explanation=explanation) for name, explanation in FACTS.items()}
        table = QGridLayout()
        table.setHorizontalSpacing(12)
        table.setVerticalSpacing(3)
        table.setColumnMinimumWidth(0, 76)
        table.setColumnStretch(1, 1)
        for index, name in enumerate(FACTS):
            table.addWidget(self._names[name], index, 0, Qt.AlignmentFlag.AlignTop)
            table.addWidget(self.facts[name], index, 1)
        self._bits = Group(column(self.acc, (self.grid, 1), Label(LEGEND, "caption"), gap=4))
        self._bits.setFixedWidth(240)
        self._copy = Button("Copy", self._copy_summary, explanation="Copy the verdict and these facts as text")
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        body = row((scrolling(column(table, STRETCH)), 1), self._bits, gap=18)
        self.setLayout(column(row((self.badge, 1), self._copy), self.reason, (body, 1), margin=12))
        self.show_finding(None)

    def show_finding(self, finding: Finding | None) -> None:
        facts = facts_of(finding) if finding else {}
        for name, label in self.facts.items():
            text = facts.get(name, "")
            label.setText(f"{text[:32]}\n{text[32:]}" if name == "SHA-256" else text)
            label.setToolTip(tip(text))
            label.setVisible(name in facts)
            self._names[name].setVisible(name in facts)
        if finding:
            self.facts["File"].setText(facts.get("File", "").replace(str(finding.path), short_path(finding.path)))
        self._copy.setVisible(finding is not None)
        reading = finding.result.reading if finding and finding.result.verdict is not Verdict.NO_MARK else None
        self.grid.show_reading(reading)
        self._bits.setVisible(reading is not None)
        if reading:
            acc = "" if reading.acc is None else f"ACC {percent(reading.acc)}, "
            self.acc.setText(acc + wrong_bits(reading))
        if finding is None:
            self.badge.show_text("No row chosen")
            self.reason.setText("Choose a row to see its verdict in full.")
            return
        self.badge.show_result(finding.result)
        damage = finding.result.damage or ""
        reason = finding.result.reason
        self.reason.setText(reason if damage in reason else f"{reason} {damage}")
        timeline = (in_full(finding.result, line) for line in lines(finding.result))
        listed = (f"{name}: {text}" for name, text in facts.items())
        self._summary = "\n".join([self.badge.label.text(), self.reason.text(), *listed, *timeline])

    def show_waiting(self) -> None:
        self.show_finding(None)
        self.badge.show_text("Working…")
        self.reason.setText("Each file gets a row as soon as it is done.")

    def _copy_summary(self) -> None:
        QApplication.clipboard().setText(self._summary)
