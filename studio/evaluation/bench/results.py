"""What a benchmark is asked, and what it answers. Imports only the standard library."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

WHOLE_CORPUS = "(all)"
MOST_TRIALS = 100_000


@dataclass(frozen=True)
class Request:
    suite: str
    data: Path | None = None
    """A folder of speech. None stands for the shipped samples."""
    trials: int | None = None
    seed: int | None = None
    """Fixes the files, offsets and attacks; None draws one. Keys and messages are new whatever it is."""
    bps: tuple[int, ...] = ()
    only: tuple[str, ...] = ()
    """Keep the conditions whose titles hold any of these words."""
    music: tuple[Path, ...] = ()
    rooms: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Condition:
    """One row of a suite's table. The rows of a sweep also name their curve, its axis and their place on it."""

    title: str
    curve: str = ""
    axis: str = ""
    x: float = 0


Values = Mapping[str, float | None]
"""One trial's figures for one condition, by measure. None is undefined, and a bool counts towards a share."""
Observations = Iterator[tuple[Condition, Values]]
Chains = Mapping[Condition, Sequence[str]]


@dataclass(frozen=True)
class Estimate:
    """A mean or a share, with its 95% interval where the trials allow one."""

    value: float
    low: float | None
    high: float | None
    trials: int
    files: int
    count: int | None = None
    """For a share, the trials in which it happened."""


@dataclass(frozen=True)
class Published:
    """What a paper prints for one system under one condition."""

    paper: str
    system: str
    corpus: str
    values: Mapping[str, float]

    @property
    def source(self) -> str:
        return f"{self.system} on {self.corpus}"


@dataclass(frozen=True)
class Row:
    corpus: str
    condition: Condition
    figures: Mapping[str, Estimate]
    published: tuple[Published, ...] = ()
    """The one to compare with comes first."""

    @property
    def trials(self) -> int:
        return max(figure.trials for figure in self.figures.values())

    @property
    def source(self) -> str:
        return self.published[0].source if self.published else ""

    @property
    def paper(self) -> Mapping[str, float]:
        return self.published[0].values if self.published else {}


@dataclass(frozen=True)
class Benchmark:
    suite: str
    model: str
    model_id: str
    data: str
    seed: int
    trials: int
    files: int
    clip_s: float
    """The mean length of a trial's speech."""
    bps: tuple[int, ...]
    attack_files: tuple[str, ...]
    hardware: str
    started_at: str
    elapsed_s: float
    refused: int
    """Clips that failed their own read-back, and so were not issued and are in no figure."""
    skipped: Mapping[str, str]
    """Files that could not be used, each with the reason."""
    rows: tuple[Row, ...]

    @property
    def corpora(self) -> list[str]:
        return list(dict.fromkeys(row.corpus for row in self.rows))

    def rows_of(self, corpus: str) -> list[Row]:
        return [row for row in self.rows if row.corpus == corpus]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
