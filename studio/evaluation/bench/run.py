"""Running a suite: its trials one after another, and then their figures."""

import os
import platform
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from statistics import fmean
from time import monotonic

import numpy as np
import torch

from studio.attacks.sources import load_sound
from studio.audio.read import find_audio
from studio.errors import IssueError, UsageError
from studio.evaluation.bench.corpus import Corpus
from studio.evaluation.bench.estimates import estimate
from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.papers import published
from studio.evaluation.bench.results import (
    MOST_TRIALS,
    WHOLE_CORPUS,
    Benchmark,
    Chains,
    Condition,
    Estimate,
    Request,
    Row,
    Values,
)
from studio.evaluation.bench.stock import Stock
from studio.evaluation.bench.suites import SUITES, Suite
from studio.evaluation.bench.trial import Trial
from studio.models.model import Model
from studio.progress import Progress
from studio.workspace.database import now

_PAPERS_BPS = 100


@dataclass(frozen=True)
class _Outcome:
    """What is kept of a trial."""

    file: str
    group: str | None
    clip_s: float
    refused: int
    values: dict[Condition, Values]


def run_suite(request: Request, model: Model, progress: Progress) -> Benchmark:
    if request.suite not in SUITES:
        raise UsageError(f"There is no suite '{request.suite}'. Choose from: {', '.join(SUITES)}.")
    suite = SUITES[request.suite]
    trials = suite.trials if request.trials is None else request.trials
    seed = secrets.randbelow(2**31) if request.seed is None else request.seed
    if not 1 <= trials <= MOST_TRIALS or seed < 0:
        raise UsageError(f"Ask for 1 to {MOST_TRIALS:,} trials, and a seed of 0 or more.")
    rates, chains = _rates(request, suite, model), _chains(request, suite)
    request = replace(
        request,
        music=_sounds(request.music, "music", suite, model),
        rooms=_sounds(request.rooms, "reverb", suite, model),
    )
    corpus = Corpus(request.data, np.random.default_rng(seed))
    started_at, start = now(), monotonic()
    outcomes: list[_Outcome] = []

    def check(share: float) -> None:
        progress(len(outcomes) / trials)

    run_trial = resolve_name(f"{__package__}.{suite.run}")
    with Stock(corpus, suite.clip_s, model, check) as stock:
        while (number := len(outcomes)) < trials:
            check(0)
            if recording := stock.recording(number) if suite.reuses_clips else corpus.draw(suite.clip_s):
                rng = np.random.default_rng([seed, 1, number])
                trial = Trial(number, trials, recording.audio, model, rates, request, stock, rng, check)
                values = dict(run_trial(trial, chains))
                outcomes.append(
                    _Outcome(str(recording.file), recording.group, recording.audio.duration_s, trial.refused, values)
                )
    progress(1)
    if not any(outcome.values for outcome in outcomes):
        raise IssueError(f"No clip passed its read-back, so there is nothing to measure. Is {corpus.name} speech?")
    # The papers' figures are for 100 bps, except where the rate is the very thing that varies.
    comparable = not suite.one_rate or rates == (_PAPERS_BPS,)
    return Benchmark(
        suite=request.suite,
        model=model.card.name,
        model_id=model.card.model_id,
        data=corpus.name,
        seed=seed,
        trials=trials,
        files=len({outcome.file for outcome in outcomes}),
        clip_s=fmean(outcome.clip_s for outcome in outcomes),
        bps=rates,
        attack_files=tuple(map(str, request.music + request.rooms)),
        hardware=_hardware(model),
        started_at=started_at,
        elapsed_s=monotonic() - start,
        refused=stock.refused + sum(outcome.refused for outcome in outcomes),
        skipped=corpus.skipped,
        rows=tuple(
            replace(row, published=published(row.condition.title, path, model.card, suite.measures))
            if comparable
            else row
            for row, path in _rows(outcomes, suite, corpus.name)
        ),
    )


def _rates(request: Request, suite: Suite, model: Model) -> tuple[int, ...]:
    usual = tuple(bps for bps in suite.bps if bps in model.card.bps) or suite.bps or model.card.bps[suite.rates]
    rates = tuple(sorted(set(request.bps))) or usual
    if not model.card.bps:
        raise UsageError(f"{model.card.name} carries no watermark, so there is nothing to measure.")
    if suite.one_rate and len(rates) > 1:
        raise UsageError(f"The {request.suite} suite runs at one rate. Name only one.")
    for bps in rates:
        model.check_bps(bps)
    return rates


def _chains(request: Request, suite: Suite) -> Chains:
    chosen: set[Condition] = set()
    for word in request.only:
        if not (found := {one for one in suite.chains if word.casefold() in one.title.casefold()}):
            titles = "; ".join(condition.title for condition in suite.chains) or "none to choose from"
            raise UsageError(f"The {request.suite} suite has no attack with '{word}' in its title. It has: {titles}.")
        chosen |= found
    return {condition: chain for condition, chain in suite.chains.items() if condition in chosen or not chosen}


def _sounds(paths: Sequence[Path], attack: str, suite: Suite, model: Model) -> tuple[Path, ...]:
    """The files for an attack, each read now so that a bad one does not end the run halfway."""
    if paths and not suite.applies(attack):
        raise UsageError(f"The {suite.title} suite has no {attack} attack, so it has no use for {paths[0]}.")
    files = tuple(find_audio(paths))
    if paths and not files:
        raise UsageError(f"There are no files in {paths[0]}.")
    for file in files:
        load_sound(str(file), model.rate)
    return files


def _rows(outcomes: Sequence[_Outcome], suite: Suite, folder: str) -> Iterator[tuple[Row, str]]:
    """Each row, with the path that tells which corpus it is of."""
    fullest_first = sorted(outcomes, key=lambda outcome: -len(outcome.values))
    conditions = dict.fromkeys(condition for outcome in fullest_first for condition in outcome.values)
    for group in [None, *sorted({outcome.group for outcome in outcomes if outcome.group})]:
        members = [outcome for outcome in outcomes if group in (None, outcome.group)]
        for condition in conditions:
            if figures := _figures(members, condition, suite.measures):
                yield Row(group or WHOLE_CORPUS, condition, figures), f"{folder}/{group or ''}"


def _figures(outcomes: Sequence[_Outcome], condition: Condition, measures: Sequence[str]) -> dict[str, Estimate]:
    values, files = defaultdict(list), defaultdict(list)
    for outcome in outcomes:
        for name, value in outcome.values.get(condition, {}).items():
            if value is not None:
                values[name].append(value)
                files[name].append(outcome.file)
    return {name: estimate(values[name], files[name], MEASURES[name].bounds) for name in measures if name in values}


def _hardware(model: Model) -> str:
    device = torch.cuda.get_device_name(model.device) if model.device.type == "cuda" else model.device.type
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    return f"{device}, torch threads: {torch.get_num_threads()}, {machine}"
