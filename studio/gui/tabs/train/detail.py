"""The chosen run: where it stands, its buttons, its curves and its sample."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QProgressBar, QStackedWidget

from studio.evaluation.metrics import METRICS
from studio.gui.lanes.deck import Deck
from studio.gui.tabs.train.curves import Curve
from studio.gui.tabs.train.form import STAGES
from studio.gui.widgets.controls import Button, ElidedLabel, Glyph, Label, choice, tip
from studio.gui.widgets.layout import Group, Panel, column, row
from studio.gui.wording import ACC_TIP
from studio.training.events import duration
from studio.training.follow import RunState, Status

LOOKS = {
    Status.STARTING: ("play", "muted"),
    Status.RUNNING: ("play", "accent"),
    Status.STOPPING: ("pause", "accent"),
    Status.STOPPED: ("pause", "muted"),
    Status.INTERRUPTED: ("content_mismatch", "warn"),
    Status.FAILED: ("unusable", "bad"),
    Status.DONE: ("traced", "good"),
}
"""Each status's icon and tone."""
_BAR_STEPS = 1000
_SENTENCES = {
    Status.STARTING: "Loading the networks and listing the corpus…",
    Status.STOPPING: "Finishing this step, and saving a checkpoint…",
    Status.INTERRUPTED: "The process ended without a word: it was killed, perhaps for lack of memory, or the computer "
    "went off. Resume goes on from the last checkpoint.",
}


class RunDetail(Group):
    def __init__(
        self, deck: Deck, stop: Callable[[], object], resume: Callable[[], object], use: Callable[[], object]
    ) -> None:
        super().__init__()
        self.state: RunState | None = None
        self._glyph, self._name, self._recipe = Glyph(20), ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.standing = Label(wrap=True).selectable()
        self._bar = QProgressBar(maximum=_BAR_STEPS, textVisible=False)
        self._bar.setAccessibleName("The run's progress")
        self.stop_button = Button("Stop", stop, icon="pause", explanation="Save a checkpoint, and end the process")
        self.resume_button = Button("Resume", resume, icon="play", explanation="Go on from the last checkpoint")
        self.use_button = Button(
            "Use this model", use, role="primary", explanation="Choose the finished model in Studio and Compare"
        )
        self.phase = choice("Phase shown", explanation="The part of the run that the curves show")
        self.phase.setFixedWidth(116)
        self.phase.currentIndexChanged.connect(self._show_curves)
        loss_tip = "What training lowers. Each phase has a loss of its own, so compare only within one."
        pesq_tip = f"{METRICS['pesq'].description} One clip shows the trend; a benchmark gives the model's figure."
        self.curves = {
            "loss": Curve("Loss", "loss", "{:.4g}", "Training batches; lower is better", loss_tip),
            "acc": Curve("ACC", "acc", "{:.1%}", "Line: training batches. Dots: the sample", ACC_TIP, (0.5, 1)),
            "pesq": Curve("PESQ", "pesq", "{:.2f}", "The sample against the natural clip", pesq_tip, (2, 4)),
        }
        buttons = row(self.stop_button, self.resume_button, self.use_button)
        title = row(self._glyph, self._name, (self._recipe, 1), buttons)
        head = Panel(column(title, row((self.standing, 1), self.phase), self._bar, gap=6, margin=10))
        advice = Label("A sample to hear comes with the first dot on the curves.", "muted")
        advice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        sample = QStackedWidget()
        sample.addWidget(Panel(column(advice)))
        sample.addWidget(deck)
        deck.changed.connect(lambda: sample.setCurrentIndex(int(bool(deck.lanes))))
        self.setLayout(column(head, (row(*((curve, 1) for curve in self.curves.values())), 1), (sample, 1)))

    def show_run(self, state: RunState) -> None:
        earlier, self.state = self.state, state
        self._glyph.show_icon(*LOOKS[state.status])
        self._name.setText(state.path.name)
        self._name.setToolTip(tip(str(state.path)))
        self._recipe.setText(_recipe(state))
        self.standing.setText(_standing(state))
        self._bar.setValue(round(state.share * _BAR_STEPS))
        self.stop_button.setEnabled(state.status is Status.RUNNING)
        self.resume_button.setEnabled(state.status in (Status.STOPPED, Status.INTERRUPTED, Status.FAILED))
        self.use_button.setEnabled(state.status is Status.DONE)
        if earlier is None or earlier.phases != state.phases:
            self.phase.clear()
            self.phase.addItem("Whole run", None)
            for name in state.phases:
                self.phase.addItem(name, name)
        self.phase.setEnabled(len(state.phases) > 1)
        self._show_curves()

    @Slot()
    def _show_curves(self) -> None:
        if self.state:
            for curve in self.curves.values():
                curve.show_run(self.state, self.phase.currentData())


def _recipe(state: RunState) -> str:
    if (config := state.config) is None:
        return ""
    parent = f", from {config.start_from}" if config.start_from else ""
    return f"{STAGES.get(config.stage, config.stage)} of {config.scheme}-{config.vocoder} on {config.data.name}{parent}"


def _standing(state: RunState) -> str:
    if state.status is Status.DONE:
        return f"Finished. The model is installed as {state.model}."
    if state.status is not Status.RUNNING:
        return _SENTENCES.get(state.status, state.message)
    names = list(state.phases)
    place = f" (phase {names.index(state.phase) + 1} of {len(names)})" if len(names) > 1 else ""
    scope = "" if state.phase == names[-1] else " in this phase"
    left = "" if state.left_s is None else f", about {duration(state.left_s)} left{scope}"
    return f"Training {state.phase}{place}: step {state.step:,} of {state.phases[state.phase]:,}{left}."
