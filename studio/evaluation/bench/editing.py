"""The trials in which issued clips are spliced, blended, or asked for their notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.random import Generator

from studio.audio.sound import Audio, Samples
from studio.evaluation.bench.forgery import mixed
from studio.evaluation.bench.results import Chains, Condition, Observations, Values
from studio.evaluation.bench.stock import Issued
from studio.evaluation.bench.trial import Trial
from studio.evaluation.bench.verdicts import outcome, verdict_shares
from studio.tracing.note import note_capacity_bytes
from studio.tracing.result import Verification
from studio.workspace.ledger import ClipRecord

_PIECE_S, _EDGE_S, _PLACE_S = (2, 4), 0.5, 0.03
_CUT_S = (0.1, 0.5)
_TURN_S = (0.02, 1)
_MANY_COLLUDERS_BPS = 500


@dataclass(frozen=True, eq=False)
class _Piece:
    wave: Samples
    record: ClipRecord | None
    """None for unmarked speech."""
    start: int
    """Where it was taken from."""


def splices(trial: Trial, chains: Chains) -> Observations:
    stock, rng, rate = trial.stock, trial.rng, trial.model.rate
    numbers = [trial.number, stock.another(trial.number, rng)]
    for origin, mark in trial.origins.items():
        clips = [stock.clip(number, trial.rates[0], mark=mark, user=user) for user, number in enumerate(numbers)]
        if not (clips[0] and clips[1]):
            continue
        unmarked = [stock.recording(stock.another(number, rng)).audio.samples[0] for number in numbers]
        pieces = [_piece(clip.wave, clip.record, rate, rng) for clip in (clips[0], clips[1])]
        pieces += [_piece(wave, None, rate, rng) for wave in unmarked[: rng.integers(1, 3)]]
        shuffled = [pieces[index] for index in rng.permutation(len(pieces))]
        for title, parts, chain in (
            ("two users and unmarked speech", shuffled, []),
            ("the same as MP3 64 kbps", shuffled, ["mp3:kbps=64"]),
            ("one clip cut and reordered", _reordered(clips[0], rate, rng), []),
        ):
            audio = trial.attack(Audio(np.concatenate([part.wave for part in parts]), rate), chain)
            yield Condition(f"{origin}: {title}"), _judge_timeline(stock.registry.verify(audio), parts, rate)
        users = {clips[0].record.user, clips[1].record.user}
        shorter, longer = sorted((clips[0].wave, clips[1].wave), key=len)
        result = stock.registry.verify(Audio(mixed(shorter, longer, 0), rate))
        values = {"all_named": _names_exactly(result, users)} | verdict_shares(result, users)
        yield Condition(f"{origin}: two users at once"), values


def notes(trial: Trial, chains: Chains) -> Observations:
    bps = trial.rates[0]
    note = f"№{trial.number % len(trial.stock.recordings)}".encode().ljust(note_capacity_bytes(bps), b"~").decode()
    for origin, mark in trial.origins.items():
        if clip := trial.stock.clip(trial.number, bps, mark=mark, note=note):
            for condition, chain in chains.items():
                result = trial.stock.registry.verify(trial.attack(Audio(clip.wave, trial.model.rate), chain))
                values = {"note": result.note == note, "wrong_note": result.note not in (None, note)}
                yield Condition(f"{origin}: {condition.title}"), values | outcome(result, clip.record.user)


def collusion(trial: Trial, chains: Chains) -> Observations:
    rate = trial.model.rate
    for (origin, mark), bps in product(trial.origins.items(), trial.rates):
        count = 4 if bps >= _MANY_COLLUDERS_BPS else 2
        users = trial.rng.permutation(count + 1)[:count].tolist()
        clips = [clip for user in users if (clip := trial.stock.clip(trial.number, bps, mark=mark, user=user))]
        if len(clips) < count:
            continue
        guilty = {clip.record.user for clip in clips}
        for title, wave in _blends(np.stack([clip.wave for clip in clips]), rate, trial.rng):
            result = trial.stock.registry.verify(Audio(wave, rate))
            named = set(result.users) if result.verdict == "traced" else set()
            values = {"one_named": bool(named & guilty), "all_named": named >= guilty}
            yield Condition(f"{origin}: {count} {title}, {bps} bps"), values | verdict_shares(result, guilty)


def _piece(wave: Samples, record: ClipRecord | None, rate: int, rng: Generator) -> _Piece:
    length = min(len(wave), round(rng.uniform(*_PIECE_S) * rate))
    start = int(rng.integers(len(wave) - length + 1))
    return _Piece(wave[start : start + length], record, start)


def _reordered(clip: Issued, rate: int, rng: Generator) -> list[_Piece]:
    """Its end and then its beginning, with a little cut out between them."""
    middle, half_cut = round(rng.uniform(0.4, 0.6) * len(clip.wave)), round(rng.uniform(*_CUT_S) * rate / 2)
    end = _Piece(clip.wave[middle + half_cut :], clip.record, middle + half_cut)
    return [end, _Piece(clip.wave[: middle - half_cut], clip.record, 0)]


def _judge_timeline(result: Verification, pieces: Sequence[_Piece], rate: int) -> Values:
    """Every traced span must be of some piece, at that piece's place in its clip."""
    spans, located, at = {span for span in result.segments if span.verdict == "traced"}, True, 0
    for piece in pieces:
        start_s, end_s, shift_s = at / rate, (at + len(piece.wave)) / rate, (piece.start - at) / rate
        at += len(piece.wave)
        if piece.record:
            own = {
                span
                for span in spans
                if span.clip_id == piece.record.clip_id
                and abs((span.clip_start_s or 0) - span.start_s - shift_s) <= _PLACE_S
            }
            edges_s = min((one.start_s for one in own), default=math.inf), max((one.end_s for one in own), default=0)
            located &= max(abs(edges_s[0] - start_s), abs(edges_s[1] - end_s)) <= _EDGE_S
            spans -= own
    users = {piece.record.user for piece in pieces if piece.record}
    named = _names_exactly(result, users)
    return {"located": named and located and not spans, "all_named": named} | verdict_shares(result, users)


def _names_exactly(result: Verification, users: set[str]) -> bool:
    return result.verdict == "traced" and set(result.users) == users


def _blends(copies: Samples, rate: int, rng: Generator) -> Iterator[tuple[str, Samples]]:
    """`copies` is (colluders, samples). Interleaved, they take turns of one random length."""
    yield "averaged", copies.mean(0)
    turn, samples = round(math.exp(rng.uniform(*np.log(_TURN_S))) * rate), np.arange(copies.shape[1])
    yield "interleaved", copies[samples // turn % len(copies), samples]
