"""Remake the pictures in docs/images from the real window and the shipped model. Needs an editable install.

    python packaging/make_screenshots.py [--all FOLDER]

With --all, every tab is saved there instead: empty and filled, light and dark. QT_SCALE_FACTOR=2 doubles the scale.
"""

import argparse
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QSettings
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from studio.attacks.chain import apply_chain
from studio.attacks.presets import PRESETS
from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.write import write_audio
from studio.gui.app import open_window
from studio.gui.window import MainWindow
from studio.paths import shipped
from tests.audio.fake_device import FakeSoundDevice
from tests.gui.driving import choose_path, click, click_row, drop, pause, settle, wait_until

IMAGES = Path(__file__).parents[1] / "docs" / "images"
IN_THE_DOCS = {("studio", "dark"), ("verify", "light"), ("compare", "light"), ("train", "dark")}


def fill_verify(window: MainWindow, folder: Path) -> None:
    studio = window.context.studio
    sources = [read_audio(path) for path in sample_clips().values()]
    alice = studio.synthesize(sources[0], user="alice", bps=500, note="Draft 3").audio
    bob = studio.synthesize(sources[1], user="bob").audio
    pieces = [alice.samples, studio.synthesize_plain(sources[2]).samples[:, : 4 * bob.rate], bob.samples]
    sounds = {
        "announcement.wav": alice,
        "call recording.wav": apply_chain(bob, PRESETS["phone-call"].steps),
        "edited interview.flac": Audio(np.concatenate(pieces, axis=1), bob.rate),
        "radio.wav": sources[3],
        "voice message.wav": apply_chain(bob, PRESETS["voice-message"].steps),
    }
    for name, audio in sounds.items():
        write_audio(audio, folder / name)
    (folder / "transcript.txt").write_text("Not audio.")
    window.tabs.setCurrentWidget(window.verify)
    drop(window, folder)
    settle(window)
    click_row(window.verify.results.table, 2)


def fill_studio(window: MainWindow) -> None:
    tab = window.studio
    window.tabs.setCurrentWidget(tab)
    tab.bar.picker.choose(tab.bar.picker.samples[0])
    tab.bar.user.setCurrentText("alice")
    tab.bar.rates[0].setCurrentText("500 bps")
    tab.bar.note.setText("Draft 3")
    click(tab.synthesize_button)
    settle(window)
    for name in ("noise", "lowpass", "mp3"):
        tab.rack.add(name)
    tab.rack.set_value(0, "snr_db", 9)
    tab.rack.set_value(1, "cutoff_hz", 7000)
    settle(window)
    click(tab.rack.cards[0].controls["snr_db"].sweep_button)
    tab.deck.hear(2)


def fill_compare(window: MainWindow) -> None:
    window.tabs.setCurrentWidget(window.compare)
    window.compare.run_demo()
    settle(window)
    window.compare.deck.hear(3)


def fill_benchmark(window: MainWindow) -> None:
    window.benchmark.run()
    settle(window)


def fill_train(window: MainWindow, folder: Path) -> None:
    """A short run on the sample clips."""
    tab, settings = window.train, folder / "short.toml"
    settings.write_text("magnitude_steps = 100\ndenoiser_steps = 40\nstage1_steps = 60\nstage2_steps = 30")
    window.tabs.setCurrentWidget(tab)
    tab.form.corpus.setText(os.path.relpath(shipped("resources") / "samples"))
    tab.form.preset.setCurrentText("tiny")
    click(tab.form.settings_button)
    choose_path(window, settings)
    click(tab.form.start_button)
    wait_until(lambda: tab.detail.state and not tab.detail.state.active, 900)


def shoot(window: MainWindow, state: str, review: Path | None) -> None:
    for theme in ("light", "dark"):
        window.set_theme(theme)
        for page in window.pages:
            name = page.title.lower()
            window.tabs.setCurrentWidget(page)
            settle(window)
            pause(60)
            picture = window.grab().toImage()
            if review:
                picture.save(str(review / f"{name}-{state}-{theme}.png"))
            elif state == "filled" and (name, theme) in IN_THE_DOCS:
                picture.convertToFormat(QImage.Format.Format_RGB32).save(str(IMAGES / f"{name}.png"), quality=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    review = parser.parse_args().all
    (review or IMAGES).mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    # The pictures should look the same on a machine without a sound card.
    patch = pytest.MonkeyPatch()
    FakeSoundDevice(patch)
    QApplication([])
    with tempfile.TemporaryDirectory(prefix="demo-") as name:
        folder = Path(name)
        os.environ["TRINIMARK_HOME"] = str(folder / "home")
        # The window writes paths under the home folder with a tilde, which keeps the temporary one out of sight.
        patch.setattr(Path, "home", lambda: folder)
        window = open_window(QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat), folder / "workspace")
        window.resize(1280, 720)
        wait_until(lambda: window.context.device)
        shoot(window, "empty", review)
        for user, role in (("alice", "Narration"), ("bob", "Call centre"), ("00417", "Trial account")):
            window.context.studio.add_user(user, role)
        window.context.workspace_changed.emit()
        fill_verify(window, folder / "evidence")
        fill_studio(window)
        fill_compare(window)
        fill_train(window, folder)
        fill_benchmark(window)
        shoot(window, "filled", review)
        window.close()


if __name__ == "__main__":
    main()
