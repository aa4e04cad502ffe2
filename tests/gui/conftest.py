import gc
import os
import threading

import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication

from studio.gui.window import MainWindow
from tests.audio.fake_device import FakeSoundDevice
from tests.gui.driving import settle, wait_until

os.environ["QT_QPA_PLATFORM"] = "offscreen"
QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)


@pytest.fixture(scope="session", autouse=True)
def private_qt_settings(tmp_path_factory):
    """Qt's file dialog keeps a history of its own, which would land in the real user's settings."""
    folder = str(tmp_path_factory.mktemp("qt-settings"))
    for form in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(form, QSettings.Scope.UserScope, folder)


@pytest.fixture
def no_leaks(qtbot):
    """Every Qt test takes this, itself or through `open_window`. Timers belong to widgets, and go with them."""
    threads = set(threading.enumerate())
    yield
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if QApplication.allWidgets():
        gc.collect()
    assert QApplication.allWidgets() == []
    assert [thread for thread in set(threading.enumerate()) - threads if thread.name.startswith(("job", "play"))] == []


@pytest.fixture
def device(monkeypatch):
    return FakeSoundDevice(monkeypatch, speed=4)


@pytest.fixture
def open_window(no_leaks, device, tmp_path):
    windows = []

    def open_one(workspace):
        window = MainWindow(QSettings(str(tmp_path / "window.ini"), QSettings.Format.IniFormat), workspace)
        windows.append(window)
        window.resize(1280, 720)
        window.show()
        wait_until(lambda: window.context.device or window.page.banner.isVisible())
        settle(window)
        return window

    yield open_one
    for window in windows:
        window.close()
        window.deleteLater()
    assert device.open_streams == 0


@pytest.fixture
def window(open_window, studio):
    """On a workspace with the users alice and bob."""
    return open_window(studio.path)


@pytest.fixture
def new_window(open_window, tmp_path):
    """As on a first run, with no workspace."""
    return open_window(tmp_path / "new workspace")
