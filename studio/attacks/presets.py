"""Named chains: everyday channels, and the papers' compound attacks."""

from dataclasses import dataclass

from studio.attacks.chain import Step, parse_step


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    steps: tuple[Step, ...]


def _preset(title: str, description: str, *steps: str) -> Preset:
    return Preset(title, description, tuple(map(parse_step, steps)))


def _trinimark(title: str, *steps: str) -> Preset:
    return _preset(f"TriniMark: {title}", "A compound attack from the TriniMark paper.", *steps)


def _groot(title: str, *steps: str) -> Preset:
    return _preset(f"GROOT: {title}", "A compound attack from the GROOT paper.", *steps)


_NOISE_20, _NOISE_10 = "paper-noise:snr_db=20", "paper-noise:snr_db=10"
_GROOT_BAND = "paper-bandpass:low_hz=300"

PRESETS = {
    "phone-call": _preset(
        "Phone call",
        "Some background noise, a narrow-band line, and a recording that starts late.",
        "pink:snr_db=25",
        "phone",
        "trim:max_ms=500",
    ),
    "voice-message": _preset(
        "Voice message",
        "Recorded in a small room, then cleaned and compressed by a messaging app.",
        "reverb:rt60_s=0.25,direct_db=10",
        "pink:snr_db=30",
        "denoise:reduction_db=12",
        "resample:rate_hz=16000",
        "opus:kbps=16",
    ),
    "paper-gn-bp": _trinimark("noise + band-pass", _NOISE_20, "paper-bandpass"),
    "paper-gn-echo": _trinimark("noise + echo", _NOISE_20, "paper-echo"),
    "paper-gn-dither": _trinimark("noise + dither", _NOISE_20, "paper-dither"),
    "paper-gn-pn": _trinimark("noise + pink", _NOISE_20, "paper-pink"),
    "paper-pn-bp": _trinimark("pink + band-pass", "paper-pink", "paper-bandpass"),
    "paper-pn-echo": _trinimark("pink + echo", "paper-pink", "paper-echo"),
    "paper-pn-dither": _trinimark("pink + dither", "paper-pink", "paper-dither"),
    "groot-lp-gn": _groot("low-pass + noise", "paper-biquad", _NOISE_10),
    "groot-bp-echo": _groot("band-pass + echo", _GROOT_BAND, "paper-echo"),
    "groot-crop-stretch": _groot("cropping + stretch", "paper-front", "paper-stretch"),
    "groot-gn-echo": _groot("noise + echo", _NOISE_10, "paper-echo"),
    "groot-gn-bp": _groot("noise + band-pass", _NOISE_10, _GROOT_BAND),
    "groot-gn-bp-echo": _groot("noise + band-pass + echo", _NOISE_10, _GROOT_BAND, "paper-echo"),
}
