"""From stretches of sound to findings: whose mark lies where, and on what."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, product
from typing import Protocol

import numpy as np

from studio.audio.sound import Samples
from studio.models.c_libraries import return_freed_memory
from studio.models.model import Model
from studio.models.shelf import Shelf
from studio.schemes.interface import Candidate
from studio.schemes.keyed.carriers import NO_BITS, PERIOD
from studio.tracing.content import match_content
from studio.tracing.matching import Budget, log_p
from studio.tracing.merging import merged
from studio.tracing.payload import Payloads, tag_length
from studio.tracing.result import Reading, Route, Verdict
from studio.tracing.settling import Finding, Mark, settle_file, settle_stretch
from studio.tracing.tag_search import scores_above
from studio.tracing.views import Heard, Key, View
from studio.tracing.wider import ENVELOPE, Stage, untraced
from studio.workspace.ledger import Format
from studio.workspace.workspace import Workspace

_LEGIBLE_LOG_P = -22.0
"""A clip's carriers are as strong as the pilots, and pilots this clear leave them no room to hide."""
_STEERING_MARGIN = math.log(1e4)
"""Only a tag that is proven by this margin may cut the search short, so that no innocent tag steers it."""
_TRIM_EVERY_STRETCHES = 10


class IssuedClips(Protocol):
    """What the examiner needs of a ledger."""

    def formats(self) -> list[Format]: ...
    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]: ...
    def fingerprint(self, clip_id: str) -> bytes: ...


