"""A verified file's waveforms, labelled with who is where. Free of Qt."""

from collections.abc import Iterator

from studio.audio.peaks import Waveform, spool_waveforms
from studio.audio.read import AudioFile
from studio.audio.resample import resample_blocks
from studio.audio.sound import Samples
from studio.gui.lanes.content import MOST_LANES, Lane, Span
from studio.gui.tabs.verify.examine import Finding
from studio.gui.wording import VERDICTS
from studio.progress import Progress
from studio.reporting.timeline import Line, lines
from studio.tracing.result import Verification


def read_lanes(finding: Finding, progress: Progress) -> list[Lane]:
    """A lane a channel of each track, labelled with who is where. Of many, those with a mark come first."""
    finding.check_unchanged()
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

    waves: list[Waveform] = []
    for number in numbers:
        channels = [channel for track, channel in shown if track == number]
        with AudioFile(finding.path, number) as file:
            rate = waves[0].rate if waves else file.rate
            waves += spool_waveforms(resample_blocks(blocks(file, channels), file.rate, rate), rate, len(channels))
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
