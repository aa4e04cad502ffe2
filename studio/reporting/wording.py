"""Verdicts and bounds in lay words."""

import math

from studio.tracing.result import FALSE_MATCH_LIMIT, Verdict

TITLES = {
    Verdict.TRACED: "Traced",
    Verdict.CONTENT_MISMATCH: "Content mismatch",
    Verdict.UNKNOWN_USER: "Unknown user",
    Verdict.NO_MARK: "No mark",
    Verdict.UNUSABLE: "Unusable",
}

MEANINGS = {
    Verdict.TRACED: (
        "The sound carries a user's mark and matches a clip that was issued to that user. "
        "This shows whose copy it came from, not who passed it on."
    ),
    Verdict.CONTENT_MISMATCH: (
        "A user's mark lies on sound that the ledger does not show as issued to that user. "
        "Anyone who holds one of their clips can copy its mark, and the ledger may be older than the clip, "
        "so this is no evidence against that user."
    ),
    Verdict.UNKNOWN_USER: (
        "The sound carries a mark made with this workspace's key, but no user can be named: "
        "the mark is too damaged, or the user is not in this registry."
    ),
    Verdict.NO_MARK: (
        "No mark of this workspace was found. That does not show that the voice is human, "
        "or that the sound never carried a mark."
    ),
    Verdict.UNUSABLE: "The file could not be examined, so nothing follows from it either way.",
}

CONTENT_FIT = (
    "Content fit is how closely a traced span follows the issued clip's fingerprint: about 0.6 if untouched, 0.3 to "
    "0.5 after noise or compression, 0.2 to 0.3 in a hall, and 0 for other speech. A low fit on sound that seems clean "
    "calls for a comparison with the issued clip."
)

LIMITS = (
    "The bound is on the chance that any enrolled user's tag would match this well by accident, counted over every "
    "comparison made for the file. It is not the probability that anyone is guilty or innocent.",
    "The bound covers the tag alone. The check that the sound is an issued clip has an error rate of its own, "
    "which is measured and not proven. A forger who knows the method can shape other speech to pass it, though "
    "with a low content fit. Other speech that is mixed in can pass too, even if louder than the voice, and so can a "
    "replaced piece of under half a second. A verdict speaks only for the spans listed.",
    CONTENT_FIT,
    "A mark can be weakened or erased, for example by heavy noise, by large changes of speed or pitch, by voice "
    "conversion or by a deliberate attack. So a stretch in which no mark was found may still have been issued.",
    "Whoever holds the workspace can issue a clip in any user's name, and whoever holds a verify-only export of it "
    "can, with some programming, put a user's mark on any copy of what was issued to them. Every finding assumes that "
    "both were kept safe and that each clip went to the user on record.",
    "Dates come from the clocks of the computers used. This report claims conformance to no standard.",
)


def odds_exponent(log10_p: float) -> int:
    """The N of "at most 1 in 10^N", rounded so that the claim is never stronger than the bound."""
    return max(0, math.floor(-log10_p))


def limit_notice(limit: float) -> str | None:
    """What a reader must be told of a result that was not reached at the default false-match limit."""
    if limit == FALSE_MATCH_LIMIT:
        return None
    notice = f"The false-match limit was set to {limit:g}; the default is {FALSE_MATCH_LIMIT:g}."
    return notice + (" An innocent user is more likely to be named." if limit > FALSE_MATCH_LIMIT else "")


def percent(share: float | None) -> str:
    """Rounded down, so that only a perfect reading shows as 100%."""
    return "" if share is None else f"{math.floor(share * 1000 + 1e-6) / 10:.1f}%"
