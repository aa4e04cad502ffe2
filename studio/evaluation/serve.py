"""The process that computes the metrics; child.py starts it and describes the messages. It ends when its input does."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from studio.audio.sound import Audio
from studio.evaluation.align import align
from studio.evaluation.scores import SEGMENT_SCORES, average, segments, snr_db


def answer(reference: Audio, degraded: Audio, names: list[str]) -> Iterator[dict[str, object]]:
    """The messages for one request. Each `figures` holds all those found so far."""
    figures: dict[str, float | None] = {}
    pair = align(reference, degraded)
    parts = segments(*pair) if pair else []
    if pair and "snr" in names:
        figures["snr"] = snr_db(*pair)
    wanted = [name for name in SEGMENT_SCORES if name in names]
    for index, name in enumerate(wanted):
        if name == "pesq":
            yield {"figures": figures}
        scores: list[float | None] = []
        for part in parts:
            yield {"progress": (index + len(scores) / len(parts)) / len(wanted)}
            scores.append(SEGMENT_SCORES[name](*part))
        figures[name] = average(scores)
    yield {"progress": 1}
    yield {"figures": figures}
    yield {"done": True}


def _receive(requests: BinaryIO, channels: int, length: int, rate: int) -> Audio:
    raw = requests.read(4 * channels * length)
    if len(raw) < 4 * channels * length:
        raise EOFError
    return Audio(np.frombuffer(raw, np.float32).reshape(channels, length), rate)


def main() -> None:
    # The PESQ library prints, so the answers get the pipe to themselves.
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    requests = sys.stdin.buffer
    with contextlib.suppress(BrokenPipeError, EOFError):
        for header in map(json.loads, requests):
            reference, degraded = (_receive(requests, *form) for form in header["clips"])
            for message in answer(reference, degraded, header["names"]):
                answers.write(json.dumps(message).encode() + b"\n")


if __name__ == "__main__":
    main()
