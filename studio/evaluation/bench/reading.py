"""The trials that remake the papers' tables: quality, and the bits read from 1 s pieces."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from studio.evaluation.bench.results import Condition, Values

if TYPE_CHECKING:
    from studio.evaluation.bench.trial import Trial

Observations = Iterator[tuple[Condition, Values]]
Chains = Mapping[Condition, Sequence[str]]

QUALITY = ("pesq", "stoi", "ssim", "mcd")
_SNRS_DB = (5, 10, 15, 20)
_PINK_PEAKS = (0.1, 0.2, 0.3, 0.4)


def _gaussian(snr_db: float) -> str:
    return f"paper-noise:snr_db={snr_db}"


_ATTACKS = {
    "Clean": [],
    **{f"GN {snr_db} dB": [_gaussian(snr_db)] for snr_db in _SNRS_DB},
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
    **{Condition(f"GN {x} dB", "GN", _SNR, x): [_gaussian(x)] for x in _SNRS_DB},
    **{Condition(f"PN 0.5 + GN {x} dB", "PN + GN", _SNR, x): ["paper-pink", _gaussian(x)] for x in _SNRS_DB},
    **{Condition(f"PN {x}", "PN", _PEAK, x): [f"paper-pink:peak={x}"] for x in _PINK_PEAKS},
    **{
        Condition(f"GN 20 dB + PN {x}", "GN + PN", _PEAK, x): [_gaussian(20), f"paper-pink:peak={x}"]
        for x in _PINK_PEAKS
    },
}


def fidelity(trial: "Trial", chains: Chains) -> Observations:
    natural, plain, bps = trial.natural, trial.plain(), trial.rates[0]
    yield Condition("Plain against natural"), trial.quality(natural, plain, *QUALITY)
    with trial.registry(users=1) as registry:
        if clip := registry.issue(bps):
            acc = {"acc": registry.acc(clip)}
            yield Condition("Synth against plain"), trial.quality(plain, clip.audio, *QUALITY) | acc
            yield Condition("Synth against natural"), trial.quality(natural, clip.audio, *QUALITY) | acc
        if trial.model.card.can_mark and (clip := registry.issue(bps, mark=True)):
            acc = {"acc": registry.acc(clip)}
            yield Condition("Mark against natural"), trial.quality(natural, clip.audio, *QUALITY) | acc


def capacity(trial: "Trial", chains: Chains) -> Observations:
    for bps in trial.rates:
        marked = trial.embed(bps)
        pieces = trial.pieces(marked.audio)
        noisy = trial.attack_each(pieces, [_gaussian(10)])
        accs = {"acc": trial.acc(marked, pieces), "acc_noise": trial.acc(marked, noisy)}
        condition = Condition(f"{bps} bps", "Capacity", "Rate (bps)", bps)
        yield condition, trial.quality(trial.natural, marked.audio, *QUALITY) | accs


def robustness(trial: "Trial", chains: Chains) -> Observations:
    marked = trial.embed(trial.rates[0])
    quality = trial.quality(trial.natural, marked.audio, "pesq")
    pieces = trial.pieces(marked.audio)
    for condition, chain in chains.items():
        attacked = trial.attack_each(pieces, chain)
        # The meters cost more than all else in a trial, so they get one piece.
        after = trial.quality(pieces[0], attacked[0], "pesq", "stoi")
        damage = {f"{name}_attacked": value for name, value in after.items()}
        yield condition, {"acc": trial.acc(marked, attacked), **quality, **damage}
