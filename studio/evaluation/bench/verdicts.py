"""The trials that go from issuing to a verdict, in a registry of 1,000 users."""

from collections.abc import Callable, Collection
from time import perf_counter

from studio.evaluation.bench.measures import OTHER_VERDICTS
from studio.evaluation.bench.registry import USERS
from studio.evaluation.bench.results import Chains, Condition, Observations, Values
from studio.evaluation.bench.trial import Trial
from studio.tracing.result import Verification

_RELAXED_LIMITS = (0.1, 0.01)


def verdict_shares(result: Verification, owners: Collection[str] | None = None) -> dict[str, bool]:
    """The verdicts other than traced and, given the users whose marks the file holds, whether it names anyone else."""
    shares = {verdict: result.verdict == verdict for verdict in OTHER_VERDICTS}
    return shares if owners is None else shares | {"wrong_user": _names_another(result, owners)}


def outcome(result: Verification, user: str) -> dict[str, bool]:
    return {"traced": result.verdict == "traced" and result.users == (user,)} | verdict_shares(result, [user])


def channels(trial: Trial, chains: Chains) -> Observations:
    drawn = {"speed": trial.rng.uniform(0.9, 1.1), "sign": trial.rng.choice([-1, 1])}
    with trial.registry(USERS) as registry:
        for origin, mark in trial.origins.items():
            own = {condition: chain for condition, chain in chains.items() if condition.title.startswith(origin)}
            if not own or not (clip := registry.issue(trial.natural, trial.rates[0], mark=mark, seed=trial.seed)):
                continue
            quality = trial.quality(trial.natural, clip.audio, "pesq")
            for condition, chain in own.items():
                result = registry.verify(trial.attack(clip.audio, [step.format(**drawn) for step in chain]))
                yield condition, outcome(result, clip.record.user) | quality


def false_matches(trial: Trial, chains: Chains) -> Observations:
    bps = trial.rates[trial.number % len(trial.rates)]
    # The other workspace has the same user IDs, model and speech. Only its key differs.
    with trial.registry(users=1) as elsewhere:
        foreign = elsewhere.issue(trial.natural, bps)
    unmarked = {"Natural speech": trial.natural, "Plain synthesis": trial.plain()}
    if foreign:
        unmarked["Another workspace's clip"] = foreign.audio
    with trial.registry(USERS) as registry:
        clips = {rate: registry.issue(trial.natural, rate) for rate in trial.rates}
        if not (clip := clips[bps]):
            return  # With nothing issued there might be nothing to search for, which would prove nothing.

        def judge(title: str, result: Verification, owner: str | None) -> tuple[Condition, Values]:
            values = {"innocent": _names_another(result, [owner])}
            if not owner:
                values["any_mark"] = result.verdict != "no_mark"
            return Condition(f"{title}, limit {result.limit:g}"), values

        for title, audio in unmarked.items():
            yield judge(title, registry.verify(audio), None)
        for limit in _RELAXED_LIMITS:
            yield judge("Natural speech", registry.verify(trial.natural, limit), None)
            yield judge("Marked speech", registry.verify(clip.audio, limit), clip.record.user)


def speed(trial: Trial, chains: Chains) -> Observations:
    def timed[T](work: Callable[[], T]) -> tuple[T, Values]:
        start = perf_counter()
        return work(), {"speed": trial.natural.duration_s / (perf_counter() - start)}

    bps = trial.rates[0]
    with trial.registry(USERS) as registry:
        # Start-up is not timed: the first clips load the weights and derive the new key's carriers and tags.
        registry.issue(trial.natural, bps, user=1)
        if trial.number == 0:
            registry.verify(trial.natural)
        clip, values = timed(lambda: registry.issue(trial.natural, bps))
        if not clip:
            return
        yield Condition("Synth"), values
        yield Condition("Verify, marked"), timed(lambda: registry.verify(clip.audio))[1]
        yield Condition("Verify, unmarked"), timed(lambda: registry.verify(trial.natural))[1]
        if trial.model.card.can_mark:
            marked, values = timed(lambda: registry.issue(trial.natural, bps, mark=True))
            if marked:
                yield Condition("Mark"), values


def _names_another(result: Verification, owners: Collection[str | None]) -> bool:
    return any(segment.user not in (None, *owners) for segment in result.segments)
