"""A blind ABX listening test. Free of Qt."""

import math
import random

SIGNIFICANCE = 0.05


class AbxTest:
    """In each round X is lane A or lane B, by a fair coin, and the listener says which.

    The number of rounds is fixed in advance and the score is withheld until the end, because stopping while ahead
    would make the p-value wrong.
    """

    def __init__(self, lane_a: int, lane_b: int, rounds: int, chance: random.Random | None = None) -> None:
        self.lane_a, self.lane_b = lane_a, lane_b
        chance = chance or random.SystemRandom()
        self._truths = [chance.choice((lane_a, lane_b)) for _ in range(rounds)]
        self._answers: list[int] = []

    @property
    def rounds(self) -> int:
        return len(self._truths)

    @property
    def answered(self) -> int:
        return len(self._answers)

    @property
    def finished(self) -> bool:
        return self.answered == self.rounds

    @property
    def lane_x(self) -> int:
        return self._truths[self.answered]

    def answer(self, lane: int) -> None:
        self._answers.append(lane)

    @property
    def correct(self) -> int:
        return sum(answer == truth for answer, truth in zip(self._answers, self._truths, strict=True))

    @property
    def p_value(self) -> float:
        """The chance of this score or better by guessing: an exact one-sided binomial test."""
        return sum(math.comb(self.rounds, right) for right in range(self.correct, self.rounds + 1)) / 2**self.rounds

    def score(self) -> str:
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        return f"{self.correct} of {self.rounds} right, {p_value}"

    def conclusion(self) -> str:
        if self.p_value <= SIGNIFICANCE:
            return "Guessing seldom scores this well, so you can probably hear a difference."
        return "Guessing could score this well. That does not prove that the two sound the same."
