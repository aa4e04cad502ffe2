import os
import shutil
import subprocess
import sys

import pytest
from PySide6.QtWidgets import QLabel

from studio.gui import theme
from studio.gui.widgets.focus import tab_stops
from tests.gui.driving import answer, choose_path, message, pick, press, settle

REAL_WINDOW = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from studio.gui import app

def watched(*arguments, **options):
    window = open_window(*arguments, **options)
    window.painted.connect(lambda: print(QApplication.platformName(), "torch" in sys.modules))

    def finish():
        if window.verify.results.findings:
            print(window.verify.detail.badge.label.text())
            timer.stop()
            window.close()

    timer = QTimer(window, interval=20, timeout=finish)
    timer.start()
    return window

open_window, app.open_window = app.open_window, watched
sys.exit(app.run([Path(sys.argv[1])] * 200, Path(sys.argv[2])))
"""


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs Xvfb")
def test_the_real_window_paints_before_torch_and_closes_cleanly_in_mid_job(studio, speech, tmp_path):
    studio.synthesize(speech, user="alice").save(tmp_path / "alice.wav")
    private = {"QT_QPA_PLATFORM": "xcb", "XDG_CONFIG_HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    command = ["xvfb-run", "-a", sys.executable, "-c", REAL_WINDOW, tmp_path / "alice.wav", studio.path]
    done = subprocess.run(command, env=os.environ | private, capture_output=True, text=True, timeout=180)
    assert (done.returncode, done.stdout.splitlines()) == (0, ["xcb False", "Traced to alice"]), done.stderr
    assert "Traceback" not in done.stderr


def test_the_tab_and_the_theme_are_remembered(open_window, studio):
    first = open_window(studio.path)
    press(first, "Ctrl+3")
    pick(first.menuBar().actions()[2].menu(), "Theme", "Dark")
    first.close()
    theme.apply_theme("light")
    second = open_window(studio.path)
    assert second.page is second.compare
    assert theme.colours() is theme.DARK


def test_every_control_is_named_and_every_tab_fits_a_small_screen(window):
    for page in (window.studio, window.compare):
        page.rack.load_preset("voice-message")
    for page in window.pages:
        page.set_filled(True)
        assert [stop for stop in tab_stops(page) if not stop.accessibleName() and not stop.isHidden()] == []
        window.tabs.setCurrentWidget(page)
        settle(window)
        assert page.area.widget().size() == page.area.size()
    window.resize(960, 480)
    settle(window)
    assert window.size().toTuple() == (960, 480)
    for page in (window.verify, window.studio, window.compare, window.users):
        window.tabs.setCurrentWidget(page)
        settle(window)
        assert not page.area.horizontalScrollBar().isVisible()
    assert {label.textFormat().name for label in window.findChildren(QLabel) if label.text()} == {"PlainText"}


def test_a_folder_that_is_no_workspace_is_refused_and_nothing_is_lost(window, tmp_path):
    context = window.context
    window.choose_workspace()
    choose_path(window, tmp_path)
    answer(window, "Open the workspace")
    settle(window)
    assert "no workspace" in message(window.page)
    assert window.context is context
