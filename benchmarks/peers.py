"""Our speed beside the peers', in one run: python benchmarks/peers.py FOLDER_OF_SPEECH

The peers live in an environment of their own; docs/figures.md says how to make it. Each contender gets the first 6 s of
the same clips, in memory, after a warm-up. Rounds alternate between the contenders, and the median round counts.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import perth
import torch
from aware.service import detect_watermark
from aware.utils.models import load as load_aware
from diffwave.params import params

from studio import Audio, Studio
from studio.audio.mono import to_mono
from studio.audio.read import find_audio, read_audio
from studio.audio.resample import resample

RATE, CLIP_S, CLIPS, ROUNDS, USERS = 22050, 6, 12, 5, 1000
DIFFWAVE_STEPS, AWARE_RATE = 6, 16000
PAIRS = (
    ("synth", "DiffWave"),
    ("mark", "Perth embed"),
    ("embed alone", "Perth embed"),
    ("verify marked", "AWARE detect"),
    ("verify marked", "Perth detect"),
    ("verify unmarked", "AWARE detect"),
)
Job = tuple[Callable[[Audio, int], object], Sequence[Audio]]


def load_clips(folder: Path) -> list[Audio]:
    whole = (read_audio(path) for path in find_audio([folder]))
    waves = [resample(to_mono(audio), audio.rate, RATE) for audio in whole if audio.duration_s >= CLIP_S]
    return [Audio(wave[: CLIP_S * RATE], RATE) for wave in waves[:CLIPS]]


def diffwave_job() -> Callable[[Audio, int], object]:
    """The six passes of the network alone, with random weights. It gets one second, which fits the cache best."""
    torch.jit.script = lambda function: function  # DiffWave compiles its activation with this, which torch has dropped.
    from diffwave.model import DiffWave

    network = DiffWave(params).eval()

    @torch.inference_mode()
    def run(clip: Audio, _: int) -> None:
        frames = clip.length // params.hop_samples
        wave, mel = torch.randn(1, frames * params.hop_samples), torch.rand(1, params.n_mels, frames)
        for step in range(DIFFWAVE_STEPS):
            network(wave, mel, torch.tensor([step]))

    return run


def times_real_time(jobs: dict[str, Job]) -> dict[str, float]:
    speeds: dict[str, list[float]] = {name: [] for name in jobs}
    for round_ in range(ROUNDS + 1):
        for name, (run, clips) in jobs.items():
            start = time.perf_counter()
            for clip in clips:
                run(clip, round_)
            speeds[name].append(sum(clip.duration_s for clip in clips) / (time.perf_counter() - start))
    return {name: statistics.median(rounds[1:]) for name, rounds in speeds.items()}


def main() -> None:
    clips = load_clips(Path(sys.argv[1]))
    watermarker, detector = perth.PerthImplicitWatermarker(device="cpu"), load_aware(name="AWARE")[1]
    # AWARE's detector does the same work on any sound. It is spared the resampling to its own rate.
    for_aware = [Audio(resample(clip.samples, RATE, AWARE_RATE), AWARE_RATE) for clip in clips]
    with tempfile.TemporaryDirectory() as folder, Studio.open(folder, device="cpu") as studio:
        studio.ensure_workspace().users.add(f"user-{number}" for number in range(USERS))
        ours = [studio.synthesize(clip, user="user-999").audio for clip in clips]
        theirs = [Audio(watermarker.apply_watermark(clip.samples[0], sample_rate=RATE), RATE) for clip in clips]
        model, bits = studio.model(), np.arange(100) % 3 == 0
        speed = times_real_time(
            {
                "synth": (lambda clip, n: studio.synthesize(clip, user=f"user-{n}"), clips),
                "DiffWave": (diffwave_job(), [Audio(clips[0].samples[:, :RATE], RATE)]),
                "mark": (lambda clip, n: studio.mark(clip, user=f"user-{n}"), clips),
                "embed alone": (lambda clip, _: model.embed(clip, bits, b"key", vocode=False), clips),
                "Perth embed": (lambda clip, _: watermarker.apply_watermark(clip.samples[0], sample_rate=RATE), clips),
                "verify marked": (lambda clip, _: studio.verify(clip), ours),
                "verify unmarked": (lambda clip, _: studio.verify(clip), clips),
                "Perth detect": (lambda clip, _: watermarker.get_watermark(clip.samples[0], sample_rate=RATE), theirs),
                "AWARE detect": (lambda clip, _: detect_watermark(clip.samples[0], AWARE_RATE, detector), for_aware),
            }
        )
    print(f"{len(clips)} clips, times real time, {torch.get_num_threads()} threads")
    for job, peer in PAIRS:
        print(f"{job:16}{speed[job]:7.1f}x   {peer:13}{speed[peer]:7.2f}x  ratio {speed[job] / speed[peer]:.2f}")


if __name__ == "__main__":
    main()
