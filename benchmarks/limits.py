"""How soon input past each limit is refused, in 4 GB of address space: python benchmarks/limits.py

Each row is a whole command, start-up included. The long files are sparse, and take little room. Needs Linux.
"""

import io
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
from numpy.lib.format import open_memmap

from studio.audio import limits, read, text_to_speech
from studio.issuing import manifest
from studio.vocoders.table import MelFormat
from studio.workspace import user_csv

CAP_BYTES = 4 * 10**9
SYNTH, MARK = "synth --user=alice -o out.wav", "mark --user=alice -o out.wav"
ATTACK, IMPORT, MANIFEST = "attack --apply=noise -o out.wav", "users import", "synth -o out --manifest"
AUDIO_COMMANDS = ("verify", SYNTH, MARK, ATTACK)


def sparse(path: Path, head: bytes, size: int) -> Path:
    path.write_bytes(head)
    os.truncate(path, size)
    return path


def wav(name: str, duration_s: float, rate: int = 48000, channels: int = 2) -> Path:
    """16-bit RF64, which can state any length."""
    size = round(duration_s * rate) * channels * 2
    head = b"RF64\xff\xff\xff\xffWAVEds64" + struct.pack("<IQQQI", 28, size + 72, size, size // channels // 2, 0)
    head += b"fmt " + struct.pack("<IHHIIHH", 16, 1, channels, rate, rate * channels * 2, channels * 2, 16)
    return sparse(Path(name), head + b"data\xff\xff\xff\xff", 80 + size)


def many_tracks(name: str, count: int) -> Path:
    file = io.BytesIO()
    with av.open(file, "w", "matroska") as output:
        for track in [output.add_stream("flac", rate=8000, layout="mono") for _ in range(count)]:
            frame = av.AudioFrame.from_ndarray(np.ones((1, 8000), np.int16), "s16", "mono")
            frame.rate, frame.pts = 8000, 0
            output.mux(track.encode(frame) + track.encode(None))
    return sparse(Path(name), file.getvalue(), len(file.getvalue()))


def mel(name: str, duration_s: float) -> Path:
    frames = round(duration_s * MelFormat.sample_rate / MelFormat.hop)
    open_memmap(name, "w+", np.float32, (MelFormat.bands, frames))
    return Path(name)


def table(name: str, header: str, row: str, rows: int) -> Path:
    Path(name).write_text(f"{header}\n" + "".join(f"{row.format(number)}\n" for number in range(rows)))
    return Path(name)


def cases() -> list[tuple[Path | str, tuple[str, ...], str]]:
    """An input, the commands that must refuse it, and words that their message must hold."""
    read_s, issue_s = 3600 * limits.TO_READ.hours + 1, 3600 * limits.TO_ISSUE.hours + 1
    return [
        (wav("low-rate.wav", 5, limits.MIN_RATE - 1), AUDIO_COMMANDS, "sample rate"),
        (wav("high-rate.wav", 5, limits.MAX_RATE + 1), AUDIO_COMMANDS, "sample rate"),
        (wav("channels.wav", 5, channels=limits.MAX_CHANNELS + 1), AUDIO_COMMANDS, "channels"),
        (many_tracks("tracks.mkv", read.MAX_TRACKS + 1), ("verify",), "sound tracks"),
        (wav("days.wav", read_s), AUDIO_COMMANDS, "too long"),
        (wav("hours.wav", issue_s, 8000, 1), (SYNTH, MARK, ATTACK), "too long"),
        (wav("to-issue.wav", limits.TO_ISSUE.samples / 96000 + 1), (SYNTH, MARK), "too long"),
        (wav("to-load.wav", limits.TO_LOAD.samples / 96000 + 1), (ATTACK,), "too long"),
        (mel("hours.npy", issue_s), (SYNTH,), "too long"),
        ("--text=" + "a" * (text_to_speech.MAX_CHARACTERS + 1), (SYNTH,), "the limit"),
        (sparse(Path("large.csv"), b"id,user\n", user_csv.MAX_BYTES + 1), (IMPORT, MANIFEST), "larger than"),
        (table("wide.csv", "id,user", "," * (manifest.MAX_BYTES // 2), 1), (IMPORT, MANIFEST), "longer than"),
        (table("users.csv", "id,name", "user-{0},Person {0}", user_csv.MAX_USERS + 1), (IMPORT,), "more than"),
        (table("clips.csv", "user,input", "alice,{}.wav", manifest.MAX_CLIPS + 1), (MANIFEST,), "more than"),
    ]


def run(*words: str) -> tuple[int, str, float, float]:
    """The exit status, what was printed, and seconds on the clock and of CPU."""
    began_s, before = time.perf_counter(), os.times()
    done = subprocess.run([sys.executable, "-m", "studio", *words], capture_output=True, text=True, check=False)
    cpu_s = sum(os.times()[2:4]) - sum(before[2:4])
    return done.returncode, done.stdout + done.stderr, time.perf_counter() - began_s, cpu_s


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["TRINIMARK_HOME"] = "workspace"
        listed = cases()
        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
        run("users", "add", "alice")
        print(f"{'input':16}{'command':10}{'clock, s':>10}{'CPU, s':>10}")
        for given, commands, cause in listed:
            for command in commands:
                status, printed, clock_s, cpu_s = run(*command.split(), str(given))
                if not status or cause not in printed or "Traceback" in printed:
                    sys.exit(f"{command} did not refuse {given!s:.30} for '{cause}':\n{printed}")
                print(f"{given!s:16.14}{command.split()[0]:10}{clock_s:10.1f}{cpu_s:10.1f}", flush=True)


if __name__ == "__main__":
    main()
