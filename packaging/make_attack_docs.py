"""Rewrite the tables in docs/attacks.md from the catalogue: python packaging/make_attack_docs.py"""

from itertools import groupby
from pathlib import Path

from studio.attacks.catalogue import ATTACKS, Parameter
from studio.attacks.presets import PRESETS

PAGE = Path(__file__).parents[1] / "docs" / "attacks.md"
START, END = "<!-- tables -->", "<!-- end of tables -->"


def setting(parameter: Parameter) -> str:
    if parameter.kind == "file":
        return f"`{parameter.name}` (optional)"
    return f"`{parameter.name}={parameter.default:g}` ({parameter.allowed})"


def tables() -> str:
    lines = []
    for group, attacks in groupby(ATTACKS.values(), lambda attack: attack.group):
        lines += [f"## {group}", "", "| Name | Settings: default (range) | What it does |", "|---|---|---|"]
        lines += [f"| `{a.name}` | {'<br>'.join(map(setting, a.parameters))} | {a.description} |" for a in attacks]
        lines += [""]
    lines += ["## Presets", "", "| Name | Title | Steps |", "|---|---|---|"]
    for name, preset in PRESETS.items():
        lines += [f"| `{name}` | {preset.title} | {', '.join(f'`{step}`' for step in preset.steps)} |"]
    return "\n".join(lines)


def current_page() -> str:
    text = PAGE.read_text(encoding="utf-8")
    return f"{text.partition(START)[0]}{START}\n{tables()}\n{END}{text.partition(END)[2]}"


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
