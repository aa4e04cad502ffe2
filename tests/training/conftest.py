import json

import pytest

from studio.audio.sound import Audio
from studio.audio.write import write_audio


@pytest.fixture
def corpus(tmp_path, voices):
    for number, voice in enumerate(voices[:2]):
        write_audio(Audio(voice.samples[:, : 2 * voice.rate], voice.rate), tmp_path / f"corpus/{number}/clip.wav")
    return tmp_path / "corpus"


@pytest.fixture
def events_of():
    def read(folder, *kinds):
        events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
        return [event for event in events if not kinds or event["event"] in kinds]

    return read
