"""Every feature through the API, the command line and the window, small and large, as two Markdown tables:

    xvfb-run -a python benchmarks/breadth.py [--speech FOLDER]

docs/speed.md gives the method. Needs Linux or macOS, and an editable install.
"""

import argparse
import compileall
import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile
from common import PASSPHRASE, cpu_s, warm_window, write_users
from PySide6.QtWidgets import QApplication

import studio as package
from studio import Audio, Studio
from studio.attacks.chain import apply_chain
from studio.attacks.presets import PRESETS
from studio.audio.mono import mono_at
from studio.audio.read import find_audio, read_audio
from studio.audio.samples import sample_clips
from studio.audio.write import write_audio
from studio.evaluation.child import METER
from studio.evaluation.metrics import measure
from studio.gui.window import MainWindow
from studio.models.card import DEFAULT_MODEL
from studio.paths import shipped
from tests.gui.driving import answer, choose_path, click, dialog, drop, pick, settle, wait_until

TWICE = {"Passphrase": PASSPHRASE, "Once more": PASSPHRASE}
PHONE = PRESETS["phone-call"].steps
Times = tuple[str, str]
"""Seconds on the clock, and of the processor."""


@dataclass(frozen=True)
class Size:
    seconds: int
    rate: int
    channels: int
    files: int
    users: int


SIZES = {"small": Size(5, 16000, 1, 2, 10), "large": Size(90, 44100, 2, 16, 100_000)}


@dataclass(frozen=True)
class Feature:
    """Each way runs in a folder that `prepare` has filled, after the features above it."""

    name: str
    api: Callable[[Studio], object] | None
    command: str | None
    window: Callable[[MainWindow], object] | None = None


def issue(button: str, window: MainWindow) -> None:
    window.tabs.setCurrentWidget(tab := window.studio)
    tab.rack.empty()
    tab.bar.user.setCurrentText("alice")
    drop(window, Path("speech.mp3").absolute())
    before = tab.take
    click(getattr(tab, button))
    wait_until(lambda: (tab.take is not before and tab.preview) or tab.banner.shows_error)


def attack(window: MainWindow) -> None:
    window.studio.rack.load_preset("phone-call")
    wait_until(lambda: window.studio.preview)


def judge(window: MainWindow) -> None:
    window.studio.start_slow_results()
    settle(window)


def sweep(window: MainWindow) -> None:
    click(next(iter(window.studio.rack.cards.values())).controls["snr_db"].sweep_button)
    settle(window)


def compare(window: MainWindow) -> None:
    window.tabs.setCurrentWidget(tab := window.compare)
    tab.bar.user.setCurrentText("alice")
    drop(window, Path("speech.mp3").absolute())
    click(tab.compare_button)
    wait_until(lambda: tab.hearing or tab.banner.shows_error)


def verify(name: str, window: MainWindow) -> None:
    window.verify.clear()
    window.verify_files([Path(name).absolute()])
    settle(window)


def verify_selection(window: MainWindow) -> None:
    window.verify.deck.go_to(1, window.verify.deck.view.duration_s / 2)
    click(window.verify.verify_selection_button)
    settle(window)


def report(window: MainWindow) -> None:
    verify("folder", window)
    pick(window.verify.export_button.menu(), "Report")
    answer(window, "Save the report", Case="1", Examiner="E", **TWICE)
    choose(window, "case.pdf")


def check_report(window: MainWindow) -> None:
    pick(window.menuBar().actions()[0].menu(), "Check a report")
    choose(window, "case.pdf")
    answer(window, "Check")
    settle(window)


def import_users(window: MainWindow) -> None:
    window.tabs.setCurrentWidget(window.users)
    drop(window, Path("users.csv").absolute())
    answer(window, "Import")
    settle(window)


def add_user(window: MainWindow) -> None:
    window.users.new_id.setText("carol")
    click(window.users.add_button)
    settle(window)


def search_users(window: MainWindow) -> None:
    window.users.registry.search.setText("person 9")
    settle(window)


def save_workspace(button: str, action: str, name: str, window: MainWindow) -> None:
    click(getattr(window.users.keys, button))
    answer(window, action, **TWICE)
    choose(window, name)


def restore(window: MainWindow) -> None:
    drop(window, Path("lab.backup").absolute())
    answer(window, "Restore", Passphrase=PASSPHRASE, Folder=str(Path("restored").absolute()))
    settle(window)
    answer(window, "Cancel")


def rotate(window: MainWindow) -> None:
    click(window.users.keys.rotate_button)
    answer(window, "Rotate")
    settle(window)


def audit(window: MainWindow) -> None:
    click(window.users.keys.audit_button)
    settle(window)
    dialog(window).accept()


