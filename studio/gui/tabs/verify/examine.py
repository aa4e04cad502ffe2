"""The Verify tab's work, free of Qt: verdicts for files and selections."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from studio.api import Studio
from studio.audio.read import AudioFile
from studio.audio.resample import fit_length, resample
from studio.audio.sound import Audio
from studio.errors import AudioError, UsageError
from studio.gui.wording import clock
from studio.progress import Progress
from studio.sameness import FileState, file_state
from studio.tracing.result import Segment, Verification

LONGEST_SELECTION_S = 600


@dataclass(frozen=True)
class Finding:
    """A row of the table."""

    path: Path
    result: Verification
    state_when_examined: FileState | None
    selection: tuple[float, float] | None = None
    whole: Verification | None = None
    """For a selection: the result for the file that it lies in."""

    @property
    def file_result(self) -> Verification:
        return self.whole or self.result

    @property
    def name(self) -> str:
        return self.path.name + _selection_suffix(self.selection)

    def check_unchanged(self) -> None:
        if file_state(self.path) != self.state_when_examined:
            raise AudioError(f"{self.path.name} has changed or moved since it was verified. Drop it here again.")


def examine_file(studio: Studio, path: Path, progress: Progress) -> Finding:
    state = file_state(path)
    return Finding(path, studio.verify(path, progress=progress), state)


def examine_selection(studio: Studio, whole: Finding, selection: tuple[float, float], progress: Progress) -> Finding:
    """The verdict for part of a file. Its spans count from the start of the file, and its hash is the whole file's."""
    start_s, end_s = selection
    if end_s - start_s > LONGEST_SELECTION_S:
        raise UsageError(f"Select at most {LONGEST_SELECTION_S // 60} minutes to verify on their own.")
    whole.check_unchanged()
    numbers = [number for number, track in enumerate(whole.file_result.tracks) if track.duration_s > start_s] or [0]
    parts = [_excerpt(whole.path, number, selection, progress) for number in numbers]
    sounds = [resample(part.samples, part.rate, parts[0].rate) for part in parts]
    length = max(sound.shape[1] for sound in sounds)
    # All tracks as the channels of one sound, so that they share one false-match budget.
    joined = Audio(np.concatenate([fit_length(sound, length) for sound in sounds]), parts[0].rate)
    result = studio.verify(joined, audit=False, progress=progress)
    lanes = [(number, channel) for number, part in zip(numbers, parts, strict=True) for channel in range(part.channels)]

    def in_file(span: Segment) -> Segment:
        track, channel = lanes[span.channel]
        return replace(span, start_s=span.start_s + start_s, end_s=span.end_s + start_s, track=track, channel=channel)

    result = replace(
        result,
        file=f"{whole.path}{_selection_suffix(selection)}",
        sha256=whole.file_result.sha256,
        format=whole.file_result.format,
        damage=whole.file_result.damage,
        start_s=start_s,
        tracks=tuple(
            replace(track, duration_s=max(0, min(track.duration_s, end_s) - start_s))
            for track in whole.file_result.tracks
        ),
        segments=tuple(map(in_file, result.segments)),
    )
    studio.log_verification(result)
    return Finding(whole.path, result, whole.state_when_examined, selection, whole.file_result)


def _excerpt(path: Path, track: int, selection: tuple[float, float], progress: Progress) -> Audio:
    pieces, position = [], 0
    with AudioFile(path, track) as file:
        first, last = (round(time_s * file.rate) for time_s in selection)
        for block in file.blocks():
            progress(0)
            pieces.append(block[:, max(0, first - position) : last - position].copy())
            position += block.shape[1]
            if position >= last:
                break
    return Audio(np.concatenate(pieces, axis=1), file.rate)


def _selection_suffix(selection: tuple[float, float] | None) -> str:
    return f" [{clock(selection[0])} to {clock(selection[1])}]" if selection else ""
