"""What the user has asked to issue. Free of Qt."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.audio.read import AudioFile
from studio.audio.sound import Audio
from studio.errors import AudioError

LONGEST_SOURCE_S = 600
"""Every lane is held in memory and recomputed as a slider moves."""


@dataclass(frozen=True)
class Source:
    title: str
    content: Path | Audio

    @property
    def files(self) -> list[Path]:
        return [self.content] if isinstance(self.content, Path) else []

    @property
    def stem(self) -> str:
        """What saved files are named after."""
        return self.content.stem if isinstance(self.content, Path) else "speech"

    @property
    def is_mel(self) -> bool:
        return any(path.suffix.lower() == ".npy" for path in self.files)

    def read(self) -> tuple[Audio, str | None]:
        """The sound, and a sentence if only part of its file could be read."""
        if self.is_mel:
            raise AudioError(
                "A mel spectrogram holds no sound. Use Synthesize on the Studio tab, or choose a recording."
            )
        if isinstance(self.content, Audio):
            self._check_length(self.content.duration_s)
            return self.content, None
        with AudioFile(self.content) as file:
            return file.load(self._check_length), file.damage

    def _check_length(self, duration_s: float) -> None:
        if duration_s > LONGEST_SOURCE_S + 1:
            raise AudioError(
                f"{self.title} is longer than the {LONGEST_SOURCE_S // 60} minutes that this tab can hold. "
                "Use a part of it, or the commands “trinimark synth” and “trinimark mark”."
            )


@dataclass(frozen=True)
class Request:
    source: Source
    user: str
    model: str | None
    rates_bps: tuple[int, ...]
    note: str | None

    def options(self) -> dict[str, Any]:
        """The arguments of `Studio.synthesize` and `Studio.mark`, at the first rate."""
        return {"user": self.user, "bps": self.rates_bps[0], "model": self.model, "note": self.note}
