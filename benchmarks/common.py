"""What the benchmarks of the window and the registry share."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings

from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.gui.app import open_window
from studio.gui.window import MainWindow
from tests.gui.driving import wait_until


def ten_seconds() -> Audio:
    clips = [read_audio(path) for path in sample_clips().values()]
    return Audio(np.concatenate([clip.samples for clip in clips], axis=1)[:, : 10 * clips[0].rate], clips[0].rate)


def warm_window(folder: Path, workspace: Path) -> MainWindow:
    """At 1280 by 720, with the model loaded. Its settings are kept in `folder`."""
    window = open_window(QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat), workspace)
    window.resize(1280, 720)
    wait_until(lambda: window.context.device)
    return window
