import sqlite3
from contextlib import closing


def test_backup_and_restore(run, run_json, enrolled):
    run("workspace backup saved", env={"TRINIMARK_PASSPHRASE": "long enough"})
    assert "already exists" in run("workspace backup saved", 2).stderr
    assert "is wrong" in run("workspace restore saved --workspace new", 1, input="not the one\n").stderr
    assert "already holds" in run("workspace restore saved", 1, input="long enough\n").stderr
    run("workspace restore saved --workspace new", input="long enough\r\n")
    assert run_json("users list --workspace new") == run_json("users list")


def test_audit_check_fails_on_an_edited_log(run, run_json, enrolled):
    assert run_json("audit check") == [{"entries": 2}]
    with closing(sqlite3.connect("home/workspace.db")) as connection:
        connection.executescript("UPDATE audit SET details = replace(details, 'bob', 'eve')")
    assert "broken at entry 2" in run("audit check", 1).stderr


def test_an_analyst_verifies_with_an_export_and_cannot_issue(run, run_json, enrolled, monkeypatch):
    monkeypatch.setenv("TRINIMARK_PASSPHRASE", "long enough")
    run("synth speech.flac --user bob -o bob.wav")
    [stamp] = run_json("workspace export lab.export")
    assert run_json("workspace show")[0]["export_signer"] == stamp["signer"]
    monkeypatch.setenv("TRINIMARK_HOME", "analyst")
    assert "not signed with the key given" in run("workspace restore lab.export --signer 00", 1).stderr
    assert "verify-only" in run(f"workspace restore lab.export --signer {stamp['signer']}").stdout
    [result] = run_json("verify bob.wav")
    assert (result["users"], result["ledger_date"]) == (["bob"], stamp["exported_at"])
    assert run_json("extract bob.wav --bps 100")[0]["bits"] == result["bits"]
    issuing = [f"{verb} speech.flac --user bob -o new.wav" for verb in ("synth", "mark")]
    for line in [*issuing, "users add eve", "users revoke bob", "keys rotate", "workspace export again"]:
        assert "verify-only export, which cannot" in run(line, 1).stderr
    assert [entry["event"] for entry in run_json("audit list")] == ["install", "verify"]
    assert "users: bob" in run("audit list --last 1").stdout.splitlines()[1]


def test_a_clip_that_a_backup_lacks_never_names_the_next_holder_of_its_id(run, run_json, enrolled):
    run("workspace backup saved", env={"TRINIMARK_PASSPHRASE": "long enough"})
    run("users add 1001 --name Erin")
    run("synth speech.flac --user 1001 -o erin.wav")
    run("workspace restore saved --workspace new", input="long enough\n")
    for line in ("users add 1001 --name Frank", "synth speech.flac --user 1001 -o frank.wav"):
        run(f"{line} --workspace new")
    assert [result["users"] for result in run_json("verify erin.wav frank.wav --workspace new")] == [[], ["1001"]]
