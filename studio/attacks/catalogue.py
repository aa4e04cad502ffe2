"""The one table of attacks, behind the command line, the rack, the noise layer, the benchmarks and the docs."""

from studio.attacks.attack import Attack, Parameter

__all__ = ["ATTACKS", "Attack", "Parameter"]

# Name, title, module.function, parameters, description.
Row = tuple[str, str, str, list[Parameter], str]


def _snr(default: float) -> Parameter:
    return Parameter("snr_db", "Signal to noise", "dB", default, -20, 60, 0.5)


def _cutoff(default: float, low: float = 200, high: float = 20000) -> Parameter:
    return Parameter("cutoff_hz", "Cutoff", "Hz", default, low, high, 10)


def _band(low_hz: float, high_hz: float) -> list[Parameter]:
    return [
        Parameter("low_hz", "Low edge", "Hz", low_hz, 20, 4000, 10),
        Parameter("high_hz", "High edge", "Hz", high_hz, 500, 20000, 10),
    ]


def _kbps(default: float, low: float, high: float, step: float) -> Parameter:
    return Parameter("kbps", "Bit rate", "kbps", default, low, high, step)


def _file(label: str) -> Parameter:
    return Parameter("file", label, "", "", kind="file")


_FACTOR = Parameter("factor", "Factor", "×", 1.05, 0.5, 2, 0.005)

