"""Issuing a clip: embed the payload, trace the result as a stranger's file, and only then enter it in the ledger."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from studio.audio.resample import resample
from studio.audio.sound import Audio, Samples
from studio.errors import AudioError, IssueError, UsageError
from studio.issuing.clip import Clip
from studio.issuing.render import load_audio, load_speech, mark_recording, vocode
from studio.models.shelf import Shelf, archive
from studio.progress import Progress
from studio.tracing.examiner import Examiner
from studio.tracing.fingerprint import take_fingerprint
from studio.tracing.note import note_bytes, note_capacity_bytes
from studio.tracing.payload import Payloads, code_bits
from studio.tracing.result import FALSE_MATCH_LIMIT, Verdict
from studio.tracing.stretches import open_sound, stretches
from studio.tracing.verify import verify
from studio.workspace.database import now
from studio.workspace.ledger import ClipRecord, Format
from studio.workspace.workspace import Workspace

_ROOM_TO_GROW = 1000
"""A clip must read back well enough to be traced in a registry this many times as large."""
_LEAST_TRACED_SHARE = 0.3
"""Of the clip's energy. Pauses are left unmarked, and in a noisy room they hold much of it."""


@dataclass(frozen=True)
class _OneClip:
    """A ledger that holds only the clip about to be issued."""

    form: Format
    clip_id: str
    stored: bytes

    def formats(self) -> list[Format]:
        return [self.form]

    def clip_ids(self, user: str, model_id: str, key_version: int, bps: int) -> list[str]:
        return [self.clip_id]

    def fingerprint(self, clip_id: str) -> bytes:
        return self.stored


def _part(progress: Progress, start: float, stop: float) -> Progress:
    return lambda share: progress(start + share * (stop - start))


class Issuer:
    """Issues clips for one user, model, rate and note, all checked before any work."""

    def __init__(
        self, workspace: Workspace, shelf: Shelf, model: str | None, user: str, bps: int | None, note: str | None
    ) -> None:
        self._workspace, self._shelf, self._user = workspace, shelf, workspace.users.active(user).id
        self._model = shelf.get(model)
        card = self._model.card
        if bps is None:
            bps = min(card.bps, default=0)
        self._model.check_bps(bps)
        bps = int(bps)  # SQLite would store a NumPy integer as bytes.
        if note and not note_capacity_bytes(max(card.bps)):
            raise UsageError(f"{card.name} has no room for a note. Leave it out, or choose another model.")
        self._note = None if note == "" and not note_capacity_bytes(bps) else note
        if self._note is not None:
            note_bytes(self._note, bps)
        self._format = Format(card.name, card.model_id, workspace.keys.current, bps, self._note is not None)
        self._payloads = Payloads(workspace, card.model_id, self._format.key_version)

    def synthesize(self, source: str | Path | Audio, seed: int, progress: Progress) -> Clip:
        speech = load_speech(source, self._model.card.mel)
        card = self._model.card
        # In a paper's scheme the mark is the sampler's noise, and no carriers could tell two seeds' clips apart.
        seed = min(seed, 0) if card.from_paper else seed
        return self._issue(
            "synthesized",
            self._clip_id(speech.values, f"synthesized/{seed}/{card.synth_strength}"),
            lambda period: vocode(self._model, speech, period, seed, _part(progress, 0, 0.8)),
            progress,
        )

    def mark(self, source: str | Path | Audio, progress: Progress) -> Clip:
        self._model.check_can_mark()
        audio = load_audio(source)
        found = verify(self._workspace, self._shelf, audio, FALSE_MATCH_LIMIT, _part(progress, 0, 0.2))
        if found.segments:
            owners = " and ".join(dict.fromkeys(segment.user for segment in found.segments if segment.user))
            raise IssueError(
                f"This recording already carries the mark of {owners or 'a user of this workspace'}, "
                "and marking it again would erase that. Start from the unmarked original."
            )
        return self._issue(
            "marked",
            self._clip_id(audio.samples, f"marked/{audio.rate}/{self._model.card.mark_strength}"),
            lambda period: mark_recording(self._model, audio, period, _part(progress, 0.2, 0.8)),
            progress,
        )

    def _clip_id(self, source: Samples, how: str) -> str:
        """Follows from the request, so that asking again yields no second copy to compare with the first."""
        note = "none" if self._note is None else f"note/{self._note}"
        request = (
            self._user,
            str(self._format.bps),
            note,
            how,
            str(source.shape),
            hashlib.sha256(source.data).hexdigest(),
        )
        return self._payloads.derive("clip", *request)[:16].hex()

    def _issue(self, origin: str, clip_id: str, render: Callable[[Samples], Audio], progress: Progress) -> Clip:
        form = self._format
        bits = self._payloads.bits(self._user, form.bps, clip_id, self._note)
        audio = render(self._model.generator.period(bits, code_bits([clip_id])[0], self._payloads.carriers))
        heard = Audio(resample(audio.samples, audio.rate, self._model.rate), self._model.rate)
        pending = _OneClip(form, clip_id, take_fingerprint(heard.samples))
        self._read_back(heard, pending, _part(progress, 0.8, 1))

        archive(self._model, self._workspace.model_folder(form.model_id))
        record = ClipRecord(
            clip_id=clip_id,
            user=self._user,
            model=form.model,
            model_id=form.model_id,
            bps=form.bps,
            key_version=form.key_version,
            origin=origin,
            issued_at=now(),
            duration_s=audio.duration_s,
            has_note=form.has_note,
        )
        ledger = self._workspace.ledger
        return Clip(audio, ledger.record(record, pending.stored), bits, self._note, ledger)

    def _read_back(self, audio: Audio, pending: _OneClip, progress: Progress) -> None:
        examiner = Examiner(self._workspace, pending, lambda _: self._model, FALSE_MATCH_LIMIT / _ROOM_TO_GROW)
        with suppress(AudioError), open_sound(audio) as sound:  # Too short or silent, so nothing is found.
            for stretch in stretches(sound, audio.rate, progress):
                examiner.examine(stretch)
        findings = [finding for finding in examiner.findings() if finding.user]
        # The differences leave out the bass, which is not marked.
        energy = np.square(np.diff(audio.samples))
        traced = sum(float(energy[finding.channel, finding.start : finding.stop].sum()) for finding in findings)

        if {(finding.verdict, finding.user) for finding in findings} != {(Verdict.TRACED, self._user)}:
            fault, needed_s = "The mark could not be read back from the clip", 1
        elif traced < _LEAST_TRACED_SHARE * energy.sum():
            fault, needed_s = "Most of the clip's sound could not carry the mark", 1
        elif all(finding.note != self._note for finding in findings):
            fault, needed_s = "The note could not be read back from the clip", 4
        else:
            return
        advice = (
            f"It lasts {audio.duration_s:.2f} s, and about {needed_s} s of clear speech is needed."
            if audio.duration_s < 2 * needed_s
            else "The mark needs a fully trained model and speech that stands out from any steady noise. "
            "It is strongest at the lowest rate."
        )
        raise IssueError(f"{fault}, so it was not issued. {advice}")
