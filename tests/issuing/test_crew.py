import pytest
import torch

from studio import Audio
from studio.audio.write import write_audio
from studio.issuing import crew
from studio.issuing.crew import crew_size


@pytest.fixture
def members(monkeypatch, tmp_path, speech):
    """The processes that were started. Two share every manifest, whatever the device."""
    started, start, threads = [], crew.start_module, torch.get_num_threads()

    def start_module(*arguments, **streams):
        started.append(start(*arguments, **streams))
        return started[-1]

    monkeypatch.setattr(crew, "start_module", start_module)
    monkeypatch.setattr("studio.issuing.delivery.crew_size", lambda device, clips: 2)
    write_audio(Audio(speech.samples[:, : 4 * speech.rate], speech.rate), tmp_path / "talk.wav")
    torch.set_num_threads(2)
    yield started
    torch.set_num_threads(threads)


def test_a_crew_delivers_what_one_process_would(studio, tmp_path, members):
    manifest = tmp_path / "jobs.csv"
    manifest.write_text("user,input,bps,note\nalice,talk.wav,500,für dich\nbob,lost.wav\nbob,talk.wav\n", "utf-8")
    alice, lost, bob = studio.issue_manifest(manifest)
    assert len(members) == 2
    assert all(member.returncode is not None for member in members)
    assert "lost.wav" in lost.error
    for made, choices in ((alice, {"bps": 500, "note": "für dich"}), (bob, {})):
        alone = studio.synthesize(tmp_path / "talk.wav", user=made.order.user, **choices)
        assert made.receipt.to_json() == alone.to_json()
        assert studio.verify(made.order.output).users == (made.order.user,)


def test_a_member_that_is_killed_fails_its_own_row(studio, tmp_path, members):
    def kill_the_first(share):
        if members:
            members[0].kill()

    (tmp_path / "jobs.csv").write_text("user,input\nalice,talk.wav\nbob,talk.wav\n")
    deliveries = studio.issue_manifest(tmp_path / "jobs.csv", progress=kill_the_first)
    [failed] = [delivery for delivery in deliveries if delivery.error]
    assert "Run the manifest again" in failed.error
    assert [delivery.order.output.exists() for delivery in deliveries] == [not one.error for one in deliveries]


def test_only_a_large_manifest_on_a_gpu_with_room_gets_a_crew(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 12)
    for free_gib, device, clips, size in (
        (80, "cuda", 5000, 12),
        (9, "cuda", 5000, 4),
        (3, "cuda", 5000, 0),
        (80, "cuda", 50, 0),
        (80, "cpu", 5000, 0),
    ):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _, free=free_gib: (free * 2**30, 0))
        assert crew_size(torch.device(device), clips) == size
