"""Rewrite the tables in docs/benchmarks.md from the suites: python packaging/make_bench_docs.py"""

import re
from pathlib import Path

from studio.evaluation.bench.conditions import CHANNEL_STEPS
from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.suites import SUITES

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def suites() -> list[str]:
    rows = [f"| `{name}` | {s.description} | {s.trials} | {s.clip_s:g} s |" for name, s in SUITES.items()]
    return ["| Suite | What it measures | Default trials | Longest clip |", "|---|---|---|---|", *rows]


def measures() -> list[str]:
    rows = [f"| {measure.label} | `{name}` | {measure.description} |" for name, measure in MEASURES.items()]
    return ["| Column | In JSON and CSV | Meaning |", "|---|---|---|", *rows]


def channels() -> list[str]:
    rows = [f"| {title} | {', '.join(f'`{step}`' for step in chain)} |" for title, chain in CHANNEL_STEPS.items()]
    return ["| Channel | Steps |", "|---|---|", *rows]


def current_page() -> str:
    text = PAGE.read_text(encoding="utf-8")
    for table in (suites, measures, channels):
        start, end = f"<!-- {table.__name__} -->", f"<!-- end of {table.__name__} -->"
        text = re.sub(f"{start}.*{end}", "\n".join([start, *table(), end]), text, flags=re.DOTALL)
    return text


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
