"""What linked lanes share: the span in view, the selection and the playhead."""

from dataclasses import dataclass

SHORTEST_VIEW_S = 0.002


@dataclass
class Viewport:
    duration_s: float = 1.0
    start_s: float = 0.0
    end_s: float = 1.0
    playhead_s: float = 0.0
    selection: tuple[float, float] | None = None

    @property
    def width_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def shows_all(self) -> bool:
        return self.width_s >= self.duration_s - 1e-9

    @property
    def play_span(self) -> tuple[float, float]:
        return self.selection or (0.0, self.duration_s)

    def set_duration(self, duration_s: float) -> None:
        """Keeps the zoom, the selection and the playhead, as far as they still fit."""
        showed_all = self.shows_all
        self.duration_s = max(duration_s, SHORTEST_VIEW_S)
        self.show(self.start_s, self.duration_s if showed_all else self.width_s)
        self.playhead_s = self.clamp(self.playhead_s)
        if self.selection:
            self.select(*self.selection)

    def show(self, start_s: float, width_s: float) -> None:
        width_s = self._allowed(width_s)
        self.start_s = min(max(start_s, 0.0), self.duration_s - width_s)
        self.end_s = self.start_s + width_s

    def zoom(self, factor: float, anchor_s: float) -> None:
        """Magnify by `factor`, keeping `anchor_s` where it is on the screen."""
        width_s = self._allowed(self.width_s / factor)
        self.show(anchor_s - (anchor_s - self.start_s) * width_s / self.width_s, width_s)

    def reveal(self, time_s: float) -> bool:
        """Turn the page if `time_s` is out of view, and say whether it was."""
        hidden = not self.start_s <= time_s <= self.end_s
        if hidden:
            self.show(time_s, self.width_s)
        return hidden

    def select(self, one_s: float, other_s: float) -> None:
        start_s, end_s = sorted((self.clamp(one_s), self.clamp(other_s)))
        self.selection = (start_s, end_s) if end_s > start_s else None

    def clamp(self, time_s: float) -> float:
        return min(max(time_s, 0.0), self.duration_s)

    def _allowed(self, width_s: float) -> float:
        return min(max(width_s, SHORTEST_VIEW_S), self.duration_s)
