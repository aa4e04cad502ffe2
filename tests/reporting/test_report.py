import json
import shutil
import subprocess
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import typst
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import StudioError, UsageError
from studio.reporting import signing
from studio.reporting.report import check_report, write_report
from studio.workspace.users import NewUser
from studio.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    with Workspace.open(tmp_path / "workspace", create=True) as opened:
        opened.users.add([NewUser("alice", "Alice Ash"), "bob"])
        yield opened


@pytest.fixture
def write(workspace, tmp_path):
    def run(results, case="Case 7", examiner="Examiner A", **options):
        write_report(results, tmp_path / "report.pdf", workspace=workspace, case=case, examiner=examiner, **options)
        return tmp_path / "report.pdf"

    return run


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    output = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, check=True, encoding="utf-8")
    return " ".join(output.stdout.split())


def public_key_file(workspace, examiner, path):
    path.write_text(signing.public_pem(signing.examiner_key(workspace, examiner).public_key()))
    return path


def test_the_pdf_says_what_was_found_in_every_file(write, results, workspace):
    text = text_of(write(results))
    expected = ["Case 7", "Examiner A", workspace.id, "Alice Ash", results[0].sha256, "covers: 2000", "Spectrogram"]
    assert [part for part in expected + [result.reason for result in results] if part not in text] == []
    assert "At most 1 in 10¹⁴." in text
    assert "no evidence against that user" in text
    assert workspace.audit.entries()[-1].event == "report"


def test_markup_stays_text_and_no_character_vanishes(write, results, monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))
    case = '#panic("x") *a* <b>x</b> Пётр 李\u202e\udcff'
    pdf = write([replace(results[0], note="a\nb")], case=case)
    assert '#panic("x") *a* <b>x</b> Пётр [U+674E][U+202E][U+DCFF]' in text_of(pdf)
    assert "a[U+000A]b" in text_of(pdf)
    assert check_report(pdf).case == case


def test_a_file_changed_since_its_verdict_is_not_drawn(write, results):
    with Path(results[0].file).open("ab") as file:
        file.write(b"\0")
    assert "No spectrogram is shown" in text_of(write(results[:1]))


def test_the_public_key_alone_confirms_the_signer(write, results, workspace, tmp_path):
    pdf = write(results[:1])
    own = public_key_file(workspace, "Examiner A", tmp_path / "own.pem")
    other = public_key_file(workspace, "Examiner B", tmp_path / "other.pem")
    assert check_report(pdf.with_suffix(".json"), own).signer_confirmed
    assert not check_report(pdf).signer_confirmed
    with pytest.raises(StudioError, match="not signed with the key"):
        check_report(pdf, other)
    with pytest.raises(StudioError, match="not an Ed25519 public key"):
        check_report(pdf, pdf)


def test_an_examiner_can_bring_a_key(write, results, workspace):
    key = signing.examiner_key(workspace, "Examiner B")
    [key_file] = workspace.path.glob("examiners/*")
    assert check_report(write(results[:1], signing_key=key_file)).public_key == signing.public_hex(key.public_key())


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".pdf", b"%%EOF", b"%%EOF ", "not the PDF that was signed"),
        (".json", b'"alice"', b'"bob"', "has been changed"),
        (".json", b'"case":', b'"case": "Other", "case":', "has been changed"),
        (".json", b'"signature":', b'"verdict": "traced", "signature":', "has been changed"),
        (".json", b'"version": 1', b'"version": 2', "newer version"),
        (".json", b"{", b"", "damaged"),
    ],
)
def test_any_change_is_found(write, results, suffix, old, new, message):
    path = write(results[:1]).with_suffix(suffix)
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(StudioError, match=message):
        check_report(path)


def test_only_a_report_is_ever_replaced(write, results, tmp_path):
    (tmp_path / "report.json").write_text("a table")
    with pytest.raises(StudioError, match="already exists"):
        write(results[:1], overwrite=True)
    assert not (tmp_path / "report.pdf").exists()
    (tmp_path / "report.json").unlink()
    write(results[:1])
    assert check_report(write(results[:1], case="Again", overwrite=True)).case == "Again"


def test_a_report_needs_its_particulars(write, results):
    with pytest.raises(UsageError, match="needs a case"):
        write(results, case=" ")


values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.sampled_from(["report", "signature", "version", "public_key"]), values)
def test_a_mangled_field_is_a_plain_error(tmp_path_factory, field, value):
    document = json.loads(signing.sign({}, Ed25519PrivateKey.from_private_bytes(bytes(32))))
    (document if field in document else document["report"])[field] = [value] if repr(value) == "1" else value
    path = tmp_path_factory.getbasetemp() / "mangled.json"
    path.write_text(json.dumps(document))
    with pytest.raises(StudioError):
        signing.read_signed(path)
