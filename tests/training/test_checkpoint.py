import random
import subprocess
import sys
import time

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from studio.errors import TrainingError
from studio.training.checkpoint import load_checkpoint, save_checkpoint
from studio.training.run_folder import RunFolder
from tests.fuzzing import quick, with_bytes_changed

# Forks a writer for each line of input, so that torch is imported once. A writer reports each step that it has saved.
WRITERS = """
import itertools, os, sys, torch
from pathlib import Path
from studio.training.checkpoint import load_checkpoint, save_checkpoint

torch.set_num_threads(1)
path, network = Path(sys.argv[1]), torch.nn.Linear(500, 500, bias=False).requires_grad_(False)
for _ in sys.stdin:
    if writer := os.fork():
        sys.stdin.readline()
        os.kill(writer, 9)
        os.wait()
        os.write(1, b"killed\\n")
        continue
    for step in itertools.count(load_checkpoint(path, network, ["only"])[1] + 1):
        save_checkpoint(path, network, {0: {"moment": -network.weight.fill_(step)}}, "only", step)
        os.write(1, b"%d\\n" % step)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="forks after importing torch")
def test_a_kill_at_any_moment_of_a_write_leaves_the_last_checkpoint_or_the_next(tmp_path):
    run, network, moments_of_death = RunFolder(tmp_path), nn.Linear(500, 500, bias=False), random.Random(0)
    command = [sys.executable, "-c", WRITERS, run.checkpoint]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writers:
        for _ in range(30):
            print("start", file=writers.stdin, flush=True)
            first = writers.stdout.readline()
            time.sleep(moments_of_death.uniform(0, 0.03))
            print("kill", file=writers.stdin, flush=True)
            reported = int([first, *iter(writers.stdout.readline, "killed\n")][-1])

            _, step, moments = load_checkpoint(run.checkpoint, network, ["only"])
            assert step in (reported, reported + 1)
            assert (network.weight == step).all()
            assert (moments[0]["moment"] == -step).all()
    run.prepare()
    assert not list(tmp_path.glob("*.part"))


@quick
@given(st.data())
def test_a_changed_checkpoint_is_refused_or_holds_the_same(tmp_path, data):
    path, network = tmp_path / "checkpoint", nn.Linear(9, 9)
    weight = nn.init.eye_(network.weight).clone()
    save_checkpoint(path, network, {}, "last", 7)
    path.write_bytes(data.draw(with_bytes_changed(path.read_bytes())))
    try:
        assert load_checkpoint(path, network, ["first", "last"]) == (1, 7, {})
        assert torch.equal(network.weight, weight)
    except TrainingError as error:
        assert "is damaged" in str(error)


@pytest.mark.parametrize(("width", "phase"), [(3, "mine"), (2, "other")])
def test_another_runs_checkpoint_is_refused(tmp_path, width, phase):
    save_checkpoint(tmp_path / "checkpoint", nn.Linear(width, 1), {}, phase, 1)
    with pytest.raises(TrainingError, match="other networks or stages"):
        load_checkpoint(tmp_path / "checkpoint", nn.Linear(2, 1), ["mine"])
