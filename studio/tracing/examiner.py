"""From stretches of sound to findings: whose mark lies where, and on what."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from studio.audio.sound import Samples
from studio.models.model import Model
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import NO_BITS
from studio.tracing.content import match_content
from studio.tracing.matching import Budget, log_p, scores
from studio.tracing.payload import Payloads, tag_length
from studio.tracing.result import Reading
from studio.tracing.settling import Finding, Mark, settle_file, settle_stretch
from studio.tracing.spans import find_support
from studio.workspace.ledger import Format
from studio.workspace.workspace import Workspace

_LEGIBLE_LOG_P = -22.0
"""A clip's carriers are as strong as the pilots, and pilots this clear leave them no room to hide."""


class IssuedClips(Protocol):
    """What the examiner needs of a ledger."""

    def formats(self) -> list[Format]: ...
    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]: ...
    def fingerprint(self, clip_id: str) -> bytes: ...


class Examiner:
    """Examines one file, stretch by stretch, and counts every comparison that it makes."""

    def __init__(
        self, workspace: Workspace, clips: IssuedClips, model_of: Callable[[str], Model], limit: float
    ) -> None:
        """`model_of` takes a model's ID."""
        self._workspace, self._clips = workspace, clips
        self._formats: dict[str, dict[int, list[Format]]] = defaultdict(lambda: defaultdict(list))
        for form in clips.formats():
            self._formats[form.model_id][form.key_version].append(form)
        self._models = {model_id: model_of(model_id) for model_id in self._formats}
        self.tags, self.pilots = Budget(limit), Budget(limit)
        self.length = self._first_channel = 0
        self._findings: list[Finding] = []

    def begin_track(self, first_channel: int) -> None:
        """Go back to time 0, for a sound track whose channels are numbered on from those of the tracks before it."""
        self.length, self._first_channel = 0, first_channel

    def examine(self, stretch: Samples) -> None:
        """The next (channels, samples) of the file."""
        for channel, wave in enumerate(stretch, self._first_channel):
            marks: list[Mark] = []
            for model_id, versions in self._formats.items():
                evidence = self._models[model_id].evidence(wave[None])[0]
                for version, formats in versions.items():
                    payloads = Payloads(self._workspace, model_id, version)
                    search = self._models[model_id].search(wave, evidence, payloads.carriers)
                    self.pilots.comparisons += search.lags_tried
                    for candidate in search.candidates([form.bps for form in formats]):
                        marks += self._read(wave, evidence, candidate, payloads, formats)
            self._findings += settle_stretch(marks, channel, self.length, self.length + len(wave))
        self.length += stretch.shape[1]

    def budget(self, finding: Finding) -> Budget:
        return self.tags if finding.user else self.pilots

    def findings(self) -> list[Finding]:
        """Those that stand against the whole search."""
        return settle_file([finding for finding in self._findings if self.budget(finding).proves(finding.log_p)])

    def _read(
        self, wave: Samples, evidence: Samples, candidate: Candidate, payloads: Payloads, formats: Sequence[Format]
    ) -> list[Mark]:
        marks = []
        for user, (score, form, soft) in self._proven_tags(candidate, payloads, formats).items():
            sent = payloads.tag(user, form.bps, form.has_note)
            support = find_support(evidence, candidate.template(sent, form.bps), candidate.start, candidate.stop)
            clip_ids = self._clips.clip_ids(user, form.model_id, form.key_version, form.bps)
            content = match_content(wave, candidate, support, clip_ids, self._clips.fingerprint)
            note = payloads.note(soft, content.clip_id) if content and form.has_note else None
            if content and note is not None:
                sent = payloads.bits(user, form.bps, content.clip_id, note)
            legible = candidate.pilot_log_p < _LEGIBLE_LOG_P or candidate.code() is None
            marks.append(
                Mark(log_p(score), form, support, user, Reading(soft[: len(sent)], sent), note, content, legible)
            )
        if not marks and self.pilots.proves(candidate.pilot_log_p):
            template = candidate.template(NO_BITS, formats[0].bps)
            support = find_support(evidence, template, candidate.start, candidate.stop)
            marks.append(Mark(candidate.pilot_log_p, formats[0], support))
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
