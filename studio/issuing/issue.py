"""Issuing a clip: embed the payload, trace the result as a stranger's file, and only then enter it in the ledger."""

from collections.abc import Callable

from studio.audio.sound import Samples, Source
from studio.errors import UsageError
from studio.issuing.clip import Clip, Receipt
from studio.issuing.read_back import Sent, read_back, refuse_marked
from studio.issuing.render import mark_recording, vocode
from studio.issuing.source import Recording, open_speech
from studio.issuing.spool import Spool
from studio.models.c_libraries import one_blas_thread
from studio.models.shelf import Shelf, archive
from studio.progress import Progress, part
from studio.schemes.keyed.shading import Shading
from studio.tracing.note import note_bytes, note_capacity_bytes
from studio.tracing.payload import Payloads, code_bits
from studio.workspace.database import now
from studio.workspace.ledger import ClipRecord, Format
from studio.workspace.workspace import Workspace


class Issuer:
    """Issues clips for one user, model, rate and note, all checked before any work."""

    def __init__(
        self, workspace: Workspace, shelf: Shelf, model: str | None, user: str, bps: int | None, note: str | None
    ) -> None:
        self._workspace, self._shelf, self._user = workspace, shelf, workspace.users.active(user).id
        self.model = shelf.get(model)
        card = self.model.card
        if bps is None:
            bps = min(card.bps, default=0)
        self.model.check_bps(bps)
        bps = int(bps)  # SQLite would store a NumPy integer as bytes.
        if note and not note_capacity_bytes(max(card.bps)):
            raise UsageError(f"{card.name} has no room for a note. Leave it out, or choose another model.")
        self._note = None if note == "" and not note_capacity_bytes(bps) else note
        if self._note is not None:
            note_bytes(self._note, bps)
        self._format = Format(card.name, card.model_id, workspace.keys.current, bps, self._note is not None)
        self._payloads = Payloads(workspace, card.model_id, self._format.key_version)

    @one_blas_thread()
    def synthesize(self, source: Source, seed: int, progress: Progress) -> Clip:
        speech = open_speech(source, self.model.card.mel, part(progress, 0, 0.02))
        if isinstance(speech, Recording):
            refuse_marked(self._workspace, self._shelf, speech, part(progress, 0.02, 0.08), to_vocode=True)
        return self._issue(
            "synthesized",
            self._clip_id(self._payloads, speech.digest, seed),
            lambda period, shading: vocode(
                self.model, speech, period, self._sampler_seed(seed), part(progress, 0.08, 0.8), shading
            ),
            progress,
        )

    @one_blas_thread()
    def mark(self, source: Source, progress: Progress) -> Clip:
        self.model.check_can_mark()
        recording = Recording(source, part(progress, 0, 0.02))
        refuse_marked(self._workspace, self._shelf, recording, part(progress, 0.02, 0.2), to_vocode=False)
        return self._issue(
            "marked",
            self._clip_id(self._payloads, recording.digest, None),
            lambda period, shading: mark_recording(self.model, recording, period, part(progress, 0.2, 0.8), shading),
            progress,
        )

    def saved_as(self, sha256: str, digest: str, seed: int | None) -> Receipt | None:
        """The clip of the source with `digest`, under any key, if it was saved with that hash. `mark` has no seed."""
        ledger = self._workspace.ledger
        for key in reversed(self._workspace.keys.versions()):
            payloads = Payloads(self._workspace, self._format.model_id, key.version)
            clip_id = self._clip_id(payloads, digest, seed)
            if any(file.sha256 == sha256 for file in ledger.files(clip_id)):
                bits = payloads.bits(self._user, self._format.bps, clip_id, self._note)
                return Receipt(ledger.get(clip_id), bits, self._note)
        return None

    def _sampler_seed(self, seed: int) -> int:
        """In a paper's scheme the mark is the sampler's noise, and no carriers could tell two seeds' clips apart."""
        return 0 if self.model.card.from_paper and seed > 0 else seed

    def _clip_id(self, payloads: Payloads, digest: str, seed: int | None) -> str:
        """Follows from the request, so that asking again yields no second copy to compare with the first."""
        card = self.model.card
        how = (
            f"marked/{card.mark_strength}"
            if seed is None
            else f"synthesized/{self._sampler_seed(seed)}/{card.synth_strength}"
        )
        note = "none" if self._note is None else f"note/{self._note}"
        return payloads.derive("clip", self._user, str(self._format.bps), note, how, digest)[:16].hex()

    def _issue(
        self, origin: str, clip_id: str, render: Callable[[Samples, Shading | None], Spool], progress: Progress
    ) -> Clip:
        form, ledger = self._format, self._workspace.ledger
        bits = self._payloads.bits(self._user, form.bps, clip_id, self._note)
        generator, message = self.model.generator, (bits, code_bits([clip_id])[0], self._payloads.carriers)
        spool = render(generator.period(*message), generator.shading(*message))
        with spool.discarded_on_error():
            sent = Sent(form, clip_id, self._user, self._note)
            fingerprint = read_back(self._workspace, self.model, spool, sent, part(progress, 0.8, 1))
            archive(self.model, self._workspace.model_folder(form.model_id))
            record = ClipRecord(
                clip_id=clip_id,
                user=self._user,
                model=form.model,
                model_id=form.model_id,
                bps=form.bps,
                key_version=form.key_version,
                origin=origin,
                issued_at=now(),
                duration_s=spool.duration_s,
                has_note=form.has_note,
            )
            return Clip(ledger.record(record, fingerprint), bits, self._note, spool, ledger)
