import pytest

from studio.training.config import RunConfig
from studio.training.follow import Follower, Status
from studio.training.run_folder import RunFolder


@pytest.fixture
def run(tmp_path):
    run = RunFolder(tmp_path)
    run.start(RunConfig(stage="all", data=tmp_path))
    return run


def attempt(run, first, last):
    run.prepare()
    run.log("started")
    run.log("plan", phases={"a": 10, "b": 10}, phase="a", step=first, processes=1)
    for step in range(first + 1, last + 1):
        run.log("step", phase="a", step=step, steps=10, left_s=3, loss=1 / step)


def test_the_status_comes_from_the_lock_and_the_last_event(run):
    follower = Follower(run.path)
    with run.claimed():
        assert follower.poll().status is Status.STARTING
        attempt(run, 0, 5)
        assert (follower.poll().status, follower.poll().share) == (Status.RUNNING, 0.25)
        run.ask_to_stop()
        assert follower.poll().status is Status.STOPPING
    assert follower.poll().status is Status.INTERRUPTED
    with run.claimed():
        assert not run.stop_asked
        run.log_end("failed", message="Why.")
    assert (follower.poll().status, follower.poll().message) == (Status.FAILED, "Why.")


def test_a_resume_rewinds_the_curves_and_survives_a_torn_line(run):
    follower = Follower(run.path)
    attempt(run, 0, 6)
    with run.events.open("a") as events:
        events.write('{"event": "st')
    assert len(follower.poll().steps) == 6
    attempt(run, 3, 4)
    assert [event["step"] for event in follower.poll().steps] == [1, 2, 3, 4]
    assert follower.poll() == Follower(run.path).poll()


def test_lines_that_are_no_events_are_passed_over(run):
    attempt(run, 0, 2)
    run.log("plan", phases=[1], phase="a", step=0, processes=1)
    run.log("started", time=10**400)
    assert len(Follower(run.path).poll().steps) == 2


def test_a_new_run_in_the_same_folder_is_read_from_its_start(run, monkeypatch):
    follower = Follower(run.path)
    attempt(run, 0, 2)
    follower.poll()
    monkeypatch.setattr("time.time", lambda: 5.0)
    run.start(RunConfig(stage="vocoder", data=run.path))
    attempt(run, 0, 4)
    assert (follower.poll().config.stage, len(follower.poll().steps)) == ("vocoder", 4)


def test_a_long_run_keeps_few_points_and_its_latest(run):
    run.log("plan", phases={"a": 2000}, phase="a", step=0, processes=1)
    for step in range(1, 1999):
        run.log("step", phase="a", step=step, steps=2000, left_s=3, loss=1)
    steps = Follower(run.path).poll().steps
    assert (len(steps), steps[-1]["step"]) == (400, 1998)
