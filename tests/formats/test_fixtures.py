"""Files of earlier versions, which every version must open and trace. If one fails, mend the code, never the file."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest

from studio import Studio
from studio.errors import ModelError
from studio.models.card import CARD_FILE, read_card
from studio.models.weights import DECODER_FILE
from studio.paths import shipped
from studio.sameness import sha256_of
from studio.schemes.table import CARRIERS_VERSION

SETS = sorted(file.parent for file in Path(__file__).parent.glob("*/contents.json"))
AS_ISSUED = ("clip_id", "model", "bps", "key_version", "origin", "issued_at", "note")


@pytest.fixture(autouse=True)
def _quick_passphrases():
    """Takes the place of the suite's fixture: the real cost of scrypt is part of the formats."""


@pytest.fixture(params=SETS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def contents(folder):
    return json.loads((folder / "contents.json").read_text("utf-8"))


@pytest.fixture
def old(folder, tmp_path):
    """A copy of the set's workspace, with the large decoders that it shares with the shipped models."""
    copy = shutil.copytree(folder / "workspace", tmp_path / "old")
    decoders = {sha256_of(file): file for file in shipped("models").glob(f"*/{DECODER_FILE}")}
    for model in (copy / "models").iterdir():
        if not (model / DECODER_FILE).exists():
            card = json.loads((model / CARD_FILE).read_text("utf-8"))
            assert card["decoder_sha256"] in decoders, (
                f"No shipped model has the decoder {card['decoder_sha256']} any more. Take the earlier "
                f"models/{card['name']}/{DECODER_FILE} from git, and add it to {folder}/workspace/models/{model.name}"
            )
            shutil.copyfile(decoders[card["decoder_sha256"]], model / DECODER_FILE)
    with Studio.open(copy) as studio:
        yield studio


def assert_traced_as_issued(studio, folder, clips):
    assert clips
    for name, issued in clips.items():
        result = studio.verify(folder / name)
        assert (result.verdict, result.users) == ("traced", (issued["user"],)), name
        assert {field: getattr(result, field) for field in AS_ISSUED} == {field: issued[field] for field in AS_ISSUED}
        assert sum(span.end_s - span.start_s for span in result.segments) > issued["duration_s"] / 2, name
        assert all(abs(span.clip_start_s - span.start_s) < 0.05 for span in result.segments), name
        assert {span.found_by for span in result.segments} == {"envelope" if issued["rebuilt"] else "quick"}, name


def test_each_shipped_model_has_issued_a_clip_in_some_set():
    pinned = {model.name for folder in SETS for model in (folder / "workspace" / "models").iterdir()}
    missing = [folder.name for folder in shipped("models").iterdir() if read_card(folder).model_id not in pinned]
    assert not missing, "Add a set: python packaging/make_fixtures.py VERSION"


def test_the_workspace_holds_what_it_held(old, contents):
    assert asdict(old.summary()).items() >= contents["summary"].items()
    assert [asdict(user) for user in old.workspace.users.page()] == contents["users"]
    assert old.workspace.audit.check() == contents["summary"]["audit_entries"]


def test_the_workspace_traces_its_clips(old, folder, contents):
    assert_traced_as_issued(old, folder, contents["clips"] | contents["clips_after_the_backup"])


def test_the_workspace_goes_on_issuing_and_its_examiner_signing(old, folder, contents, voices, tmp_path):
    old.add_user("newcomer")
    result = old.verify(old.synthesize(voices[3], user="newcomer").audio)
    assert result.users == ("newcomer",)
    signing = {"examiner": contents["examiner"], "passphrase": contents["passphrase"]}
    old.write_report([result], tmp_path / "new.pdf", case="New", **signing)
    assert Studio.check_report(tmp_path / "new.pdf", folder / "examiner.pem").signer_confirmed
    assert old.workspace.audit.check() > contents["summary"]["audit_entries"]


@pytest.mark.parametrize("kind", ["backup", "export"])
def test_a_sealed_copy_restores_and_traces(folder, contents, tmp_path, kind):
    signer = contents["summary"]["export_signer"] if kind == "export" else None
    with Studio.open(tmp_path / "restored") as studio:
        summary = studio.restore(folder / f"workspace.{kind}", contents["passphrase"], signer=signer)
        assert (summary.workspace_id, summary.verify_only) == (contents["summary"]["workspace_id"], kind == "export")
        assert_traced_as_issued(studio, folder, contents["clips"])
        assert studio.workspace.audit.check()


def test_the_report_checks(folder, contents):
    report = Studio.check_report(folder / "report.pdf", folder / "examiner.pem")
    assert (report.examiner, report.signer_confirmed) == (contents["examiner"], True)


def test_newer_carriers_are_refused_and_never_read_as_no_mark(old, folder, contents):
    name, issued = next(iter(contents["clips"].items()))
    card = old.workspace.model_folder(issued["model_id"]) / CARD_FILE
    card.write_text(json.dumps(json.loads(card.read_bytes()) | {"carriers": CARRIERS_VERSION + 1}))
    with pytest.raises(ModelError, match="needs a newer TriniMark Studio"):
        old.verify(folder / name)
