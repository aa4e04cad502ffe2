import errno
from pathlib import Path

import pytest
import safetensors.torch
import torch
from torch import nn

from studio.errors import StudioError, TrainingError, TrainingStoppedError
from studio.training import loop
from studio.training.loop import Phase, run_phases
from studio.training.run_folder import RunFolder


class KilledError(Exception):
    pass


def train(folder, on_event=None, spoil=lambda call, loss: loss, seed=0):
    """Two phases of a small regression that draws from numpy and from torch. Returns the weights."""
    folder.mkdir(exist_ok=True)
    torch.manual_seed(0)
    networks = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(0.2), nn.Linear(8, 1))
    calls = iter(range(1000))

    def losses(rng):
        inputs = torch.from_numpy(rng.standard_normal((16, 4), "float32"))
        return {"loss": spoil(next(calls), (networks(inputs)[:, 0] - inputs.sum(1)).square().mean())}

    phases = [Phase("both", 60, 0.1, [networks], losses), Phase("last", 12, 0.1, [networks[3]], losses)]
    run_phases(networks, phases, RunFolder(folder, on_event), seed)
    return networks.state_dict()


def same(first, second):
    return all(torch.equal(value, second[name]) for name, value in first.items())


def at(phase, step, action):
    return lambda event: event["event"] == "step" and (event["phase"], event["step"]) == (phase, step) and action()


def kill():
    raise KilledError


def test_the_loss_falls_and_the_seed_matters(tmp_path, events_of):
    assert not same(train(tmp_path / "a"), train(tmp_path / "b", seed=1))
    steps = events_of(tmp_path / "a", "step")
    assert steps[-1]["loss"] < steps[0]["loss"] / 4
    assert (steps[-1]["step"], steps[-1]["left_s"]) == (12, 0)


@pytest.mark.parametrize("every_s", [0, 1000])
@pytest.mark.parametrize("place", [("both", 7), ("both", 60), ("last", 5)])
def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, monkeypatch, place, every_s):
    unbroken = train(tmp_path / "unbroken")
    monkeypatch.setattr(loop, "CHECKPOINT_EVERY_S", every_s)
    with pytest.raises(KilledError):
        train(tmp_path / "killed", at(*place, kill))
    monkeypatch.undo()
    assert same(train(tmp_path / "killed"), unbroken)


def test_a_disk_that_fills_in_mid_write_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def write_half(path, data, write=Path.write_bytes):
        write(path, data[: len(data) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(StudioError, match="No space"):
        train(tmp_path / "run", at("last", 5, lambda: patch.setattr(Path, "write_bytes", write_half)))
    assert sorted(file.name for file in (tmp_path / "run").iterdir()) == ["checkpoint.safetensors", "events.jsonl"]
    assert same(train(tmp_path / "run"), train(tmp_path / "unbroken"))


def test_a_stop_saves_the_very_step_that_it_finishes(tmp_path, events_of):
    run = RunFolder(tmp_path / "run")
    with pytest.raises(TrainingStoppedError, match="step 8 of both"):
        train(run.path, at("both", 7, run.ask_to_stop))
    with run.claimed():
        assert same(train(run.path), train(tmp_path / "unbroken"))
    assert [event["step"] for event in events_of(run.path, "plan")] == [0, 8]


def test_a_few_bad_steps_are_passed_over(tmp_path):
    weights = train(tmp_path, spoil=lambda call, loss: loss * torch.nan if call % 5 == 0 else loss)
    assert all(value.isfinite().all() for value in weights.values())


@pytest.mark.parametrize("spoiled", [lambda loss: loss * torch.nan, lambda loss: loss + torch.inf])
def test_a_lasting_nan_halts_and_leaves_a_good_checkpoint(tmp_path, spoiled):
    with pytest.raises(TrainingError, match=r"last loss is no longer a number \(NaN\) at step 10"):
        train(tmp_path / "run", spoil=lambda call, loss: spoiled(loss) if call >= 60 else loss)
    assert same(train(tmp_path / "run"), train(tmp_path / "unbroken"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: data[:-99] + bytes([data[-99] ^ 1]) + data[-98:],
        lambda data: data.replace(b"exp_avg_sq", b"exp_avg_sr"),
        lambda data: data.replace(b'"F32"', b'"I32"'),
        lambda data: safetensors.torch.save({"weights/other": torch.ones(1)}),
        lambda data: safetensors.torch.save({k: v for k, v in safetensors.torch.load(data).items() if "pos" not in k}),
    ],
)
def test_a_damaged_checkpoint_is_named(tmp_path, damage):
    train(tmp_path)
    checkpoint = RunFolder(tmp_path).checkpoint
    checkpoint.write_bytes(damage(checkpoint.read_bytes()))
    with pytest.raises(TrainingError, match=r"checkpoint\.safetensors is damaged"):
        train(tmp_path)
