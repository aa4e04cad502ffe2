"""The choice of speech: a file, a sample, the microphone or typed text."""

import threading
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPlainTextEdit, QProgressBar, QWidget

from studio.audio.recording import record
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.text_to_speech import VOICES, speak, speech_unavailable
from studio.gui.dialogs import Form
from studio.gui.file_chooser import ALL_FILES, AUDIO_FILES, FileChooser
from studio.gui.jobs import Job
from studio.gui.source.request import LONGEST_SOURCE_S, Source
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, Label, choice, menu_button, show_choice
from studio.gui.widgets.layout import row, with_button
from studio.gui.wording import clock

WIDTH = 158
METER_STEPS = 100
TITLE_LETTERS = 60


class SourcePicker(QWidget):
    changed = Signal()

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self.source: Source | None = None
        self._typed = ""
        self._speaking = page.queue()
        self._recording = page.queue(needs_model=False)
        self.button, self.menu = menu_button(
            "Choose speech", explanation="The speech to work on: a file, a sample, the microphone or typed text"
        )
        self.button.setAccessibleName("Source")
        self.button.setFixedWidth(WIDTH)
        self.menu.addAction("Open a file…", self.browse)
        self.menu.addAction("Record from the microphone…", self.ask_to_record)
        self.menu.addAction("Type text…", self.ask_for_text)
        self.menu.addSeparator()
        self.samples = [Source(title, path) for title, path in sample_clips().items()]
        for sample in self.samples:
            self.menu.addAction(f"Sample: {sample.title}", partial(self.choose, sample))
        self.setLayout(row(self.button))

    def choose(self, source: Source) -> None:
        self._speaking.cancel()
        self.source = source
        show_choice(self.button, source.title)
        self.changed.emit()

    def choose_file(self, path: Path) -> None:
        self.choose(Source(path.name, path))

    def browse(self) -> None:
        self._page.chooser.file("Open speech", [AUDIO_FILES, ALL_FILES], self.choose_file)

    def ask_to_record(self) -> None:
        stop, keep = threading.Event(), threading.Event()
        elapsed, meter = Label(clock(0, 1), "heading"), QProgressBar(maximum=METER_STEPS, textVisible=False)
        advice = "Recording has begun. A few seconds of speech are enough."
        form = Form(self, "Stop and use", advice, {"Time": elapsed, "Level": meter}, keep.set)
        form.setWindowTitle("Record")

        def show(recorded_s: float, peak: float) -> None:
            if not stop.is_set():
                elapsed.setText(clock(recorded_s, 1) + ("   Too loud" if peak >= 0.99 else ""))
                meter.setValue(round(min(1, peak) ** 0.5 * METER_STEPS))

        def work(job: Job) -> Audio:
            def watch(recorded_s: float, peak: float) -> None:
                job.check()
                job.send(show, recorded_s, peak)

            try:
                return record(stop, LONGEST_SOURCE_S, watch)
            finally:
                job.send(close)

        def close() -> None:
            if not stop.is_set():
                form.accept()

        def finish() -> None:
            stop.set()
            if not keep.is_set():
                self._recording.cancel()

        form.finished.connect(finish)
        self._page.banner.hide()
        self._recording.replace(work, lambda audio: self.choose(Source(f"Recording, {audio.duration_s:.1f} s", audio)))

    def ask_for_text(self) -> None:
        if problem := speech_unavailable():
            self._page.banner.error(problem)
            return
        text = QPlainTextEdit(self._typed)
        text.setTabChangesFocus(True)
        voices = choice("Voice", [(voice.title, name) for name, voice in VOICES.items()])

        def add_voice(path: Path) -> None:
            voices.addItem(path.name, str(path))
            voices.setCurrentIndex(voices.count() - 1)

        def submit() -> str | None:
            self._typed = words = text.toPlainText()
            if not words.strip():
                return "Type the words to speak."
            voice = voices.currentData()
            self._page.banner.hide()
            self._speaking.replace(
                lambda job: speak(words, voice, job.progress),
                lambda audio: self.choose(Source(f"“{_opening(words)}”", audio)),
                "Getting the voice and speaking",
            )
            return None

        own = Button(
            "From a file…",
            lambda: FileChooser(form, self._page.context.settings).file(
                "Open a voice", ["Piper voices (*.onnx)"], add_voice
            ),
        )
        advice = (
            "A Piper voice reads the text, and that reading becomes the source. A voice is downloaded on first use."
        )
        form = Form(self, "Speak", advice, {"Text": text, "Voice": with_button(voices, own)}, submit)


def _opening(words: str) -> str:
    line = " ".join(words.split())
    return line if len(line) <= TITLE_LETTERS else f"{line[:TITLE_LETTERS]}…"
