"""What a stage of the search is given, and what it gives back. A stage is never given a tag."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Samples
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import Bits, Carriers
from studio.tracing.hearing import Hearing
from studio.tracing.result import Route
from studio.tracing.settling import Finding
from studio.tracing.spans import Support, find_support


@dataclass(frozen=True, eq=False)
class Heard:
    """One channel of one stretch, (samples,), before one model."""

    wave: Samples
    evidence: Samples
    """Muted wherever an earlier stage has traced the sound."""
    keys: Sequence[Key]


@dataclass(frozen=True, eq=False)
class Key:
    """A key version's carriers, and the rates at which the ledger has used them."""

    version: int
    carriers: Carriers
    rates: Sequence[int]


@dataclass(frozen=True, eq=False)
class Timeline:
    """Straight lines between knots, from rising positions in a view to those in the sound as it was heard."""

    viewed: NDArray[np.floating]
    heard: NDArray[np.floating]
    pitch: float = 1.0
    """By what factor the frequencies were heard higher."""

    @classmethod
    def steady(cls, heard_length: int, speed: float, pitch: float) -> Timeline:
        return cls(np.array([0, heard_length * speed]), np.array([0.0, heard_length]), pitch)


@dataclass(frozen=True, eq=False)
class View:
    """The sound put back into the time of the issued clip, with the places where one key's mark may lie in it."""

    key: Key
    wave: Samples
    evidence: Samples
    candidates: Iterable[Candidate]
    """Each costs a comparison with every tag, so give only those that show signs of a mark."""
    pilot_tests: float = math.inf
    """Among how many tests of this key's pilots the whole stage could have chosen. Infinite if pilots prove nothing."""
    timeline: Timeline | None = None

    @cached_property
    def hearing(self) -> Hearing:
        return Hearing(self.wave)

    def support(self, candidate: Candidate, known: Bits, bps: int) -> Support:
        """Where the mark lies whose payload begins with the bits `known`."""
        return find_support(self.evidence, candidate.template(known, bps), candidate.start, candidate.stop)

    def in_file(self, finding: Finding, stage: str, offset: int) -> Finding:
        """From the time of this view to that of the file, in which the stretch begins at sample `offset`."""
        start, stop, route = finding.start, finding.stop, Route(stage)
        if line := self.timeline:
            start, stop = (round(place) for place in np.interp([start, stop], line.viewed, line.heard).tolist())
            route = Route(stage, (finding.stop - finding.start) / max(1, stop - start), line.pitch)
        shift = finding.start + finding.shift - start - offset
        return replace(finding, start=offset + start, stop=offset + stop, shift=shift, route=route)
