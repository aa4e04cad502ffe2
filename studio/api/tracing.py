"""Reading marks: verdicts and raw bits."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from studio.api.base import StudioBase
from studio.progress import Progress, no_progress, part
from studio.tracing.result import FALSE_MATCH_LIMIT, Reading, Verification

if TYPE_CHECKING:
    from studio.audio.sound import Audio, Source
    from studio.issuing.clip import Clip


class TracingMethods(StudioBase):
    def verify(
        self,
        source: Source,
        *,
        audit: bool = True,
        limit: float = FALSE_MATCH_LIMIT,
        wide: bool = True,
        progress: Progress = no_progress,
    ) -> Verification:
        """Trace a clip. Audio that cannot be examined gets the verdict `unusable`, not an error.

        A tag counts as proven when the chance of so good a match by accident is under `limit` for the whole file.
        Without `wide`, only the quick search is made, which misses changed speed, pitch and rooms.
        Previews pass `audit=False` to stay out of the audit log.
        """
        if audit:
            self.workspace.database.refuse_read_only("log a verification")
        from studio.tracing.verify import verify

        result = verify(self.workspace, self._loaded_models(), source, limit, progress, wide)
        if audit:
            self.log_verification(result)
        return result

    def verify_many(
        self, sources: Iterable[Source], *, limit: float = FALSE_MATCH_LIMIT, progress: Progress = no_progress
    ) -> list[Verification]:
        """`verify` for each source, several at once. The results keep the order of `sources`."""
        from studio.models.parallel import side_by_side

        def verify(source: Source, progress: Progress) -> Verification:
            return self.verify(source, limit=limit, progress=progress)

        jobs = [partial(verify, source) for source in sources]
        with side_by_side(jobs) as next_result:
            return [next_result(part(progress, done / len(jobs), (done + 1) / len(jobs))) for done in range(len(jobs))]

    def log_verification(self, result: Verification) -> None:
        names = ("file", "verdict", "users", "clip_id", "log10_p", "limit", "ledger_date", "sha256")
        self.workspace.audit.append("verify", {name: getattr(result, name) for name in names})

    def extract(self, source: Source, *, bps: int, model: str | None = None) -> Reading:
        """Raw bits at the best offset, under whichever key version fits best. Unmarked audio gives noise."""
        from studio.tracing.extract import extract

        workspace, loaded = self.workspace, self.model(model)
        versions = [key.version for key in workspace.keys.versions()]
        if workspace.export:
            formats = workspace.ledger.formats()
            versions = list({form.key_version for form in formats if form.model_id == loaded.card.model_id}) or versions
        return extract(workspace, loaded, source, bps, versions)

    def read_back(self, clip: Clip, audio: Audio) -> Reading:
        """The soft bits of `audio` against those sent in `clip`, however damaged it is."""
        from studio.tracing.extract import extract

        record = clip.record
        reader = self._loaded_models().archived(self.workspace.model_folder(record.model_id))
        return replace(extract(self.workspace, reader, audio, record.bps, [record.key_version]), sent=clip.bits)
