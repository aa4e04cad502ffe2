import hashlib
import json
import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import typst
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import BestAvailableEncryption, Encoding, NoEncryption, PrivateFormat
from hypothesis import example, given

from studio import Studio
from studio.errors import StudioError, UsageError
from studio.reporting import signing
from studio.reporting.check import check_report
from studio.tracing.result import SoundTrack
from studio.workspace.ledger import ClipRecord
from studio.workspace.users import NewUser
from studio.workspace.workspace import Workspace
from tests.fuzzing import quick, with_bytes_changed, with_one_value_changed


@pytest.fixture
def workspace(tmp_path):
    with Workspace.open(tmp_path / "workspace", create=True) as opened:
        opened.users.add([NewUser("alice", "Alice Ash"), "bob"])
        opened.ledger.record(ClipRecord("c" * 32, "alice", "m", "1", 100, 1, "marked", "2026-01-01", 2, False), b"")
        yield opened


@pytest.fixture
def write(workspace, tmp_path):
    def run(results, case="Case 7", examiner="Examiner A", **options):
        with Studio.open(workspace.path) as studio:
            studio.write_report(results, tmp_path / "report.pdf", case=case, examiner=examiner, **options)
        return tmp_path / "report.pdf"

    return run


def text_of(pdf):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext")
    output = subprocess.run(["pdftotext", "-layout", pdf, "-"], capture_output=True, check=True, encoding="utf-8")
    return " ".join(output.stdout.split())


def public_key_file(workspace, examiner, path):
    path.write_text(signing.public_pem(signing.choose_key(workspace, examiner, None, None).public_key()))
    return path


def test_the_pdf_says_what_was_found_in_every_file(write, results, workspace):
    text = text_of(write(results))
    expected = ["Case 7", "Examiner A", workspace.id, "Alice Ash", results[0].sha256, "covers: 2,000", "Spectrogram"]
    assert [part for part in expected + [result.reason for result in results] if part not in text] == []
    assert "At most 1 in 10¹⁴." in text
    assert "no evidence against that user" in text
    assert workspace.audit.entries()[-1].event == "report"


def test_two_users_stand_under_one_label(write, results):
    text = text_of(write([replace(results[0], users=("alice", "bob"))]))
    assert re.search(r"Issued to alice \(Alice Ash\), enrolled \S+ bob, enrolled", text)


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


@pytest.mark.parametrize("passphrase", [None, "long enough"])
def test_an_examiner_can_bring_a_key(write, results, tmp_path, passphrase):
    key, file = Ed25519PrivateKey.from_private_bytes(bytes(32)), tmp_path / "own.pem"
    lock = BestAvailableEncryption(passphrase.encode()) if passphrase else NoEncryption()
    file.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, lock))
    if passphrase:
        with pytest.raises(StudioError, match="passphrase is wrong"):
            write(results[:1], signing_key=file, passphrase="another")
    report = write(results[:1], signing_key=file, passphrase=passphrase)
    assert check_report(report).public_key == signing.public_hex(key.public_key())


def test_the_timeline_shows_tracks_edits_gaps_and_how_a_span_was_found(write, results):
    first = replace(results[0].segments[0], start_s=0, end_s=0.5, track=1)
    second = replace(first, start_s=0.5, end_s=1, clip_start_s=4, found_by="room", speed=1.04, pitch_semitones=-1)
    tracks = (SoundTrack("WAV", 2, 2), SoundTrack("WAV", 1, 2))
    text = text_of(write([replace(results[0], segments=(first, second), tracks=tracks)]))
    expected = ["Track 0, channel 1", "No mark found", "Cut: 3.2 s", "104.0%", "semitones", "echoes", "Ledger date"]
    assert [part for part in expected if part not in text] == []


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


KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
REPORT = {"case": "7", "inputs": [{"users": ["alice"]}], "pdf_sha256": hashlib.sha256(b"PDF").hexdigest()}
SIGNED = signing.sign(REPORT, KEY)


@quick
@given(
    with_bytes_changed(SIGNED)
    | with_one_value_changed(json.loads(SIGNED)).map(lambda document: json.dumps(document).encode())
)
@example(b"[" * 100_000)
@example(SIGNED.replace(b'"version": 1', b'"version": ' + b"9" * 5000))
@example(SIGNED.replace(b'"7"', b'"\\ud800"'))
def test_a_mangled_report_is_a_plain_error_unless_it_says_the_same(tmp_path, content):
    (tmp_path / "a.pdf").write_bytes(b"PDF")
    (tmp_path / "a.json").write_bytes(content)
    with suppress(StudioError):
        check_report(tmp_path / "a.pdf")
        assert json.loads(content)["report"] == json.loads(SIGNED)["report"]


@quick
@given(with_one_value_changed(REPORT).filter(lambda report: isinstance(report, dict)))
def test_a_signer_cannot_crash_the_check(tmp_path, report):
    (tmp_path / "a.pdf").write_bytes(b"PDF")
    (tmp_path / "a.json").write_bytes(signing.sign(report, KEY))
    with suppress(StudioError):
        assert not check_report(tmp_path / "a.pdf").signer_confirmed
