"""How quickly the window answers. Run it on an otherwise idle machine, from an editable install:

    xvfb-run -a -s "-screen 0 1920x1080x24" python benchmarks/window.py [start] [sliders] [batch] [hour]

It drives the real window at 1280 by 720 with the shipped model, in a temporary workspace.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice, pairwise
from pathlib import Path

import numpy as np
import soundfile
from common import print_figure, ten_seconds, warm_window
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from studio.attacks.catalogue import ATTACKS
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.resample import resample
from studio.audio.samples import sample_clips
from studio.audio.write import write_audio
from studio.gui.lanes.deck import Deck
from studio.gui.rack.card import NumberControl
from studio.gui.window import MainWindow
from tests.gui.driving import click, click_row, drop, pause, settle, turn_wheel, wait_until

STARTS = 5
MOVES = 9
FILES = 200
PAINT_AND_QUIT = """
import os, sys
from studio.cli.main import main
from studio.gui import app

def watched(*arguments, **options):
    window = open_window(*arguments, **options)
    window.painted.connect(lambda: (print("torch" in sys.modules, flush=True), os._exit(0)))
    return window

open_window, app.open_window = app.open_window, watched
main()
"""


@contextmanager
def watch_stalls(what: str) -> Iterator[None]:
    """The longest wait of a timer that asks to run every 2 ms."""
    ticks = [time.perf_counter()]
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=2)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    timer.stop()
    gaps_s = [later - earlier for earlier, later in pairwise(ticks)]
    remark = f"{sum(gap > 0.05 for gap in gaps_s)} over the limit in {ticks[-1] - ticks[0]:.0f} s"
    print_figure(f"Longest stall, {what}", max(gaps_s), 0.05, remark)


def measure_start(folder: Path) -> None:
    times_s, had_torch = [], False
    private = {"XDG_CONFIG_HOME": str(folder), "TRINIMARK_HOME": str(folder / "none"), "TMPDIR": str(folder)}
    for _ in range(STARTS):
        began = time.perf_counter()
        child = subprocess.run([sys.executable, "-c", PAINT_AND_QUIT], env=os.environ | private, stdout=subprocess.PIPE)
        times_s.append(time.perf_counter() - began)
        child.check_returncode()
        had_torch |= b"True" in child.stdout
    remark = f"median of {STARTS}; torch {'WAS' if had_torch else 'not'} loaded"
    print_figure("From launch to first paint", statistics.median(times_s), 1.5, remark)


def measure_sliders(window: MainWindow, folder: Path) -> None:
    """For each attack's first slider: from a move until the new bits and ACC have been painted."""
    tab = window.studio
    write_audio(ten_seconds(), folder / "ten seconds.wav")
    medians_s: dict[str, float] = {}
    with watch_stalls("issuing, attacking and sweeping"):
        window.tabs.setCurrentWidget(tab)
        drop(window, folder / "ten seconds.wav")
        pause(20)
        click(tab.synthesize_button)
        settle(window)
        for attack in ATTACKS.values():
            tab.rack.empty()
            pause(20)
            tab.rack.add(attack.name)
            [card] = tab.rack.cards.values()
            control = next(iter(card.controls.values()), None)
            if isinstance(control, NumberControl) and control.slider.maximum() > MOVES:
                settle(window)
                medians_s[attack.name] = statistics.median(time_move(window, control) for _ in range(MOVES))
        tab.rack.load_preset("phone-call")
        pause(20)
        click(next(iter(tab.rack.cards.values())).controls["snr_db"].sweep_button)
        settle(window)
    codecs = {name for name in medians_s if ATTACKS[name].group == "Codecs"}
    for kind, names, limit_s in (("other attacks", set(medians_s) - codecs, 0.1), ("codecs", codecs, 0.3)):
        slowest = sorted(names, key=medians_s.__getitem__, reverse=True)[:4]
        remark = "slowest: " + ", ".join(f"{name} {medians_s[name]:.3f}" for name in slowest)
        median_s = statistics.median(medians_s[name] for name in names)
        print_figure(f"Slider to bits and ACC, median over {len(names)} {kind}", median_s, limit_s, remark)


