import json
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch
from click.testing import CliRunner

from studio import Studio
from studio.cli.main import trinimark
from studio.errors import ModelError, StudioError, UsageError
from studio.models.catalogue import find_model
from studio.models.weights import GENERATOR_FILE, load_weights
from studio.training.config import RunConfig
from studio.training.start import start_networks
from studio.vocoders import wavegrad
from studio.vocoders.vocoder import build_vocoder


def cli(*words):
    result = CliRunner().invoke(trinimark, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def imported(path, *options):
    card = cli("models", "import", path, *options)
    folder, vocoder = find_model(card["name"]), build_vocoder(card["vocoder"])
    sha256 = json.loads((folder / "card.json").read_text())["generator_sha256"]
    load_weights(vocoder, folder / GENERATOR_FILE, sha256)
    return vocoder.requires_grad_(False)


def makers(package, network):
    """The maker's network with random weights, of which none is left at zero, and its settings."""
    reason = f"the comparison needs `pip install --no-deps {package}`"
    with pytest.MonkeyPatch.context() as patch:
        # DiffWave compiles its activation with this, which torch has dropped.
        patch.setattr(torch.jit, "script", lambda function: function, raising=False)
        model = pytest.importorskip(f"{package}.model", reason=reason)
    settings = import_module(f"{package}.params")
    params = settings.AttrDict(settings.params)
    torch.manual_seed(0)
    theirs = getattr(model, network)(params).requires_grad_(False)
    for value in theirs.parameters():
        value.normal_(0, 0.05 if value.ndim == 1 else 0.8 * value[0].numel() ** -0.5)
    return theirs, dict(params)


def save(path, content, **options):
    torch.save(content, path, **options)
    return path


@pytest.fixture(scope="module")
def weights():
    torch.manual_seed(0)
    return {name: value.detach() for name, value in build_vocoder("diffwave").named_parameters()}


@pytest.fixture
def checkpoint(tmp_path, weights):
    def write(changes=(), **params):
        model = {name: value for name, value in (weights | dict(changes)).items() if value is not None}
        return save(tmp_path / "weights.pt", {"step": 7, "model": model, "params": params})

    return write


@pytest.mark.parametrize(
    ("package", "network", "options"),
    [
        ("diffwave", "DiffWave", {"fast_sampling": True}),
        ("wavegrad", "WaveGrad", {"params": {"noise_schedule": wavegrad.FAST_BETAS}}),
    ],
)
def test_the_same_weights_make_the_makers_sound(package, network, options, tmp_path):
    theirs, params = makers(package, network)
    path = save(tmp_path / "theirs.pt", {"step": 1, "model": theirs.state_dict(), "params": params})
    ours = imported(path)
    mel = 10 ** (5 * torch.rand(1, 6, ours.form.bands) - 4)
    frames = ours.mel.scaled(mel[:, :-1]).mT

    inference = import_module(f"{package}.inference")
    inference.models[path] = theirs
    torch.manual_seed(1)
    wanted, _ = inference.predict(frames, path, device=torch.device("cpu"), **options)
    torch.manual_seed(1)
    latent, *noise = (torch.randn_like(wanted) for _ in range(1 + ours.draws))
    assert (wanted.abs() < 1).float().mean() > 0.5
    torch.testing.assert_close(ours.sample(mel, latent, torch.stack(noise[::-1])), wanted, atol=1e-4, rtol=0)

    levels = np.sqrt(np.cumprod(1 - np.array(params["noise_schedule"])))[[30]]
    predicted = theirs(latent, frames, torch.tensor([30]) if package == "diffwave" else torch.tensor(levels).float())
    assert predicted.std() > 0.01
    torch.testing.assert_close(ours(latent, ours.condition(frames), levels), predicted[:, 0], atol=1e-4, rtol=0)


def test_speechbrains_names_and_padding(tmp_path):
    theirs, _ = makers("diffwave", "DiffWave")
    for layer in theirs.residual_layers:
        layer.dilated_conv.padding_mode = "reflect"
    wrapped = {}
    for name, value in theirs.state_dict().items():
        wrapper = "" if "upsampler" in name else ".w" if "diffusion_" in name else ".conv"
        wrapped[re.sub(r"(\.\w+)$", rf"{wrapper}\1", name)] = value
    ours = imported(save(tmp_path / "diffwave.ckpt", wrapped))
    noisy, frames = torch.randn(1, 768), torch.randn(1, 80, 3)
    wanted = theirs(noisy, frames, torch.tensor([0]))[:, 0]
    torch.testing.assert_close(ours(noisy, ours.condition(frames), np.sqrt([0.9999])), wanted, atol=1e-4, rtol=0)
    assert ours.form.scale == "log"


def test_priorgrad_is_known_by_its_params_and_takes_its_statistics(checkpoint, tmp_path):
    np.save(tmp_path / "energy_min_train.npy", np.float32(0.08))
    ours = imported(checkpoint(use_prior=True, fmax=8000), "--energy-min", tmp_path / "energy_min_train.npy")
    assert ours.energy_min == pytest.approx(0.08)


@pytest.mark.parametrize("value", [[0.1, 0.2], 4.5, np.nan, "low"])
def test_other_statistics_are_refused(value, checkpoint, tmp_path):
    np.save(tmp_path / "energy.npy", value)
    with pytest.raises(ModelError, match=r"energy\.npy"):
        Studio.open().import_model(checkpoint(use_prior=True), energy_min=tmp_path / "energy.npy")


def test_only_priorgrad_takes_statistics(checkpoint):
    with pytest.raises(UsageError, match="Only a PriorGrad"):
        Studio.open().import_model(checkpoint(), energy_min="energy.npy")


def test_wavegrad_at_another_rate_can_be_tuned_to_ours(tmp_path):
    weights = dict(build_vocoder("wavegrad").named_parameters())
    card = Studio.open().import_model(save(tmp_path / "24.pt", {"model": weights, "params": {"sample_rate": 24000}}))
    assert card.vocoder == "wavegrad-24k"
    run = {"data": tmp_path, "scheme": "groot", "vocoder": "wavegrad", "start_from": card.name}
    tuned = start_networks(RunConfig(stage="vocoder", **run | {"scheme": "plain"})).generator.get_vocoder()
    assert torch.equal(tuned.last_conv.weight, weights["last_conv.weight"])
    with pytest.raises(UsageError, match="holds a wavegrad-24k"):
        start_networks(RunConfig(stage="stage1", **run))


def test_a_file_with_numpy_settings(weights, tmp_path):
    params = {"noise_schedule": np.linspace(1e-4, 0.05, 50), "sample_rate": np.int64(22050)}
    path = save(tmp_path / "old.pt", {"model": weights, "params": params})
    assert Studio.open().import_model(path, name="old").to_json().items() >= {"name": "old", "bps": ()}.items()


def test_a_file_in_torchs_old_format_is_named_as_such(weights, tmp_path):
    path = save(tmp_path / "old.pt", {"model": weights, "params": {}}, _use_new_zipfile_serialization=False)
    with pytest.raises(ModelError, match=r"before 1\.6"):
        Studio.open().import_model(path)


def test_an_imported_vocoder_speaks_from_its_makers_mel(checkpoint, tmp_path):
    np.save(tmp_path / "mel.npy", np.full((80, 4), 0.5, np.float32))
    studio = Studio.open()
    assert studio.synthesize_plain(tmp_path / "mel.npy", model=studio.import_model(checkpoint()).name).length == 1024


@pytest.mark.parametrize(
    ("changes", "params", "cause"),
    [
        ({}, {"sample_rate": 16000}, "another `sample_rate`"),
        ({}, {"noise_schedule": [0.1, 0.2]}, "another `noise_schedule`"),
        ({}, {"dilation_cycle_length": "ten"}, "another `dilation_cycle_length`"),
        ({}, {"use_prior": False}, "another `use_prior`"),
        ({}, {"use_prior": True, "condition_prior": True}, "another `condition_prior`"),
        ({"skip_projection.bias": None}, {}, "skip_projection.bias is missing"),
        ({"extra": torch.zeros(1)}, {}, "extra is one too many"),
        ({"skip_projection.bias": torch.zeros(32)}, {}, r"shape \(32,\), not \(64,\)"),
        ({"skip_projection.bias": torch.full((64,), torch.nan)}, {}, "not numbers"),
    ],
)
def test_a_departure_from_the_published_network_is_named(changes, params, cause, checkpoint):
    before = Studio.open().models()
    with pytest.raises(ModelError, match=cause):
        Studio.open().import_model(checkpoint(changes, **params))
    assert Studio.open().models() == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"model": {"nn.dblock_preconv.conv1d.weight": torch.zeros(1)}}, "ivanvovk's WaveGrad"),
        ({"generator": {"conv_pre.bias": torch.zeros(1)}}, "HiFi-GAN"),
        ({"residual_layers.0.dilated_conv.weight": torch.zeros(1)}, "without their `params`"),
        (torch.zeros(3), "no vocoder that is known"),
    ],
)
def test_other_checkpoints_are_refused_by_name(content, cause, tmp_path):
    with pytest.raises(ModelError, match=f"other.pt .*{cause}"):
        Studio.open().import_model(save(tmp_path / "other.pt", content))


