import hashlib
import json
import shutil

import pytest
import safetensors.torch
import torch

from studio.errors import ModelError
from studio.models.catalogue import find_model, model_folders
from studio.models.weights import DECODER_FILE


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(find_model("trinimark-framegrad"), tmp_path / "copy")


def change_card(folder, shape=(), **fields):
    card = json.loads((folder / "card.json").read_bytes())
    (folder / "card.json").write_text(json.dumps(card | fields | {"shape": card["shape"] | dict(shape)}))


def refused_on_import(studio, folder, cause):
    with pytest.raises(ModelError, match=cause):
        studio.import_model(folder, name="mine")
    return "mine" not in model_folders()


@pytest.mark.parametrize(
    "change", [{"shape": {"decoder_hidden": 7}}, {"shape": {"encoder_widths": [1, 2, 3, 4]}}, {"decoder_sha256": ""}]
)
def test_a_card_that_does_not_fit_its_weights_is_refused_on_import(studio, folder, change):
    change_card(folder, **change)
    assert refused_on_import(studio, folder, "its card")


@pytest.mark.parametrize("shape", [{"encoder_hidden": [8192] * 6}, {"decoder_hidden": 8192}])
def test_layers_that_the_weights_could_not_fill_are_never_built(studio, folder, monkeypatch, shape):
    def randn(*size, original=torch.randn):
        assert 8192 not in size
        return original(*size)

    monkeypatch.setattr(torch, "randn", randn)
    change_card(folder, shape)
    assert refused_on_import(studio, folder, "too small for the layers")
    with pytest.raises(ModelError, match="too small for the layers"):
        studio.model(folder).generator.eval()


@pytest.mark.parametrize(
    ("tensors", "cause"),
    [
        ({"last.bias": torch.full((100,), torch.nan)}, "not numbers"),
        ({"hidden.weight.scales": torch.ones(10**5, 1, 1)}, "does not hold the network"),
    ],
)
def test_bad_weights_are_refused_though_their_card_vouches_for_them(studio, folder, tensors, cause):
    data = safetensors.torch.save(safetensors.torch.load((folder / DECODER_FILE).read_bytes()) | tensors)
    (folder / DECODER_FILE).write_bytes(data)
    change_card(folder, decoder_sha256=hashlib.sha256(data).hexdigest())
    assert refused_on_import(studio, folder, cause)
