"""`Studio`, the one way in for scripts, the command line and the window.

Torch takes seconds to import, so each method imports what it needs: work without a model starts at once.
"""

from __future__ import annotations

import threading
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from studio.paths import default_workspace
from studio.progress import Progress, no_progress
from studio.tracing.result import FALSE_MATCH_LIMIT, Reading, Verification
from studio.workspace.users import NewUser, User
from studio.workspace.workspace import ExportStamp, Workspace

if TYPE_CHECKING:
    from studio.audio.sound import Audio, Source
    from studio.evaluation.bench.results import Benchmark
    from studio.issuing.clip import Clip
    from studio.issuing.delivery import Delivery
    from studio.models.card import Card
    from studio.models.model import Model
    from studio.models.shelf import Shelf
    from studio.reporting.check import CheckedReport
    from studio.training.run_folder import Event
    from studio.workspace.summary import Summary


class Studio:
    """A workspace and the models that work on it. Several threads may use one at once.

    with Studio.open("workspace") as studio:
        studio.add_user("alice")
        studio.synthesize("speech.wav", user="alice").save("alice.wav")
        print(studio.verify("alice.wav").users)
    """

    def __init__(self, path: Path, device: str | None) -> None:
        self.path, self.device = path, device
        self._workspace: Workspace | None = None
        self._shelf: Shelf | None = None
        self._workspace_lock, self._shelf_lock = threading.Lock(), threading.Lock()

    @classmethod
    def open(cls, path: str | Path | None = None, *, device: str | None = None) -> Self:
        """Creates nothing: the first user does. `device` defaults to the GPU where there is one."""
        return cls(Path(path or default_workspace()).expanduser().absolute(), device)

    def close(self) -> None:
        with self._workspace_lock:
            if self._workspace:
                self._workspace.close()
            self._workspace = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def has_workspace(self) -> bool:
        return Workspace.exists(self.path)

    @property
    def workspace(self) -> Workspace:
        """Users, keys, the ledger and the audit log. An error if there is none yet."""
        return self._open_workspace(create=False)

    def ensure_workspace(self) -> Workspace:
        return self._open_workspace(create=True)

    def add_user(self, user_id: str, name: str = "") -> User:
        return self.ensure_workspace().users.add([NewUser(user_id, name)])[0]

    def import_users(self, path: str | Path) -> tuple[int, int]:
        """Enrol the users of a CSV file, all or none. Returns how many were added, and how many passed over."""
        from studio.workspace.user_csv import read_users

        listed, workspace = read_users(Path(path)), self.ensure_workspace()
        added = len(workspace.users.add(listed, skip_enrolled=True))
        workspace.tags.widest_tables(workspace.ledger.formats())  # Or else the next verification would wait for them.
        return added, len(listed) - added

    def summary(self) -> Summary:
        from studio.workspace.summary import summarize

        return summarize(self.workspace)

    def backup(self, path: str | Path, passphrase: str, *, overwrite: bool = False) -> None:
        """Save the whole workspace, key and all, as one encrypted file."""
        from studio.workspace.backup import write_backup

        write_backup(self.workspace, Path(path), passphrase, overwrite=overwrite)

    def export(self, path: str | Path, passphrase: str, *, overwrite: bool = False) -> ExportStamp:
        """Save an encrypted, signed and dated copy for an analyst, which verifies and cannot issue."""
        from studio.tracing.payload import reading_contexts
        from studio.workspace.export import write_export

        return write_export(self.workspace, Path(path), passphrase, reading_contexts, overwrite=overwrite)

    def restore(self, path: str | Path, passphrase: str, *, signer: str | None = None) -> Summary:
        """Make this workspace from a backup or an export, or update it from a newer export, signed by `signer`."""
        from studio.workspace.restore import restore

        restore(Path(path), self.path, passphrase, signer)
        return self.summary()

    def models(self, on_problem: Callable[[str], object] = warnings.warn) -> list[Card]:
        """The shipped models, then the user's own. One that cannot be used is left out, and `on_problem` is told."""
        from studio.models.catalogue import list_cards

        return list_cards(on_problem)

    def model(self, model: str | Path | None = None) -> Model:
        """A model by name or folder, to embed bits of your own and read soft bits. Needs no workspace."""
        return self._models().get(model)

    def import_model(
        self, source: str | Path, *, name: str | None = None, energy_min: str | Path | None = None
    ) -> Card:
        """Add a maker's vocoder checkpoint, or a model's folder, to the user's models. No pickled code is run."""
        from studio.models.importing import import_model

        return import_model(Path(source), name, Path(energy_min) if energy_min else None)

    def export_model(self, model: str | Path, folder: str | Path) -> Card:
        """Copy a model into a new folder, which `import_model` and every `model=` accept."""
        from studio.models.importing import export_model

        return export_model(model, Path(folder))

    def warm_up(self, model: str | None = None) -> str:
        """Do now the loading that the first job would wait for. Returns the device's name."""
        import studio.issuing.issue  # noqa: F401

        loaded = self.model(model)
        loaded.generator  # noqa: B018 (loads it)
        return str(loaded.device)

    def synthesize(
        self,
        source: Source,
        *,
        user: str,
        bps: int | None = None,
        model: str | None = None,
        note: str | None = None,
        seed: int = 0,
        progress: Progress = no_progress,
    ) -> Clip:
        """Speech for `user` through the watermarked vocoder, from audio or a `.npy` mel.

        The clip has been read back and is in the ledger. The same request gives the same clip. `bps` defaults to the
        model's lowest rate.
        """
        from studio.issuing.issue import Issuer

        return Issuer(self.workspace, self._models(), model, user, bps, note).synthesize(source, seed, progress)

    def mark(
        self,
        source: Source,
        *,
        user: str,
        bps: int | None = None,
        model: str | None = None,
        note: str | None = None,
        progress: Progress = no_progress,
    ) -> Clip:
        """An existing recording marked for `user`, with its length, rate and channels kept."""
        from studio.issuing.issue import Issuer

        return Issuer(self.workspace, self._models(), model, user, bps, note).mark(source, progress)

    def synthesize_plain(
        self, source: Source, *, model: str | None = None, seed: int = 0, progress: Progress = no_progress
    ) -> Audio:
        """The unmarked twin of `synthesize`. Needs no workspace."""
        from studio.issuing.render import plain_speech

        return plain_speech(self.model(model), source, seed, progress).load()

    def save_plain(
        self,
        source: Source,
        path: str | Path,
        *,
        model: str | None = None,
        seed: int = 0,
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> float:
        """`synthesize_plain` into a file, without holding it in memory. Returns its duration in seconds."""
        from studio.issuing.render import plain_speech

        speech = plain_speech(self.model(model), source, seed, progress)
        speech.save(Path(path), overwrite)
        return speech.duration_s

    def issue_manifest(
        self,
        manifest: str | Path,
        out: str | Path | None = None,
        *,
        inputs: Sequence[str | Path] = (),
        mark: bool = False,
        bps: int | None = None,
        model: str | None = None,
        note: str | None = None,
        seed: int = 0,
        overwrite: bool = False,
        on_delivery: Callable[[Delivery], object] = lambda _: None,
        progress: Progress = no_progress,
    ) -> list[Delivery]:
        """Synthesize, or `mark`, and save a clip for each row of a CSV file. The options fill its empty cells.

        A mistake in any row is an error before any work. A row that fails later has an `error`, and the rest go on.
        Safe to repeat: an output that is its row's clip already is left as it is.
        """
        from studio.issuing.manifest import Defaults, read_manifest

        defaults = Defaults([Path(file) for file in inputs], bps, note, seed, model)
        orders, workspace = read_manifest(Path(manifest), Path(out) if out else None, defaults), self.workspace
        from studio.issuing.delivery import Deliverer  # Only now, so that a bad manifest is refused at once.

        return Deliverer(workspace, self._models(), mark, overwrite).deliver(orders, on_delivery, progress)

    def verify(
        self,
        source: Source,
        *,
        audit: bool = True,
        limit: float = FALSE_MATCH_LIMIT,
        wide: bool = True,
        progress: Progress = no_progress,
    ) -> Verification:
        """Trace a clip. Audio that cannot be examined gets the verdict `unusable`, not an error.

        A tag counts as proven when the chance of so good a match by accident is under `limit` for the whole file.
        Without `wide`, only the quick search is made, which misses changed speed, pitch and rooms.
        Previews pass `audit=False` to stay out of the audit log.
        """
        from studio.tracing.verify import verify

        result = verify(self.workspace, self._models(), source, limit, progress, wide)
        if audit:
            self.log_verification(result)
        return result

    def log_verification(self, result: Verification) -> None:
        names = ("file", "verdict", "users", "clip_id", "log10_p", "limit", "ledger_date", "sha256")
        self.workspace.audit.append("verify", {name: getattr(result, name) for name in names})

    def write_report(
        self,
        results: Sequence[Verification],
        path: str | Path,
        *,
        case: str,
        examiner: str,
        passphrase: str | None = None,
        signing_key: str | Path | None = None,
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        """Save a PDF and its JSON, signed with the PEM file `signing_key` or else the key kept for `examiner`.

        `passphrase` opens either.
        """
        from studio.reporting.report import write_report
        from studio.reporting.signing import choose_key

        key = choose_key(self.workspace, examiner, passphrase, Path(signing_key) if signing_key else None)
        write_report(results, Path(path), self.workspace, case, examiner, key, overwrite=overwrite, progress=progress)

    @staticmethod
    def check_report(path: str | Path, public_key: str | Path | None = None) -> CheckedReport:
        """An error unless the report is as it was signed, and with the key in the PEM file, if one is given."""
        from studio.reporting.check import check_report

        return check_report(Path(path), Path(public_key) if public_key else None)

    def extract(self, source: Source, *, bps: int, model: str | None = None) -> Reading:
        """Raw bits at the best offset, under whichever key version fits best. Unmarked audio gives noise."""
        from studio.tracing.extract import extract

        workspace, loaded = self.workspace, self.model(model)
        versions = [key.version for key in workspace.keys.versions()]
        if workspace.export:
            formats = workspace.ledger.formats()
            versions = list({form.key_version for form in formats if form.model_id == loaded.card.model_id}) or versions
        return extract(workspace, loaded, source, bps, versions)

    def read_back(self, clip: Clip, audio: Audio) -> Reading:
        """The soft bits of `audio` against those sent in `clip`, however damaged it is."""
        from studio.tracing.extract import extract

        record = clip.record
        reader = self._models().archived(self.workspace.model_folder(record.model_id))
        return replace(extract(self.workspace, reader, audio, record.bps, [record.key_version]), sent=clip.bits)

    def train(
        self,
        stage: str,
        data: str | Path,
        out: str | Path,
        *,
        scheme: str = "keyed",
        vocoder: str = "framegrad",
        bps: Sequence[int] = (),
        preset: str = "standard",
        config: str | Path | None = None,
        start_from: str | None = None,
        vocoder_from: str | None = None,
        resume: bool = False,
        on_event: Callable[[Event], object] | None = None,
    ) -> Path:
        """Train in the run folder `out`, and return the folder of the finished model, which is also installed by name.

        With `resume`, a run that this same call began goes on from its checkpoint.
        """
        from studio.training.config import RunConfig, read_settings
        from studio.training.run_folder import RunFolder
        from studio.training.supervisor import inherited_bps, supervise

        run = RunConfig(
            stage=stage,
            data=Path(data),
            scheme=scheme,
            vocoder=vocoder,
            bps=tuple(bps) or inherited_bps(start_from, scheme),
            start_from=start_from,
            vocoder_from=vocoder_from,
            settings=read_settings(preset, Path(config) if config else None, scheme),
        )
        return supervise(RunFolder(Path(out), on_event), run, self.device, resume=resume)

    def resume_training(self, out: str | Path, *, on_event: Callable[[Event], object] | None = None) -> Path:
        from studio.training.run_folder import RunFolder
        from studio.training.supervisor import supervise

        return supervise(RunFolder(Path(out), on_event), None, self.device, resume=True)

    def bench(
        self,
        suite: str,
        data: str | Path | None = None,
        *,
        model: str | None = None,
        trials: int | None = None,
        seed: int | None = None,
        bps: Sequence[int] = (),
        only: Sequence[str] = (),
        music: Sequence[str | Path] = (),
        rooms: Sequence[str | Path] = (),
        progress: Progress = no_progress,
    ) -> Benchmark:
        """Run a suite on a folder of speech, or else on the shipped samples. It never touches this workspace."""
        from studio.evaluation.bench.results import Request
        from studio.evaluation.bench.run import run_suite

        folder = None if data is None else Path(data)
        sounds = tuple(map(Path, music)), tuple(map(Path, rooms))
        request = Request(suite, folder, trials, seed, tuple(bps), tuple(only), *sounds)
        return run_suite(request, self.model(model), progress)

    def _open_workspace(self, create: bool) -> Workspace:
        with self._workspace_lock:
            self._workspace = self._workspace or Workspace.open(self.path, create=create)
            return self._workspace

    def _models(self) -> Shelf:
        from studio.models.shelf import Shelf

        with self._shelf_lock:
            self._shelf = self._shelf or Shelf(self.device)
            return self._shelf
