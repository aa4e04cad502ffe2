"""Run a manifest again and again, killed at a random step each time, and check what each kill leaves.

A script, because it forks so as to import torch only once: python killing.py FOLDER KILLS
"""

import hashlib
import os
import random
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

from studio import Studio
from studio.issuing import spool

WRITERS = ("files.py", "spool.py", "write.py", "ledger.py", "audit.py", "shelf.py")


def issue(studio, fatal_step):
    """Returns the number of steps, which are the lines run in the modules that write."""
    steps = count()

    def trace(frame, event, argument):
        if not frame.f_code.co_filename.endswith(WRITERS):
            return None
        if next(steps) == fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)
        return trace

    sys.settrace(trace)
    [delivery] = studio.issue_manifest("jobs.csv", "out")
    sys.settrace(None)
    assert delivery.receipt, delivery.error
    return next(steps)


def check(studio):
    workspace = studio.workspace
    workspace.audit.check()
    known = {file.sha256 for _, files in workspace.ledger.search() for file in files}
    for file in Path("out").glob("*"):
        assert (file.name, hashlib.sha256(file.read_bytes()).hexdigest() in known) == ("talk-alice.wav", True)
    assert not [*Path("temporary").iterdir(), *Path().rglob("*.part")]


def reset(studio):
    studio.close()
    for folder in ("workspace", "out"):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree("enrolled", "workspace")


def main():
    os.chdir(sys.argv[1])
    spool._IN_MEMORY_BYTES = 1000
    studio, kills = Studio.open("workspace", device="cpu"), int(sys.argv[2])
    for _ in range(2):  # The first run has the steps of importing and loading too.
        reset(studio)
        steps = issue(studio, None)
    whole, rng = Path("out/talk-alice.wav").read_bytes(), random.Random(0)
    for kill in range(kills):
        reset(studio)
        fatal_step = int((kill + rng.random()) / kills * steps)
        if not (child := os.fork()):
            issue(studio, fatal_step)
            os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
        check(studio)
        issue(studio, None)
        check(studio)
        assert (Path("out/talk-alice.wav").read_bytes(), studio.workspace.ledger.count()) == (whole, 1)


main()
