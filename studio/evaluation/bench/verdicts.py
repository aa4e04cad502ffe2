"""The trials that go from issuing to a verdict, in a registry of 1,000 users."""

from collections.abc import Callable
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from studio.evaluation.bench.reading import Chains, Observations
from studio.evaluation.bench.results import Condition, Values

if TYPE_CHECKING:
    from studio.evaluation.bench.trial import Trial
    from studio.tracing.result import Verification

T = TypeVar("T")

USERS = 1000
OTHER_VERDICTS = ("content_mismatch", "unknown_user", "no_mark", "unusable")
_RELAXED_LIMITS = (0.1, 0.01)

_CHANNELS = {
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
    "Opus 6 kbps": ["opus:kbps=6"],
    "Clock drift 200 ppm": ["speed:factor=1.0002"],
    "Speed 0.9 to 1.1": ["speed:factor={speed}"],
    "Tempo 0.9": ["tempo:factor=0.9"],
    "Tempo 1.1": ["tempo:factor=1.1"],
    "Pitch ±1 semitone": ["pitch:semitones={sign}"],
    "Rebuilt from its mel": ["remel"],
}
CHANNELS: Chains = {Condition(title): chain for title, chain in _CHANNELS.items()}


def channels(trial: "Trial", chains: Chains) -> Observations:
    drawn = {"speed": trial.rng.uniform(0.9, 1.1), "sign": trial.rng.choice([-1, 1])}
    with trial.registry(USERS) as registry:
        if not (clip := registry.issue(trial.rates[0])):
            return
        user, quality = clip.record.user, trial.quality(trial.natural, clip.audio, "pesq")
        for condition, chain in chains.items():
            result = registry.verify(trial.attack(clip.audio, [step.format(**drawn) for step in chain]))
            traced = result.verdict == "traced" and result.users == (user,)
            others = {verdict: result.verdict == verdict for verdict in OTHER_VERDICTS}
            yield condition, {"traced": traced, "wrong_user": _names_another(result, user), **others, **quality}


def false_matches(trial: "Trial", chains: Chains) -> Observations:
    bps = trial.rates[trial.number % len(trial.rates)]
    # The other workspace has the same user IDs, model and speech. Only its key differs.
    with trial.registry(users=1) as elsewhere:
        foreign = elsewhere.issue(bps)
    unmarked = {"Natural speech": trial.natural, "Plain synthesis": trial.plain()}
    if foreign:
        unmarked["Another workspace's clip"] = foreign.audio
    with trial.registry(USERS) as registry:
        clips = {rate: registry.issue(rate) for rate in trial.rates}
        if not (clip := clips[bps]):
            return  # With nothing issued there might be nothing to search for, which would prove nothing.

        def judge(title: str, result: "Verification", owner: str | None) -> tuple[Condition, Values]:
            values = {"innocent": _names_another(result, owner)}
            if not owner:
                values["any_mark"] = result.verdict != "no_mark"
            return Condition(f"{title}, limit {result.limit:g}"), values

        for title, audio in unmarked.items():
            yield judge(title, registry.verify(audio), None)
        for limit in _RELAXED_LIMITS:
            yield judge("Natural speech", registry.verify(trial.natural, limit), None)
            yield judge("Marked speech", registry.verify(clip.audio, limit), clip.record.user)


def copies(trial: "Trial", chains: Chains) -> Observations:
    with trial.registry(USERS) as registry:
        if not (clip := registry.issue(trial.rates[0])):
            return
        for forgery in registry.forge(clip):
            result, (start_s, end_s) = registry.verify(forgery.audio), forgery.false_s
            traced = [segment for segment in result.segments if segment.verdict == "traced"]
            covered_s = sum(max(0, min(end_s, span.end_s) - max(start_s, span.start_s)) for span in traced)
            verdicts = {verdict: result.verdict == verdict for verdict in OTHER_VERDICTS}
            passed = covered_s >= (end_s - start_s) / 2
            yield Condition(forgery.title), {"passed": passed, "file_traced": result.verdict == "traced", **verdicts}


def speed(trial: "Trial", chains: Chains) -> Observations:
    def timed(work: Callable[[], T]) -> tuple[T, Values]:
        start = perf_counter()
        return work(), {"speed": trial.natural.duration_s / (perf_counter() - start)}

    bps = trial.rates[0]
    with trial.registry(USERS) as registry:
        # Start-up is not timed: the first clips load the weights and derive the new key's carriers and tags.
        registry.issue(bps, user=1)
        if trial.number == 0:
            registry.verify(trial.natural)
        clip, values = timed(lambda: registry.issue(bps))
        if not clip:
            return
        yield Condition("Synth"), values
        yield Condition("Verify, marked"), timed(lambda: registry.verify(clip.audio))[1]
        yield Condition("Verify, unmarked"), timed(lambda: registry.verify(trial.natural))[1]
        if trial.model.card.can_mark:
            marked, values = timed(lambda: registry.issue(bps, mark=True))
            if marked:
                yield Condition("Mark"), values


def _names_another(result: "Verification", owner: str | None) -> bool:
    return any(segment.user not in (None, owner) for segment in result.segments)
