"""Real codecs, there and back. Each keeps the clip's length and alignment."""

import io
from collections.abc import Sequence
from contextlib import closing

import numpy as np
import soundfile
from numpy.random import Generator

from studio.attacks.dsp import at_rate
from studio.attacks.filters import bandpass
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio, Samples

_RATES = (8000, 11025, 12000, 16000, 22050, 24000, 32000, 44100, 48000)
_OPUS_RATES = (8000, 12000, 16000, 24000, 48000)
_PHONE_RATE = 8000
# Enough silence after the clip to push its end through any of the encoders.
_FLUSH_SAMPLES = 2304


def mp3(audio: Audio, rng: Generator, kbps: float) -> Samples:
    # Each MPEG version allows only some bit rates, and the encoder would quietly use another.
    lowest = 32000 if kbps > 160 else 16000 if kbps > 64 else 8000
    highest = 24000 if kbps < 32 else 48000
    # FFmpeg 9.1 states too short a delay in the header of a bare MP3 file.
    return _round_trip(audio, "mov", "libmp3lame", kbps, [rate for rate in _RATES if lowest <= rate <= highest])


def aac(audio: Audio, rng: Generator, kbps: float) -> Samples:
    return _round_trip(audio, "ipod", "aac", kbps, _RATES)


def opus(audio: Audio, rng: Generator, kbps: float) -> Samples:
    return _round_trip(audio, "ogg", "libopus", kbps, _OPUS_RATES)


def phone(audio: Audio, rng: Generator) -> Samples:
    def line(samples: Samples) -> Samples:
        narrow = bandpass(Audio(samples, _PHONE_RATE), rng, 300, 3400)
        headroom = _headroom(narrow)
        file = io.BytesIO()
        soundfile.write(file, narrow.T / headroom, _PHONE_RATE, format="AU", subtype="ULAW")
        file.seek(0)
        return soundfile.read(file, dtype="float32", always_2d=True)[0].T * headroom

    return at_rate(audio, _PHONE_RATE, line)


def _headroom(samples: Samples) -> float:
    """What to divide by so that the codec is tested, and not its clipping."""
    return max(1.0, float(np.abs(samples).max()))


def _round_trip(audio: Audio, container: str, codec: str, kbps: float, rates: Sequence[int]) -> Samples:
    """Through a file, since the container is what records the encoder's delay."""
    import av

    from studio.audio.media import MediaDecoder

    if audio.channels > 2:
        alone = [_round_trip(Audio(channel, audio.rate), container, codec, kbps, rates) for channel in audio.samples]
        return np.concatenate(alone)
    rate = next((rate for rate in rates if rate >= audio.rate), rates[-1])
    layout = "mono" if audio.channels == 1 else "stereo"
    samples = resample(audio.samples, audio.rate, rate)
    headroom = _headroom(audio.samples)
    frame = av.AudioFrame.from_ndarray(
        fit_length(samples / headroom, samples.shape[1] + _FLUSH_SAMPLES), "fltp", layout
    )
    frame.rate, frame.pts = rate, 0
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        track = output.add_stream(codec, rate, layout=layout, bit_rate=round(kbps * 1000))
        assert isinstance(track, av.AudioStream)
        output.mux(track.encode(frame) + track.encode(None))
    with closing(MediaDecoder(file, None, 0)) as decoder:
        decoded = np.concatenate(list(decoder.blocks(decoder.rate)), axis=1)
    return fit_length(resample(decoded, decoder.rate, audio.rate), audio.length) * headroom
