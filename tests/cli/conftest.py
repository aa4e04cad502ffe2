import json
import shlex
import shutil

import pytest
from click.testing import CliRunner

from studio.audio.samples import sample_clips
from studio.cli.main import trinimark


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in a folder that holds speech.flac, and check its exit status. No workspace exists yet."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRINIMARK_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("TRINIMARK_PASSPHRASE", raising=False)
    shutil.copy(next(iter(sample_clips().values())), "speech.flac")

    def invoke(line, status=0, **options):
        result = CliRunner().invoke(trinimark, shlex.split(line), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def run_json(run):
    def invoke(line, status=0):
        return [json.loads(row) for row in run(f"{line} --json", status).stdout.splitlines()]

    return invoke


@pytest.fixture
def enrolled(run):
    run("users add alice bob")
