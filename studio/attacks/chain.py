"""Attacks with their settings, applied one after another."""

import difflib
import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from studio.attacks.catalogue import ATTACKS
from studio.audio.limits import check_audio
from studio.audio.sound import Audio
from studio.errors import UsageError

# Only a comma before another "key=" ends a value, so a file's name may hold commas.
_NEXT_SETTING = re.compile(r",(?=\s*\w+\s*=)")


@dataclass(frozen=True)
class Step:
    """One attack and the settings that were given for it; the rest take their defaults. It is checked when made."""

    name: str
    values: Mapping[str, float | str] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if self.name not in ATTACKS:
            close = difflib.get_close_matches(self.name, ATTACKS, n=1)
            advice = f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(ATTACKS)}."
            raise UsageError(f"There is no attack '{self.name}'. {advice}")
        parameters = {parameter.name: parameter for parameter in ATTACKS[self.name].parameters}
        for key in self.values:
            if key not in parameters:
                raise UsageError(f"{self.name} has no setting '{key}'. It takes {', '.join(parameters) or 'none'}.")
        object.__setattr__(self, "values", {key: parameters[key].check(value) for key, value in self.values.items()})

    def __str__(self) -> str:
        settings = ",".join(
            f"{key}={value if isinstance(value, str) else repr(value).removesuffix('.0')}"
            for key, value in self.values.items()
        )
        return f"{self.name}:{settings}" if settings else self.name


def parse_step(text: str) -> Step:
    """Read "name" or "name:key=value,...", as in "echo:delay_ms=120,gain=0.3"."""
    name, _, settings = (part.strip() for part in text.partition(":"))
    attack = Step(name.lower()).name
    values: dict[str, float | str] = {}
    for setting in _NEXT_SETTING.split(settings) if settings else []:
        key, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise UsageError(f"Write each setting as key=value, as in '{Step(attack, ATTACKS[attack].defaults)}'.")
        if key in values:
            raise UsageError(f"{key} is given twice in '{text}'.")
        values[key] = value
    return Step(attack, values)


def apply_chain(audio: Audio, steps: Sequence[Step], seed: int = 0) -> Audio:
    """Apply `steps` in order. The result has the same rate and channels, and may peak past full scale.

    A step's random draws depend on `seed`, its name and how many steps of that name came before. They do not depend on
    its values or on other steps, so moving one slider changes one thing.
    """
    check_audio(audio)
    earlier: Counter[str] = Counter()
    for step in steps:
        digest = hashlib.sha256(f"{seed} {step.name} {earlier[step.name]}".encode()).digest()
        earlier[step.name] += 1
        attack = ATTACKS[step.name]
        rng = np.random.default_rng(int.from_bytes(digest))
        audio = Audio(attack.apply(audio, rng, **{**attack.defaults, **step.values}), audio.rate)
    return audio
