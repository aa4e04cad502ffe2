import json
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from studio.errors import TrainingError, UsageError
from studio.training.config import PaperSettings, RunConfig, read_settings
from studio.training.run_folder import RunFolder
from tests.fuzzing import quick, scalars, with_bytes_changed, with_one_value_changed

SAVED = RunConfig(stage="all", data=Path("speech"), scheme="trinimark").model_dump(mode="json")
LINES = st.builds(
    lambda name, value: f"{name} = {json.dumps(value)}".encode(),
    st.sampled_from(list(PaperSettings.model_fields)),
    scalars | st.lists(scalars, max_size=7),
)


@quick
@given(with_one_value_changed(SAVED).map(json.dumps).map(str.encode) | with_bytes_changed(json.dumps(SAVED).encode()))
@example(b"null")
@example(json.dumps(SAVED | {"settings": []}).encode())
def test_any_saved_config_gives_a_run_or_is_named(tmp_path, data):
    run = RunFolder(tmp_path)
    run.config_file.write_bytes(data)
    try:
        assert run.config().stages
    except TrainingError as error:
        assert "config.json is damaged" in str(error)


@quick
@given(LINES | with_bytes_changed(b"seed = 3\nencoder_widths = [1, 2, 3, 4]"))
@example(b"seed = " + b"[" * 5000)
def test_any_settings_file_gives_settings_that_can_be_saved_or_is_named(tmp_path, data):
    (tmp_path / "mine.toml").write_bytes(data)
    try:
        settings = read_settings("tiny", tmp_path / "mine.toml", "trinimark")
        assert PaperSettings.model_validate_json(settings.model_dump_json()) == settings
    except UsageError as error:
        assert "mine.toml" in str(error)


@pytest.mark.parametrize(
    "line", [f"seed = {2**64}", f"stage1_steps = {10**400}", "batch_scale = 1e6", "stage1_batch = 1_000_000"]
)
def test_numbers_that_would_overflow_or_fill_the_memory_are_refused(tmp_path, line):
    (tmp_path / "mine.toml").write_text(line)
    with pytest.raises(UsageError, match=line.split()[0]):
        read_settings("tiny", tmp_path / "mine.toml", "trinimark")
