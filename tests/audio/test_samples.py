from studio.audio.read import read_audio
from studio.audio.samples import sample_clips


def test_two_voices_of_each_kind_are_shipped():
    clips = sample_clips()
    assert sorted(title.split()[-1] for title in clips) == ["(female)", "(female)", "(male)", "(male)"]
    for audio in map(read_audio, clips.values()):
        assert (audio.rate, audio.channels) == (22050, 1) and 6 <= audio.duration_s <= 8
