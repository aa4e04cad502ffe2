"""Run a suite, see its table and plot beside the papers' figures, and export them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Slot

from studio.evaluation.bench.results import WHOLE_CORPUS, Benchmark
from studio.evaluation.bench.suites import SUITES
from studio.gui.context import Context
from studio.gui.dialogs import confirm
from studio.gui.tabs.benchmark.bar import BenchmarkBar
from studio.gui.tabs.benchmark.plot import Plot
from studio.gui.tabs.benchmark.table import figures_table
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, ElidedLabel, Label, choice
from studio.gui.widgets.focus import route_tab_key_and_drops
from studio.gui.widgets.layout import Group, Panel, column, row, split
from studio.gui.widgets.messages import EmptyPage
from studio.gui.widgets.table import Table
from studio.reporting.benchmark import benchmark_files, method, write_benchmark

_FEW_ROWS = 7
"""A table this short stands above its plot, and a longer one beside it."""
_FOOTNOTE = (
    "Drop a folder of speech here to measure on it; the samples are four synthetic clips. "
    "Every trial has a temporary workspace and a new key, and yours is never used."
)


class BenchmarkTab(Page):
    title = "Benchmark"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.results: dict[str, Benchmark] = {}
        """The latest of each suite."""
        self._running = self.queue()
        self._running.changed.connect(self._show_running)
        self.run_button = Button("Run", self.run, role="primary", explanation="Run the suite with these settings")
        self.cancel_button = Button("Cancel", self._running.cancel, explanation="Stop the run. Its trials are lost.")
        self.bar = BenchmarkBar(self, self.cancel_button, self.run_button)
        self.bar.suite.currentIndexChanged.connect(self._show_suite)
        self.sample_button = Button("Run on the samples", self.try_sample, icon="wave", role="primary")
        folder_button = Button("Choose a folder of speech…", self.browse, icon="folder")
        self._empty = EmptyPage("sweep", "Measure a model", "", self.sample_button, folder_button, footnote=_FOOTNOTE)

        self._heading, self._description = Label(role="heading"), ElidedLabel(role="muted")
        self.corpus = choice("Subfolder", explanation="Show the figures of all files, or of one subfolder")
        self.corpus.currentIndexChanged.connect(self._show_corpus)
        self.export_button = Button(
            "Export…", self.export, icon="save", explanation="Save JSON, CSV, Markdown and the plot in a folder"
        )
        self.table = Table("Figures", [])
        self._table_box = column(self.table)
        self._table_panel = Group(self._table_box)
        self.plot = Plot(self.queue())
        self.method = Label(role="caption", wrap=True).selectable()
        head = row(self._heading, (self._description, 1), self.corpus, self.export_button, gap=12)
        self._parts = split(Qt.Orientation.Horizontal, (self._table_panel, 1, 2), (self.plot, 1, 1))
        self.arrange(self.bar, self._empty, Panel(column(head, (self._parts, 1), self.method, margin=10)))
        self._show_suite()
        self._show_running()

    @property
    def result(self) -> Benchmark | None:
        return self.results.get(self.bar.suite.currentData())

    def run(self) -> None:
        request = self.bar.request()
        title = f"Benchmark: {SUITES[request['suite']].title}"
        self.banner.hide()
        self._running.replace(lambda job: self.studio.bench(**request, progress=job.progress), self._finish, title)

    def try_sample(self) -> None:
        self.bar.speech.choose(None)
        self.run()

    def browse(self) -> None:
        self.chooser.folder("Speech for a benchmark", self._take_folder)

    def take_files(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1 and paths[0].is_dir():
            self._take_folder(paths[0])
        else:
            super().take_files(paths)

    def save_action(self) -> Callable[[], object] | None:
        return self.export if self.result else None

    def export(self) -> None:
        if (result := self.result) is None:
            return

        def write(folder: Path, overwrite: bool) -> None:
            def work() -> str:
                names = ", ".join(file.name for file in write_benchmark(result, folder, overwrite))
                return f"Saved {names} in {folder}."

            self.write("Exporting the benchmark", work)

        def check(folder: Path) -> None:
            if taken := [file.name for file in benchmark_files(result.suite, folder) if file.exists()]:
                confirm(self, "Replace", f"Replace {', '.join(taken)} in {folder}?", lambda: write(folder, True))
            else:
                write(folder, False)

        self.chooser.folder("Export a benchmark", check)

    def _take_folder(self, folder: Path) -> None:
        self.bar.speech.choose(folder)
        self.banner.notice(f"Press Run to measure on {folder}.")

    def _finish(self, result: Benchmark) -> None:
        self.results[result.suite] = result
        self.bar.suite.setCurrentIndex(self.bar.suite.findData(result.suite))
        self._show_suite()
        if result.skipped:
            file, reason = next(iter(result.skipped.items()))
            self.banner.notice(f"Files skipped: {len(result.skipped)}; an export lists them. {file}: {reason}")

    @Slot()
    def _show_running(self) -> None:
        busy = self._running.busy
        self.run_button.setText("Running…" if busy else "Run")
        self.cancel_button.setVisible(busy)
        for button in (self.run_button, self.sample_button):
            button.setEnabled(not busy)

    @Slot()
    def _show_suite(self) -> None:
        suite, result = SUITES[self.bar.suite.currentData()], self.result
        self._empty.advice.setText(suite.description)
        self.set_filled(result is not None)
        self.context.jobs_changed.emit()  # The File menu then asks again whether there is something to save.
        if result:
            self._heading.setText(suite.title)
            self._description.setText(suite.description)
            self.method.setText(f"{method(result)} {suite.remark}")
            self.corpus.clear()
            for corpus in result.corpora:
                self.corpus.addItem("All files" if corpus == WHOLE_CORPUS else corpus, corpus)
            self.corpus.setVisible(self.corpus.count() > 1)

    @Slot()
    def _show_corpus(self) -> None:
        if (result := self.result) and (corpus := self.corpus.currentData()):
            rows = result.rows_of(corpus)
            short = len(rows) <= _FEW_ROWS
            old, self.table = self.table, figures_table(SUITES[result.suite], rows, wide=short)
            if short:
                self.table.fit_rows(len(rows))
            self._table_box.replaceWidget(old, self.table)
            old.deleteLater()
            route_tab_key_and_drops(self)
            self._table_panel.setMaximumHeight(self.table.maximumHeight())
            self._parts.setOrientation(Qt.Orientation.Vertical if short else Qt.Orientation.Horizontal)
            self._parts.setSizes([820, 420])
            self.plot.show_result(result, corpus)
