"""What tracing answers. Imports no torch or NumPy, so the shells can name these types before a model loads."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

FALSE_MATCH_LIMIT = 1e-6
ENVELOPE_STAGE = "envelope"
"""The one stage of the search that does not read the waveform's own mark."""


class Verdict(StrEnum):
    """In order of precedence: a file takes the first that any of its spans has."""

    CONTENT_MISMATCH = "content_mismatch"
    TRACED = "traced"
    UNKNOWN_USER = "unknown_user"
    NO_MARK = "no_mark"
    UNUSABLE = "unusable"


@dataclass(frozen=True, eq=False)
class Reading:
    """Soft bits, positive for 1, in standard deviations of the noise; and the bits sent, where they are known."""

    soft: NDArray[np.float32]
    sent: NDArray[np.bool_] | None = None

    @property
    def bits(self) -> str:
        return bit_string(self.soft > 0)

    @property
    def acc(self) -> float | None:
        return None if self.sent is None else float(((self.soft > 0) == self.sent).mean())


@dataclass(frozen=True)
class Route:
    """How a span was found: the stage of the search, and the factors by which it plays faster and higher."""

    stage: str = "quick"
    speed: float = 1.0
    pitch: float = 1.0


@dataclass(frozen=True)
class Segment:
    """A span that holds a mark, in one channel of one sound track. Both are counted from 0.

    On a `content_mismatch` span, `user` is whose tag was found, which is no accusation: marks can be copied.
    """

    start_s: float
    end_s: float
    channel: int
    verdict: Verdict
    log10_p: float
    user: str | None = None
    clip_id: str | None = None
    clip_start_s: float | None = None
    """Where in the issued clip this span begins."""
    note: str | None = None
    track: int = 0
    found_by: str = Route.stage
    """The stage of the search that found the span: `quick`, or a name in `tracing.wider.STAGES`."""
    speed: float = 1.0
    """Seconds of the issued clip in each second of the span."""
    pitch_semitones: float = 0.0
    """How much higher than the issued clip the span sounds."""
    agreement: float | None = None
    """How well a traced span fits the issued clip's fingerprint: about 0.6 if untouched, and 0 for other speech."""


@dataclass(frozen=True)
class SoundTrack:
    """What was found of one of a file's sound tracks. One that cannot be opened has no format and no channels."""

    format: str | None = None
    channels: int = 0
    duration_s: float = 0
    damage: str | None = None


@dataclass(frozen=True)
class Verification:
    """The answer for one file. Model, clip and bound describe the strongest span that has the file's verdict."""

    file: str | None
    sha256: str | None
    verdict: Verdict
    reason: str
    """The verdict as a plain sentence, or why the file is unusable."""
    users: tuple[str, ...] = ()
    """From `traced` spans only, strongest first."""
    model: str | None = None
    bps: int | None = None
    key_version: int | None = None
    clip_id: str | None = None
    origin: str | None = None
    issued_at: str | None = None
    note: str | None = None
    log10_p: float | None = None
    """Bound on the chance of so good a match by accident, over the whole search."""
    hypotheses: int = 0
    """How many comparisons that bound covers."""
    limit: float = FALSE_MATCH_LIMIT
    """The bound under which a match counted as proven."""
    segments: tuple[Segment, ...] = ()
    format: str | None = None
    duration_s: float | None = None
    """Of the longest track."""
    damage: str | None = None
    """Set when only part of the file could be decoded."""
    start_s: float = 0
    """Where in the file the examined sound begins, if only a selection was examined."""
    tracks: tuple[SoundTrack, ...] = ()
    ledger_date: str | None = None
    """Nothing issued later can be traced: the date of a verify-only export, or else of the ledger's newest clip."""
    reading: Reading | None = None

    @property
    def acc(self) -> float | None:
        return self.reading.acc if self.reading else None

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self)
        del fields["reading"]
        return fields | {"acc": self.acc, "bits": self.reading.bits if self.reading else None}


def bit_string(bits: NDArray[np.bool_]) -> str:
    return "".join("1" if bit else "0" for bit in bits.tolist())
