"""A benchmark's plot: the same one that is exported, drawn on a worker at the widget's size and in its colours."""

from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from studio.evaluation.bench.results import Benchmark
from studio.gui import theme
from studio.gui.jobs import Job, JobQueue
from studio.gui.widgets.controls import describe

_DPI = 96


class Plot(QWidget):
    def __init__(self, queue: JobQueue) -> None:
        super().__init__()
        self._queue = queue
        self._subject: tuple[Benchmark, str] | None = None
        self.image = QImage()
        self.setMinimumSize(380, 200)
        describe(self, "Plot of the table's figures")

    def show_result(self, result: Benchmark, corpus: str) -> None:
        self._subject = result, corpus
        self._queue.cancel()
        self._show(QImage())
        self.restyle()

    def restyle(self) -> None:
        if not (subject := self._subject):
            return
        colours, scale = theme.colours(), self.devicePixelRatio()
        size_in = self.width() / _DPI, self.height() / _DPI

        def draw(job: Job) -> QImage:
            from studio.reporting.benchmark_plot import Inks, pixels, plot

            inks = Inks(colours.panel, colours.line, colours.text, colours.accent, colours.warn)
            rgba = pixels(plot(*subject, inks, size_in), _DPI * scale)
            image = QImage(rgba.data, rgba.shape[1], rgba.shape[0], QImage.Format.Format_RGBA8888).copy()
            image.setDevicePixelRatio(scale)
            return image

        self._queue.follow(draw, self._show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.restyle()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self.image)

    def _show(self, image: QImage) -> None:
        self.image = image
        self.update()
