"""What a `Studio` holds: a workspace and models, each opened on first use."""

from __future__ import annotations

import threading
from pathlib import Path
from typing import TYPE_CHECKING, Self

from studio.paths import default_workspace
from studio.workspace.workspace import Workspace

if TYPE_CHECKING:
    from studio.models.model import Model
    from studio.models.shelf import Shelf


class StudioBase:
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

    def model(self, model: str | Path | None = None) -> Model:
        """A model by name or folder, to embed bits of your own and read soft bits. Needs no workspace."""
        return self._loaded_models().get(model)

    def _open_workspace(self, create: bool) -> Workspace:
        with self._workspace_lock:
            self._workspace = self._workspace or Workspace.open(self.path, create=create)
            return self._workspace

    def _loaded_models(self) -> Shelf:
        from studio.models.shelf import Shelf

        with self._shelf_lock:
            self._shelf = self._shelf or Shelf(self.device)
            return self._shelf
