"""A result's `reason`: its verdict in plain sentences."""

from studio.tracing.result import Verdict, Verification

_MOST_OF_A_FILE = 0.85
_SHORTEST_GAP_S = 0.1


def reason(result: Verification, *, slight: bool, exported: bool) -> str:
    """`slight` if every span has too little in it to check, and `exported` if the ledger is a verify-only export."""
    words = _verdict_in_words(result, slight)
    if exported and result.ledger_date and result.verdict is not Verdict.TRACED:
        words += f" This ledger is an export of {result.ledger_date[:10]}, and knows no clip that was issued later."
    return " ".join(filter(None, [words, result.damage]))


def _extent(result: Verification) -> str:
    """A true clip can be joined to false speech, so a reader must learn when much of a file is not accounted for."""
    traced_s, reached_s, gaps = 0.0, 0.0, 0
    for segment in result.segments:
        if segment.verdict is Verdict.TRACED:
            gaps += 0 < reached_s < segment.start_s - _SHORTEST_GAP_S
            traced_s += max(0, segment.end_s - max(segment.start_s, reached_s))
            reached_s = max(reached_s, segment.end_s)
    shown = ""
    if result.duration_s and (gaps or traced_s < _MOST_OF_A_FILE * result.duration_s):
        shown += f" for {traced_s:.1f} s of its {result.duration_s:.1f} s" + (f", in {gaps + 1} pieces" if gaps else "")
    if (tracks := len({segment.track for segment in result.segments if segment.clip_id})) < len(result.tracks):
        shown += f" in {tracks} of its {len(result.tracks)} sound tracks"
    return shown and f" That is shown{shown}, and says nothing about the rest."


def _verdict_in_words(result: Verification, slight: bool) -> str:
    issued = f"holds speech that was issued to {' and '.join(result.users)}"
    match result.verdict:
        case Verdict.TRACED:
            return f"This audio {issued}.{_extent(result)}"
        case Verdict.CONTENT_MISMATCH if slight:
            return (
                "A user's mark is present, but the sound could not be matched to a clip that was issued to them. It "
                "may be too short or too damaged, or the mark may have been copied. It is no evidence against that "
                "user."
            )
        case Verdict.CONTENT_MISMATCH:
            return (
                "A user's mark lies on sound that this ledger does not show as issued to them. The mark may have been "
                "copied, the sound heavily changed, or the clip issued after this ledger's date. It is no evidence "
                "against that user." + (f" Another part {issued}." if result.users else "")
            )
        case Verdict.UNKNOWN_USER:
            return (
                "This workspace's mark is present, but no user's tag is proven: the audio is too damaged, "
                "or the user is not in this registry."
            )
        case _:
            return "No mark of this workspace was found. That does not show that the voice is human."