def bench(window: MainWindow) -> None:
    window.tabs.setCurrentWidget(tab := window.benchmark)
    tab.bar.suite.setCurrentIndex(tab.bar.suite.findData("fidelity"))
    tab.bar.speech.choose(Path("plain").absolute())
    tab.bar.trials.setValue(1)
    click(tab.run_button)
    settle(window)


def train(window: MainWindow) -> None:
    window.tabs.setCurrentWidget(tab := window.train)
    click(tab.sample_button)
    wait_until(lambda: tab.detail.state and tab.detail.use_button.isEnabled())


def choose(window: MainWindow, name: str) -> None:
    choose_path(window, Path(name).absolute())
    settle(window)


def verify_folder(studio: Studio) -> list:
    return studio.verify_many(find_audio([Path("folder")]))


FEATURES = (
    Feature(
        "Synthesize",
        lambda studio: studio.synthesize("speech.mp3", user="alice").save("synth.wav"),
        "synth speech.mp3 --user alice -o synth.wav",
        partial(issue, "synthesize_button"),
    ),
    Feature(
        "Mark",
        lambda studio: studio.mark("speech.mp3", user="alice").save("mark.wav"),
        "mark speech.mp3 --user alice -o mark.wav",
        partial(issue, "mark_button"),
    ),
    Feature(
        "Attack",
        lambda _: write_audio(apply_chain(read_audio(Path("mark.wav")), PHONE), Path("phone.wav")),
        "attack mark.wav --preset phone-call -o phone.wav",
        attack,
    ),
    Feature(
        "Verdict and figures",
        lambda studio: (
            studio.verify("phone.wav"),
            measure(read_audio(Path("mark.wav")), read_audio(Path("phone.wav"))),
        ),
        None,
        judge,
    ),
    Feature("Sweep a slider", None, None, sweep),
    Feature("Compare", None, None, compare),
    Feature("Manifest", lambda studio: studio.issue_manifest("jobs.csv", "out"), "synth --manifest jobs.csv -o out"),
    Feature("Extract", lambda studio: studio.extract("leak.mp3", bps=100), "extract leak.mp3 --bps 100"),
    Feature("Verify, marked", lambda studio: studio.verify("leak.mp3"), "verify leak.mp3", partial(verify, "leak.mp3")),
    Feature("Verify a selection", None, None, verify_selection),
    Feature(
        "Verify, unmarked",
        lambda studio: studio.verify("speech.mp3"),
        "verify speech.mp3",
        partial(verify, "speech.mp3"),
    ),
    Feature("Verify a folder", verify_folder, "verify folder", partial(verify, "folder")),
    Feature(
        "Verify a folder, and report",
        lambda studio: studio.write_report(
            verify_folder(studio), "case.pdf", case="1", examiner="E", passphrase=PASSPHRASE
        ),
        "verify folder --report case.pdf --case 1 --examiner E",
        report,
    ),
    Feature("Check the report", lambda studio: studio.check_report("case.pdf"), "report check case.pdf", check_report),
    Feature("Import users", lambda studio: studio.import_users("users.csv"), "users import users.csv", import_users),
    Feature("Add a user", lambda studio: studio.add_user("carol"), "users add carol", add_user),
    Feature(
        "Search users",
        lambda studio: studio.workspace.users.page("person 9", limit=10**6),
        "users list --search 'person 9'",
        search_users,
    ),
    Feature("List clips", lambda studio: list(studio.workspace.ledger.search(None, "", "")), "clips list"),
    Feature(
        "Back up",
        lambda studio: studio.backup("lab.backup", PASSPHRASE),
        "workspace backup lab.backup",
        partial(save_workspace, "backup_button", "Back up", "lab.backup"),
    ),
    Feature(
        "Export",
        lambda studio: studio.export("lab.export", PASSPHRASE),
        "workspace export lab.export",
        partial(save_workspace, "export_button", "Export", "lab.export"),
    ),
    Feature(
        "Restore",
        lambda _: Studio.open("restored").restore("lab.backup", PASSPHRASE),
        "workspace restore lab.backup --workspace restored",
        restore,
    ),
    Feature("Rotate the key", lambda studio: studio.workspace.keys.rotate(), "keys rotate", rotate),
    Feature("Check the audit log", lambda studio: studio.workspace.audit.check(), "audit check", audit),
)
OF_ONE_SIZE = (
    Feature("Help", None, "--help"),
    Feature("List models", Studio.models, "models list"),
    Feature(
        "Export a model",
        lambda studio: studio.export_model(DEFAULT_MODEL, "copy"),
        f"models export {DEFAULT_MODEL} copy",
    ),
    Feature(
        "Import a model", lambda studio: studio.import_model("copy", name="mine"), "models import copy --name mine"
    ),
    Feature("List attacks", None, "attack --list"),
    Feature(
        "One benchmark trial",
        lambda studio: studio.bench("fidelity", "plain", trials=1),
        "bench fidelity --data plain --trials 1",
        bench,
    ),
    Feature(
        "A tiny training run",
        lambda studio: studio.train("all", shipped("resources") / "samples", "tiny", preset="tiny"),
        f"train all --data {shipped('resources') / 'samples'} --preset tiny -o tiny",
        train,
    ),
    Feature("Demo", None, "demo"),
)