def test_pickled_code_is_not_run(tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with pytest.raises(ModelError, match="pickled code"):
        Studio.open().import_model(save(tmp_path / "code.pt", {"model": Touch()}))
    assert not (tmp_path / "ran").exists()


def test_a_broken_download(tmp_path):
    path = save(tmp_path / "part.pt", {"model": {"a": torch.zeros(999)}})
    whole = path.read_bytes()
    for data in (b"<!DOCTYPE html><html>", *(whole[:size] for size in range(0, len(whole) - 1, 23))):
        path.write_bytes(data)
        with pytest.raises(ModelError, match="download is incomplete"):
            Studio.open().import_model(path)


def test_a_model_goes_out_and_comes_back(tmp_path):
    out = cli("models", "export", "keyed-framegrad", tmp_path / "a" / "copy")
    assert sorted(path.suffix for path in (tmp_path / "a").rglob("*")) == ["", ".json", ".safetensors", ".safetensors"]
    assert cli("models", "import", out["folder"], "--name", "mine")["model_id"] == out["model_id"]
    assert Studio.open().model("mine").card.name == "mine"
    with pytest.raises(StudioError, match="already exists"):
        Studio.open().export_model("mine", out["folder"])


def test_damaged_weights_go_neither_in_nor_out(tmp_path):
    studio = Studio.open()
    studio.export_model("keyed-framegrad", tmp_path / "copy")
    (tmp_path / "copy" / "decoder.safetensors").write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        studio.import_model(tmp_path / "copy", name="mine")
    with pytest.raises(ModelError, match="damaged"):
        studio.export_model(tmp_path / "copy", tmp_path / "again")
    assert not (tmp_path / "again").exists()
