"""Means and shares with 95% intervals. Trials on one file resemble each other, so files are the unit of sampling."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv, stdtrit

from studio.evaluation.bench.results import Estimate

_TAIL = 0.025


def estimate(values: Sequence[float], files: Sequence[str], bounds: tuple[float, float]) -> Estimate:
    """`values[i]` was measured on `files[i]`. Bools give a share. With one file, its trials are the units."""
    trials, mean = len(values), float(np.mean(values))
    names, units = np.unique(files, return_inverse=True)
    residuals = np.subtract(values, mean)
    totals = np.bincount(units, residuals) if len(names) > 1 else residuals
    freedom = len(totals) - 1
    variance = float(totals @ totals) / trials**2 * len(totals) / max(freedom, 1)
    if isinstance(values[0], bool):
        return Estimate(mean, *_share_interval(mean, variance, trials, freedom), trials, len(names), int(sum(values)))
    if min(values) == max(values):
        return Estimate(mean, None, None, trials, len(names))
    reach = float(stdtrit(freedom, 1 - _TAIL)) * variance**0.5
    low, high = max(mean - reach, min(bounds[0], mean)), min(mean + reach, max(bounds[1], mean))
    return Estimate(mean, low, high, trials, len(names))


def _share_interval(share: float, variance: float, trials: int, freedom: int) -> tuple[float, float]:
    """Clopper-Pearson, on the number of independent trials that these are worth (Korn and Graubard's adjustment)."""
    worth = min(trials, share * (1 - share) / variance) if variance else trials
    if freedom:
        worth *= (stdtrit(trials - 1, _TAIL) / stdtrit(freedom, _TAIL)) ** 2
    hits, misses = worth * share, worth * (1 - share)
    return (
        float(betaincinv(hits, misses + 1, _TAIL)) if hits else 0.0,
        float(betaincinv(hits + 1, misses, 1 - _TAIL)) if misses else 1.0,
    )
