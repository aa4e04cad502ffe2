import random
import secrets

import pytest

from studio import Studio
from studio.audio.read import read_audio
from studio.audio.samples import sample_clips


@pytest.fixture(scope="session", autouse=True)
def _key_source():
    """Keys decide every mark, so here they come from a seeded generator, and a run can be repeated."""
    source = random.Random(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(secrets, "token_bytes", source.randbytes)
        yield source


@pytest.fixture(autouse=True)
def _own_keys(_key_source, request):
    _key_source.seed(request.node.nodeid)


@pytest.fixture(autouse=True)
def _quick_passphrases(monkeypatch):
    monkeypatch.setattr("studio.workspace.passphrase.SCRYPT_COST", 16)


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    """No test may reach the real default workspace."""
    monkeypatch.setenv("TRINIMARK_HOME", str(tmp_path / "default-workspace"))


@pytest.fixture(scope="session")
def voices():
    return [read_audio(path) for path in sample_clips().values()]


@pytest.fixture(scope="session")
def speech(voices):
    return voices[0]


@pytest.fixture
def studio(tmp_path):
    with Studio.open(tmp_path / "workspace") as opened:
        opened.add_user("alice")
        opened.add_user("bob")
        yield opened
