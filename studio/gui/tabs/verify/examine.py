"""The Verify tab's work, free of Qt: verdicts for files and selections, and the timeline behind one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from studio.api import Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.peaks import Track, spool_tracks
from studio.audio.read import AudioFile, read_audio
from studio.audio.resample import fit_length, resample, resample_blocks
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio, Samples
from studio.audio.write import write_audio
from studio.errors import AudioError, UsageError
from studio.gui.lanes.content import MOST_LANES, Lane, Span
from studio.gui.wording import VERDICTS, clock
from studio.progress import Progress
from studio.reporting.timeline import Line, lines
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


def examine_file(studio: Studio, path: Path, progress: Progress) -> Finding:
    state = file_state(path)
    return Finding(path, studio.verify(path, progress=progress), state)


def examine_selection(studio: Studio, whole: Finding, selection: tuple[float, float], progress: Progress) -> Finding:
    """The verdict for part of a file. Its spans count from the start of the file, and its hash is the whole file's."""
    start_s, end_s = selection
    if end_s - start_s > LONGEST_SELECTION_S:
        raise UsageError(f"Select at most {LONGEST_SELECTION_S // 60} minutes to verify on their own.")
    _check_unchanged(whole)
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


def timeline(finding: Finding, progress: Progress) -> list[Lane]:
    """A lane a channel of each track, labelled with who is where. Of many, those with a mark come first."""
    _check_unchanged(finding)
    result, tracks = finding.result, finding.file_result.tracks
    marked = {(segment.track, segment.channel) for segment in result.segments}
    every = [(n, channel) for n, track in enumerate(tracks) if track.duration_s for channel in range(track.channels)]
    shown = sorted(sorted(every, key=lambda lane: lane not in marked)[:MOST_LANES])
    numbers = sorted({number for number, _ in shown})
    expected_s, seen_s = sum(tracks[number].duration_s for number in numbers), 0.0

    def blocks(file: AudioFile, channels: list[int]) -> Iterator[Samples]:
        nonlocal seen_s
        for block in file.blocks():
            seen_s += block.shape[1] / file.rate
            progress(min(1, seen_s / expected_s))
            yield block[channels]

    waves: list[Track] = []
    for number in numbers:
        channels = [channel for track, channel in shown if track == number]
        with AudioFile(finding.path, number) as file:
            rate = waves[0].rate if waves else file.rate
            waves += spool_tracks(resample_blocks(blocks(file, channels), file.rate, rate), rate, len(channels))
    spans = [((line.track, line.channel), _span(line)) for line in lines(result) if line.segment or line.is_edit]
    return [
        Lane(_title(result, *lane), wave, _caption(result, *lane), spans=tuple(s for at, s in spans if at == lane))
        for lane, wave in zip(shown, waves, strict=True)
    ]


def _title(result: Verification, track: int, channel: int) -> str:
    if len(result.tracks) > 1:
        return f"Track {track}"
    return ("Left", "Right")[channel] if result.tracks[track].channels == 2 else f"Channel {channel}"


def _caption(result: Verification, track: int, channel: int) -> str:
    channels = result.tracks[track].channels
    return f"channel {channel}" if channels == 2 or (channels > 1 and len(result.tracks) > 1) else ""


def _span(line: Line) -> Span:
    if line.segment is None:
        return Span(line.start_s, line.end_s, line.text.partition(":")[0], "warn")
    return Span(line.start_s, line.end_s, line.text, VERDICTS[line.segment.verdict].tone)


def make_samples(studio: Studio, user: str, folder: Path) -> list[Path]:
    """Files to try Verify on: a damaged copy of a clip issued to `user`, a splice of it, and unmarked speech."""
    issued_from, unmarked = list(sample_clips().values())[:2]
    clip = studio.synthesize(issued_from, user=user).audio
    other = read_audio(unmarked)
    filler = studio.synthesize_plain(other).samples
    middle = filler.shape[1] // 2
    splice = np.concatenate([filler[:, :middle], clip.samples[:, : 4 * clip.rate], filler[:, middle:]], axis=1)
    sounds = {
        "noisy copy.wav": apply_chain(clip, [parse_step("noise:snr_db=10"), parse_step("mp3:kbps=32")]),
        "spliced into other speech.wav": Audio(splice, clip.rate),
        "unmarked speech.wav": other,
    }
    for name, audio in sounds.items():
        write_audio(audio, folder / name)
    return [folder / name for name in sounds]


def _selection_suffix(selection: tuple[float, float] | None) -> str:
    return f" [{clock(selection[0])} to {clock(selection[1])}]" if selection else ""


def _check_unchanged(finding: Finding) -> None:
    if file_state(finding.path) != finding.state_when_examined:
        raise AudioError(f"{finding.path.name} has changed or moved since it was verified. Drop it here again.")