def time_move(window: MainWindow, control: NumberControl) -> float:
    tab, loop = window.studio, QEventLoop()
    before = tab.rack.setup
    began = time.perf_counter()
    while tab.rack.setup == before:
        control.slider.setValue((control.slider.value() + 1) % control.slider.maximum())
    tab.previews.changed.connect(loop.quit)
    while tab.previews.busy:
        loop.exec()
    QApplication.processEvents()
    assert tab.preview, tab.banner.message.text()
    return time.perf_counter() - began


def measure_compare(window: MainWindow) -> None:
    with watch_stalls("comparing"):
        window.tabs.setCurrentWidget(window.compare)
        window.compare.run_demo()
        settle(window)
        window.compare.rack.load_preset("voice-message")
        settle(window)


def measure_batch(window: MainWindow, folder: Path) -> None:
    clip = window.context.studio.synthesize(next(iter(sample_clips().values())), user="alice").audio
    kinds = [clip, apply_chain(clip, [parse_step("noise:snr_db=10"), parse_step("trim")]), ten_seconds()]
    for index, audio in enumerate(islice(cycle(kinds), FILES)):
        write_audio(audio, folder / "batch" / f"{index:03}.{'wav' if index % 2 else 'flac'}")
    window.tabs.setCurrentWidget(window.verify)
    with watch_stalls(f"verifying {FILES} dropped files"):
        drop(window, folder / "batch")
        for row in range(1, 6):
            wait_until(lambda: len(window.verify.results.findings) > 20 * row)  # noqa: B023
            click_row(window.verify.results.table, row)
        settle(window)
    assert len(window.verify.results.findings) == FILES


def measure_hour(window: MainWindow, folder: Path) -> None:
    speech = window.context.studio.synthesize(ten_seconds(), user="alice").audio
    stereo = np.tile(resample(speech.samples, speech.rate, 44100), (2, 1)).T
    with soundfile.SoundFile(folder / "hour.wav", "w", 44100, 2) as file:
        for _ in range(360):
            file.write(stereo)
    window.tabs.setCurrentWidget(window.verify)
    window.verify.clear()
    with watch_stalls("verifying and opening an hour"):
        drop(window, folder / "hour.wav")
        wait_until(lambda: window.verify.deck.lanes, limit_s=1800)
        settle(window)
    time_frames(window.verify.deck, "an hour of stereo")
    with watch_stalls("closing the hour"):
        pause(20)
        window.verify.clear()
        pause(200)


def time_frames(deck: Deck, what: str) -> None:
    """Zoom all the way in and out again, panning between steps."""
    gestures = [(1, True), (-1, False)] * 54 + [(-1, True), (1, False)] * 54
    for picture in ("Waveform", "Spectrogram"):
        deck.picture.setCurrentText(picture)
        pause(50)
        frames_s = []
        for notches, zoom in gestures:
            began = time.perf_counter()
            turn_wheel(deck.rows[0].plot, notches, zoom=zoom)
            QApplication.processEvents()
            frames_s.append(time.perf_counter() - began)
        remark = f"median {statistics.median(frames_s):.3f}, {len(frames_s)} frames"
        print_figure(f"Slowest zoom or pan frame, {what}, {picture.lower()}", max(frames_s), 0.033, remark)


def main() -> None:
    parts = sys.argv[1:] or ["start", "sliders", "batch", "hour"]
    app = QApplication([])
    print(f"{os.cpu_count()} cores, Qt platform {app.platformName()}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "start" in parts:
            measure_start(folder)
        window = warm_window(folder, folder / "workspace")
        window.context.studio.add_user("alice")
        window.context.workspace_changed.emit()
        settle(window)
        window.context.studio.synthesize(ten_seconds(), user="alice")
        if "sliders" in parts:
            measure_sliders(window, folder)
            time_frames(window.studio.deck, "four lanes of 10 s")
            measure_compare(window)
        if "batch" in parts:
            measure_batch(window, folder)
        if "hour" in parts:
            measure_hour(window, folder)
        window.close()


if __name__ == "__main__":
    main()
