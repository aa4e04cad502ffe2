"""The attacks behind each suite's rows. Imports only the standard library."""

from studio.evaluation.bench.results import Chains, Condition

_SNRS_DB = (5, 10, 15, 20)
_PINK_PEAKS = (0.1, 0.2, 0.3, 0.4)


def gaussian(snr_db: float) -> str:
    return f"paper-noise:snr_db={snr_db}"


_ATTACKS = {
    "Clean": [],
    **{f"GN {snr_db} dB": [gaussian(snr_db)] for snr_db in _SNRS_DB},
    "PN 0.5": ["paper-pink"],
    "Low-pass": ["paper-lowpass"],
    "Band-pass": ["paper-bandpass"],
    "Front half silenced": ["paper-front"],
    "Back half silenced": ["paper-behind"],
    "Echo": ["paper-echo"],
    "Stretch": ["paper-stretch"],
    "Dither": ["paper-dither"],
    "GN + band-pass": ["paper-gn-bp"],
    "GN + echo": ["paper-gn-echo"],
    "GN + dither": ["paper-gn-dither"],
    "GN + PN": ["paper-gn-pn"],
    "PN + band-pass": ["paper-pn-bp"],
    "PN + echo": ["paper-pn-echo"],
    "PN + dither": ["paper-pn-dither"],
    "GROOT: low-pass": ["paper-biquad"],
    "GROOT: band-pass": ["paper-bandpass:low_hz=300"],
    "GROOT: low-pass + GN": ["groot-lp-gn"],
    "GROOT: band-pass + echo": ["groot-bp-echo"],
    "GROOT: crop + stretch": ["groot-crop-stretch"],
    "GROOT: GN + echo": ["groot-gn-echo"],
    "GROOT: GN + band-pass": ["groot-gn-bp"],
    "GROOT: GN + band-pass + echo": ["groot-gn-bp-echo"],
}
ATTACKS: Chains = {Condition(title): chain for title, chain in _ATTACKS.items()}

_SNR, _PEAK = "SNR of the Gaussian noise (dB)", "Peak of the pink noise"
NOISES: Chains = {
    **{Condition(f"GN {x} dB", "GN", _SNR, x): [gaussian(x)] for x in _SNRS_DB},
    **{Condition(f"PN 0.5 + GN {x} dB", "PN + GN", _SNR, x): ["paper-pink", gaussian(x)] for x in _SNRS_DB},
    **{Condition(f"PN {x}", "PN", _PEAK, x): [f"paper-pink:peak={x}"] for x in _PINK_PEAKS},
    **{
        Condition(f"GN 20 dB + PN {x}", "GN + PN", _PEAK, x): [gaussian(20), f"paper-pink:peak={x}"]
        for x in _PINK_PEAKS
    },
}


EVERYDAY_STEPS = {
    "Nothing": [],
    "Random trim": ["trim"],
    "Inversion and gain": ["invert", "gain:db=-20"],
    "Noise 10 dB": ["noise:snr_db=10"],
    "Music 10 dB under": ["music"],
    "MP3 32 kbps": ["mp3:kbps=32"],
    "AAC 32 kbps": ["aac:kbps=32"],
    "Opus 16 kbps": ["opus:kbps=16"],
    "Phone line": ["phone"],
    "Denoising": ["denoise"],
    "Cuts": ["cuts:every_s=1.5,min_ms=30,max_ms=200"],
    "Room, noise 30 dB": ["reverb", "noise:snr_db=30"],
}
CHANNEL_STEPS = EVERYDAY_STEPS | {
    "Opus 6 kbps": ["opus:kbps=6"],
    "Clock drift 200 ppm": ["speed:factor=1.0002"],
    "Time warps of 5 ms": ["warp"],
    "Speed 0.9 to 1.1": ["speed:factor={speed}"],
    "Tempo 0.9": ["tempo:factor=0.9"],
    "Tempo 1.1": ["tempo:factor=1.1"],
    "Pitch ±1 semitone": ["pitch:semitones={sign}"],
    "Rebuilt from its mel": ["remel"],
}
ORIGINS = ("Synth", "Mark")
CHANNELS: Chains = {
    Condition(f"{origin}: {title}"): chain for origin in ORIGINS for title, chain in CHANNEL_STEPS.items()
}

_NOISE, _MP3 = "noise:snr_db=20", "mp3:kbps=64"
NOTE_CHANNELS: Chains = {
    Condition("noise 20 dB"): ["trim", _NOISE],
    Condition("MP3 64 kbps"): ["trim", _MP3],
    Condition("noise, then MP3"): ["trim", _NOISE, _MP3],
}
