"""Attacks that remove parts of the clip or change its pace. None leaves a clip empty."""

import numpy as np
import scipy
from numpy.random import Generator

from studio.audio.interpolate import read_at
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples

_TEMPO_FRAME = 8192


def trim(audio: Audio, rng: Generator, max_ms: float) -> Samples:
    return audio.samples[:, int(rng.random() * min(max_ms / 1000 * audio.rate, audio.length / 2)) :]


def crop(audio: Audio, rng: Generator, start_s: float, duration_s: float) -> Samples:
    rest = audio.samples[:, min(round(start_s * audio.rate), audio.length - 1) :]
    return rest[:, : round(duration_s * audio.rate) or None]


def excerpt(audio: Audio, rng: Generator, duration_s: float) -> Samples:
    return crop(audio, rng, rng.random() * max(audio.duration_s - duration_s, 0), duration_s)


def cuts(audio: Audio, rng: Generator, every_s: float, min_ms: float, max_ms: float) -> Samples:
    kept = np.ones(audio.length, bool)
    every = round(every_s * audio.rate)
    for start in range(every, audio.length, every):
        length_ms = min_ms + rng.random() * (max_ms - min_ms)
        kept[start : start + round(length_ms / 1000 * audio.rate)] = False
    return audio.samples.compress(kept, axis=1)


def speed(audio: Audio, rng: Generator, factor: float) -> Samples:
    return fit_length(resample(audio.samples, audio.rate * factor, audio.rate), _scaled_length(audio, factor))


def tempo(audio: Audio, rng: Generator, factor: float) -> Samples:
    import av.filter

    if factor == 1:
        return audio.samples
    # FFmpeg's atempo (WSOLA) drops its last window, so give it silence to drop.
    padded = fit_length(audio.samples, audio.length + audio.rate // 4)
    layout = f"{audio.channels} channels"
    # A graph lingers until the garbage collector runs, so it gets no threads, and only small frames to keep.
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_abuffer(sample_rate=audio.rate, format="flt", layout=layout)
    graph.link_nodes(source, graph.add("atempo", str(factor)), graph.add("abuffersink")).configure()
    for start in range(0, padded.shape[1], _TEMPO_FRAME):
        piece = padded[:, start : start + _TEMPO_FRAME].T.reshape(1, -1).copy()
        frame = av.AudioFrame.from_ndarray(piece, "flt", layout)
        frame.rate, frame.pts = audio.rate, start
        graph.push(frame)
    graph.push(None)
    pieces = []
    try:
        while True:
            pieces.append(graph.pull().to_ndarray().view(np.float32).reshape(-1, audio.channels))
    except av.EOFError:
        return fit_length(np.concatenate(pieces).T, _scaled_length(audio, factor))


def pitch(audio: Audio, rng: Generator, semitones: float) -> Samples:
    factor = 2 ** (semitones / 12)
    return fit_length(speed(Audio(tempo(audio, rng, 1 / factor), audio.rate), rng, factor), audio.length)


def warp(audio: Audio, rng: Generator, max_ms: float, every_ms: float) -> Samples:
    knots = np.arange(0, audio.duration_s + 2 * every_ms / 1000, every_ms / 1000) * audio.rate
    delay = scipy.interpolate.CubicSpline(knots, rng.uniform(-max_ms, max_ms, len(knots)) / 1000 * audio.rate)
    times = np.arange(audio.length)
    return read_at(audio.samples, times - delay(times))


def _scaled_length(audio: Audio, factor: float) -> int:
    return max(1, round(audio.length / factor))
