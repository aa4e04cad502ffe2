"""An examiner's report: a PDF for people, and beside it signed JSON that holds the PDF's hash."""

import hashlib
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from studio.errors import AudioError, StudioError, UsageError
from studio.files import refuse_existing, whole_file
from studio.paths import APP_NAME
from studio.progress import Progress, no_progress
from studio.reporting import signing, wording
from studio.reporting.tables import as_json
from studio.reporting.timeline import how_found, lane_name, lines, strongest_span
from studio.tracing.result import Verdict, Verification
from studio.workspace.database import now
from studio.workspace.summary import summarize
from studio.workspace.workspace import Workspace

_CONVERSIONS = (
    "Decoded to floating point and resampled to 22,050 Hz in memory, each channel on its own. "
    "The file itself was only read."
)


@dataclass(frozen=True)
class CheckedReport:
    case: str
    examiner: str
    created_at: str
    public_key: str
    """The signer's Ed25519 key, in hex."""
    signer_confirmed: bool
    """False when no key was given to check against: anyone can sign a report with a key of their own."""


def report_files(path: Path) -> tuple[Path, Path]:
    """The PDF and the JSON of the report that is to be saved as `path`."""
    if path.suffix.lower() != ".pdf":
        raise UsageError(f"A report is a PDF. End the name {path.name!r} with .pdf.")
    return path, path.with_suffix(".json")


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


def check_report(path: Path, public_key: Path | None = None) -> CheckedReport:
    """Check a report, named by either of its files, against the examiner's key in a PEM file. Needs no workspace."""
    if path.suffix.lower() == ".json":
        path = path.with_suffix(".pdf")
    pdf_path, json_path = report_files(path)
    report = signing.read_signed(json_path)
    if public_key and report["public_key"] != signing.public_hex(signing.read_public_key(public_key)):
        raise StudioError(f"{json_path} was not signed with the key in {public_key}.")
    if report.get("pdf_sha256") != hashlib.sha256(signing.read_bytes(pdf_path)).hexdigest():
        raise StudioError(f"{pdf_path} is not the PDF that was signed: it has been changed or replaced.")
    case, examiner, created_at = (str(report.get(name)) for name in ("case", "examiner", "created_at"))
    return CheckedReport(case, examiner, created_at, report["public_key"], public_key is not None)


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
    from studio.reporting.pdf import typeset  # Checking a report should not wait for the typesetter to load.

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
    from studio.reporting.spectrogram import RANGE_DB, TOP_HZ, spectrogram

    if result.verdict is Verdict.UNUSABLE or not result.file or not result.duration_s:
        return None
    # Of several tracks, the one with the strongest span, or else the longest.
    longest = max(range(len(result.tracks)), key=lambda number: result.tracks[number].duration_s, default=0)
    track = span.track if (span := strongest_span(result)) else longest
    try:
        with Path(result.file).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != result.sha256:
                return None
        grey = spectrogram(Path(result.file), result.duration_s, track)
    except (OSError, AudioError):
        return None
    with whole_file(target) as draft:
        draft.write_bytes(grey.tobytes())
    height, width = grey.shape
    scales = {"width": width, "height": height, "top_hz": TOP_HZ, "range_db": RANGE_DB}
    return {"file": target.name, "track": track} | scales
