import sqlite3
from contextlib import closing

import pytest

from studio.workspace.ledger import ClipRecord
from studio.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    with Workspace.open(tmp_path / "workspace", create=True) as opened:
        opened.users.add(["alice", "bob"])
        yield opened


@pytest.fixture
def tamper(workspace):
    """Run SQL on the database behind the workspace's back."""

    def run(script):
        with closing(sqlite3.connect(workspace.database.path)) as connection:
            connection.executescript(script)

    return run


@pytest.fixture
def make_clip():
    def make(number=1, user="alice", bps=100, has_note=False):
        issued_at = "2026-01-01T00:00:00+00:00"
        return ClipRecord(f"{number:032x}", user, "model", "abc", bps, 1, "synthesized", issued_at, 2.5, has_note)

    return make
