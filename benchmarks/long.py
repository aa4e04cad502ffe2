"""Time and peak memory for a short and a long file: python benchmarks/long.py [--minutes 6 60]

Each job runs in a process of its own, from file to file. Its time includes start-up, which the first row shows by
itself. The speech is the shipped samples over and over, with pauses of random length. Needs Linux or macOS.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import soundfile

from studio.audio.read import AudioFile, read_audio
from studio.audio.resample import resample, resample_blocks
from studio.audio.samples import sample_clips
from studio.audio.sound import Samples

COMMAND = ("-m", "studio", "--json")
API = "import sys, studio; studio.Studio.open().synthesize(sys.argv[1], user='alice').save(sys.argv[2])"
JOBS = {
    "synth": (*COMMAND, "synth", "speech.wav", "--user", "alice", "-o", "synth.wav"),
    "synth-mel": (*COMMAND, "synth", "mel.npy", "--user", "alice", "-o", "mel.wav"),
    "synth-api": ("-c", API, "speech.wav", "api.wav"),
    "mark": (*COMMAND, "mark", "speech.wav", "--user", "bob", "-o", "mark.wav"),
    "verify": (*COMMAND, "verify", "mark.wav"),
    "verify-unmarked": (*COMMAND, "verify", "speech.wav"),
}
VERDICTS = {"verify": "traced", "verify-unmarked": "no_mark"}
START_UP = ("-c", "import studio; studio.Studio.open().warm_up()")


def speech(rate: int, channels: int) -> Iterator[Samples]:
    """Endless pieces of (length, channels). Each channel is quieter than the one before."""
    rng, gains = np.random.default_rng(0), 0.8 ** np.arange(1, channels + 1, dtype=np.float32)
    voices = [resample(voice.samples[0], voice.rate, rate) for voice in map(read_audio, sample_clips().values())]
    for voice in cycle(voices):
        piece = np.pad(voice, (0, rng.integers(rate // 2)))[:, None] * gains
        yield piece + 1e-4 * rng.standard_normal(piece.shape, np.float32)


def write_inputs(folder: Path, minutes: float, rate: int, channels: int, with_mel: bool) -> None:
    length, pieces = round(60 * minutes * rate), speech(rate, channels)
    with soundfile.SoundFile(folder / "speech.wav", "w", rate, channels, "PCM_16") as file:
        while file.frames < length:
            file.write(next(pieces)[: length - file.frames])
    if with_mel:
        from studio import Studio

        model = Studio.open().model()
        with AudioFile(folder / "speech.wav") as sound:
            wave = resample_blocks((block[:1] for block in sound.blocks()), rate, model.rate)
            np.save(folder / "mel.npy", np.log(np.hstack(list(model.mel_blocks(wave))).clip(min=1e-5)))


def run(arguments: tuple[str, ...], folder: Path, verdict: str | None = None) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak of resident memory in MB."""
    environment = os.environ | {"TRINIMARK_HOME": str(folder / "workspace")}
    with tempfile.TemporaryFile() as printed:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=environment, stdout=printed)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall_s = time.perf_counter() - start
        printed.seek(0)
        if child.returncode or (verdict and json.load(printed)["verdict"] != verdict):
            sys.exit(f"This failed or gave the wrong verdict: {' '.join(arguments)}")
    return wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def measure(minutes: float, options: argparse.Namespace) -> dict[str, tuple[float, float, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child's peak memory begins at its parent's, so this process must stay small.
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            with_mel = "synth-mel" in options.jobs
            pool.submit(write_inputs, folder, minutes, options.rate, options.channels, with_mel).result()
        run((*COMMAND, "users", "add", "alice", "bob"), folder)
        # With a clip in the ledger, `mark` has an earlier mark to search for.
        run(("-c", API, str(next(iter(sample_clips().values()))), "first.wav"), folder)
        jobs = {"start-up": START_UP} | {job: JOBS[job] for job in JOBS if job in options.jobs}
        return {job: run(arguments, folder, VERDICTS.get(job)) for job, arguments in jobs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", nargs=2, type=float, default=[6, 60], metavar=("SHORT", "LONG"))
    parser.add_argument("--rate", type=int, default=48000)
    parser.add_argument("--channels", type=int, default=2)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=["synth", "mark", "verify"])
    parser.add_argument("--cap-gb", type=float, help="Limit each job's address space, as `ulimit -v` does.")
    options = parser.parse_args()
    if "verify" in options.jobs and "mark" not in options.jobs:
        parser.error("verify reads what mark has written, so it needs that job too")
    if options.cap_gb:
        resource.setrlimit(resource.RLIMIT_AS, (round(options.cap_gb * 1e9),) * 2)

    short, long = (measure(minutes, options) for minutes in options.minutes)
    print(f"{options.minutes[0]:g} against {options.minutes[1]:g} minutes, {options.rate} Hz, {options.channels} ch")
    print(f"{'':16}" + "".join(f"{title:>18}{'ratio':>7}" for title in ("clock, s", "CPU, s", "peak memory, MB")))
    for job in short:
        pairs = zip(short[job], long[job], strict=True)
        print(f"{job:16}" + "".join(f"{one:9.1f}{other:9.1f}{other / one:7.2f}" for one, other in pairs))


if __name__ == "__main__":
    main()
