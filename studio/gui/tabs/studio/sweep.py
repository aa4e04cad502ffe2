"""ACC over the whole range of one setting. Free of Qt."""

import csv
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from studio.api import Studio
from studio.attacks.catalogue import ATTACKS, Parameter
from studio.errors import AudioError, UsageError
from studio.files import whole_file
from studio.gui.rack.slider_scale import spread
from studio.gui.rack.state import Setup
from studio.gui.tabs.studio.take import attack
from studio.issuing.clip import Clip
from studio.progress import Progress, no_progress

POINTS = 17


@dataclass(eq=False)
class Sweep:
    clip: Clip
    setup: Setup
    key: int
    parameter: Parameter
    points: dict[float, float] = field(default_factory=dict)
    """ACC by value, as far as measured."""
    finished: bool = False

    @property
    def values(self) -> list[float]:
        return spread(self.parameter, POINTS)

    @property
    def title(self) -> str:
        unit = self.setup.unit(self.key)
        assert unit
        return ATTACKS[unit.step.name].title

    def holds_for(self, clip: Clip, setup: Setup) -> bool:
        """The curve stays true while nothing but the swept setting moves."""
        name, low = self.parameter.name, self.parameter.low
        return clip is self.clip and setup.with_value(self.key, name, low) == self.setup.with_value(self.key, name, low)

    def run(self, studio: Studio, on_point: Callable[[float, float], object], progress: Progress) -> None:
        """Give each value with its ACC, in order. One that the rack cannot take, as a cut of the whole, is left out."""
        from studio.models.parallel import side_by_side  # It imports torch.

        def measure(value: float, _: Progress) -> float | None:
            try:
                return attack(studio, self.clip, self._at(value))[1].acc
            except AudioError, UsageError:
                return None

        values = self.values
        with side_by_side([partial(measure, value) for value in values]) as next_acc:
            for done, value in enumerate(values):
                progress(done / len(values))
                if (acc := next_acc(no_progress)) is not None:
                    on_point(value, acc)

    def save(self, path: Path, overwrite: bool) -> None:
        """Each row holds what is needed to make its point again with `trinimark attack`."""
        record = self.clip.record
        with whole_file(path, overwrite=overwrite) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([self.parameter.name, "acc", "bps", "clip_id", "seed", "attacks"])
            for value, acc in self.points.items():
                chain = " | ".join(map(str, self._at(value).steps))
                writer.writerow([value, acc, record.bps, record.clip_id, self.setup.seed, chain])

    def _at(self, value: float) -> Setup:
        return self.setup.with_value(self.key, self.parameter.name, value)
