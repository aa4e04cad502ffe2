"""A million users against a thousand. Run it from an editable install; it takes about two minutes:

    xvfb-run -a python benchmarks/registry.py [--users N]

Times are of the processor, on one thread, so they hold on a busy machine too. A stall is the most that the window's
own thread works between two ticks of a timer; on an idle machine, the wall-clock figure beside it counts as well.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from common import PASSPHRASE, cpu_s, print_figure, ten_seconds, warm_window, write_users
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio import Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.samples import sample_clips
from studio.audio.write import write_audio
from tests.gui.driving import pause, settle, turn_wheel

FEW = 1000
REPEATS = 3


def least_s(work: Callable[[], object]) -> float:
    return min(cpu_s(work) for _ in range(REPEATS))


def command(workspace: Path, *words: object) -> None:
    line = [sys.executable, "-m", "studio", "--workspace", str(workspace), *map(str, words)]
    subprocess.run(line, check=True, capture_output=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


def prepare(folder: Path, users: int) -> list[Path]:
    """The workspaces `few` and `many`, which share a key and a ledger with two rates, and clips to verify."""
    speech = ten_seconds()
    with Studio.open(folder / "few") as few, Studio.open(folder / "many") as many:
        few.import_users(write_users(folder / "few.csv", FEW))
        marked = few.synthesize(speech, user="user-0000007").audio
        few.synthesize(list(sample_clips().values())[3], user="user-0000008", bps=500)
        few.backup(folder / "backup", PASSPHRASE)
        many.restore(folder / "backup", PASSPHRASE)
    listed = write_users(folder / "many.csv", users)
    print_figure(f"Import {users:,} users", cpu_s(partial(command, folder / "many", "users", "import", listed)), 60)
    sounds = {"marked": marked, "unmarked": speech, "faster": apply_chain(marked, [parse_step("speed")])}
    for name, audio in sounds.items():
        write_audio(audio, folder / f"{name}.wav")
    return [folder / f"{name}.wav" for name in sounds]


def measure_verify(folder: Path, clips: list[Path]) -> None:
    with Studio.open(folder / "few") as few, Studio.open(folder / "many") as many:
        for clip in clips:
            few_s, many_s = (least_s(partial(studio.verify, clip)) for studio in (few, many))
            result = many.verify(clip)
            vectors = result.hypotheses // many.workspace.users.count()
            remark = f"{few_s:.2f} and {many_s:.2f} s; {result.verdict}, {vectors} vectors"
            print_figure(f"Longer to verify, {clip.stem}, in a running process", many_s - few_s, 0.5, remark)
    for clip in clips[:2]:
        few_s, many_s = (least_s(partial(command, folder / name, "verify", clip)) for name in ("few", "many"))
        print_figure(
            f"Longer to verify, {clip.stem}, as a command", many_s - few_s, 0.5, f"{few_s:.2f} and {many_s:.2f} s"
        )


def measure_upkeep(folder: Path) -> None:
    for line in ("--help", "users list --search 0999999", "clips list", "workspace show", "audit check", "keys list"):
        print_figure(f"trinimark {line}", least_s(partial(command, folder / "many", *line.split())), 0.3)
    with Studio.open(folder / "many") as many, Studio.open(folder / "analyst") as analyst:
        print_figure("Back up", cpu_s(partial(many.backup, folder / "backup", PASSPHRASE, overwrite=True)))
        for step in ("Install", "Update with"):
            print_figure("Export", cpu_s(partial(many.export, folder / "export", PASSPHRASE, overwrite=True)))
            size = f"{(folder / 'export').stat().st_size / 1e6:.0f} MB"
            print_figure(
                f"{step} the export", cpu_s(partial(analyst.restore, folder / "export", PASSPHRASE)), remark=size
            )


def measure_window(folder: Path) -> None:
    application = QApplication([])
    window = warm_window(folder, folder / "many")
    window.tabs.setCurrentWidget(window.users)
    settle(window)
    registry, ticks = window.users.registry, []
    timer = QTimer(timerType=Qt.TimerType.PreciseTimer, interval=2)
    timer.timeout.connect(lambda: ticks.append((time.thread_time(), time.perf_counter())))
    timer.start()
    for step in range(1, 61):
        registry.list.bar.setValue(registry.list.bar.maximum() * step // 60)
        turn_wheel(registry.table, 1, zoom=False)
        pause(16)
    for letter in "person 99":
        QTest.keyClicks(registry.search, letter)
        pause(120)
    settle(window)
    timer.stop()
    own_s, wall_s = np.max([np.subtract(later, earlier) for earlier, later in pairwise(ticks)], axis=0)
    remark = f"wall clock {wall_s:.3f} s; ends on {registry.list.label.text()}"
    print_figure("Longest stall, scrolling and searching the Users tab", own_s, 0.05, remark)
    window.close()
    application.quit()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--users", type=int, default=1_000_000)
    users = parser.parse_args().users
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        measure_verify(folder, prepare(folder, users))
        measure_upkeep(folder)
        measure_window(folder)


if __name__ == "__main__":
    main()
