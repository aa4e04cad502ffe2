"""Synthesis in batches on a GPU, and whether the CPU agrees: python benchmarks/gpu.py FOLDER_OF_SPEECH [CLIPS]

A manifest gives the folder's files to 1,000 users in turn. Every clip is read back, entered in the ledger and saved.
"""

import sys
import tempfile
import time
from pathlib import Path

import torch

from studio import Studio
from studio.attacks.chain import Step, apply_chain
from studio.audio.read import find_audio, read_audio
from studio.issuing.delivery import Delivery

USERS, COMPARED = 1000, 100
DAMAGE = [Step("trim", {}), Step("noise", {"snr_db": 10})]


def time_manifest(studio: Studio, files: list[Path], clips: int, folder: Path) -> list[Delivery]:
    rows = (f'user-{n % USERS},"{files[n % len(files)]}",{n}.wav,{n // USERS}\n' for n in range(clips))
    (folder / "jobs.csv").write_text("user,input,output,seed\n" + "".join(rows), encoding="utf-8")
    times_s, began_s = [], time.perf_counter()
    deliveries = studio.issue_manifest(folder / "jobs.csv", on_delivery=lambda _: times_s.append(time.perf_counter()))
    lengths_s = [delivery.receipt.record.duration_s if delivery.receipt else 0 for delivery in deliveries]
    half = clips // 2
    print(f"{clips} clips, {sum(lengths_s) / 3600:.1f} hours, {lengths_s.count(0)} failed")
    print(f"With start-up: {sum(lengths_s) / (times_s[-1] - began_s):.0f} times real time")
    print(f"Its second half: {sum(lengths_s[half + 1 :]) / (times_s[-1] - times_s[half]):.0f} times real time")
    return deliveries


def main() -> None:
    files = [path.resolve() for path in find_audio([Path(sys.argv[1])])]
    clips = int(sys.argv[2]) if sys.argv[2:] else 5000
    print(f"{torch.cuda.get_device_name()}, {torch.get_num_threads()} cores, torch {torch.__version__}")
    with (
        tempfile.TemporaryDirectory() as folder,
        Studio.open(Path(folder, "workspace"), device="cuda") as gpu,
        Studio.open(gpu.path, device="cpu") as cpu,
    ):
        gpu.ensure_workspace().users.add(f"user-{number}" for number in range(USERS))
        same = right = 0
        for seed, delivery in enumerate(time_manifest(gpu, files, clips, Path(folder))[:COMPARED]):
            heard = apply_chain(read_audio(delivery.order.output), DAMAGE, seed)
            on_gpu, on_cpu = ((result.verdict, result.users) for result in (gpu.verify(heard), cpu.verify(heard)))
            same += on_gpu == on_cpu
            right += on_cpu == ("traced", (delivery.order.user,))
        print(
            f"After a trim and noise at 10 dB, of {COMPARED}: {same} verdicts agree, {right} are traced to their user"
        )


if __name__ == "__main__":
    main()
