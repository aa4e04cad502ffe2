import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from studio import Audio, Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.errors import ModelError, UsageError
from studio.models import blocks
from studio.models.catalogue import find_model
from studio.schemes.gated.search import Candidate
from studio.schemes.keyed.carriers import PERIOD

RATE = 22050
USERS = 1000


@pytest.fixture(scope="module", params=["trinimark-framegrad", "groot-framegrad"])
def paper(request, tmp_path_factory, voices):
    with Studio.open(tmp_path_factory.mktemp("paper")) as studio:
        studio.ensure_workspace().users.add(["alice", "bob", *(f"user-{number}" for number in range(USERS - 2))])
        users = ["alice", "bob", "alice"]
        clips = [studio.synthesize(voices[n], user=user, model=request.param) for n, user in enumerate(users)]
        waves = [clip.audio.samples[0] for clip in clips]
        yield SimpleNamespace(studio=studio, name=request.param, clips=clips, waves=waves)


def verify(paper, *parts):
    return paper.studio.verify(Audio(np.concatenate(parts), RATE), audit=False)


@pytest.mark.parametrize("name", ["trinimark-framegrad", "trinimark-wavegrad-small", "groot-framegrad"])
def test_every_shipped_model_issues_and_traces(studio, speech, name):
    clip = studio.synthesize(speech, user="alice", model=name)
    result = studio.verify(Audio(clip.audio.samples[:, 777:], RATE))
    assert (result.verdict, result.users, result.model) == ("traced", ("alice",), name)
    assert studio.model(name).card.credits


@pytest.mark.parametrize("trimmed", [0, 1, 100, 30011])
def test_a_trimmed_clip_is_placed_in_the_right_original(paper, trimmed):
    result = verify(paper, paper.waves[2][trimmed:])
    assert (result.verdict, result.users, result.clip_id) == ("traced", ("alice",), paper.clips[2].record.clip_id)
    first = result.segments[0]
    assert first.clip_start_s - first.start_s == pytest.approx(trimmed / RATE, abs=0.003)


@pytest.mark.parametrize("step", ["invert", "gain:db=-30", "noise:snr_db=20", "mp3:kbps=64", "resample:rate_hz=16000"])
def test_everyday_damage_is_traced(paper, step):
    result = paper.studio.verify(apply_chain(paper.clips[0].audio, [parse_step(step)]), audit=False)
    assert (result.verdict, result.users) == ("traced", ("alice",))


def test_a_splice_names_both_users_and_leaves_other_speech_out(paper, voices):
    other = voices[3].samples[0]
    result = verify(paper, paper.waves[0], other, paper.waves[1][5000:])
    assert (result.verdict, set(result.users)) == ("traced", {"alice", "bob"})
    start_s, end_s = len(paper.waves[0]) / RATE + 0.5, (len(paper.waves[0]) + len(other)) / RATE - 0.5
    assert all(span.end_s < start_s or span.start_s > end_s for span in result.segments)


def test_without_pilots_a_strangers_mark_is_no_mark(paper, speech):
    stranger = paper.studio.model(paper.name).embed(speech, np.random.default_rng(0).random(100) < 0.5, b"")
    assert [paper.studio.verify(audio, audit=False).verdict for audio in (stranger, speech)] == ["no_mark"] * 2


def test_a_users_mark_on_speech_never_issued_is_a_mismatch(paper, voices):
    forged = paper.studio.model(paper.name).embed(voices[3], paper.clips[0].bits, b"")
    result = paper.studio.verify(forged, audit=False)
    assert (result.verdict, result.users) == ("content_mismatch", ())


def test_every_vector_that_is_scored_is_counted(paper, monkeypatch):
    read, payload = [], Candidate.payload
    monkeypatch.setattr(Candidate, "payload", lambda *arguments: read.append(1) or payload(*arguments))
    assert verify(paper, paper.waves[0], paper.waves[1][99:]).hypotheses == USERS * len(read) > 2 * USERS


def test_bits_are_extracted_from_one_second_at_any_offset(paper):
    clip = paper.clips[0]
    second = Audio(clip.audio.samples[:, 12345 : 12345 + RATE], RATE)
    assert paper.studio.read_back(clip, second).acc > 0.85
    with pytest.raises(UsageError, match="Choose from: 100"):
        paper.studio.extract(second, bps=200, model=paper.name)


def test_unmarked_speech_reads_as_noise_of_unit_size(paper, speech):
    assert 0.7 < paper.studio.extract(speech, bps=100, model=paper.name).soft.std() < 1.7


def test_a_note_needs_a_model_with_a_higher_rate(paper, speech):
    with pytest.raises(UsageError, match="no room for a note"):
        paper.studio.synthesize(speech, user="bob", model=paper.name, note="hello")


def test_blocks_give_what_the_whole_gives(paper, speech, monkeypatch):
    model, bits = paper.studio.model(paper.name), paper.clips[0].bits
    whole = model.embed(speech, bits, b"").samples
    monkeypatch.setitem(blocks._BLOCK_PERIODS, "cpu", 1)
    assert np.linalg.norm(model.embed(speech, bits, b"").samples - whole) < 0.01 * np.linalg.norm(whole)


def test_trinimark_marks_a_recording_and_groot_says_that_it_cannot(studio, speech):
    clip = studio.mark(speech, user="alice", model="trinimark-framegrad")
    assert studio.verify(Audio(clip.audio.samples[:, PERIOD // 3 :], RATE)).users == ("alice",)
    with pytest.raises(UsageError, match="cannot mark a recording"):
        studio.mark(speech, user="alice", model="groot-framegrad")


@pytest.mark.parametrize("shape", [None, {"bps": 123}, {"decoder_hidden": 10**9}])
def test_a_card_with_a_wrong_shape_is_refused(studio, tmp_path, shape):
    path = shutil.copytree(find_model("groot-framegrad"), tmp_path / "copy") / "card.json"
    card = json.loads(path.read_text())
    path.write_text(json.dumps(card | {"shape": shape and card["shape"] | shape}))
    with pytest.raises(ModelError, match="card"):
        studio.model(path.parent)


def test_another_seed_is_the_same_clip(studio, speech):
    clips = [studio.synthesize(speech, user="alice", model="trinimark-framegrad", seed=seed) for seed in (0, 5)]
    assert clips[0].record == clips[1].record
