"""ACC over the whole range of one setting. Free of Qt."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

from studio.api import Studio
from studio.attacks.catalogue import ATTACKS, Parameter
from studio.errors import AudioError, UsageError
from studio.files import whole_file
from studio.gui.rack.slider_scale import spread
from studio.gui.rack.state import Setup
from studio.gui.tabs.studio.take import attack
from studio.issuing.clip import Clip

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

    def measure(self, studio: Studio, value: float) -> float | None:
        """None where the rack cannot take the value, as when it would cut the whole clip away."""
        try:
            return attack(studio, self.clip, self._at(value))[1].acc
        except (AudioError, UsageError):
            return None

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