class Examiner:
    """Examines one file, stretch by stretch, and counts every comparison that it makes."""

    def __init__(
        self,
        workspace: Workspace,
        clips: IssuedClips,
        model_of: Callable[[str], Model],
        limit: float,
        stages: Sequence[Stage] = (),
    ) -> None:
        """`model_of` takes a model's ID. `stages` search what the quick search leaves untraced."""
        self._workspace, self._clips, self._stages = workspace, clips, stages
        self._formats: dict[str, dict[int, list[Format]]] = defaultdict(lambda: defaultdict(list))
        for form in clips.formats():
            self._formats[form.model_id][form.key_version].append(form)
        self._models = {model_id: model_of(model_id) for model_id in self._formats}
        self._payloads = {
            (model_id, version): Payloads(workspace, model_id, version)
            for model_id, versions in self._formats.items()
            for version in versions
        }
        self._clip_ids = lru_cache(maxsize=16)(clips.clip_ids)
        self.tags, self.pilots = Budget(limit), Budget(limit)
        self.length = self._first_channel = self._stretches = 0
        self._findings: list[Finding] = []

    def begin_track(self, first_channel: int) -> None:
        """Go back to time 0, for a sound track whose channels are numbered on from those of the tracks before it."""
        self.length, self._first_channel = 0, first_channel

    def examine(self, stretch: Samples) -> None:
        """The next (channels, samples) of the file."""
        for channel, wave in enumerate(stretch, self._first_channel):
            self._findings += self._examine_channel(wave, channel)
        self.length += stretch.shape[1]
        self._stretches += 1
        if self._stretches % _TRIM_EVERY_STRETCHES == 0:
            return_freed_memory()

    def suspects_envelope(self, stretch: Samples) -> bool:
        """Whether any key's envelope layer is worth reading. It runs no network, so it is a cheap first look."""
        keys = [
            key
            for model_id, model in self._models.items()
            if model.card.scheme == ENVELOPE.scheme
            for key in self._keys(model_id)
        ]
        return bool(keys) and any(any(ENVELOPE.views(Heard(wave, wave, keys))) for wave in stretch)

    def budget(self, finding: Finding) -> Budget:
        return self.tags if finding.user else self.pilots

    def findings(self) -> list[Finding]:
        """Those that stand against the whole search."""
        return settle_file([finding for finding in self._findings if self.budget(finding).proves(finding.log_p)])

    def _examine_channel(self, wave: Samples, channel: int) -> list[Finding]:
        heard = {
            model_id: Heard(wave, model.evidence(wave[None])[0], self._keys(model_id))
            for model_id, model in self._models.items()
        }
        marks: list[Mark] = []
        lags: dict[str, int] = {}
        for model_id, sound in heard.items():
            for key in sound.keys:
                search = self._models[model_id].search(wave, sound.evidence, key.carriers)
                lags[model_id] = search.lags_tried
                self.pilots.comparisons += search.lags_tried
                view = View(key, wave, sound.evidence, search.candidates(key.rates, quick=True), search.lags_tried)
                marks += self._read(view, model_id, search.lags_tried)
        attempts = [settle_stretch(marks, channel, self.length, self.length + len(wave))]

        for stage, (model_id, sound) in product(self._stages, heard.items()):
            if stage.scheme == self._models[model_id].card.scheme:
                self._widen(stage, sound, model_id, lags[model_id], channel, attempts)
        return merged(attempts)

    def _widen(
        self, stage: Stage, sound: Heard, model_id: str, lags: int, channel: int, attempts: list[list[Finding]]
    ) -> None:
        """Add an attempt for each view. One mark can hide another, so a stage runs again while it explains more."""
        left = untraced(sound.evidence, self._settled(attempts, stage))
        while left is not None:
            searched = left
            # The stage's share of the pilots' budget is the quick search's, whether or not it finds anything to test.
            self.pilots.comparisons += lags * len(sound.keys)
            for view in stage.views(replace(sound, evidence=searched)):
                if marks := self._read(view, model_id, lags):
                    found = settle_stretch(marks, channel, 0, len(view.wave))
                    attempts.append([view.in_file(finding, stage.name, self.length) for finding in found])
                    if (left := untraced(sound.evidence, self._settled(attempts, stage))) is None:
                        return
            if np.count_nonzero(searched) - np.count_nonzero(left) < PERIOD:
                return

    def _keys(self, model_id: str) -> list[Key]:
        return [
            Key(version, self._payloads[model_id, version].carriers, sorted({form.bps for form in formats}))
            for version, formats in self._formats[model_id].items()
        ]

    def _settled(self, attempts: list[list[Finding]], stage: Stage) -> list[slice]:
        """The parts of the stretch that `stage` need not search."""

        def is_final(finding: Finding) -> bool:
            copied = finding.verdict is Verdict.CONTENT_MISMATCH and not finding.slight
            steady = finding.route == Route() and finding.stop - finding.start >= stage.rereads_under
            return finding.verdict is Verdict.TRACED or (copied and steady)

        return [
            slice(finding.start - self.length, finding.stop - self.length)
            for finding in chain(*attempts)
            if is_final(finding) and self.tags.proves(finding.log_p + _STEERING_MARGIN)
        ]

    def _read(self, view: View, model_id: str, counted: int) -> list[Mark]:
        """`counted` tests of the pilots are in the budget for this view. If it stands for more, each proves less."""
        payloads, formats = self._payloads[model_id, view.key.version], self._formats[model_id][view.key.version]
        handicap = math.log(view.pilot_tests / counted) if view.pilot_tests > counted else 0
        marks: list[Mark] = []
        for candidate in view.candidates:
            proven = self._proven_tags(candidate, payloads, formats)
            marks += [self._mark(view, candidate, payloads, user, *proof) for user, proof in proven.items()]
            if not proven and self.pilots.proves(pilot_log_p := candidate.pilot_log_p + handicap):
                marks.append(Mark(pilot_log_p, formats[0], view.support(candidate, NO_BITS, formats[0].bps)))
        return marks

    def _mark(
        self, view: View, candidate: Candidate, payloads: Payloads, user: str, score: float, form: Format, soft: Samples
    ) -> Mark:
        sent = payloads.tag(user, form.bps, form.has_note)
        support = view.support(candidate, sent, form.bps)
        clip_ids = self._clip_ids(user, form.model_id, form.key_version, form.bps)
        content = match_content(view.hearing, candidate, soft, support, clip_ids, self._clips.fingerprint)
        note = payloads.note(soft, content.clip_id) if content and form.has_note else None
        if content and note is not None:
            sent = payloads.bits(user, form.bps, content.clip_id, note)
        legible = candidate.pilot_log_p < _LEGIBLE_LOG_P or candidate.code() is None
        return Mark(log_p(score), form, support, user, Reading(soft[: len(sent)], sent), note, content, legible)

    def _proven_tags(
        self, candidate: Candidate, payloads: Payloads, formats: Sequence[Format]
    ) -> dict[str, tuple[float, Format, Samples]]:
        """Each user whose tag is proven, with the score, format and soft bits that prove it best."""
        proven: dict[str, tuple[float, Format, Samples]] = {}
        for form in formats:
            soft = candidate.payload(form.bps)
            table = self._workspace.tags.table(form.key_version, tag_length(form.bps, form.has_note))
            self.tags.comparisons += len(table.ids)
            found = scores_above(table.words, payloads.unmask(soft, form.has_note), self.tags.least_score)
            for row, score in found.items():
                user = table.ids[row]
                if user not in proven or score > proven[user][0]:
                    proven[user] = (score, form, soft)
        return proven


def ledger_examiner(workspace: Workspace, shelf: Shelf, limit: float, stages: Sequence[Stage]) -> Examiner:
    """For every clip that the workspace has issued, with the decoders that it archived."""
    return Examiner(workspace, workspace.ledger, lambda id_: shelf.archived(workspace.model_folder(id_)), limit, stages)
