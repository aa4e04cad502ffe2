"""The Verify tab's work, free of Qt: verdicts for files and selections, and the timeline behind one."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from studio.api import Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.peaks import spool_tracks
from studio.audio.read import AudioFile, read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio, Samples
from studio.audio.write import write_audio
from studio.errors import AudioError, UsageError
from studio.gui.lanes.content import MOST_LANES, Lane, Span
from studio.gui.wording import VERDICTS, clock
from studio.progress import Progress
from studio.tracing.result import Segment, Verdict, Verification

LONGEST_SELECTION_S = 600


@dataclass(frozen=True)
class Finding:
    """A row of the table."""

    path: Path
    result: Verification
    stamp: tuple[int, int] | None
    """The file's size and time when it was examined."""
    selection: tuple[float, float] | None = None

    @property
    def name(self) -> str:
        return self.path.name + _selection_suffix(self.selection)


def examine_file(studio: Studio, path: Path, progress: Progress) -> Finding:
    stamp = _stamp(path)
    return Finding(path, studio.verify(path, progress=progress), stamp)


def examine_selection(studio: Studio, whole: Finding, selection: tuple[float, float], progress: Progress) -> Finding:
    """The verdict for part of a file. Its spans count from the start of the file, and its hash is the whole file's."""
    start_s, end_s = selection
    if end_s - start_s > LONGEST_SELECTION_S:
        raise UsageError(f"Select at most {LONGEST_SELECTION_S // 60} minutes to verify on their own.")
    pieces, position = [], 0
    with _reopen(whole) as file:
        first, last = round(start_s * file.rate), round(end_s * file.rate)
        for block in file.blocks():
            progress(0)
            pieces.append(block[:, max(0, first - position) : last - position].copy())
            position += block.shape[1]
            if position >= last:
                break
    result = studio.verify(Audio(np.concatenate(pieces, axis=1), file.rate), audit=False, progress=progress)
    result = replace(
        result,
        file=f"{whole.path}{_selection_suffix(selection)}",
        sha256=whole.result.sha256,
        format=whole.result.format,
        damage=whole.result.damage,
        segments=tuple(replace(s, start_s=s.start_s + start_s, end_s=s.end_s + start_s) for s in result.segments),
    )
    studio.log_verification(result)
    return Finding(whole.path, result, whole.stamp, selection)


def timeline(finding: Finding, progress: Progress) -> list[Lane]:
    """A lane a channel, labelled with who is where. Of many channels, those with a mark come first."""
    segments = finding.result.segments
    marked = {segment.channel for segment in segments}
    with _reopen(finding) as file:
        channels = sorted(sorted(range(file.channels), key=lambda channel: channel not in marked)[:MOST_LANES])
        expected, seen = (finding.result.duration_s or 0) * file.rate + 1, 0

        def watch(block: Samples) -> Samples:
            nonlocal seen
            seen += block.shape[1]
            progress(min(1, seen / expected))
            return block[channels]

        tracks = spool_tracks(map(watch, file.blocks()), file.rate, len(channels))
    return [
        Lane(
            channel_name(channel, file.channels),
            track,
            f"channel {channel}" if file.channels == 2 else "",
            spans=tuple(
                Span(segment.start_s, segment.end_s, segment_label(segment), VERDICTS[segment.verdict].tone)
                for segment in segments
                if segment.channel == channel
            ),
        )
        for channel, track in zip(channels, tracks, strict=True)
    ]


def channel_name(channel: int, channels: int) -> str:
    return ("Left", "Right")[channel] if channels == 2 else f"Channel {channel}"


def segment_label(segment: Segment) -> str:
    if segment.verdict is Verdict.TRACED:
        return f"Traced to {segment.user}"
    if segment.verdict is Verdict.CONTENT_MISMATCH:
        return f"Content mismatch: no evidence against the tag's owner, {segment.user}"
    return VERDICTS[segment.verdict].title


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


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _reopen(finding: Finding) -> AudioFile:
    if _stamp(finding.path) != finding.stamp:
        raise AudioError(f"{finding.path.name} has changed or moved since it was verified. Drop it here again.")
    return AudioFile(finding.path)
