"""Making marked speech, and its unmarked twin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase
from studio.progress import Progress, no_progress

if TYPE_CHECKING:
    from studio.audio.sound import Audio, Source
    from studio.issuing.clip import Clip
    from studio.issuing.delivery import Delivery


class IssuingMethods(StudioBase):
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

        return Issuer(self.workspace, self._loaded_models(), model, user, bps, note).synthesize(source, seed, progress)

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

        return Issuer(self.workspace, self._loaded_models(), model, user, bps, note).mark(source, progress)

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

        return Deliverer(workspace, self._loaded_models(), mark, overwrite).deliver(orders, on_delivery, progress)
