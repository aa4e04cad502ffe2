import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch

from studio import Audio
from studio.errors import IssueError
from studio.models.parallel import side_by_side
from studio.progress import no_progress


@pytest.fixture(autouse=True)
def _two_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    yield
    torch.set_num_threads(before)


def test_jobs_run_at_once_on_a_thread_each_and_answer_in_order():
    both = threading.Barrier(2, timeout=30)

    def job(number, progress):
        both.wait()
        if number == 1:
            raise IssueError("no")
        return number, torch.get_num_threads()

    with side_by_side([partial(job, number) for number in range(4)]) as result:
        assert result(no_progress) == (0, 1)
        with pytest.raises(IssueError):
            result(no_progress)
        assert [result(no_progress), result(no_progress)] == [(2, 1), (3, 1)]
    with ThreadPoolExecutor() as later:
        assert later.submit(torch.get_num_threads).result() == 2


def test_under_a_tight_memory_cap_jobs_run_in_turn(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("resource"), "getrlimit", lambda _: (4e9, 4e9))
    with side_by_side([lambda _: threading.get_ident()] * 2) as result:
        assert result(no_progress) == threading.get_ident()


def test_leaving_stops_the_running_jobs_and_starts_no_more():
    started = []

    def endless(progress):
        started.append(1)
        while True:
            progress(0.5)

    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), side_by_side([endless] * 50) as result:
        result(cancel)
    assert len(started) <= 2


def test_clips_made_side_by_side_are_their_own_users(studio, speech):
    source = Audio(speech.samples[:, : 2 * speech.rate], speech.rate)
    jobs = [lambda progress, user=user: studio.mark(source, user=user, progress=progress) for user in ("alice", "bob")]
    with side_by_side(jobs) as result:
        assert [studio.verify(result(no_progress).audio).users for _ in jobs] == [("alice",), ("bob",)]


def test_clips_verified_side_by_side_keep_their_order_and_are_each_logged(studio, speech):
    source = Audio(speech.samples[:, : 2 * speech.rate], speech.rate)
    alices, bobs = (studio.mark(source, user=user).audio for user in ("alice", "bob"))
    entries = studio.workspace.audit.count()
    results = studio.verify_many([source, alices, "absent.wav", bobs, alices])
    assert [result.users for result in results] == [(), ("alice",), (), ("bob",), ("alice",)]
    assert studio.workspace.audit.check() == entries + 5
