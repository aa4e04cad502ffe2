"""From stretches of sound to findings: whose mark lies where, and on what."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from studio.audio.sound import Samples
from studio.models.model import Model
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import NO_BITS
from studio.tracing.content import ContentMatch, match_content
from studio.tracing.matching import Budget, log_p, scores
from studio.tracing.payload import Payloads, tag_length
from studio.tracing.result import Reading, Verdict
from studio.tracing.spans import CELL, Cells, Support, find_support, runs
from studio.workspace.ledger import Format
from studio.workspace.workspace import Workspace

_WORTH_A_SPAN = 25.0
"""Beside a traced span, less of a mark than this many typical cells (0.6 s) is an edge or an echo."""
_DISAGREES = 0.1


class IssuedClips(Protocol):
    """What the examiner needs of a ledger."""

    def formats(self) -> list[Format]: ...
    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]: ...
    def fingerprint(self, clip_id: str) -> bytes: ...


@dataclass(frozen=True, eq=False)
class Finding:
    """A span from sample `start` to `stop`. `log_p` is for one comparison: the file's total comes at the end."""

    verdict: Verdict
    log_p: float
    format: Format
    user: str | None = None
    reading: Reading | None = None
    note: str | None = None
    clip_id: str | None = None
    shift: int = 0
    channel: int = 0
    start: int = 0
    stop: int = 0


@dataclass(frozen=True, eq=False)
class _Mark:
    """One proven mark in a stretch."""

    finding: Finding
    support: Support
    content: ContentMatch | None = None


class Examiner:
    """Examines one file, stretch by stretch, and counts every comparison that it makes."""

    def __init__(self, workspace: Workspace, clips: IssuedClips, models: Mapping[str, Model], limit: float) -> None:
        self._workspace, self._clips, self._models = workspace, clips, models
        self._formats: dict[str, dict[int, list[Format]]] = defaultdict(lambda: defaultdict(list))
        for form in clips.formats():
            self._formats[form.model_id][form.key_version].append(form)
        self.tags, self.pilots = Budget(limit), Budget(limit)
        self.length = 0
        self._findings: list[Finding] = []

    def examine(self, stretch: Samples) -> None:
        """The next (channels, samples) of the file."""
        for channel, wave in enumerate(stretch):
            marks: list[_Mark] = []
            for model_id, versions in self._formats.items():
                evidence = self._models[model_id].evidence(wave[None])[0]
                for version, formats in versions.items():
                    payloads = Payloads(self._workspace, model_id, version)
                    search = self._models[model_id].search(wave, evidence, payloads.carriers)
                    self.pilots.comparisons += search.lags_tried
                    for candidate in search.candidates([form.bps for form in formats]):
                        marks += self._read(wave, evidence, candidate, payloads, formats)
            self._findings += [
                replace(
                    finding,
                    channel=channel,
                    start=self.length + first * CELL,
                    stop=self.length + min(end * CELL, len(wave)),
                    shift=finding.shift - self.length,
                )
                for finding, cells in _settle(marks)
                for first, end in runs(cells)
            ]
        self.length += stretch.shape[1]

    def budget(self, finding: Finding) -> Budget:
        return self.tags if finding.user else self.pilots

    def findings(self) -> list[Finding]:
        """Those that stand against the whole search."""
        return [finding for finding in self._findings if self.budget(finding).proves(finding.log_p)]

    def _read(
        self, wave: Samples, evidence: Samples, candidate: Candidate, payloads: Payloads, formats: Sequence[Format]
    ) -> list[_Mark]:
        marks = []
        for user, (score, form, soft) in self._proven_tags(candidate, payloads, formats).items():
            sent = payloads.tag(user, form.bps, form.has_note)
            support = find_support(evidence, candidate.template(sent, form.bps), candidate.start, candidate.stop)
            clip_ids = self._clips.clip_ids(user, form.model_id, form.key_version, form.bps)
            content = match_content(wave, candidate, support, clip_ids, self._clips.fingerprint)
            note = payloads.note(soft, content.clip_id) if content and form.has_note else None
            if content and note is not None:
                sent = payloads.bits(user, form.bps, content.clip_id, note)
            finding = Finding(
                Verdict.CONTENT_MISMATCH, log_p(score), form, user, Reading(soft[: len(sent)], sent), note
            )
            marks.append(_Mark(finding, support, content))
        if not marks and self.pilots.proves(candidate.pilot_log_p):
            template = candidate.template(NO_BITS, formats[0].bps)
            support = find_support(evidence, template, candidate.start, candidate.stop)
            marks.append(_Mark(Finding(Verdict.UNKNOWN_USER, candidate.pilot_log_p, formats[0]), support))
        return marks

    def _proven_tags(
        self, candidate: Candidate, payloads: Payloads, formats: Sequence[Format]
    ) -> dict[str, tuple[float, Format, Samples]]:
        """Each user whose tag is proven, with the score, format and soft bits that prove it best."""
        proven: dict[str, tuple[float, Format, Samples]] = {}
        for form in formats:
            soft = candidate.payload(form.bps)
            table = self._workspace.tags.table(form.key_version, tag_length(form.bps, form.has_note))
            self.tags.comparisons += len(table.packed)
            found = scores(table.packed, payloads.unmask(soft, form.has_note))
            for row in np.flatnonzero(found > self.tags.least_score).tolist():
                user, score = table.ids[row], float(found[row])
                if user not in proven or score > proven[user][0]:
                    proven[user] = (score, form, soft)
        return proven


def _settle(marks: list[_Mark]) -> list[tuple[Finding, Cells]]:
    """Give each cell one verdict for each user. Echoes, cuts and loose edges make one mark show several times."""
    settled: list[tuple[Finding, Cells]] = []

    def unclaimed(cells: Cells, user: str | None) -> Cells:
        for finding, claimed in settled:
            if user in (None, finding.user):
                cells = cells & ~claimed
        return cells

    for mark in marks:
        if mark.content:
            cells = unclaimed(mark.content.confirmed, mark.finding.user)
            if cells.any() and 2 * cells.sum() >= min(mark.content.confirmed.sum(), 2 * _WORTH_A_SPAN):
                traced = replace(
                    mark.finding, verdict=Verdict.TRACED, clip_id=mark.content.clip_id, shift=mark.content.shift
                )
                settled.append((traced, cells))

    for mark in sorted(marks, key=lambda mark: mark.finding.user is None):
        user = mark.finding.user
        cells = unclaimed(mark.support.cells, user)
        if any(user in (None, finding.user) for finding, _ in settled):
            cells = _telling(cells, mark)
        if cells.any():
            settled.append((replace(mark.finding, note=None), cells))
    return settled


def _telling(cells: Cells, mark: _Mark) -> Cells:
    """The runs that hold enough of the mark, and are unlike enough to the issued clip, to be reported."""
    kept, telling = np.zeros_like(cells), mark.support.weights
    if mark.content:
        # Only where the marked sound is the voice itself should the fingerprint fit.
        telling = np.minimum(mark.support.in_voice, mark.content.weights)
    for first, end in runs(cells):
        weights = telling[first:end]
        agreement = mark.content.agreement[first:end] @ weights if mark.content else 0
        kept[first:end] = weights.sum() >= _WORTH_A_SPAN and agreement < _DISAGREES * weights.sum()
    return kept
