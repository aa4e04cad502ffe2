from types import SimpleNamespace

import pytest

from studio import Studio


@pytest.fixture(scope="session")
def issued(tmp_path_factory, voices):
    """A thousand users, and clips for two of them as flat arrays. Tests must leave this workspace as it is."""
    with Studio.open(tmp_path_factory.mktemp("issued")) as studio:
        studio.ensure_workspace().users.add(["alice", "bob", *(f"user-{number}" for number in range(998))])
        clips = [studio.synthesize(voices[n], user=user) for n, user in enumerate(["alice", "bob", "alice"])]
        alice, bob, alice_again = (clip.audio.samples[0] for clip in clips)
        yield SimpleNamespace(studio=studio, clips=clips, alice=alice, bob=bob, alice_again=alice_again)
