import pytest

from studio import Studio
from studio.audio.read import read_audio
from studio.audio.samples import sample_clips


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
