"""Tracing, as issuing needs it: a source must carry no mark, and a clip must trace as a stranger's file would."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from studio.audio.blocks import BLOCK_SAMPLES, Sound, in_pieces, join, watched
from studio.audio.resample import fit_length, resample_blocks
from studio.audio.sound import Samples
from studio.errors import AudioError, IssueError
from studio.issuing.spool import Spool
from studio.models.model import Model
from studio.models.shelf import Shelf
from studio.progress import Progress, part
from studio.tracing.examiner import Examiner, ledger_examiner
from studio.tracing.fingerprint import take_fingerprint
from studio.tracing.result import FALSE_MATCH_LIMIT, Verdict
from studio.tracing.settling import Finding
from studio.tracing.spans import CELL
from studio.tracing.stretches import SHORTEST_S, stretches
from studio.tracing.wider import ENVELOPE
from studio.vocoders.table import MelFormat
from studio.workspace.ledger import Format
from studio.workspace.workspace import Workspace

_RATE = MelFormat.sample_rate
_ROOM_TO_GROW = 1000
"""A clip must read back well enough to be traced in a registry this many times as large."""
_LEAST_TRACED_SHARE = 0.3
"""Of the clip's energy. Pauses are left unmarked, and in a noisy room they hold much of it."""
_UNREAD = "The mark could not be read back from the clip"


@dataclass(frozen=True)
class Sent:
    """What a clip was made to carry."""

    form: Format
    clip_id: str
    user: str
    note: str | None


@dataclass(frozen=True)
class _OneClip:
    """A ledger that holds only the clip about to be issued."""

    sent: Sent
    stored: bytes

    def formats(self) -> list[Format]:
        return [self.sent.form]

    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]:
        return [self.sent.clip_id]

    def fingerprint(self, clip_id: str) -> bytes:
        return self.stored


def refuse_marked(workspace: Workspace, shelf: Shelf, source: Sound, progress: Progress, *, to_vocode: bool) -> None:
    """A new mark erases the earlier one's phase layer, and its envelope layer lives on to name the wrong user.

    A vocoder keeps only the envelope, so a source `to_vocode` is examined only where that layer is suspected.
    """
    if not workspace.ledger.count():
        return
    examiner = ledger_examiner(workspace, shelf, FALSE_MATCH_LIMIT, [ENVELOPE])
    if findings := _find(examiner, source, progress, examiner.suspects_envelope if to_vocode else None):
        owners = " and ".join(dict.fromkeys(finding.user for finding in findings if finding.user))
        raise IssueError(
            f"This recording already carries the mark of {owners or 'a user of this workspace'}. "
            "A new mark would damage that one, and a copy could then name either. Start from the unmarked original."
        )


def read_back(workspace: Workspace, model: Model, clip: Spool, sent: Sent, progress: Progress) -> bytes:
    """The fingerprint with which the clip traces, or else an IssueError."""
    if clip.duration_s < SHORTEST_S:
        raise _refusal(_UNREAD, clip.duration_s, 1)
    fingerprint, energy = _measure(clip, part(progress, 0, 0.1))
    pending, limit = _OneClip(sent, fingerprint), FALSE_MATCH_LIMIT / _ROOM_TO_GROW
    found = _find(Examiner(workspace, pending, lambda _: model, limit), clip, part(progress, 0.1, 1))
    findings = [finding for finding in found if finding.user]
    if {(finding.verdict, finding.user) for finding in findings} != {(Verdict.TRACED, sent.user)}:
        raise _refusal(_UNREAD, clip.duration_s, 1)
    traced = sum(energy[one.channel, on // CELL : off // CELL].sum() for one in findings for on, off in one.marked)
    if traced < _LEAST_TRACED_SHARE * energy.sum():
        raise _refusal("Most of the clip's sound could not carry the mark", clip.duration_s, 1)
    if all(finding.note != sent.note for finding in findings):
        raise _refusal("The note could not be read back from the clip", clip.duration_s, 4)
    return fingerprint


def _find(
    examiner: Examiner, sound: Sound, progress: Progress, wanted: Callable[[Samples], bool] | None = None
) -> list[Finding]:
    """In the `wanted` stretches, or in all."""
    with suppress(AudioError):  # Too short or silent, so nothing is found.
        for stretch in stretches(sound, _RATE, progress):
            if not wanted or wanted(stretch):
                examiner.examine(stretch)
    return examiner.findings()


def _measure(clip: Spool, progress: Progress) -> tuple[bytes, Samples]:
    """The fingerprint, and the energy of (channels, cells)."""
    heard = watched(resample_blocks(clip.blocks(), clip.rate, _RATE), clip.duration_s * _RATE, progress)
    energies = []

    def measured() -> Iterator[Samples]:
        for block in in_pieces(heard, BLOCK_SAMPLES // clip.channels // CELL * CELL):
            # The differences leave out the bass, which is not marked.
            cells = fit_length(np.diff(block), -(-block.shape[1] // CELL) * CELL).reshape(len(block), -1, CELL)
            energies.append(np.vecdot(cells, cells))
            yield block

    return take_fingerprint(measured()), join(energies)


def _refusal(fault: str, duration_s: float, needed_s: int) -> IssueError:
    advice = (
        f"It lasts {duration_s:.2f} s, and about {needed_s} s of clear speech is needed."
        if duration_s < 2 * needed_s
        else "The mark needs a fully trained model and speech that stands out from any steady noise. "
        "It is strongest at the lowest rate."
    )
    return IssueError(f"{fault}, so it was not issued. {advice}")