# fmt: off
_GROUPS: dict[str, list[Row]] = {
    "Noise": [
        ("noise", "White noise", "noise.white", [_snr(20)],
         "Gaussian hiss, set against the mean power of the whole clip."),
        ("pink", "Pink noise", "noise.pink", [_snr(20)],
         "Noise with equal power in each octave from 20 Hz up."),
        ("hum", "Mains hum", "noise.hum", [_snr(10), Parameter("mains_hz", "Mains", "Hz", 50, 50, 60, 10)],
         "The mains frequency and its next two harmonics."),
        ("music", "Music bed", "noise.music", [_snr(10), _file("Music")],
         "Music under the speech: a random part of your file, looped if it is short, or a built-in synthetic tune."),
    ],
    "Filters and rooms": [
        ("lowpass", "Low-pass", "filters.lowpass", [_cutoff(4000)],
         "Removes everything above the cutoff, steeply and without delay."),
        ("highpass", "High-pass", "filters.highpass", [_cutoff(500, 20, 8000)],
         "Removes everything below the cutoff, steeply and without delay."),
        ("bandpass", "Band-pass", "filters.bandpass", _band(300, 3400),
         "Keeps only what lies between the two edges."),
        ("echo", "Echo", "filters.echo",
         [Parameter("delay_ms", "Delay", "ms", 200, 1, 1000, 1), Parameter("gain", "Gain", "", 0.4, 0, 1, 0.01)],
         "Adds one late copy of the sound."),
        ("reverb", "Reverb", "filters.reverb",
         [Parameter("rt60_s", "Decay time", "s", 0.4, 0.05, 3, 0.01),
          Parameter("direct_db", "Direct to room", "dB", 3, -20, 30, 0.5), _file("Impulse response")],
         "A synthetic room, at the clip's own level. An impulse response file replaces it and its two settings."),
    ],
    "Level": [
        ("gain", "Gain", "filters.gain", [Parameter("db", "Gain", "dB", -12, -60, 24, 0.5)],
         "Turns the clip up or down, without clipping."),
        ("invert", "Invert", "filters.invert", [],
         "Flips the polarity."),
        ("clip", "Clipping", "filters.clip", [Parameter("level_db", "Ceiling", "dB", -12, -40, 0, 0.5)],
         "Flattens the waveform at a ceiling that is set against the clip's peak."),
    ],
    "Codecs": [
        ("mp3", "MP3", "codecs.mp3", [_kbps(32, 8, 320, 8)],
         "LAME at the nearest constant bit rate that MP3 has."),
        ("aac", "AAC", "codecs.aac", [_kbps(32, 8, 256, 4)],
         "FFmpeg's AAC-LC encoder, as in M4A files and videos."),
        ("opus", "Opus", "codecs.opus", [_kbps(16, 6, 128, 1)],
         "The codec of voice messages and internet calls, through libopus."),
        ("phone", "Phone line", "codecs.phone", [],
         "300 to 3,400 Hz, sampled at 8 kHz and coded as G.711 mu-law."),
        ("resample", "Resample", "filters.resample_and_back",
         [Parameter("rate_hz", "Sample rate", "Hz", 16000, 2000, 96000, 50)],
         "Converts to another sample rate and back."),
    ],
    "Edits": [
        ("trim", "Random trim", "timing.trim", [Parameter("max_ms", "At most", "ms", 1000, 0, 5000, 1)],
         "Drops a random length from the start, never more than half of the clip."),
        ("crop", "Fixed trim", "timing.crop",
         [Parameter("start_s", "Start", "s", 0.25, 0, 30, 0.01), Parameter("duration_s", "Keep", "s", 0, 0, 30, 0.01)],
         "Keeps the given length from the given start. A length of 0 keeps all the rest."),
        ("excerpt", "Excerpt", "timing.excerpt", [Parameter("duration_s", "Keep", "s", 1, 0.1, 30, 0.1)],
         "Keeps one piece from a random place."),
        ("cuts", "Cuts", "timing.cuts",
         [Parameter("every_s", "Every", "s", 1.5, 0.25, 10, 0.05),
          Parameter("min_ms", "Shortest", "ms", 30, 0, 1000, 5),
          Parameter("max_ms", "Longest", "ms", 200, 0, 1000, 5)],
         "Cuts out a piece of random length at regular intervals, and closes the gaps."),
        ("speed", "Speed", "timing.speed", [_FACTOR],
         "Plays faster or slower, like a tape: the pitch moves too."),
        ("tempo", "Tempo", "timing.tempo", [_FACTOR],
         "Changes the pace and keeps the pitch, by overlapping similar pieces of the waveform."),
        ("pitch", "Pitch", "timing.pitch", [Parameter("semitones", "Shift", "semitones", 1, -12, 12, 0.1)],
         "Changes the pitch and keeps the length."),
        ("warp", "Time warp", "timing.warp",
         [Parameter("max_ms", "At most", "ms", 5, 0, 20, 0.5),
          Parameter("every_ms", "Every", "ms", 250, 100, 2000, 10)],
         "Runs early and late by turns, like a worn tape: a smooth curve through random delays at regular intervals."),
    ],
    "Rebuilding": [
        ("denoise", "Denoise", "spectral.denoise",
         [Parameter("strength", "Strength", "×", 2, 0, 8, 0.1),
          Parameter("reduction_db", "Reduction", "dB", 20, 0, 60, 1)],
         "A Wiener filter that learns the noise from the clip's quietest tenth. Strength multiplies that estimate."),
        ("remel", "Rebuild from mel", "spectral.remel",
         [Parameter("bands", "Mel bands", "", 80, 20, 128, 1), Parameter("iterations", "Iterations", "", 16, 1, 64, 1)],
         "Keeps only the mel spectrogram and makes up a new phase by Griffin-Lim, much as another vocoder would."),
    ],
    "As in the papers": [
        ("paper-noise", "Gaussian noise (papers)", "noise.white", [_snr(20)],
         "White noise. The papers use 5, 10, 15 and 20 dB."),
        ("paper-pink", "Pink noise (papers)", "papers.pink", [Parameter("peak", "Peak", "", 0.5, 0, 1, 0.01)],
         "Sixteen random walks joined end to end, at a fixed peak whatever the speech level. It is rumble, not pink."),
        ("paper-lowpass", "Low-pass (TriniMark)", "papers.lowpass", [_cutoff(3000)],
         "A Hann-windowed sinc of 2·floor(4·rate/cutoff)+1 taps, without delay."),
        ("paper-biquad", "Low-pass (GROOT)", "papers.biquad", [_cutoff(3000)],
         "One Butterworth biquad, which falls by only 12 dB an octave."),
        ("paper-bandpass", "Band-pass (papers)", "papers.bandpass", _band(500, 8000),
         "The difference of two windowed sincs, both as long as the low edge needs. GROOT's starts at 300 Hz."),
        ("paper-front", "Suppress the front (papers)", "papers.zero_front", [],
         "Silences the first half. Nothing shifts."),
        ("paper-behind", "Suppress the back (papers)", "papers.zero_behind", [],
         "Silences the second half. Nothing shifts."),
        ("paper-echo", "Echo (papers)", "papers.echo", [],
         "A copy at a random gain of 0.1 to 0.5 arrives 0.1 to 0.5 s early. That much of the end is silenced."),
        ("paper-stretch", "Stretch (papers)", "papers.stretch", [],
         "Resamples to twice the length and interpolates back, which changes almost nothing."),
        ("paper-dither", "Dither (papers)", "papers.dither", [],
         "Rounds to 16 bits."),
    ],
}
# fmt: on

ATTACKS = {
    name: Attack(name, title, description, group, tuple(parameters), function)
    for group, rows in _GROUPS.items()
    for name, title, function, parameters, description in rows
}
