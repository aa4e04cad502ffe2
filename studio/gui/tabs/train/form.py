"""The row of settings that becomes a `trinimark train` command."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Slot

from studio.errors import UsageError
from studio.gui.file_chooser import ALL_FILES
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, choice, describe, line_edit, refill
from studio.gui.widgets.layout import Group, Panel, captioned, row, settings_row
from studio.gui.wording import BPS_TIP, rate_options
from studio.schemes.table import SCHEMES
from studio.training.config import presets_of

STAGES = {"all": "All stages", "vocoder": "Vocoder", "stage1": "Stage I", "stage2": "Stage II"}
STAGE_TIP = (
    "The vocoder learns to speak. Stage I trains the encoder and the decoder. Stage II tunes the vocoder to carry the "
    "mark, and needs a model to start from."
)
SETTINGS_TIP = "Choose a TOML file of settings that replace the preset's"


class RunForm(Panel):
    def __init__(self, page: Page, start: Callable[[], object]) -> None:
        super().__init__()
        self._page = page
        self.corpus = line_edit("Corpus", "A folder of speech", "Audio files in any layout; best, a folder a speaker")
        self.corpus.setText(str(page.context.settings.value("train/corpus", "")))
        self.corpus.setMinimumWidth(130)
        self.scheme = choice("Scheme", ((name, name) for name in SCHEMES))
        self.vocoder = choice("Vocoder", explanation="The network that turns a mel into speech")
        self.stage = choice("Stage", explanation=STAGE_TIP)
        self.preset = choice("Preset", explanation="How long and how large. “tiny” only shows that training works.")
        self.settings_file: Path | None = None
        self.settings_button = Button("Settings file", self._ask_for_settings, icon="file", role="flat")
        self.settings_button.setCheckable(True)
        self.start_from = choice("Start from", explanation="The model whose weights the run begins with")
        self.rate = choice("Rate", explanation=f"This scheme needs a model for each rate. {BPS_TIP}")
        self.vocoder_from = choice("Vocoder from", explanation="The model whose trained vocoder Stage II tunes")
        self.name = line_edit("Name", "automatic", "What the run and its model will be called")
        self.start_button = Button("Start", start, role="primary", explanation="Train in a process of its own")
        for field, width in ((self.vocoder, 160), (self.start_from, 160), (self.rate, 88), (self.name, 120)):
            field.setFixedWidth(width)
        self.vocoder_from.setFixedWidth(160)
        self._vocoder_from_field = Group(captioned("Vocoder from", self.vocoder_from))
        self._rate_field = Group(captioned("Rate", self.rate))
        browse = Button("Choose the corpus", page.browse, icon="folder", role="flat")
        layout = settings_row(
            (captioned("Corpus", row(self.corpus, browse, gap=2)), 1),
            captioned("Scheme", self.scheme),
            captioned("Vocoder", self.vocoder),
            self._rate_field,
            captioned("Stage", self.stage),
            captioned("Preset", row(self.preset, self.settings_button, gap=2)),
            captioned("Start from", self.start_from),
            self._vocoder_from_field,
            captioned("Name", self.name),
            captioned("", self.start_button),
        )
        self.setLayout(layout)

        self.scheme.currentIndexChanged.connect(self._follow_scheme)
        self.vocoder.currentIndexChanged.connect(self._list_models)
        self.stage.currentIndexChanged.connect(self._list_models)
        page.context.cards_listed.connect(self._list_models)
        self._follow_scheme()
        self._use_settings(None)

    @property
    def usual_name(self) -> str:
        return f"{self.scheme.currentData()}-{self.vocoder.currentData()}"

    @property
    def _pairs_models(self) -> bool:
        """A paper's Stage II joins one model's encoder and decoder, and so its rate, to any model's vocoder."""
        return self.stage.currentData() == "stage2" and SCHEMES[self.scheme.currentData()].from_paper

    def arguments(self) -> list[str]:
        corpus, parent = self.corpus.text().strip(), self.start_from.currentData()
        if not corpus:
            raise UsageError("Choose a folder of speech under Corpus first, or drop one here.")
        if self.stage.currentData() == "stage2" and not parent:
            raise UsageError("Stage II tunes a trained model. Choose one under Start from.")
        options = {
            "data": Path(corpus).expanduser(),
            "scheme": self.scheme.currentData(),
            "vocoder": self.vocoder.currentData(),
            "bps": None if self._pairs_models else self.rate.currentData(),
            "preset": self.preset.currentData(),
            "config": self.settings_file,
            "from": parent,
            "vocoder-from": self.vocoder_from.currentData() if self._pairs_models else None,
        }
        return [self.stage.currentData(), *(f"--{name}={value}" for name, value in options.items() if value)]

    def _ask_for_settings(self) -> None:
        """A second click forgets the file."""
        had_one = self.settings_file is not None
        self._use_settings(None)
        if not had_one:
            self._page.chooser.file("Training settings", ["TOML (*.toml)", ALL_FILES], self._use_settings)

    def _use_settings(self, path: Path | None) -> None:
        self.settings_file = path
        self.settings_button.setChecked(path is not None)
        describe(self.settings_button, "Settings file", f"Using {path}. Click to drop it." if path else SETTINGS_TIP)

    @Slot()
    def _follow_scheme(self) -> None:
        scheme = SCHEMES[self.scheme.currentData()]
        describe(self.scheme, "Scheme", scheme.description)
        refill(self.vocoder, ((name, name) for name in scheme.vocoders))
        stages = ("all", *scheme.stages) if len(scheme.stages) > 1 else scheme.stages
        refill(self.stage, ((STAGES.get(stage, stage), stage) for stage in stages))
        refill(self.preset, ((name, name) for name in presets_of(self.scheme.currentData())))
        refill(self.rate, rate_options(scheme.bps if scheme.from_paper else ()))
        self._list_models()

    @Slot()
    def _list_models(self) -> None:
        cards, pairs = self._page.context.cards, self._pairs_models
        fitting = [card for card in cards if card.vocoder == self.vocoder.currentData()]
        parents = [card for card in cards if card.scheme == self.scheme.currentData()] if pairs else fitting
        refill(self.start_from, [("Untrained weights", None), *((card.name, card.name) for card in parents)])
        donors = ((card.name, card.name) for card in fitting if card.has_trained_vocoder)
        refill(self.vocoder_from, [("The same model", None), *donors])
        self._rate_field.setVisible(self.rate.count() > 0 and not pairs)
        self._vocoder_from_field.setVisible(pairs)
