"""What the benchmarks share."""

import resource
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings

from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.gui.app import open_window
from studio.gui.window import MainWindow
from tests.gui.driving import wait_until

PASSPHRASE = "for the benchmark"


def print_figure(what: str, figure_s: float, limit_s: float | None = None, remark: str = "") -> None:
    standing = "" if limit_s is None else f"limit {limit_s:<6g}{'ok' if figure_s <= limit_s else 'MISSED'}"
    print(f"{what:<62}{figure_s:8.3f} s   {standing:<20}{remark}", flush=True)


def cpu_s(work: Callable[[], object]) -> float:
    """Of this process, and of the children that end meanwhile."""

    def used_s() -> float:
        return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))

    began_s = used_s()
    work()
    return used_s() - began_s


def write_users(path: Path, count: int) -> Path:
    path.write_text("id,name\n" + "".join(f"user-{n:07},Person {n}\n" for n in range(count)), encoding="utf-8")
    return path


def ten_seconds() -> Audio:
    clips = [read_audio(path) for path in sample_clips().values()]
    return Audio(np.concatenate([clip.samples for clip in clips], axis=1)[:, : 10 * clips[0].rate], clips[0].rate)


def warm_window(folder: Path, workspace: Path) -> MainWindow:
    """At 1280 by 720, with the model loaded. Its settings are kept in `folder`."""
    window = open_window(QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat), workspace)
    window.resize(1280, 720)
    wait_until(lambda: window.context.device)
    return window
