"""Words and number formats that several tabs share."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from studio.reporting.wording import MEANINGS, TITLES, odds_exponent
from studio.tracing.result import Verdict, Verification

ACC_TIP = (
    "ACC (bit accuracy): the share of the watermark's bits that read back as they were sent. 100% is perfect and 50% "
    "is guessing. A clip can be traced well below 100%."
)
BPS_TIP = (
    "bps (bits per second): the size of the watermark. Higher rates have room for a note, but each bit is weaker and "
    "gives way sooner under attack."
)
BOUND_TIP = (
    "An upper bound on the chance that any enrolled user's tag would match this well by accident, over the whole "
    "search of this file or selection. It is not the probability that anyone did anything."
)


@dataclass(frozen=True)
class VerdictLook:
    title: str
    tone: str
    meaning: str


_TONES = {
    Verdict.TRACED: "good",
    Verdict.CONTENT_MISMATCH: "warn",
    Verdict.UNKNOWN_USER: "accent",
    Verdict.NO_MARK: "muted",
    Verdict.UNUSABLE: "bad",
}
VERDICTS = {verdict: VerdictLook(TITLES[verdict], tone, MEANINGS[verdict]) for verdict, tone in _TONES.items()}

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def headline(result: Verification) -> str:
    """Only a traced verdict puts a name in the headline."""
    if result.verdict is Verdict.TRACED:
        return f"Traced to {', '.join(result.users)}"
    return VERDICTS[result.verdict].title


def bound(log10_p: float | None) -> str:
    return "" if log10_p is None else "≤ 10" + str(-odds_exponent(log10_p)).translate(_SUPERSCRIPTS)


def clock(time_s: float, decimals: int = 2) -> str:
    minutes, seconds = divmod(round(max(0.0, time_s), decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    head = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{head}:{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"


def moment(iso_time: str | None) -> str:
    return datetime.fromisoformat(iso_time).astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC") if iso_time else ""


def short_path(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if Path.home() in path.parents else path)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rate_options(rates_bps: Iterable[int]) -> list[tuple[str, int]]:
    return [(f"{bps} bps", bps) for bps in rates_bps]
