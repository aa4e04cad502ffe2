"""From proven marks to spans with one verdict each.

Echoes, cuts and loose edges make one mark show several times, and some of what shows is too slight to check. So beside
anything that is traced, a span counts as a mismatch only if it truly contradicts the ledger.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from studio.tracing.content import TELLING_WEIGHT, ContentMatch
from studio.tracing.result import Reading, Route, Verdict
from studio.tracing.spans import CELL, Cells, Support, runs, touching
from studio.workspace.ledger import Format

_LONG_ENOUGH_CELLS = 25


@dataclass(frozen=True, eq=False)
class Mark:
    """A tag, or only the pilots, proven in one stretch of one channel."""

    log_p: float
    """For one comparison: the file's total comes at the end."""
    format: Format
    support: Support
    user: str | None = None
    reading: Reading | None = None
    note: str | None = None
    content: ContentMatch | None = None
    legible: bool = True
    """Whether the mark is strong enough for the clip's own carriers to be read, if they are there."""


@dataclass(frozen=True, eq=False)
class Finding:
    """A span of the file, from sample `start` to `stop`."""

    verdict: Verdict
    log_p: float
    format: Format
    user: str | None
    reading: Reading | None
    channel: int
    start: int
    stop: int
    clip_id: str | None = None
    shift: int = 0
    """Added to a position in the file, gives the position in the issued clip."""
    note: str | None = None
    agreement: float | None = None
    slight: bool = False
    """Not traced, but with too little in it to say that it should not be."""
    route: Route = field(default_factory=Route)
    marked: tuple[tuple[int, int], ...] = ()
    """Where the mark itself starts and stops, as the search heard it. A traced span also takes in unmarked pauses."""


def settle_stretch(marks: list[Mark], channel: int, start: int, stop: int) -> list[Finding]:
    """The stretch lies from sample `start` to `stop`, and its strongest marks come first."""
    findings: list[Finding] = []
    claimed: dict[str | None, Cells] = {mark.user: np.zeros_like(mark.support.cells) for mark in marks}
    traced_weights: dict[str | None, float] = dict.fromkeys(claimed, 0)

    def span(mark: Mark, verdict: Verdict, first: int, end: int) -> Finding:
        claimed[mark.user][first:end] = True
        edges = start + first * CELL, min(stop, start + end * CELL)
        marked = tuple((edges[0] + on * CELL, edges[0] + off * CELL) for on, off in runs(mark.support.cells[first:end]))
        return Finding(verdict, mark.log_p, mark.format, mark.user, mark.reading, channel, *edges, marked=marked)

    buried = []
    for mark in sorted(marks, key=lambda mark: bool(mark.content and mark.content.buried)):
        if not (content := mark.content):
            continue
        # A listener believes the louder voice, so a clip is traced under it only if that voice is traced too.
        if content.buried and np.any(list(claimed.values()), axis=0)[mark.support.cells].mean() < 1 / 2:
            buried.append(mark)
            continue
        for shift, confirmed in content.places:
            cells = confirmed & ~claimed[mark.user]
            # An echo mostly repeats what is traced already, and the scraps that it adds are not worth a span.
            is_echo = 2 * content.weights[cells].sum() < content.weights[confirmed].sum()
            for first, end in runs(cells):
                if (weight := float(content.weights[first:end].sum())) >= TELLING_WEIGHT or not is_echo:
                    traced_weights[mark.user] += weight
                    found = replace(span(mark, Verdict.TRACED, first, end), agreement=content.mean(slice(first, end)))
                    findings.append(replace(found, clip_id=content.clip_id, shift=shift - start, note=mark.note))

    unexplained = ~np.any(list(claimed.values()), axis=0)
    for user in filter(None, claimed):
        own = [mark for mark in marks if mark.user == user]
        covered = [(mark, mark.support.cells & unexplained) for mark in own if mark in buried]
        for mark, cells in covered + _contradictions(own, unexplained, traced_weights[user]):
            whole = touching(cells | (mark.support.cells & unexplained), cells)
            findings += [span(mark, Verdict.CONTENT_MISMATCH, *run) for run in runs(whole & ~claimed[user])]
    for mark in sorted(marks, key=lambda mark: mark.user is None):
        taken = claimed[mark.user] if mark.user else np.any(list(claimed.values()), axis=0)
        verdict = Verdict.CONTENT_MISMATCH if mark.user else Verdict.UNKNOWN_USER
        for first, end in runs(mark.support.cells & ~taken):
            slight = bool(mark.user or unexplained[first:end].sum() < _LONG_ENOUGH_CELLS)
            findings.append(replace(span(mark, verdict, first, end), slight=slight))
    return findings


def _contradictions(marks: list[Mark], unexplained: Cells, traced_weight: float) -> list[tuple[Mark, Cells]]:
    """Where one user's marks lie on sound that was not issued, and that no traced clip explains."""
    sure, doubted = [], []
    stakes = np.zeros(len(unexplained))
    for mark in marks:
        # A voiced sound repeats its mark a pitch period away, so only a main mark is followed beyond its own span.
        content = mark.content and mark.content.beside(one.content for one in marks if one.content)
        is_main = content and traced_weight and (mark is marks[0] or content.fit >= TELLING_WEIGHT)
        marked = mark.support.faintly_among(unexplained if is_main else unexplained & mark.support.cells)
        certain = np.zeros_like(marked)
        for first, end in runs(marked):
            if content:
                certain[first:end] = _is_forged(mark.support, content, first, end)
            else:
                certain[first:end] = mark.legible and end - first >= _LONG_ENOUGH_CELLS
        sure.append((mark, certain))
        if content and content.disagrees(marked):
            doubted.append((mark, marked))
            stakes = np.maximum(stakes, content.stakes * marked)
    # Pieces too short to judge one by one may still outweigh all that fits, as when a clip shows only in the pauses.
    return doubted + sure if stakes.sum() > max(TELLING_WEIGHT, traced_weight) else sure


def _is_forged(support: Support, content: ContentMatch, first: int, end: int) -> bool:
    """Whether these cells are other speech, with the mark throughout or on a telling part that does not fit either."""
    if not content.contradicts(slice(first, end)):
        return False
    core = slice(*support.core(first, end))
    is_telling = float(content.weights[core].sum()) >= TELLING_WEIGHT and content.disagrees(core)
    return support.fills(first, end) or (is_telling and support.fills(core.start, core.stop))


def settle_file(findings: list[Finding]) -> list[Finding]:
    """Without the slight spans if any other is there, and without one channel's leak into another."""
    traced = [finding for finding in findings if finding.verdict is Verdict.TRACED]

    def leaks(finding: Finding) -> bool:
        elsewhere = (one for one in traced if one.user == finding.user and one.channel != finding.channel)
        shared = sum(max(0, min(one.stop, finding.stop) - max(one.start, finding.start)) for one in elsewhere)
        return finding.verdict is not Verdict.TRACED and 2 * shared > finding.stop - finding.start

    firm = [finding for finding in findings if not finding.slight and not leaks(finding)]
    if any(finding.user for finding in firm):
        return firm
    return [finding for finding in findings if finding.user or not finding.slight] or findings
