import csv
import shutil
from pathlib import Path

import pytest

from studio.cli.passphrases import SIGNING_VARIABLE


def test_verify_without_a_workspace_is_an_error_not_a_verdict(run):
    result = run("verify speech.flac", 1)
    assert (result.stdout, "no workspace" in result.stderr) == ("", True)


def test_a_folder_of_mixed_files_with_a_table_and_a_report(run, run_json, enrolled):
    run("synth speech.flac --user bob -o evidence/deep/a.wav")
    Path("evidence/empty.wav").touch()
    shutil.copy("speech.flac", "evidence/natural")
    result = run("verify evidence --csv table.csv --report report.pdf --case 7 --examiner 'Examiner A'", 1)
    rows = [row.split()[1] for row in result.stdout.splitlines() if not row.startswith(" ")]
    assert rows == ["VERDICT", "traced", "unusable", "no_mark"]
    with Path("table.csv").open(encoding="utf-8-sig") as file:
        assert [row["users"] for row in csv.DictReader(file)] == ["bob", "", ""]

    Path("key.pem").write_text(run("report key 'Examiner A'").stdout)
    shutil.rmtree("home")
    [checked] = run_json("report check report.pdf --public-key key.pem")
    assert (checked["case"], checked["signer_confirmed"]) == ("7", True)
    assert "not confirmed" in run("report check report.json").stderr
    Path("report.pdf").write_text("another")
    assert "not the PDF" in run("report check report.pdf", 1).stderr


def test_a_changed_false_match_limit_is_stated_wherever_the_result_goes(run, enrolled):
    run("synth speech.flac --user bob -o a.wav")
    assert "limit" not in run("verify a.wav").stdout
    printed = run("verify a.wav --false-match-limit 0.05 --csv t.csv --report r.pdf --case 7 --examiner A").stdout
    for text in (printed, Path("r.json").read_text()):
        assert "limit was set to 0.05" in text
    assert ",0.05," in Path("t.csv").read_text()


def test_no_mark_is_no_failure(run_json, enrolled):
    [result] = run_json("verify speech.flac")
    assert (result["file"], result["verdict"], result["users"]) == ("speech.flac", "no_mark", [])


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--report r.pdf --case 7", 2, "needs --case and --examiner"),
        ("--false-match-limit 0", 2, "not in the range"),
        ("--false-match-limit nan", 2, "between 0 and 1"),
        ("--case 7", 2, "go with --report"),
        ("--report r.txt --case 7 --examiner A", 2, ".pdf"),
        ("--report r.pdf --csv r.json --case 7 --examiner A", 2, "report's files"),
        ("--report r.pdf --case 7 --examiner A --signing-key speech.flac", 1, "not an Ed25519 private"),
        ("--csv speech.flac --overwrite", 2, "also an input"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(run, enrolled, options, status, message):
    result = run(f"verify speech.flac {options}", status)
    assert (result.stdout, message in result.stderr) == ("", True)


def test_the_demo_traces_its_clip_and_leaves_nothing(run_json):
    findings = [(result["verdict"], result["users"]) for result in run_json("demo")]
    assert findings == [("traced", ["alice"]), ("traced", ["alice"]), ("no_mark", [])]
    assert list(Path().iterdir()) == [Path("speech.flac")]


def test_a_signing_key_is_under_its_passphrase_from_the_first_that_is_given(run, enrolled):
    line = "verify speech.flac --report r.pdf --case 7 --examiner A --overwrite"
    assert "has no passphrase" in run(line).stderr
    public = run("report key A").stdout
    assert "Warning" not in run(line, env={SIGNING_VARIABLE: "long enough"}).stderr
    assert SIGNING_VARIABLE in run(line, 2).stderr
    wrong = run(line, 1, env={SIGNING_VARIABLE: "not the one"})
    assert (wrong.stdout, "is wrong" in wrong.stderr) == ("", True)
    assert run("report key A").stdout == public != run("report key A --renew").stdout
