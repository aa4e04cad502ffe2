import json
import os
import subprocess
import sys

import pytest

from studio.models.catalogue import find_model

WATCHED_COMMAND = """
import json, os, sys, zlib
from pathlib import Path
from studio.cli.main import main
from studio.training import corpus, train

batch, run_phases, seen = corpus.Corpus.batch, train.run_phases, []

def watched_batch(*arguments):
    pieces = batch(*arguments)
    seen.append(zlib.crc32(pieces.tobytes()))
    return pieces

def watched_run(networks, *arguments):
    run_phases(networks, *arguments)
    weights = zlib.crc32(b"".join(value.detach().numpy().tobytes() for value in networks.parameters()))
    Path(f"rank{os.environ['RANK']}.json").write_text(json.dumps({"batches": seen, "weights": weights}))

corpus.Corpus.batch, train.run_phases = watched_batch, watched_run
main()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_train_one_model_on_different_data(corpus, tmp_path, events_of):
    (tmp_path / "watched.py").write_text(WATCHED_COMMAND)
    local = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    words = ["train", "all", f"--data={corpus}", "--preset=tiny", "--device=cpu", "--out=pair", "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *local, "watched.py", *words],
        cwd=tmp_path,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    first, second = (json.loads((tmp_path / f"rank{rank}.json").read_text()) for rank in range(2))
    assert len(set(first["batches"] + second["batches"])) == 2 * len(events_of(tmp_path / "pair", "step"))
    assert first["weights"] == second["weights"]
    assert [event["processes"] for event in events_of(tmp_path / "pair", "plan")] == [2]
    assert find_model(json.loads(done.stdout)["name"]).name == "pair"
