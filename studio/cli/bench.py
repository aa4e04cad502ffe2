"""`bench`."""

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from studio.cli.batch import progress_bar
from studio.cli.options import model_option, overwrite_option
from studio.cli.session import Session, pass_session
from studio.cli.text import printable, say, table_row, width
from studio.evaluation.bench.results import Benchmark
from studio.evaluation.bench.suites import SUITES
from studio.outputs import check_outputs

_SUITES = "\n\n".join(f"{name}: {suite.description} [{suite.trials} trials]" for name, suite in SUITES.items())


@click.command(epilog=_SUITES)
@click.argument("suite", metavar="SUITE", type=click.Choice(list(SUITES)))
@click.option("--data", type=Path, metavar="DIR", help="A folder of speech.  [default: the shipped samples]")
@model_option
@click.option("--trials", type=int, metavar="N", help="Trials in all.  [default: see below]")
@click.option("--seed", type=int, help="Fixes the files, offsets and attacks, but never the keys.  [default: random]")
@click.option("--bps", type=int, multiple=True, help="The rate; capacity, collusion and false-matches take several.")
@click.option("--only", multiple=True, metavar="WORD", help="Only the attacks with this in their title; repeatable.")
@click.option("--music", type=Path, multiple=True, help="Music for channels; repeatable.  [default: a built-in tune]")
@click.option("--room", "rooms", type=Path, multiple=True, help="An impulse response for channels; repeatable.")
@click.option("-o", "--out", type=Path, metavar="DIR", help="Save SUITE.json, .csv, .md, .png and .svg here.")
@overwrite_option
@pass_session
def bench(session: Session, suite: str, out: Path | None, overwrite: bool, **options: Any) -> None:
    """Measure a model, beside the papers' figures.

    Every run has keys of its own. Your workspace is never used.
    """
    from studio.reporting.benchmark import benchmark_files, write_benchmark

    if out:
        check_outputs(benchmark_files(suite, out), [], overwrite)
    with progress_bar(suite) as progress:
        result = session.studio.bench(suite, progress=progress, **options)
    session.emit(result.to_json(), *_lines(result))
    for file, reason in result.skipped.items():
        say(f"Skipped {file}: {reason}")
    if out:
        say(f"Saved {', '.join(map(str, write_benchmark(result, out, overwrite)))}.")
    if result.skipped:
        sys.exit(1)


def _lines(result: Benchmark) -> Iterator[str]:
    from studio.reporting.benchmark import INTERVALS, grid, method

    for corpus in result.corpora:
        lines = grid(result, corpus, brief=True)
        if len(result.corpora) > 1:
            lines[0][0] = printable(corpus)
        widths = [max(map(width, cells)) for cells in zip(*lines, strict=True)]
        yield from (table_row(line, widths) for line in lines)
        yield ""
    yield from textwrap.wrap(f"{method(result)} {INTERVALS} {SUITES[result.suite].remark}", 110)
