import json
import shutil

import numpy as np
import pytest
import torch

from studio import Audio, Studio
from studio.errors import ModelError, UsageError
from studio.models import blocks
from studio.models.catalogue import find_model
from studio.schemes.keyed.carriers import CODE_BITS, Carriers

BITS = np.random.default_rng(0).random(100) < 0.5


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return Studio.open(tmp_path_factory.mktemp("none"), device="cpu").model()


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(find_model(None), tmp_path / "copy")


@pytest.mark.parametrize("vocode", [True, False])
def test_own_bits_read_back_under_their_key_only(model, speech, vocode):
    marked = model.embed(speech, BITS, b"mine", vocode=vocode)
    assert ((model.read(marked, 100, b"mine") > 0) == BITS).all()
    assert 0.3 < np.mean((model.read(marked, 100, b"other") > 0) == BITS) < 0.7


@pytest.mark.parametrize("job", ["synthesize", "mark", "evidence"])
def test_blocks_give_what_the_whole_gives(model, speech, monkeypatch, job):
    period = Carriers(b"key").period(BITS, np.zeros(CODE_BITS, bool))
    run = {
        "synthesize": lambda: model.synthesize(model.mel(speech.samples[0]), period, 0),
        "mark": lambda: model.mark(speech.samples, period),
        "evidence": lambda: model.evidence(speech.samples),
    }[job]
    whole = run()
    monkeypatch.setitem(blocks._BLOCK_PERIODS, "cpu", 1)
    assert np.linalg.norm(run() - whole) < 0.01 * np.linalg.norm(whole)


def test_the_vocoder_follows_the_mel(model, speech):
    wanted = model.mel(speech.samples[0])
    made = model.mel(model.synthesize(wanted, None, 0))
    assert np.linalg.norm(made - wanted) < 0.12 * np.linalg.norm(wanted)


def test_damaged_weights_are_refused(studio, folder, speech):
    weights = folder / "generator.safetensors"
    weights.write_bytes(weights.read_bytes()[:-2] + b"xx")
    with pytest.raises(ModelError, match="damaged"):
        studio.synthesize(speech, user="alice", model=str(folder))


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "newer"), ({"scheme": "later"}, "newer"), ({"name": None}, "not a valid")]
)
def test_a_card_that_cannot_be_understood_is_refused(studio, folder, change, message):
    card = folder / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        studio.model(folder)


def test_clips_trace_after_their_model_is_removed(studio, folder, speech):
    clip = studio.synthesize(speech, user="alice", model=str(folder))
    shutil.rmtree(folder)
    with Studio.open(studio.path) as later:
        assert later.verify(clip.audio).users == ("alice",)


def test_unknown_names_list_the_choices(studio):
    with pytest.raises(UsageError, match="keyed-framegrad"):
        studio.model("nothing")
    with pytest.raises(UsageError, match="cpu"):
        Studio.open(studio.path, device="abacus").model()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cpu_and_gpu_read_each_others_clips(studio, speech):
    with Studio.open(studio.path, device="cpu") as cpu, Studio.open(studio.path, device="cuda") as gpu:
        for maker, reader, user in ((cpu, gpu, "alice"), (gpu, cpu, "bob")):
            for clip in (maker.synthesize(speech, user=user), maker.mark(speech, user=user)):
                assert reader.verify(Audio(clip.audio.samples[:, 777:], clip.audio.rate)).users == (user,)
