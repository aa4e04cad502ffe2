"""`verify` and `extract`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from studio.cli.batch import Outcome, progress_bar, run_batch
from studio.cli.options import FILE, INPUT, KEY_FILE, model_option, overwrite_option
from studio.cli.passphrases import signing_passphrase
from studio.cli.planning import find_inputs
from studio.cli.session import Session, pass_session
from studio.cli.text import say
from studio.outputs import check_outputs
from studio.progress import Progress

if TYPE_CHECKING:
    from studio.tracing.result import Verification


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=INPUT)
@click.option("--csv", type=FILE, help="Also save the results as a table.")
@click.option("--report", type=FILE, help="Also save a PDF report, with signed JSON beside it.")
@click.option("--case", help="The case that the report is for.")
@click.option("--examiner", metavar="NAME", help="Who signs the report.")
@click.option("--signing-key", type=KEY_FILE, help="An Ed25519 private key.  [default: the one kept for the examiner]")
@click.option(
    "--false-match-limit",
    "limit",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="CHANCE",
    help="Name a user only if the bound on a false match is under this, for the whole file.  [default: 1e-06]",
)
@overwrite_option
@pass_session
def verify(
    session: Session,
    paths: tuple[Path, ...],
    csv: Path | None,
    report: Path | None,
    case: str | None,
    examiner: str | None,
    signing_key: Path | None,
    limit: float | None,
    overwrite: bool,
) -> None:
    """Say who each file was issued to.

    Folders are searched. The files are only ever read.
    """
    from studio.reporting.check import report_files
    from studio.reporting.signing import choose_key
    from studio.reporting.tables import write_csv
    from studio.tracing.result import FALSE_MATCH_LIMIT, Verdict

    case, examiner = (case or "").strip(), (examiner or "").strip()
    if report and not (case and examiner):
        raise click.UsageError("--report needs --case and --examiner.")
    if not report and (case or examiner or signing_key):
        raise click.UsageError("--case, --examiner and --signing-key go with --report.")
    outputs = [*([csv] if csv else []), *(report_files(report) if report else [])]
    if len({output.resolve() for output in outputs}) < len(outputs):
        raise click.UsageError("--csv names one of the report's files. Choose another name.")
    files = find_inputs(paths)
    check_outputs(outputs, files, overwrite)
    workspace = session.studio.workspace
    if report:  # A wrong key or passphrase should not come to light only after the whole batch.
        key = choose_key(workspace, examiner, signing_passphrase(workspace, examiner, signing_key), signing_key)

    results = _print_verdicts(session, files, limit or FALSE_MATCH_LIMIT)
    if csv:
        write_csv(results, csv, overwrite)
    if report:
        from studio.reporting.report import write_report

        with progress_bar(report.name) as progress:
            write_report(results, report, workspace, case, examiner, key, overwrite=overwrite, progress=progress)
    if outputs:
        say(f"Saved {', '.join(map(str, outputs))}.")
    if any(result.verdict is Verdict.UNUSABLE for result in results):
        sys.exit(1)


def _print_verdicts(session: Session, files: list[Path], limit: float) -> list[Verification]:
    from studio.cli.verdicts import VerdictTable
    from studio.models.parallel import side_by_side

    studio, table, results = session.studio, VerdictTable(session, [str(file) for file in files]), []

    def work(file: Path, progress: Progress) -> Verification:
        return studio.verify(file, limit=limit, progress=progress)

    with side_by_side([partial(work, file) for file in files]) as next_result:
        for number, file in enumerate(files, 1):
            with progress_bar(file.name, number, len(files)) as progress:
                results.append(next_result(progress))
            table.add(str(file), results[-1])
    table.explain()
    return results


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=INPUT)
@click.option("--bps", type=int, required=True, help="The rate to read at, in bits a second.")
@model_option
@pass_session
def extract(session: Session, paths: tuple[Path, ...], bps: int, model: str | None) -> None:
    """Print raw bits, with no verdict.

    They are read at the best offset. Unmarked audio gives bits too, so only `verify` says whether they mean anything.
    """

    def work(file: Path, progress: Progress) -> Outcome:
        bits = session.studio.extract(file, bps=bps, model=model).bits
        return {"bits": bits}, f"{file}: {bits}"

    run_batch(session, find_inputs(paths), work, "file")
