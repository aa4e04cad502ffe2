"""The figures that the TriniMark and GROOT papers print, looked up by our own conditions."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from studio.evaluation.bench.measures import MEASURES
from studio.evaluation.bench.results import Published
from studio.models.card import Card

_FOLDER_WORDS = {"LJSpeech": "ljspeech", "LibriTTS": "libritts", "LibriSpeech": "librispeech", "AISHELL-3": "aishell"}


def published(condition: str, path: str, card: Card, measures: Sequence[str]) -> tuple[Published, ...]:
    """One entry for each system: on the corpus that `path` names if there is one, else on the first that it has.

    First comes the card's own scheme and vocoder, and failing that the best of TriniMark's in the headline measure.
    """
    letters = "".join(filter(str.isalnum, path.lower()))
    systems: dict[str, Published] = {}
    for entry in sorted(_table().get(condition, []), key=lambda entry: -letters.rfind(_FOLDER_WORDS[entry.corpus])):
        values = {name: entry.values[name] for name in measures if name in entry.values}
        systems.setdefault(entry.system, Published(entry.paper, entry.system, entry.corpus, values))

    def rank(entry: Published) -> tuple[bool, bool, bool, bool, float]:
        system = entry.system.lower()
        own = system.startswith(card.scheme)
        papers_own = entry.system.startswith(entry.paper)
        same_vocoder = card.vocoder.partition("-")[0] in system
        return own, own and same_vocoder, papers_own, entry.paper == "TriniMark", entry.values.get(measures[0], 0)

    return tuple(sorted(systems.values(), key=rank, reverse=True))


@cache
def _table() -> dict[str, list[Published]]:
    table = defaultdict(list)
    with Path(__file__).with_name("papers.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            values = {name: float(row[name]) for name in MEASURES if row.get(name)}
            table[row["condition"]].append(Published(row["paper"], row["system"], row["corpus"], values))
    return table
