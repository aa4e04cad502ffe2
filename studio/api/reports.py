"""Signing and checking reports."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase
from studio.progress import Progress, no_progress
from studio.tracing.result import Verification

if TYPE_CHECKING:
    from studio.reporting.check import CheckedReport


class ReportMethods(StudioBase):
    def write_report(
        self,
        results: Sequence[Verification],
        path: str | Path,
        *,
        case: str,
        examiner: str,
        passphrase: str | None = None,
        signing_key: str | Path | None = None,
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        """Save a PDF and its JSON, signed with the PEM file `signing_key` or else the key kept for `examiner`.

        `passphrase` opens either.
        """
        from studio.reporting.report import write_report
        from studio.reporting.signing import choose_key

        key = choose_key(self.workspace, examiner, passphrase, Path(signing_key) if signing_key else None)
        write_report(results, Path(path), self.workspace, case, examiner, key, overwrite=overwrite, progress=progress)

    @staticmethod
    def check_report(path: str | Path, public_key: str | Path | None = None) -> CheckedReport:
        """An error unless the report is as it was signed, and with the key in the PEM file, if one is given."""
        from studio.reporting.check import check_report

        return check_report(Path(path), Path(public_key) if public_key else None)
