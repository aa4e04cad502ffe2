"""The trials in which a mark is moved, buried or removed."""

from collections.abc import Iterator

import numpy as np

from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.evaluation.bench import forgery
from studio.evaluation.bench.conditions import EVERYDAY_STEPS
from studio.evaluation.bench.results import Chains, Condition, Observations, Values
from studio.evaluation.bench.stock import Issued
from studio.evaluation.bench.trial import Trial
from studio.evaluation.bench.verdicts import outcome, verdict_shares

_PIECE_S = 2
_WORDS_S = (0.15, 0.3, 1)
_LEDGER_CLIPS, _LEDGER_CLIPS_A_TRIAL = 10_000, 50
_NOISE = ["noise:snr_db=20"]

Forgeries = Iterator[tuple[str, Samples, slice]]
"""Each with its title, and the samples in which it says what the issued clip does not."""


def copies(trial: Trial, chains: Chains) -> Observations:
    if not (clip := _issue(trial, trial.number)):
        return
    # Played backwards and slowly, speech gives fingerprints like those of real clips, and of no forger's target.
    decoys = (resample(recording.audio.samples[0, ::-1], 4, 5) for recording in trial.stock.recordings)
    trial.stock.registry.fill_ledger(clip.record, decoys, min(_LEDGER_CLIPS, _LEDGER_CLIPS_A_TRIAL * trial.trials))
    for title, wave, false in _copies(trial, clip):
        yield Condition(title), _judge(trial, wave, false)
    # A check that let nothing pass would stop every forgery too, so each clip also goes once through honest channels.
    if trial.number < len(trial.origins) * len(trial.stock.recordings):
        for title, chain in EVERYDAY_STEPS.items():
            result = trial.stock.registry.verify(trial.attack(Audio(clip.wave, trial.model.rate), chain))
            yield Condition(f"Honest: {title}"), outcome(result, clip.record.user)


def tampering(trial: Trial, chains: Chains) -> Observations:
    """Unlike copies, some of these succeed. They are the limits that the threat model states."""
    if not (clip := _issue(trial, trial.number)):
        return
    for title, wave, false in _harder_forgeries(trial, clip):
        yield Condition(title), _judge(trial, wave, false)
    for title, audio in _removals(trial, clip):
        result = trial.stock.registry.verify(audio)
        yield Condition(title), outcome(result, clip.record.user) | {"file_traced": result.verdict == "traced"}


def _issue(trial: Trial, number: int) -> Issued | None:
    """From `synth` and `mark` in turn."""
    mark = trial.model.card.can_mark and trial.number // len(trial.stock.recordings) % 2 == 1
    return trial.stock.clip(number, trial.rates[0], mark=mark)


def _copies(trial: Trial, clip: Issued) -> Forgeries:
    model, rng, marked = trial.model, trial.rng, clip.wave
    whole, target = slice(0, len(marked)), trial.stock.same_voice(trial.number, rng)
    copied = forgery.transplant(model, marked, target)
    piece = forgery.spoken_piece(target, _PIECE_S * model.rate, rng)
    inside = forgery.replaced(marked, copied, piece)
    yield "Onto the same voice", copied, whole
    yield "The same, noise 20 dB", trial.attack(Audio(copied, model.rate), _NOISE).samples[0], whole
    yield "The same, 5% faster", (faster := resample(copied, 21, 20)), slice(0, len(faster))
    yield f"{_PIECE_S} s of it alone", copied[piece], slice(0, piece.stop - piece.start)
    yield f"{_PIECE_S} s of it inside the true clip", inside, piece
    yield "That, noise 20 dB", trial.attack(Audio(inside, model.rate), _NOISE).samples[0], piece
    yield "The estimate added 25 dB under", forgery.mixed(target, forgery.estimate_carrier(model, marked), -25), whole
    yield "The envelope layer alone", forgery.transplant_envelope(marked, target), whole

    other = trial.stock.another(trial.number, rng)
    if trial.stock.recording(other) is not trial.stock.recording(trial.number) and _issue(trial, other):
        source = trial.stock.recording(other).audio.samples[0]
        copied = forgery.transplant(model, marked, source)
        piece = forgery.spoken_piece(source, _PIECE_S * model.rate, rng)
        yield "Onto the source of the user's other clip", copied, slice(0, len(copied))
        after = np.concatenate([marked, copied[piece]])
        yield f"{_PIECE_S} s of that after the true clip", after, slice(len(marked), len(after))


def _harder_forgeries(trial: Trial, clip: Issued) -> Forgeries:
    model, rng, marked, natural = trial.model, trial.rng, clip.wave, trial.natural.samples[0]
    whole, target = slice(0, len(marked)), trial.stock.same_voice(trial.number, rng)
    copied = forgery.transplant(model, marked, target)
    for length_s in _WORDS_S:
        piece = forgery.spoken_piece(target, round(length_s * model.rate), rng)
        yield f"{length_s:g} s replaced, with the mark", forgery.replaced(marked, copied, piece), piece
    yield f"{_WORDS_S[-1]:g} s replaced, without it", forgery.replaced(marked, target, piece), piece
    for level_db in (-10, 0, 10, 20):
        yield f"Other speech added at {level_db:+} dB", forgery.mixed(marked, target, level_db), whole
    yield "Copied, with the clip's texture folded", forgery.imitate_period(marked, copied, 1), whole
    for share in (0.25, 0.5):
        imitation = forgery.imitate_fingerprint(marked, copied, share)
        yield f"Copied, with {share:.0%} of the clip's texture", imitation, whole
    yield "Moved back onto its own source", forgery.transplant(model, marked, natural), whole


def _removals(trial: Trial, clip: Issued) -> Iterator[tuple[str, Audio]]:
    model, audio = trial.model, Audio(clip.wave, trial.model.rate)
    for share in (0.3, 1):
        wave = forgery.subtract_estimate(model, clip.wave, share)
        yield f"The estimate subtracted, at {share:.0%} of the level", Audio(wave, model.rate)
    yield "Rebuilt from its mel", trial.attack(audio, ["remel"])
    flattened = Audio(forgery.imitate_period(clip.wave, clip.wave, -1), model.rate)
    yield "The same, with its folded texture taken off first", trial.attack(flattened, ["remel"])
    yield "Synthesized again, under another key", trial.embed(trial.rates[0], audio).audio
    if model.card.can_mark:
        yield "Marked again, under another key", trial.embed(trial.rates[0], audio, vocode=False).audio


def _judge(trial: Trial, wave: Samples, false: slice) -> Values:
    result = trial.stock.registry.verify(Audio(wave, trial.model.rate))
    start_s, end_s = false.start / trial.model.rate, false.stop / trial.model.rate
    traced = [span for span in result.segments if span.verdict == "traced"]
    covered_s = sum(max(0, min(end_s, span.end_s) - max(start_s, span.start_s)) for span in traced)
    passed = covered_s >= (end_s - start_s) / 2
    return {"passed": passed, "file_traced": result.verdict == "traced", **verdict_shares(result)}
