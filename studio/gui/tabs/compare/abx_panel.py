"""The controls of the ABX test."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal, Slot

from studio.gui.lanes.deck import Deck
from studio.gui.tabs.compare.abx import AbxTest
from studio.gui.widgets.controls import Button, Label, choice
from studio.gui.widgets.layout import STRETCH, Group, Panel, captioned, column, row

ROUNDS = (8, 12, 16, 24)
INVITATION = "Can you hear a difference? In each round, X is secretly A or B."


class AbxPanel(Panel):
    running_changed = Signal(bool)

    def __init__(self, deck: Deck) -> None:
        super().__init__()
        self._deck = deck
        self.test: AbxTest | None = None
        self._titles: Sequence[str] = ()
        self._ready, self._obstacle = False, ""
        self.heading = Label("Blind test (ABX)", "heading")
        self.score = Label(role="title")
        self.message = Label(role="muted", wrap=True)
        self.lane_a, self.lane_b = choice("Lane A"), choice("Lane B")
        self.rounds = choice("Rounds", [(str(count), count) for count in ROUNDS], "More rounds give a surer answer")
        self.rounds.setCurrentIndex(1)
        self.start_button = Button("Start the test", self.start)
        choices = row(
            (captioned("A", self.lane_a), 1), (captioned("B", self.lane_b), 1), captioned("Rounds", self.rounds)
        )
        self._setup = Group(column(choices, self.start_button))

        self.listen_buttons = {name: Button(name, partial(self._listen, name), icon="play") for name in "AXB"}
        self.answer_buttons = {
            name: Button(f"X is {name}", partial(self._answer, name), role="primary") for name in "AB"
        }
        for name, button in self.listen_buttons.items():
            button.setAccessibleName(f"Play {name}")
        self._give_up = Button("Give up", self._end, role="slim")
        self._trial = Group(column(row(*self.listen_buttons.values()), row(*self.answer_buttons.values())))
        top = row(self.heading, STRETCH, self._give_up)
        self.setLayout(column(top, self.score, self.message, self._setup, self._trial, gap=6, margin=10))
        for box in (self.lane_a, self.lane_b):
            box.currentIndexChanged.connect(self._end)
        deck.changed.connect(self._allow_start)
        self._end()

    def offer(self, titles: Sequence[str]) -> None:
        """The lanes have changed, so a test of the old ones, running or finished, no longer counts."""
        if titles != self._titles:
            self._titles = titles
            for box, index in ((self.lane_a, len(titles) - 2), (self.lane_b, len(titles) - 1)):
                box.clear()
                box.addItems(list(titles))
                box.setCurrentIndex(index)
        self._ready = bool(titles)
        self._end()

    def withdraw(self, reason: str) -> None:
        """The lanes are about to change."""
        self._ready, self._obstacle = False, reason
        self._end()

    def start(self) -> None:
        self.test = AbxTest(self.lane_a.currentIndex(), self.lane_b.currentIndex(), self.rounds.currentData())
        self._show_running(True)
        self.message.setText(
            f"A is {self.lane_a.currentText()} and B is {self.lane_b.currentText()}. Listen, then answer."
        )
        self._begin_round(self.test)

    def _begin_round(self, test: AbxTest) -> None:
        self._deck.pause()
        self._deck.player.heard = test.lane_a
        self.heading.setText(f"Blind test: round {test.answered + 1} of {test.rounds}")
        self._allow_answers(False)

    def _lane(self, test: AbxTest, name: str) -> int:
        return {"A": test.lane_a, "B": test.lane_b, "X": test.lane_x}[name]

    def _listen(self, name: str) -> None:
        if self.test is None:
            return
        # Always from the start: a switch in mid-sound can be heard only if the lanes differ, which would give X away.
        self._deck.pause()
        self._deck.player.heard = self._lane(self.test, name)
        self._deck.play(from_start=True)
        if name == "X":
            self._allow_answers(True)

    def _answer(self, name: str) -> None:
        if (test := self.test) is None:
            return
        test.answer(self._lane(test, name))
        if not test.finished:
            self._begin_round(test)
            return
        self._end()
        self.score.setText(test.score())
        self.score.show()
        self.message.setText(test.conclusion())

    def _allow_answers(self, allowed: bool) -> None:
        for button in self.answer_buttons.values():
            button.setEnabled(allowed)

    @Slot()
    def _end(self) -> None:
        if self.test:
            self._deck.pause()
            self._deck.player.heard = self.test.lane_a
        self.test = None
        self.heading.setText("Blind test (ABX)")
        self._show_running(False)
        self._allow_start()

    def _show_running(self, running: bool) -> None:
        self.score.hide()
        self._setup.setVisible(not running)
        self._trial.setVisible(running)
        self._give_up.setVisible(running)
        self.running_changed.emit(running)

    @Slot()
    def _allow_start(self) -> None:
        different = self.lane_a.currentIndex() != self.lane_b.currentIndex()
        self.start_button.setEnabled(self._ready and different and self._deck.can_play)
        if self.test is None and self.score.isHidden():
            advice = (self._obstacle or INVITATION) if different else "Choose two different lanes."
            self.message.setText("The test needs a sound device." if self._deck.sound_problem else advice)
