"""A result's timeline in words, the same for the window, the command line and the report."""

from dataclasses import dataclass

from studio.tracing.result import Segment, Verdict, Verification
from studio.tracing.timeline import Edit, EditKind, clip_end_s, edits, unmarked

_STAGES = {
    "faint": "found by a closer search for a faint mark",
    "speed": "found by searching playback speeds",
    "room": "found by undoing a room's echoes",
    "tracking": "found by following changes of timing",
    "envelope": "found in the envelope layer, which outlasts changes to the waveform",
}
"""The stages of `tracing.wider`."""


@dataclass(frozen=True)
class Line:
    """A span, a stretch with no mark, or an edit, which has no length."""

    track: int
    channel: int
    start_s: float
    end_s: float
    text: str
    detail: str = ""
    """For a span: its place in the issued clip, and how it was found."""
    segment: Segment | None = None

    @property
    def is_edit(self) -> bool:
        return self.segment is None and self.start_s == self.end_s


def lines(result: Verification) -> list[Line]:
    """Channel by channel, in order of time."""
    found = [Line(s.track, s.channel, s.start_s, s.end_s, span_title(s), span_detail(s), s) for s in result.segments]
    found += [Line(gap.track, gap.channel, gap.start_s, gap.end_s, "No mark found") for gap in unmarked(result)]
    found += [Line(edit.track, edit.channel, edit.at_s, edit.at_s, _edit_text(edit)) for edit in edits(result)]
    return sorted(found, key=lambda line: (line.track, line.channel, line.start_s, line.end_s))


def strongest_span(result: Verification) -> Segment | None:
    """The span that the result's model, clip, bits and bound describe."""
    leading = (segment for segment in result.segments if segment.verdict is result.verdict)
    return min(leading, key=lambda segment: (segment.log10_p, segment.clip_id != result.clip_id), default=None)


def lane_name(result: Verification, track: int, channel: int) -> str:
    """Only as much as tells it from the file's other channels: nothing for a mono file."""
    names = [f"track {track}"] if len(result.tracks) > 1 else []
    if not result.tracks or result.tracks[track].channels > 1:
        names.append(f"channel {channel}")
    return ", ".join(names)


def span_title(segment: Segment) -> str:
    if segment.verdict is Verdict.TRACED:
        return f"Traced to {segment.user}"
    if segment.verdict is Verdict.CONTENT_MISMATCH:
        return f"A mark that may have been copied: no evidence against its owner, {segment.user}"
    return "A mark whose user cannot be named"


def span_detail(segment: Segment) -> str:
    within = [f"{clip_place(segment)} of clip {segment.clip_id[:8]}"] if segment.clip_id and clip_place(segment) else []
    return "; ".join([*within, *how_found(segment)])


def content_fit(segment: Segment | None) -> str:
    return "" if segment is None or segment.agreement is None else f"{segment.agreement:.2f}"


def clip_place(segment: Segment) -> str:
    return "" if segment.clip_start_s is None else f"{segment.clip_start_s:.1f} to {clip_end_s(segment):.1f} s"


def how_found(segment: Segment) -> list[str]:
    """Nothing for a mark that was read just as it was made."""
    parts = [_STAGES[segment.found_by]] if segment.found_by in _STAGES else []
    if abs(segment.speed - 1) >= 0.0005:
        parts.append(f"plays at {segment.speed:.1%} of the issued speed")
    if abs(pitch := segment.pitch_semitones) >= 0.05:
        parts.append(f"pitch {abs(pitch):.1f} semitones {'higher' if pitch > 0 else 'lower'}")
    return parts


def _edit_text(edit: Edit) -> str:
    clip, left, resumed = f"clip {edit.clip_id[:8]}", f"{edit.clip_left_s:.1f} s", f"{edit.clip_resumed_s:.1f} s"
    return {
        EditKind.CUT: f"Cut: {edit.jump_s:.1f} s of {clip} left out here, between its {left} and {resumed}",
        EditKind.REORDERED: f"Reordered: {clip} goes back from its {left} to {resumed}, or repeats",
        EditKind.INSERTED: f"Insertion: {-edit.jump_s:.1f} s added to {clip} before this, at about its {resumed}",
    }[edit.kind]