def write_mp3(audio: Audio, path: Path) -> None:
    soundfile.write(path, audio.samples.T, audio.rate)


def prepare(folder: Path, size: Size, voices: Iterator[Audio]) -> None:
    def speech(size: Size) -> Audio:
        wave = np.zeros(0, np.float32)
        while len(wave) < size.seconds * size.rate:
            wave = np.append(wave, mono_at(next(voices), size.rate))
        return Audio(np.outer([0.8, 0.6][: size.channels], wave[: size.seconds * size.rate]).astype("f"), size.rate)

    for name in ("folder", "plain"):
        (folder / name).mkdir(parents=True)
    write_users(folder / "users.csv", size.users)
    (folder / "jobs.csv").write_text("user,input\n" + "".join(f"bob,plain/{n}.mp3\n" for n in range(size.files)))
    write_mp3(source := speech(size), folder / "speech.mp3")
    with Studio.open(folder / "workspace") as studio:
        studio.ensure_workspace().users.add(["alice", "bob"])
        write_mp3(studio.mark(source, user="bob").audio, folder / "leak.mp3")
        for number in range(size.files):
            write_mp3(clip := speech(SIZES["small"]), folder / "plain" / f"{number}.mp3")
            write_mp3(studio.mark(clip, user="bob").audio if number % 2 else clip, folder / "folder" / f"{number}.mp3")


def timed(work: Callable[[], object]) -> Times:
    def whole() -> None:
        work()
        METER.close()  # A child's time counts only once it has ended.

    METER.close()  # Or else what it did for the feature before would count here.
    began_s = time.perf_counter()
    used_s = cpu_s(whole)
    return f"{time.perf_counter() - began_s:.2f}", f"{used_s:.2f}"


def through_api(features: list[Feature]) -> Iterator[Times]:
    with Studio.open("workspace") as studio:
        studio.warm_up()
        for feature in features:
            yield timed(partial(feature.api, studio)) if feature.api else ("", "")


def through_commands(features: list[Feature]) -> Iterator[Times]:
    def run(line: str) -> None:
        finished = subprocess.run([sys.executable, "-m", "studio", *shlex.split(line)], capture_output=True, text=True)
        assert finished.returncode == 0, finished.stderr

    for feature in features:
        yield timed(partial(run, feature.command)) if feature.command else ("", "")


def through_window(features: list[Feature]) -> Iterator[Times]:
    window = warm_window(Path.cwd(), Path("workspace"))
    for feature in features:
        settle(window)
        yield timed(partial(feature.window, window)) if feature.window else ("", "")
        assert not window.page.banner.shows_error, window.page.banner.message.text()
        for page in (window.studio, window.compare):
            page.cancel_slow_results()
    window.close()


WAYS = {"API": through_api, "Command": through_commands, "Window": through_window}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--speech", type=Path, metavar="FOLDER", help="in place of the shipped samples")
    options = parser.parse_args()
    voices = cycle(
        map(read_audio, find_audio([options.speech.absolute()]) if options.speech else sample_clips().values())
    )
    compileall.compile_dir(Path(package.__file__).parent, quiet=1)  # As an installer does.
    QApplication([])
    os.environ["TRINIMARK_PASSPHRASE"] = os.environ["TRINIMARK_SIGNING_PASSPHRASE"] = PASSPHRASE
    cells = {}
    for label, size in SIZES.items():
        features = [*FEATURES, *OF_ONE_SIZE * (label == "small")]
        with tempfile.TemporaryDirectory() as name:
            prepare(Path(name, "inputs"), size, voices)
            for way, through in WAYS.items():
                with contextlib.chdir(shutil.copytree(Path(name, "inputs"), Path(name, way))):
                    os.environ["TRINIMARK_HOME"] = str(Path("workspace").absolute())
                    for feature, cell in zip(features, through(features), strict=True):
                        print(f"{feature.name}, {way}, {label}: {cell[0]}", file=sys.stderr)
                        cells.setdefault(feature.name, {})[f"{way}, {label}"] = cell
    print_tables(cells)


def print_tables(cells: dict[str, dict[str, Times]]) -> None:
    columns = [f"{way}, {label}" for label in SIZES for way in WAYS]
    for index, title in enumerate(("Seconds", "CPU seconds")):
        print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
        for name, row in cells.items():
            print(f"| {name} | {' | '.join(row[column][index] if column in row else '' for column in columns)} |")


if __name__ == "__main__":
    main()
