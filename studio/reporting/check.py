"""Checking that a report is as it was signed."""

from dataclasses import dataclass
from pathlib import Path

from studio.errors import StudioError, UsageError, os_errors_as
from studio.reporting import signing
from studio.sameness import sha256_of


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


def check_report(path: Path, public_key: Path | None = None) -> CheckedReport:
    """Check a report, named by either of its files, against the examiner's key in a PEM file. Needs no workspace."""
    if path.suffix.lower() == ".json":
        path = path.with_suffix(".pdf")
    pdf_path, json_path = report_files(path)
    report = signing.read_signed(json_path)
    if public_key and report["public_key"] != signing.public_hex(signing.read_public_key(public_key)):
        raise StudioError(f"{json_path} was not signed with the key in {public_key}.")
    with os_errors_as(StudioError, f"Cannot read {pdf_path}"):
        pdf_sha256 = sha256_of(pdf_path)
    if report.get("pdf_sha256") != pdf_sha256:
        raise StudioError(f"{pdf_path} is not the PDF that was signed: it has been changed or replaced.")
    case, examiner, created_at = (str(report.get(name)) for name in ("case", "examiner", "created_at"))
    return CheckedReport(case, examiner, created_at, report["public_key"], public_key is not None)
