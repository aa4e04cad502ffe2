"""The row of settings over the Benchmark tab."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QSpinBox

from studio.evaluation.bench.results import MOST_TRIALS
from studio.evaluation.bench.suites import SUITES
from studio.gui.source.model_picker import ModelPicker
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, choice, describe, menu_button, refill, show_choice, tip
from studio.gui.widgets.layout import STRETCH, Group, Panel, captioned, row, settings_row
from studio.gui.wording import BPS_TIP, rate_options

FIRST_TRIALS = 12
_TRIALS_TIP = "Trials in all. A dozen give a first look; a share to be quoted needs 200."


class FolderPicker(Group):
    """A folder, or else something that comes with the studio."""

    def __init__(self, page: Page, caption: str, built_in: str, explanation: str, width: int) -> None:
        super().__init__()
        self._built_in, self._explanation = built_in, explanation
        self.button, self.menu = menu_button(caption)
        self.button.setFixedWidth(width)
        self.menu.addAction(built_in, lambda: self.choose(None))
        self.menu.addAction("A folder…", lambda: page.chooser.folder(f"{caption} for a benchmark", self.choose))
        self.setLayout(captioned(caption, self.button))
        self.choose(None)

    def choose(self, folder: Path | None) -> None:
        self.folder = folder
        show_choice(self.button, (folder.name or str(folder)) if folder else self._built_in)
        self.button.setToolTip(tip(str(folder or self._explanation)))

    @property
    def folders(self) -> list[Path]:
        return [self.folder] if self.folder and not self.isHidden() else []


class BenchmarkBar(Panel):
    def __init__(self, page: Page, *buttons: Button) -> None:
        super().__init__()
        self.suite = choice("Suite", [(suite.title, name) for name, suite in SUITES.items()], "What to measure")
        for index, suite in enumerate(SUITES.values()):
            self.suite.setItemData(index, tip(suite.description), Qt.ItemDataRole.ToolTipRole)
        self.speech = FolderPicker(page, "Speech", "The samples", "Its subfolders are also reported one by one.", 160)
        self.music = FolderPicker(page, "Music", "Built-in tune", "What is played under the speech", 120)
        self.rooms = FolderPicker(page, "Rooms", "Synthetic room", "Impulse responses, for reverberation", 130)
        self.model = ModelPicker(page.context)
        self.rate = choice("Rate", explanation=BPS_TIP)
        self.rate.setFixedWidth(96)
        self._rate_box = Group(captioned("Rate", self.rate))
        self.trials = QSpinBox(minimum=1, maximum=MOST_TRIALS, value=FIRST_TRIALS)
        self.trials.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.trials.setProperty("role", "field")
        self.trials.setFixedWidth(70)
        describe(self.trials, "Trials", _TRIALS_TIP)
        layout = settings_row(
            captioned("Suite", self.suite),
            self.speech,
            captioned("Model", self.model),
            captioned("Trials", self.trials),
            self._rate_box,
            self.music,
            self.rooms,
            STRETCH,
            captioned("", row(*buttons)),
        )
        self.setLayout(layout)
        self.suite.currentIndexChanged.connect(self._show_what_applies)
        self.model.currentIndexChanged.connect(self._list_rates)
        self._show_what_applies()

    def request(self) -> dict[str, Any]:
        """The arguments of `Studio.bench`."""
        card, bps = self.model.card, self.rate.currentData()
        return {
            "suite": self.suite.currentData(),
            "data": self.speech.folder,
            "model": card.name if card else None,
            "trials": self.trials.value(),
            "bps": [bps] if bps and not self._rate_box.isHidden() else [],
            "music": self.music.folders,
            "rooms": self.rooms.folders,
        }

    @Slot()
    def _show_what_applies(self) -> None:
        suite = SUITES[self.suite.currentData()]
        self._rate_box.setVisible(suite.one_rate)
        self.music.setVisible(suite.applies("music"))
        self.rooms.setVisible(suite.applies("reverb"))

    @Slot()
    def _list_rates(self) -> None:
        refill(self.rate, rate_options(self.model.card.bps if self.model.card else ()))
