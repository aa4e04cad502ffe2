"""Rewrite the docs' tables of attacks and benchmark suites from the code: python packaging/make_tables.py"""

from itertools import groupby
from pathlib import Path

from studio.attacks.catalogue import ATTACKS, Parameter
from studio.attacks.presets import PRESETS
from studio.evaluation.bench.conditions import CHANNEL_STEPS
from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.suites import SUITES

DOCS = Path(__file__).parents[1] / "docs"


def setting(parameter: Parameter) -> str:
    if parameter.kind == "file":
        return f"`{parameter.name}` (optional)"
    return f"`{parameter.name}={parameter.default:g}` ({parameter.allowed})"


def attacks() -> list[str]:
    lines = []
    for group, members in groupby(ATTACKS.values(), lambda attack: attack.group):
        lines += [f"## {group}", "", "| Name | Settings: default (range) | What it does |", "|---|---|---|"]
        lines += [f"| `{a.name}` | {'<br>'.join(map(setting, a.parameters))} | {a.description} |" for a in members]
        lines += [""]
    lines += ["## Presets", "", "| Name | Title | Steps |", "|---|---|---|"]
    for name, preset in PRESETS.items():
        lines += [f"| `{name}` | {preset.title} | {', '.join(f'`{step}`' for step in preset.steps)} |"]
    return lines


def suites() -> list[str]:
    rows = [f"| `{name}` | {s.description} | {s.trials} | {s.clip_s:g} s |" for name, s in SUITES.items()]
    return ["| Suite | What it measures | Default trials | Longest clip |", "|---|---|---|---|", *rows]


def measures() -> list[str]:
    rows = [f"| {measure.label} | `{name}` | {measure.description} |" for name, measure in MEASURES.items()]
    return ["| Column | In JSON and CSV | Meaning |", "|---|---|---|", *rows]


def channels() -> list[str]:
    rows = [f"| {title} | {', '.join(f'`{step}`' for step in chain)} |" for title, chain in CHANNEL_STEPS.items()]
    return ["| Channel | Steps |", "|---|---|", *rows]


TABLES = {DOCS / "attacks.md": [attacks], DOCS / "benchmarks.md": [suites, measures, channels]}


def current_text(page: Path) -> str:
    text = page.read_text(encoding="utf-8")
    for table in TABLES[page]:
        start, end = f"<!-- {table.__name__} -->", f"<!-- end of {table.__name__} -->"
        text = "\n".join([text.partition(start)[0] + start, *table(), end + text.partition(end)[2]])
    return text


if __name__ == "__main__":
    for page in TABLES:
        page.write_text(current_text(page), encoding="utf-8")
