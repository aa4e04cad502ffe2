"""Opening and creating a workspace."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from studio.errors import WorkspaceError, os_errors_as
from studio.files import whole_file
from studio.workspace.audit import AuditLog
from studio.workspace.database import SCHEMA, Database
from studio.workspace.keys import Keys
from studio.workspace.ledger import Ledger
from studio.workspace.secret import Secret, read_key_file, write_key_file
from studio.workspace.users import Users

if TYPE_CHECKING:
    from studio.workspace.tags import Tags

DATABASE_FILE = "workspace.db"
KEY_FILE = "workspace.key"
MODELS_FOLDER = "models"


@dataclass(frozen=True)
class ExportStamp:
    """What a verify-only export says of itself, under its signature."""

    workspace_id: str
    exported_at: str
    sequence: int
    """The number of its entry in the exporting workspace's audit log."""
    signer: str

    @classmethod
    def read(cls, database: Database) -> Self | None:
        rows = database.rows("SELECT * FROM export") if database.is_export else []
        return cls(*rows[0]) if rows else None


class Workspace:
    """One folder, usable from several threads and processes at once. Get one from `Workspace.open`."""

    def __init__(self, database: Database, root: Secret) -> None:
        self.path = database.path.parent
        self._own_id = root.public_id
        self.database = database
        self.audit = AuditLog(database, root)
        self.keys = Keys(database, root, self.audit)
        self.users = Users(database, self.audit)
        self.ledger = Ledger(database, self.audit)

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        if not cls.exists(path):
            if not create:
                raise WorkspaceError(
                    f"There is no workspace in {path}. Add a user to create one, "
                    "or name yours with --workspace or TRINIMARK_HOME."
                )
            _create(path)
        with ExitStack() as on_error:
            database = on_error.enter_context(closing(Database(path / DATABASE_FILE)))
            database.check_version()
            root = read_key_file(path / KEY_FILE)
            if database.value("SELECT workspace_id FROM identity") != root.public_id:
                raise WorkspaceError(
                    f"The key file {path / KEY_FILE} is not this workspace's. Put its own back, or restore a backup."
                )
            on_error.pop_all()
        return cls(database, root)

    @staticmethod
    def exists(path: Path) -> bool:
        with os_errors_as(WorkspaceError, f"Cannot look into the workspace {path}"):
            return (path / DATABASE_FILE).exists()

    @cached_property
    def tags(self) -> Tags:
        from studio.workspace.tags import Tags  # NumPy would double the time of commands that need no tags.

        return Tags(self.database, self.keys, self.users)

    @property
    def export(self) -> ExportStamp | None:
        """Set in a verify-only export. Another program may update it at any time."""
        return ExportStamp.read(self.database)

    @property
    def id(self) -> str:
        """Names the workspace that issues the clips, and reveals nothing of its key."""
        return stamp.workspace_id if (stamp := self.export) else self._own_id

    @property
    def exported_at(self) -> str | None:
        return stamp.exported_at if (stamp := self.export) else None

    @property
    def ledger_date(self) -> str:
        """The ledger knows nothing that was issued later."""
        newest = self.ledger.clips(limit=1)
        return self.exported_at or (newest[0].issued_at if newest else self.keys.versions()[0].created_at)

    def model_folder(self, model_id: str) -> Path:
        """Where a model's card and decoder are kept once it has issued a clip."""
        return self.path / MODELS_FOLDER / model_id

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


@contextmanager
def creation_lock(path: Path) -> Iterator[None]:
    """Make the folder, and let one process at a time put a workspace into it or take an export out."""
    from filelock import FileLock  # Its import would slow every command, and only creation needs it.

    with os_errors_as(WorkspaceError, f"Cannot create files in the workspace {path}"):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(path / ".lock"):
            yield


def _create(path: Path) -> None:
    """The key appears first and the finished database last, so a kill leaves a whole workspace or none."""
    with creation_lock(path):
        if Workspace.exists(path):
            return
        if ((path / MODELS_FOLDER).exists() and (path / KEY_FILE).exists()) or (path / f"{DATABASE_FILE}-wal").exists():
            raise WorkspaceError(
                f"The database {path / DATABASE_FILE} is missing from a workspace that has been used. "
                "Put it back, or restore a backup into another folder."
            )
        if not (path / KEY_FILE).exists():
            write_key_file(path / KEY_FILE)
        root = read_key_file(path / KEY_FILE)
        with whole_file(path / DATABASE_FILE, private=True) as draft, Workspace(Database(draft), root) as workspace:
            with workspace.database.connection() as connection:
                connection.executescript(SCHEMA)
                connection.execute("INSERT INTO identity VALUES (?)", (root.public_id,))
            workspace.keys.rotate()
            workspace.database.flush()
