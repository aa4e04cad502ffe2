"""How a setting's values lie along its slider. Free of Qt."""

import math

from studio.attacks.catalogue import Parameter


def is_logarithmic(parameter: Parameter) -> bool:
    """Frequencies and bit rates are heard by ratio, and their telling values crowd the low end."""
    return parameter.unit in ("Hz", "kbps") and parameter.high >= 10 * parameter.low > 0


def value_at(parameter: Parameter, share: float) -> float:
    """The allowed value nearest to `share` of the way along."""
    low, high = parameter.low, parameter.high
    value = low * (high / low) ** share if is_logarithmic(parameter) else low + share * (high - low)
    return min(high, round(low + round((value - low) / parameter.step) * parameter.step, decimals(parameter)))


def share_of(parameter: Parameter, value: float) -> float:
    low, high = parameter.low, parameter.high
    return math.log(value / low, high / low) if is_logarithmic(parameter) else (value - low) / (high - low)


def decimals(parameter: Parameter) -> int:
    return len(f"{parameter.step:g}".partition(".")[2])


def spread(parameter: Parameter, count: int) -> list[float]:
    """Up to `count` distinct values, from one end to the other."""
    return sorted({value_at(parameter, index / (count - 1)) for index in range(count)})
