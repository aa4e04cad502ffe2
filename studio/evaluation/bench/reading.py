"""The trials that remake the papers' tables: quality, and the bits read from 1 s pieces."""

import numpy as np
import scipy.signal

from studio.attacks.dsp import from_db
from studio.audio.resample import resample
from studio.audio.sound import Audio
from studio.evaluation.bench.conditions import gaussian
from studio.evaluation.bench.measures import QUALITY
from studio.evaluation.bench.registry import Registry
from studio.evaluation.bench.results import Chains, Condition, Observations, Values
from studio.evaluation.bench.trial import Trial
from studio.schemes.keyed.carriers import PERIOD

_NOISES_DB = {"repeat_pause": -35, "repeat_noise": -15}
_PAUSE = 3 * PERIOD


def fidelity(trial: Trial, chains: Chains) -> Observations:
    natural, plain, bps = trial.natural, trial.plain(), trial.rates[0]
    yield Condition("Plain against natural"), trial.quality(natural, plain, *QUALITY)
    with trial.registry(users=1) as registry:
        if clip := registry.issue(natural, bps, seed=trial.seed):
            mark = {"acc": trial.issued_acc(registry, clip), **_repeats(trial, registry, mark=False)}
            yield Condition("Synth against plain"), trial.quality(plain, clip.audio, *QUALITY) | mark
            yield Condition("Synth against natural"), trial.quality(natural, clip.audio, *QUALITY) | mark
        if trial.model.card.can_mark and (clip := registry.issue(natural, bps, mark=True)):
            mark = {"acc": trial.issued_acc(registry, clip), **_repeats(trial, registry, mark=True)}
            yield Condition("Mark against natural"), trial.quality(natural, clip.audio, *QUALITY) | mark


def _repeats(trial: Trial, registry: Registry, mark: bool) -> Values:
    """A periodic mark would make noise sound looped. The source is speech, a pause, and both again in louder noise."""
    rate = trial.model.rate
    speech = resample(trial.natural.samples[0], trial.natural.rate, rate)[:_PAUSE]
    paused = np.pad(speech, (0, _PAUSE))
    noise = scipy.signal.lfilter([1], [1, -0.8], trial.rng.standard_normal((len(_NOISES_DB), len(paused))))
    levels = np.array([[from_db(db)] for db in _NOISES_DB.values()]) * speech.std() / noise.std()
    source = Audio((paused + noise * levels).ravel().astype(np.float32), rate)
    if not (clip := registry.issue(source, trial.rates[0], mark=mark, seed=trial.seed)):
        return {}
    pauses = clip.audio.samples.reshape(len(_NOISES_DB), -1)[:, -_PAUSE:]
    return {
        name: abs(float(np.corrcoef(pause[:-PERIOD], pause[PERIOD:])[0, 1]))
        for name, pause in zip(_NOISES_DB, pauses, strict=True)
    }


def capacity(trial: Trial, chains: Chains) -> Observations:
    for bps in trial.rates:
        marked = trial.embed(bps)
        pieces = trial.pieces(marked.audio)
        noisy = trial.attack_each(pieces, [gaussian(10)])
        accs = {"acc": trial.acc(marked, pieces), "acc_noise": trial.acc(marked, noisy)}
        condition = Condition(f"{bps} bps", "Capacity", "Rate (bps)", bps)
        yield condition, trial.quality(trial.natural, marked.audio, *QUALITY) | accs


def robustness(trial: Trial, chains: Chains) -> Observations:
    marked = trial.embed(trial.rates[0])
    quality = trial.quality(trial.natural, marked.audio, "pesq")
    pieces = trial.pieces(marked.audio)
    for condition, chain in chains.items():
        attacked = trial.attack_each(pieces, chain)
        # The meters cost more than all else in a trial, so they get one piece.
        after = trial.quality(pieces[0], attacked[0], "pesq", "stoi")
        damage = {f"{name}_attacked": value for name, value in after.items()}
        yield condition, {"acc": trial.acc(marked, attacked), **quality, **damage}
