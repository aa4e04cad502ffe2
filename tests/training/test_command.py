import errno
import json
import signal
import subprocess
import sys

import pytest
import torch
from click.testing import CliRunner

from studio.cli.main import trinimark
from studio.errors import TrainingStoppedError
from studio.models.card import read_card
from studio.training.follow import Follower, Status
from studio.training.run_folder import RunFolder


def command(*words):
    return CliRunner().invoke(trinimark, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my run"


@pytest.fixture
def train(corpus, out):
    return lambda *more: command("train", "stage1", "--data", corpus, "--preset=tiny", "--device=cpu", "-o", out, *more)


def test_a_signalled_run_resumes_to_the_same_model_which_is_then_used_by_name(studio, corpus, out, events_of):
    def interrupt(event):
        if (event["event"], event.get("phase"), event.get("step")) == ("step", "stage1", 1):
            signal.raise_signal(signal.SIGINT)

    studio.device, handler = "cpu", signal.getsignal(signal.SIGINT)
    unbroken = studio.train("all", corpus, out.with_name("unbroken"), preset="tiny")
    with pytest.raises(TrainingStoppedError, match="step 2 of stage1"):
        studio.train("all", corpus, out, preset="tiny", on_event=interrupt)
    assert signal.getsignal(signal.SIGINT) is handler
    assert Follower(out).poll().status is Status.STOPPED

    result = command("train", "all", "--resume", "-o", out, "--device=cpu", "--json")
    assert json.loads(result.stdout) == {"model": str(out / "model"), "name": "my-run"}
    assert studio.model("my-run").card.model_id == read_card(unbroken).model_id
    assert "my-run" in command("models", "list").stdout
    probes = events_of(out, "probe")
    assert {probe["phase"] for probe in probes} == {"magnitude", "denoiser", "stage1", "stage2"}
    assert "acc" not in probes[0]
    assert probes[-1]["acc"] > 0.9


def test_a_finished_run_is_never_changed(train, out, tmp_path):
    assert train("--resume").exit_code == 0, "a whole command with --resume also starts a run"
    card = out / "model/card.json"
    card.write_text(edited := card.read_text().replace('"credits": []', '"credits": ["Mine"]'))
    assert "already holds a run" in train().stderr
    assert "began with magnitude_steps = 6, not 2000" in train("--resume", "--preset=quick").stderr
    assert "keeps its settings" in command("train", "stage1", "-o", out, "--resume", "--preset=quick").stderr
    assert Follower(out).poll().status is Status.DONE
    assert "installed as my-run." in train("--resume").stderr
    assert card.read_text() == edited


def test_a_run_with_damaged_settings_goes_on_from_its_checkpoint(train, out, events_of):
    train()
    (out / "model/card.json").unlink()
    (out / "config.json").write_text("{")
    assert "config.json is damaged" in train("--resume").stderr
    (out / "config.json").unlink()
    assert train("--resume").exit_code == 0
    assert [plan["step"] for plan in events_of(out, "plan")] == [0, 4]


def test_two_processes_never_share_a_folder(train, out):
    run = RunFolder(out)
    with run.claimed():
        assert run.is_running()
        result = train("--resume")
    assert (result.exit_code, "Another process is training" in result.stderr) == (1, True)
    assert not (run.is_running() or run.events.exists() or run.exists)


def test_a_folder_with_other_files_of_the_same_names_is_refused(train, out):
    out.mkdir()
    (out / "config.json").write_text("{}")
    assert "Choose an empty folder" in train().stderr
    assert (out / "config.json").read_text() == "{}"


@pytest.mark.parametrize(
    ("words", "settings", "cause"),
    [
        (["--scheme=other"], "", "no scheme 'other'"),
        (["--vocoder=other"], "", "no vocoder 'other'"),
        (["--preset=other"], "", "no preset 'other'"),
        (["--bps=123"], "", "no rate '123'"),
        (["--from=other"], "", "no model 'other'"),
        ([], "stage1_step = 5", "stage1_step: Extra inputs"),
        ([], "stage1_steps = 0", "greater than 0"),
        ([], "batch_scale = inf", "finite number"),
        ([], "stage1_steps =", "Cannot read the settings"),
    ],
)
def test_wrong_settings_are_refused_before_anything_is_written(train, out, tmp_path, words, settings, cause):
    (tmp_path / "settings.toml").write_text(settings)
    result = train("--config", tmp_path / "settings.toml", *words)
    assert (result.exit_code, out.exists()) == (2, False)
    assert cause in result.stderr


def test_a_bad_corpus_ends_in_words_and_leaves_the_folder_usable(train, out, tmp_path, events_of):
    assert "There is no folder" in train("--data", tmp_path / "bad").stderr
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad/a.wav").write_text("Not audio.")
    result = train("--data", tmp_path / "bad")
    skipped, failed = events_of(out, "skipped", "failed")
    assert result.exit_code == 1
    assert skipped["message"] in result.stderr
    assert result.stderr.endswith(f"Error: {failed['message']}\n")
    assert train().exit_code == 0


def allocate_too_much(*_):
    torch.empty(2**60, dtype=torch.uint8)


def fill_the_gpu(*_):
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.")


def fill_the_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    ("target", "fault", "cause"),
    [
        ("studio.training.corpus.Corpus.batch", allocate_too_much, "ran out of memory"),
        ("studio.training.corpus.Corpus.batch", fill_the_gpu, "ran out of memory"),
        ("safetensors.torch.save", fill_the_disk, "The disk is full"),
        ("studio.training.keyed_phases.texture_error", lambda *_: torch.tensor(torch.nan), "no longer a number"),
    ],
)
def test_a_failure_is_put_plainly_in_the_events_and_on_the_command_line(train, out, monkeypatch, target, fault, cause):
    monkeypatch.setattr(target, fault)
    result, state = train(), Follower(out).poll()
    assert (result.exit_code, state.status) == (1, Status.FAILED)
    assert cause in state.message
    assert result.stderr.endswith(f"Error: {state.message}\n")
    assert not list(out.glob(".*.part"))
    assert not (out / "model").exists()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_a_run_on_a_gpu_uses_mixed_precision(studio, corpus, out):
    studio.device = "cuda"
    [record] = read_card(studio.train("all", corpus, out, preset="tiny")).training
    assert record["settings"]["bfloat16"] == torch.cuda.is_bf16_supported(including_emulation=False)


def test_the_commands_last_words_are_its_own(corpus, out):
    words = ["train", "stage1", f"--data={corpus}", "--preset=tiny", "--device=cpu", f"--out={out}"]
    done = subprocess.run([sys.executable, "-m", "studio", *words], capture_output=True, text=True, check=True)
    assert done.stderr.endswith("installed as my-run.\n")
