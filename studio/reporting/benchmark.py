"""A benchmark's figures as Markdown, CSV, JSON and plots."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.results import WHOLE_CORPUS, Benchmark, Row
from studio.evaluation.bench.suites import SUITES
from studio.files import refuse_existing, whole_file, write_whole
from studio.reporting.tables import write_rows

_FORMATS = ("json", "csv", "md", "png", "svg")
_COLUMNS = ("corpus", "condition", "measure", "value", "low", "high", "trials", "files", "count", "paper", "source")
INTERVALS = "Intervals are 95%, and allow for trials that share a file."


def benchmark_files(suite: str, folder: Path) -> list[Path]:
    return [folder / f"{suite}.{suffix}" for suffix in _FORMATS]


def write_benchmark(result: Benchmark, folder: Path, overwrite: bool = False) -> list[Path]:
    """Save every format in `folder`, named for the suite."""
    from studio.reporting.benchmark_plot import plot

    files = json_file, csv_file, markdown_file, *pictures = benchmark_files(result.suite, folder)
    if not overwrite:
        for file in files:
            refuse_existing(file)
    write_rows(_COLUMNS, _records(result), csv_file, overwrite)
    for file, text in ((json_file, json.dumps(result.to_json(), indent=2)), (markdown_file, _markdown(result))):
        write_whole(file, (text + "\n").encode(errors="backslashreplace"), overwrite=overwrite)
    figure = plot(result, WHOLE_CORPUS)
    title = f"{SUITES[result.suite].title}: {result.model}, trials: {result.trials}"
    figure.suptitle(title, x=0.01, ha="left", size=10, parse_math=False)
    for file in pictures:
        with whole_file(file, overwrite=overwrite) as draft:
            figure.savefig(draft, format=file.suffix[1:], dpi=150)
    return files


def method(result: Benchmark) -> str:
    """How the figures came about, in a few sentences."""
    sentences = [
        f"{result.model} ({result.model_id}) at {', '.join(map(str, result.bps))} bps, on {result.data}.",
        f"Trials: {result.trials}, on {result.files} file{'s' * (result.files > 1)}, "
        f"of {result.clip_s:.1f} s on average; seed {result.seed}.",
    ]
    if result.attack_files:
        sentences.append(f"Music and rooms: {', '.join(Path(file).name for file in result.attack_files)}.")
    if result.refused:
        sentences.append(f"Clips that failed their read-back, and are in no figure: {result.refused}.")
    sentences.append(f"Run in {result.elapsed_s:.0f} s on {result.hardware}.")
    return " ".join(sentences)


def grid(result: Benchmark, corpus: str, *, brief: bool = False) -> list[list[str]]:
    """Headings and rows of text. A `brief` one gives intervals and the papers' figures for the main measures only."""
    suite, rows = SUITES[result.suite], result.rows_of(corpus)
    columns = [["Condition", *(row.condition.title for row in rows)], ["Trials", *(str(row.trials) for row in rows)]]
    for name in suite.measures:
        measure = MEASURES[name]
        columns.append([measure.label, *(_cell(row, name, name in suite.plotted or not brief) for row in rows)])
        if (suite.features(name) or not brief) and any(name in row.paper for row in rows):
            columns.append(["Paper", *(measure.number(row.paper.get(name)) for row in rows)])
    if any(row.published for row in rows):
        columns.append(["The paper's system", *(row.source for row in rows)])
    return [list(cells) for cells in zip(*columns, strict=True)]


def _cell(row: Row, name: str, with_interval: bool) -> str:
    measure, figure = MEASURES[name], row.figures.get(name)
    if figure is None:
        return "n/a"
    interval = measure.interval(figure) if with_interval and not measure.tally else ""
    return measure.figure(figure) + (f" ({interval})" if interval else "")


def _records(result: Benchmark) -> Iterator[tuple[object, ...]]:
    for row in result.rows:
        for name, figure in row.figures.items():
            ours = (figure.value, figure.low, figure.high, figure.trials, figure.files, figure.count)
            theirs = (row.paper[name], row.source) if name in row.paper else (None, None)
            yield row.corpus, row.condition.title, name, *ours, *theirs


def _markdown(result: Benchmark) -> str:
    suite = SUITES[result.suite]
    parts = [f"# {suite.title}", suite.description, _escape(method(result)), f"{INTERVALS} {suite.remark}".strip()]
    parts += [f"![{suite.title}]({result.suite}.png)"]
    parts += ["\n".join(f"- **{MEASURES[name].label}**: {MEASURES[name].description}" for name in suite.measures)]
    for corpus in result.corpora:
        parts += [f"## {'All files' if corpus == WHOLE_CORPUS else _escape(corpus)}", _table(grid(result, corpus))]
    rows, headline = result.rows_of(WHOLE_CORPUS), suite.measures[0]
    if sources := list(dict.fromkeys(entry.source for row in rows for entry in row.published)):
        lines = [["Condition", *sources]]
        for row in rows:
            values = {entry.source: entry.values.get(headline) for entry in row.published}
            lines.append([row.condition.title, *(MEASURES[headline].number(values.get(name)) for name in sources)])
        parts += [f"## {MEASURES[headline].label} of every published system", _table(lines)]
    if result.skipped:
        parts += ["## Skipped files", _table([("File", "Reason"), *result.skipped.items()])]
    return "\n\n".join(parts)


def _table(lines: Sequence[Iterable[str]]) -> str:
    head, *body = [[_escape(cell) for cell in line] for line in lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in [head, ["---"] * len(head), *body])


def _escape(text: str) -> str:
    """Names of files and folders stay text, on one line."""
    return re.sub(r"[\\`*_\[\]<>|&#$~]", r"\\\g<0>", " ".join(text.split()))
