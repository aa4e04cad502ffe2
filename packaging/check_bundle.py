"""Use a built bundle: python packaging/check_bundle.py [FOLDER]. The screenshot goes beside the folder."""

import argparse
import json
from pathlib import Path

from trial import ROOT, Trial, expect, trial_of


def check_tables(trial: Trial) -> None:
    """What is imported by name is what a bundle is likeliest to lack."""
    attacks = [row["name"] for row in trial.ask("attack", "--list") if row["kind"] == "attack"]
    trial.run("attack", "alice.wav", *(f"--apply={name}" for name in attacks), "-o", "attacked.wav")
    expect(attacks, f"all {len(attacks)} attacks run")
    models = [row["name"] for row in trial.ask("models", "list")]
    for name in models:
        trial.run("synth", "speech.flac", "--user", "alice", "--model", name, "-o", f"issued/{name}.wav")
    found = {row["model"]: row["users"] for row in trial.ask("verify", "issued")}
    expect(found == {name: ["alice"] for name in models}, f"clips of all {len(models)} models are traced")


def check_report(trial: Trial) -> None:
    trial.run("verify", "alice.wav", "--report", "report.pdf", "--case", "1", "--examiner", "Examiner")
    expect((trial.folder / "report.pdf").read_bytes().startswith(b"%PDF"), "a report is typeset")


def check_benchmark(trial: Trial) -> None:
    trial.run("bench", "fidelity", "--trials", "2", "-o", "bench")
    expect((trial.folder / "bench" / "fidelity.svg").exists(), "a benchmark is measured and plotted")


def check_training(trial: Trial, has_pesq: bool) -> None:
    words = ["train", "all", "--data=issued", "--preset=tiny", "--out=run"]
    [result] = trial.ask("-P", "-m", "studio", *words)
    expect(result["name"] == "run", "a run started as the Train tab starts it installs its model")
    events = map(json.loads, (trial.folder / "run" / "events.jsonl").read_bytes().splitlines())
    last = [event for event in events if event["event"] == "probe"][-1]
    expect(("pesq" in last) == has_pesq, f"its child process measures PESQ: {last.get('pesq', 'not in this bundle')}")


def check_extras(trial: Trial, bundle: Path) -> None:
    notices = (bundle / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    expect(all(f"\n{name} " in notices for name in ("av", "PySide6_Essentials", "soxr", "torch")), "notices are there")
    gpl = notices.partition("\nWhat is under the GPL\n")[2].partition("=====")[0]
    expect(gpl and all(file.name in gpl for file in bundle.rglob("libx26[45]*")), "they name what is under the GPL")
    left_out = ("piper*", "*espeak*", "libreadline*")
    expect(not any(any(bundle.rglob(name)) for name in left_out), "Piper and readline are left out")
    trial.run(program=bundle / "add-to-menu")
    entry = (trial.folder / ".local/share/applications/trinimark-studio.desktop").read_text("utf-8")
    expect(f'Exec="{trial.program}" %F' in entry, "the menu entry starts this bundle")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist" / "trinimark-studio")
    bundle = parser.parse_args().folder.resolve()
    has_pesq = (bundle / "_internal" / "pesq").exists()
    with trial_of(bundle / "trinimark") as trial:
        check_extras(trial, bundle)
        trial.check_first_steps(bundle.with_name("bundle.png"))
        check_tables(trial)
        check_report(trial)
        check_benchmark(trial)
        check_training(trial, has_pesq)


if __name__ == "__main__":
    main()
