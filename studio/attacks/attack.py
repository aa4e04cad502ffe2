"""What an attack and its settings are."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Literal

from studio.audio.sound import Samples
from studio.errors import UsageError


@dataclass(frozen=True)
class Parameter:
    """A number from `low` to `high`, with `step` for a slider; or a file's path, where "" means the built-in sound."""

    name: str
    label: str
    unit: str
    default: float | str
    low: float = 0
    high: float = 0
    step: float = 0
    kind: Literal["number", "file"] = "number"

    @property
    def allowed(self) -> str:
        """The values that it takes, in words."""
        return "a file" if self.kind == "file" else f"{self.low:g} to {self.high:g} {self.unit}".rstrip()

    def check(self, value: float | str) -> float | str:
        """The value as the attack takes it. Numbers may be given as text."""
        if self.kind == "file":
            if "\0" in str(value):
                raise UsageError(f"{self.name} must be a file's path, which holds no null character.")
            return str(value)
        try:
            number = float(value)
        except TypeError, ValueError, OverflowError:
            raise UsageError(f"{self.name} must be a number from {self.allowed}, not '{value}'.") from None
        if not self.low <= number <= self.high:
            raise UsageError(f"{self.name} must be from {self.allowed}, not {value}.")
        return number


@dataclass(frozen=True)
class Attack:
    name: str
    title: str
    description: str
    group: str
    parameters: tuple[Parameter, ...]
    function: str
    """`module.function` in this package."""

    @property
    def apply(self) -> Callable[..., Samples]:
        """`apply(audio, rng, **values)` gives the attacked (channels, length) samples, and leaves `audio` as it was."""
        return resolve_name(f"{__package__}.{self.function}")

    @property
    def defaults(self) -> dict[str, float | str]:
        return {parameter.name: parameter.default for parameter in self.parameters}
