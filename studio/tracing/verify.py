"""From a file to its verdict."""

import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.audio.sound import Audio
from studio.errors import UsageError
from studio.models.c_libraries import one_blas_thread
from studio.models.shelf import Shelf
from studio.progress import Progress
from studio.sameness import file_state, sha256_of
from studio.tracing.examiner import Examiner, ledger_examiner
from studio.tracing.merging import joined
from studio.tracing.reason import reason
from studio.tracing.result import Segment, SoundTrack, Verdict, Verification
from studio.tracing.settling import Finding
from studio.tracing.tracks import examine_tracks, locate, summary
from studio.tracing.wider import STAGES
from studio.vocoders.table import MelFormat
from studio.workspace.workspace import Workspace

RATE = MelFormat.sample_rate
_HASHED_IF_UNUSABLE_BYTES = 10**9
"""A larger file would keep its refusal waiting."""


@one_blas_thread()
def verify(
    workspace: Workspace, shelf: Shelf, source: str | Path | Audio, limit: float, progress: Progress, wide: bool = True
) -> Verification:
    if not 0 < limit < 1:
        raise UsageError(f"The false-match limit is a chance between 0 and 1, not {limit}.")
    ledger_date = workspace.ledger_date
    examiner = ledger_examiner(workspace, shelf, limit, STAGES if wide else ())
    path = None if isinstance(source, Audio) else Path(source)
    state = path and file_state(path)
    tracks, failure = examine_tracks(source, examiner, RATE, progress)
    sha256 = _sha256(path, _HASHED_IF_UNUSABLE_BYTES if failure else math.inf) if path else None
    if path and file_state(path) != state:
        sha256, failure = None, "The file changed while it was being examined. Try again when nothing is writing to it."
    file = str(source) if path else None
    result = Verification(file, sha256, Verdict.UNUSABLE, "", limit=limit, ledger_date=ledger_date)
    result = replace(result, tracks=tracks, format=summary([track.format for track in tracks], "; "))
    if failure:
        return replace(result, reason=failure)
    findings = sorted(examiner.findings(), key=lambda finding: finding.log_p)
    damage = summary([track.damage for track in tracks], " ")
    result = replace(result, duration_s=max(track.duration_s for track in tracks), damage=damage)
    result = _conclude(result, findings, examiner, workspace)
    slight = all(finding.slight for finding in findings)
    return replace(result, reason=reason(result, slight=slight, exported=bool(workspace.exported_at)))


def _sha256(path: Path, most_bytes: float) -> str | None:
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= most_bytes:
            return sha256_of(path)
    return None


def _seconds(samples: int) -> float:
    return round(samples / RATE, 3)


def _conclude(result: Verification, findings: list[Finding], examiner: Examiner, workspace: Workspace) -> Verification:
    """`findings` has the strongest first."""
    if not findings:
        return replace(result, verdict=Verdict.NO_MARK, hypotheses=examiner.tags.comparisons)
    lead = min(findings, key=lambda finding: list(Verdict).index(finding.verdict))
    clip = workspace.ledger.get(lead.clip_id) if lead.clip_id else None
    traced = [finding for finding in findings if finding.verdict is Verdict.TRACED]
    return replace(
        result,
        verdict=lead.verdict,
        users=tuple(dict.fromkeys(finding.user for finding in traced if finding.user)),
        model=clip.model if clip else lead.format.model,
        bps=lead.format.bps if lead.user else None,
        key_version=lead.format.key_version,
        clip_id=lead.clip_id,
        origin=clip.origin if clip else None,
        issued_at=clip.issued_at if clip else None,
        note=next((one.note for one in traced if one.clip_id == lead.clip_id and one.note is not None), None),
        log10_p=round(examiner.budget(lead).log10_p(lead.log_p), 2),
        hypotheses=examiner.budget(lead).comparisons,
        segments=tuple(_segment(finding, examiner, result.tracks) for finding in joined(findings)),
        reading=lead.reading,
    )


def _segment(finding: Finding, examiner: Examiner, tracks: tuple[SoundTrack, ...]) -> Segment:
    track, channel = locate(finding.channel, tracks)
    return Segment(
        start_s=_seconds(finding.start),
        end_s=_seconds(finding.stop),
        track=track,
        channel=channel,
        verdict=finding.verdict,
        log10_p=round(examiner.budget(finding).log10_p(finding.log_p), 2),
        user=finding.user,
        clip_id=finding.clip_id,
        clip_start_s=_seconds(max(0, finding.start + finding.shift)) if finding.clip_id else None,
        note=finding.note,
        found_by=finding.route.stage,
        speed=round(finding.route.speed, 4),
        pitch_semitones=round(12 * math.log2(finding.route.pitch), 2),
        agreement=None if finding.agreement is None else round(finding.agreement, 2),
    )
