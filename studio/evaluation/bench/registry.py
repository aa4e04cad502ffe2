"""A temporary workspace with a new key, in which clips are issued and traced as `synth`, `mark` and `verify` do it."""

import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from studio.audio.sound import Audio, Samples
from studio.errors import IssueError
from studio.issuing.clip import Clip
from studio.issuing.issue import Issuer
from studio.models.model import Model
from studio.models.shelf import Shelf
from studio.progress import Progress
from studio.tracing.extract import extract
from studio.tracing.fingerprint import take_fingerprint
from studio.tracing.result import FALSE_MATCH_LIMIT, Verification
from studio.tracing.verify import verify
from studio.workspace.ledger import ClipRecord
from studio.workspace.workspace import Workspace

USERS = 1000


class Registry:
    def __init__(self, workspace: Workspace, model: Model, check: Progress) -> None:
        self._workspace, self._model, self._shelf, self._check = workspace, model, _OneModel(model), check
        self.refused = 0

    def issue(
        self, speech: Audio, bps: int, *, mark: bool = False, user: int = 0, note: str | None = None, seed: int = 0
    ) -> Clip | None:
        """None, and counted, if the clip fails its read-back."""
        issuer = Issuer(self._workspace, self._shelf, None, user_id(user), bps, note)
        try:
            return issuer.mark(speech, self._check) if mark else issuer.synthesize(speech, seed, self._check)
        except IssueError:
            self.refused += 1
            return None

    def fill_ledger(self, like: ClipRecord, waves: Iterable[Samples], clips: int) -> None:
        """Bring that user up to so many clips of that format, with the fingerprints of `waves` in turn and no audio."""
        ledger = self._workspace.ledger
        missing = max(0, clips - ledger.count(like.user))
        for fingerprint in islice(cycle(take_fingerprint([wave[None]]) for wave in waves), missing):
            self._check(0)
            ledger.record(replace(like, clip_id=secrets.token_bytes(16).hex()), fingerprint)

    def verify(self, audio: Audio, limit: float = FALSE_MATCH_LIMIT) -> Verification:
        return verify(self._workspace, self._shelf, audio, limit, self._check)

    def extract(self, audio: Audio, like: ClipRecord) -> Samples:
        return extract(self._workspace, self._model, audio, like.bps, [like.key_version]).soft


@contextmanager
def new_registry(model: Model, users: int, check: Progress) -> Iterator[Registry]:
    with (
        tempfile.TemporaryDirectory(prefix="trinimark-bench-") as folder,
        Workspace.open(Path(folder), create=True) as workspace,
    ):
        workspace.users.add(user_id(number) for number in range(users))
        yield Registry(workspace, model, check)


def user_id(number: int) -> str:
    return f"user-{number}"


class _OneModel(Shelf):
    """Every workspace archives the same model. An ordinary shelf would load and keep each copy."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def get(self, model: str | Path | None) -> Model:
        return self._model

    def archived(self, folder: Path) -> Model:
        return self._model
