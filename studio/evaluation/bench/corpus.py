"""The speech that trials draw on. Files are read when drawn, so a corpus may be of any size."""

import mimetypes
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from numpy.random import Generator

from studio.audio.mono import to_mono
from studio.audio.read import find_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.errors import AudioError, UsageError
from studio.issuing.source import load_audio

SHORTEST_S = 2
_MOST_GROUPS = 12
"""More subfolders than this are taken for speakers, and are not reported one by one."""


@dataclass(frozen=True)
class Recording:
    file: Path
    group: str | None
    audio: Audio


class Corpus:
    def __init__(self, folder: Path | None, rng: Generator) -> None:
        if folder and not folder.is_dir():
            raise UsageError(f"There is no folder {folder}. Name a folder of speech.")
        self.name = str(folder) if folder else "the shipped samples"
        found = find_audio([folder]) if folder else sample_clips().values()
        files = [file for file in found if not _is_text(file)]
        if not files:
            raise UsageError(f"There is no audio in {folder}.")
        groups = {file: file.relative_to(folder).parts[0] for file in files if folder and file.parent != folder}
        self._groups = groups if 1 < len(set(groups.values())) <= _MOST_GROUPS else {}
        self._queue = deque(files[index] for index in rng.permutation(len(files)))
        self._rng = rng
        self.skipped: dict[str, str] = {}

    def draw(self, longest_s: float) -> Recording | None:
        """Mono speech from the next file, or None if that is skipped. No file comes twice before all have come once."""
        if not self._queue:
            reason = next(iter(self.skipped.values()))
            raise AudioError(f"None of the {len(self.skipped)} files in {self.name} can be used. The first: {reason}")
        file = self._queue.popleft()
        try:
            audio = self._excerpt(load_audio(file), longest_s)
        except AudioError as error:
            self.skipped[str(file)] = str(error)
            return None
        self._queue.append(file)
        return Recording(file, self._groups.get(file), audio)

    def _excerpt(self, audio: Audio, longest_s: float) -> Audio:
        if audio.duration_s < SHORTEST_S:
            raise AudioError(f"It lasts {audio.duration_s:.1f} s, and a trial needs {SHORTEST_S} s.")
        length = min(audio.length, round(longest_s * audio.rate))
        start = self._rng.integers(audio.length - length + 1)
        return load_audio(Audio(to_mono(Audio(audio.samples[:, start : start + length], audio.rate)), audio.rate))


def _is_text(file: Path) -> bool:
    """Corpora keep their transcripts beside the audio."""
    return (mimetypes.guess_type(f"name{file.suffix}")[0] or "").startswith(("text/", "application/json"))
