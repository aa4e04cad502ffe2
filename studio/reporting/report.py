"""An examiner's report: a PDF for people, and beside it signed JSON that holds the PDF's hash."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from studio.errors import AudioError, UsageError
from studio.files import refuse_existing, whole_file, write_whole
from studio.paths import APP_NAME
from studio.progress import Progress, no_progress
from studio.reporting import signing, wording
from studio.reporting.check import report_files
from studio.reporting.pdf import typeset
from studio.reporting.spectrogram import RANGE_DB, TOP_HZ, spectrogram
from studio.reporting.tables import as_json
from studio.reporting.timeline import how_found, lane_name, lines, strongest_span
from studio.sameness import sha256_of
from studio.tracing.result import Verdict, Verification
from studio.workspace.database import now
from studio.workspace.summary import summarize
from studio.workspace.workspace import Workspace

_CONVERSIONS = (
    "Decoded to floating point in memory and, if at another rate, resampled to 22,050 Hz, each channel on its own. "
    "The file itself was only read."
)


def write_report(
    results: Sequence[Verification],
    path: Path,
    workspace: Workspace,
    case: str,
    examiner: str,
    key: Ed25519PrivateKey,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
) -> None:
    """Write `path` and its JSON, signed with `key`."""
    pdf_path, json_path = report_files(path)
    if not (case.strip() and examiner.strip() and results):
        raise UsageError("A report needs a case, an examiner and at least one verified file.")
    # Leave to overwrite is leave to replace a report, not some other JSON that shares its name.
    overwrite = overwrite and pdf_path.exists()
    if not overwrite:
        refuse_existing(pdf_path)
        refuse_existing(json_path)
    report = {
        "case": case.strip(),
        "examiner": examiner.strip(),
        "created_at": now(),
        "tool": f"TriniMark Studio {version(APP_NAME)}",
        "public_key": signing.public_hex(key.public_key()),
        "registry": _registry(workspace),
        "inputs": [_input(result, workspace) for result in results],
        "limits": wording.LIMITS,
    }
    pdf = _render(report, results, progress)
    report["pdf_sha256"] = hashlib.sha256(pdf).hexdigest()
    with whole_file(json_path, overwrite=overwrite) as json_draft, whole_file(pdf_path, overwrite=overwrite) as draft:
        json_draft.write_bytes(signing.sign(report, key))
        draft.write_bytes(pdf)
        workspace.audit.append(
            "report", {name: report[name] for name in ("case", "examiner", "public_key", "pdf_sha256")}
        )


def _registry(workspace: Workspace) -> dict[str, Any]:
    models = sorted({(issued.model, issued.model_id) for issued in workspace.ledger.formats()})
    return asdict(summarize(workspace)) | {"models": [{"name": name, "model_id": id_} for name, id_ in models]}


def _input(result: Verification, workspace: Workspace) -> dict[str, Any]:
    clip_ids = dict.fromkeys(segment.clip_id for segment in result.segments if segment.clip_id)
    issued_files = workspace.ledger.files(result.clip_id) if result.clip_id else []
    return as_json(result) | {
        "meaning": wording.MEANINGS[result.verdict],
        "limit_notice": wording.limit_notice(result.limit),
        "conversions": None if result.verdict is Verdict.UNUSABLE else _CONVERSIONS,
        "registered": [asdict(workspace.users.get(user)) for user in result.users],
        "clips": [asdict(workspace.ledger.get(clip_id)) for clip_id in clip_ids],
        "identical_to": next((file.name for file in issued_files if file.sha256 == result.sha256), None),
    }


def _render(report: dict[str, Any], results: Sequence[Verification], progress: Progress) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        views = []
        for number, result in enumerate(results):
            progress(number / len(results))
            views.append(_view(result) | {"picture": _save_picture(result, Path(folder, str(number)))})
        return typeset(report | {"titles": wording.TITLES, "views": views}, Path(folder))


def _view(result: Verification) -> dict[str, Any]:
    """What the PDF shows that follows from the signed fields."""
    strongest = strongest_span(result)
    return {
        "acc": wording.percent(result.acc) or None,
        "strongest": strongest and asdict(strongest),
        "found_by": "; ".join(how_found(strongest) if strongest else []) or None,
        "lines": [
            asdict(line) | {"lane": lane_name(result, line.track, line.channel), "is_edit": line.is_edit}
            for line in lines(result)
        ],
    }


def _save_picture(result: Verification, target: Path) -> dict[str, Any] | None:
    """None unless the very file that was verified is still there to be drawn."""
    if result.verdict is Verdict.UNUSABLE or not result.file or not result.duration_s:
        return None
    # Of several tracks, the one with the strongest span, or else the longest.
    longest = max(range(len(result.tracks)), key=lambda number: result.tracks[number].duration_s, default=0)
    track = span.track if (span := strongest_span(result)) else longest
    try:
        if sha256_of(Path(result.file)) != result.sha256:
            return None
        grey = spectrogram(Path(result.file), result.duration_s, track)
    except OSError, AudioError:
        return None
    write_whole(target, grey.tobytes())
    height, width = grey.shape
    scales = {"width": width, "height": height, "top_hz": TOP_HZ, "range_db": RANGE_DB}
    return {"file": target.name, "track": track} | scales
