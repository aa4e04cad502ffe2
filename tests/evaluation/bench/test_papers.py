import csv
from pathlib import Path
from types import SimpleNamespace

import pytest

from studio.evaluation.bench import papers
from studio.evaluation.bench.suites import SUITES

OURS = SimpleNamespace(scheme="keyed", vocoder="framegrad")


@pytest.mark.parametrize(
    ("condition", "path", "card", "source", "values"),
    [
        ("GN 5 dB", "voices", OURS, "TriniMark PriorGrad on LJSpeech", {"acc": 0.9142, "pesq": 2.1875}),
        ("Echo", "LJSpeech-1.1/wavs", OURS, "TriniMark WaveGrad on LJSpeech", {"acc": 0.9594, "pesq": 2.0976}),
        ("GN + PN", "ljspeech/libri_tts", OURS, "TriniMark PriorGrad on LibriTTS", {"acc": 0.9772, "pesq": 1.7866}),
        ("2000 bps", "ljspeech", OURS, "GROOT on AISHELL-3", {"acc": 0.9848, "pesq": 3.0379}),
        (
            "500 bps",
            "",
            SimpleNamespace(scheme="trinimark", vocoder="diffwave-small"),
            "TriniMark DiffWave on LJSpeech",
            {"acc": 0.8031, "pesq": 2.1151},
        ),
        ("GN 5 dB", "", SimpleNamespace(scheme="groot", vocoder="framegrad"), "GROOT on LibriTTS", {"acc": 0.9817}),
    ],
)
def test_a_row_is_compared_with_one_system_on_the_nearest_corpus(condition, path, card, source, values):
    first = papers.published(condition, path, card, ["acc", "pesq"])[0]
    assert (first.source, first.values) == (source, values)


def test_every_attack_has_the_papers_figures_and_no_table_lost_its_row():
    with Path(papers.__file__).with_name("papers.csv").open() as file:
        printed = {row["condition"] for row in csv.DictReader(file) if row["table"] in "345678"}
    attacks = {title for title in printed if not title.endswith("bps")} | {"Clean"}
    assert attacks == {condition.title for condition in SUITES["attacks"].chains}
