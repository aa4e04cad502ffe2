"""Starting the window."""

import gc
import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication

from studio.gui.jobs import unforeseen
from studio.gui.window import MainWindow
from studio.paths import APP_NAME


def run(files: Sequence[Path], workspace: Path | None = None, device: str | None = None, demo: bool = False) -> int:
    """Show the window until it is closed, verifying `files`. With `demo`, open on a comparison made from a sample."""
    app = QApplication.instance() or QApplication([APP_NAME])
    QApplication.setApplicationDisplayName("TriniMark Studio")
    QApplication.setDesktopFileName(APP_NAME)
    settings_file = platformdirs.user_config_path(APP_NAME, appauthor=False) / "window.ini"
    window = open_window(QSettings(str(settings_file), QSettings.Format.IniFormat), workspace, device, practice=demo)
    if demo:
        window.tabs.setCurrentWidget(window.compare)
        window.compare.run_demo()
    if files:
        window.verify_files(files)

    def show_bug(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        logging.getLogger(__name__).error("A command failed", exc_info=error)
        window.show_error(unforeseen(error))

    sys.excepthook = show_bug
    # Python runs signal handlers only between its own instructions, so an idle window is woken for Ctrl+C.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, window, window.close))
    waker = QTimer(window, interval=300)
    waker.timeout.connect(lambda: None)
    waker.start()
    return app.exec()


def open_window(
    settings: QSettings, workspace: Path | None = None, device: str | None = None, *, practice: bool = False
) -> MainWindow:
    """Show the window, with the interpreter tuned so that workers do not make it stutter."""
    # One repaint takes the interpreter's lock hundreds of times, and by default waits 5 ms for a worker each time.
    sys.setswitchinterval(0.0002)
    window = MainWindow(settings, workspace, device, practice=practice)
    # A full collection would walk everything that torch has imported, which takes a tenth of a second.
    window.warmed_up.connect(gc.freeze, Qt.ConnectionType.SingleShotConnection)
    window.show()
    return window
