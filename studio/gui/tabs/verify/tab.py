"""Drop files, read verdicts, export them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from studio.audio.read import find_audio
from studio.errors import UsageError, WorkspaceError
from studio.gui.context import Context
from studio.gui.jobs import Job
from studio.gui.lanes.content import Lane
from studio.gui.practice import OFFER
from studio.gui.tabs.page import Page
from studio.gui.tabs.verify.detail import Detail
from studio.gui.tabs.verify.examine import Finding, examine_file, examine_selection
from studio.gui.tabs.verify.lanes import read_lanes
from studio.gui.tabs.verify.reports import Writer, ask_for_report
from studio.gui.tabs.verify.results import Results
from studio.gui.tabs.verify.samples import make_samples
from studio.gui.tabs.verify.spans import Spans
from studio.gui.widgets.controls import Button, Label, menu_button
from studio.gui.widgets.layout import STRETCH, Group, Panel, column, row, split
from studio.gui.widgets.messages import EmptyPage
from studio.gui.wording import counted
from studio.reporting.tables import write_csv, write_json
from studio.tracing.result import Verdict

READING = "Reading the waveform…"
IN_PRACTICE = "This is the practice workspace, so marks from your own are not looked for. Leave it to trace real files."
NO_WORKSPACE = (
    "There is no workspace yet, so there are no keys to look for a mark with. Open yours with File > Open workspace, "
    "drop an export here, add a user on the Users tab, or try the samples."
)


class VerifyTab(Page):
    title = "Verify"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._batch = self.queue()
        self._loading = context.queue(self._show_no_timeline)
        self._batch.changed.connect(self._show_state)
        self._batch.changed.connect(self._show_left_out)
        self._left_out = self._unsearched = 0
        """Files that were found and have no row yet, and drops whose files have not been looked for."""
        self._loading.changed.connect(self._show_loading)
        self.results = Results()
        self.results.table.chosen.connect(self._show_chosen)
        self.detail, self.spans = Detail(), Spans()
        self.spans.table.chosen.connect(self._select_span)
        self._deck = self.make_deck()
        self._deck.changed.connect(self._show_state)
        self.verify_selection_button = Button(
            "Verify selection",
            self.verify_selection,
            explanation="Drag across the waveform, then examine that part alone. It gets a row of its own.",
        )
        self._deck.tools.addWidget(self.verify_selection_button)
        self.timeline_message = Label(role="muted", wrap=True)
        self.timeline_message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._timeline = QStackedWidget()
        self._timeline.addWidget(Panel(column(self.timeline_message, margin=24)))
        self._timeline.addWidget(self._deck)
        self._timeline_of: Path | None = None

        self.sample_button = Button("Try the samples", lambda: self.in_practice(VerifyTab._verify_samples), icon="wave")
        empty = EmptyPage(
            "traced",
            "Drop audio files or folders here",
            "Each file is searched for this workspace's watermarks, and traced to the user and the clip that it came "
            "from. Most audio and video formats work, also after cutting, noise or compression.",
            Button("Open files…", self.browse, icon="file", role="primary"),
            Button("Open a folder…", self.browse_folder, icon="folder"),
            self.sample_button,
            footnote="" if context.practice else OFFER,
        )
        chosen = split(Qt.Orientation.Vertical, (self.detail, 320, 0), (self._timeline, 250, 1))
        tables = split(Qt.Orientation.Vertical, (self.results, 320, 0), (self.spans, 250, 1))
        filled = split(Qt.Orientation.Horizontal, (tables, 600, 1), (chosen, 660, 1))
        self._tools = Group(self._build_tools())
        self.arrange(self._tools, empty, filled)
        self._show_state()

    def _build_tools(self) -> QBoxLayout:
        self.export_button, menu = menu_button("Export", icon="save", explanation="Save the rows shown, in their order")
        menu.addAction("Table as CSV…", self.export_csv)
        menu.addAction("Results as JSON…", lambda: self._export({".json": "JSON"}, write_json))
        menu.addAction("Report as PDF…", self.export_report)
        return row(
            Button("Open files…", self.browse, icon="file"),
            Button("Open a folder…", self.browse_folder, icon="folder"),
            Label("or drop them anywhere", "muted"),
            STRETCH,
            Button("Clear", self.clear, explanation="Empty the table. The files and the audit log are not touched."),
            self.export_button,
        )

    def browse_folder(self) -> None:
        self.chooser.folder("Open a folder", lambda folder: self.take_files([folder]))

    def take_files(self, paths: Sequence[Path]) -> None:
        self.banner.hide()
        if self.context.practice:
            self.banner.warn(IN_PRACTICE)
        self._unsearched += 1
        self._batch.submit(lambda job: self._verify(job, paths), self._finish, "Looking for files")

    def _verify_samples(self) -> None:
        def work(job: Job) -> None:
            paths = make_samples(self.studio, self.context.first_user(), self.context.scratch_folder())
            job.send(self.context.workspace_changed.emit)
            self._verify(job, paths)

        self.banner.hide()
        self._batch.submit(work, self._finish, "Making the samples")

    def verify_selection(self) -> None:
        whole, selection = self.results.chosen(), self._deck.view.selection
        if whole and selection:
            self.banner.hide()
            self._batch.submit(
                lambda job: examine_selection(self.studio, whole, selection, job.progress),
                lambda finding: self._add(finding, choose=True),
                "Verifying the selection",
            )

    def clear(self) -> None:
        self._left_out = 0
        self._batch.cancel()
        self.banner.hide()
        self.results.clear()
        self._show_state()

    def save_action(self) -> Callable[[], object] | None:
        return self.export_csv if self.results.findings else None

    def export_csv(self) -> None:
        self._export({".csv": "CSV"}, write_csv)

    def export_report(self) -> None:
        ask_for_report(self, lambda write: self._export({".pdf": "PDF"}, write, "report"))

    def _export(self, kinds: dict[str, str], write: Writer, name: str = "results") -> None:
        results, total = [finding.result for finding in self.results.shown()], len(self.results.findings)
        if not results:
            self.banner.error("No rows are shown, so there is nothing to export. Change the filter.")
            return
        what = counted(total, "result") if total == len(results) else f"the {len(results):,} shown of {total:,} results"
        remark = "Files were still being examined, and those are not in it." if self._batch.busy else ""
        inputs = [finding.path for finding in self.results.findings]
        self.save(what, name, kinds, partial(write, results), inputs, remark)

    def _verify(self, job: Job, paths: Sequence[Path]) -> None:
        from studio.models.parallel import side_by_side  # It imports torch.

        if not self.studio.has_workspace:
            raise WorkspaceError(NO_WORKSPACE)
        files = list(find_audio(paths))
        if not files:
            raise UsageError("That folder holds no files.")
        job.send(self._expect, len(files))
        with side_by_side([partial(examine_file, self.studio, path) for path in files]) as next_finding:
            for index, path in enumerate(files):
                job.title = f"Verifying {index + 1:,} of {len(files):,}: {path.name}"
                job.send(self._add_file, next_finding(job.part(index, len(files))))

    def _finish(self, _: None) -> None:
        self._show_state()

    def _expect(self, files: int) -> None:
        self._left_out += files
        self._unsearched -= 1

    def _add_file(self, finding: Finding) -> None:
        self._left_out -= 1
        self._add(finding)

    @Slot()
    def _show_left_out(self) -> None:
        """A table that was stopped halfway looks just like a whole one."""
        if self._batch.busy:
            return
        if self._left_out:
            cause = self.banner.message.text() if self.banner.shows_error else "Cancelled."
            files = counted(self._left_out, "file") + (", and those added later" if self._unsearched > 0 else "")
            self.banner.warn(f"{cause} Not examined, and not in the table: {files}.")
        self._left_out = self._unsearched = 0

    def _add(self, finding: Finding, choose: bool = False) -> None:
        self.results.add(finding)
        if choose or len(self.results.findings) == 1:
            self.results.table.choose_row(len(self.results.findings) - 1)

    @Slot()
    def _show_state(self) -> None:
        filled = bool(self.results.findings) or self._batch.busy
        self.set_filled(filled)
        self._tools.setVisible(filled)
        self.export_button.setEnabled(bool(self.results.findings))
        self.verify_selection_button.setEnabled(self._deck.view.selection is not None)
        if not self.results.findings:
            self.detail.show_waiting()

    @Slot()
    def _show_chosen(self) -> None:
        finding = self.results.chosen()
        self.detail.show_finding(finding)
        self.spans.show_result(finding.result if finding else None)
        self._loading.cancel()
        old_lanes = [self._deck.lanes]
        # Another row of the same file keeps the zoom.
        if finding and finding.path == self._timeline_of:
            self._deck.show_lanes(())
        else:
            self._deck.clear()
        # Freeing an hour's temporary files takes long enough to be felt, so a worker lets go of them last.
        self._loading.submit(lambda _: old_lanes.clear(), lambda _: None, cancellable=False)
        self._timeline_of = finding.path if finding else None
        if finding is None:
            self._show_no_timeline("")
        elif finding.result.verdict is Verdict.UNUSABLE and not finding.selection:
            self._show_no_timeline("There is no timeline for an unusable file.")
        else:
            self._show_no_timeline(READING)
            self._loading.submit(
                lambda job: read_lanes(finding, job.progress), self._show_timeline, "Reading the waveform"
            )

    @Slot()
    def _select_span(self) -> None:
        if (line := self.spans.chosen()) and self._deck.lanes:
            self._deck.go_to(line.start_s, line.end_s)

    @Slot()
    def _show_loading(self) -> None:
        if self.timeline_message.text() == READING and not self._loading.busy:
            self.timeline_message.setText("The waveform was not read. Choose the row again to see it.")

    def _show_timeline(self, lanes: list[Lane]) -> None:
        finding = self.results.chosen()
        self._deck.view.selection = finding.selection if finding else None
        self._deck.show_lanes(lanes)
        self._timeline.setCurrentWidget(self._deck)

    @Slot(str)
    def _show_no_timeline(self, reason: str) -> None:
        self.timeline_message.setText(reason)
        self._timeline.setCurrentIndex(0)
