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
