from pathlib import Path


def test_only_a_valid_first_user_creates_the_workspace(run):
    assert "no workspace" in run("users list", 1).stderr
    assert "empty" in run("users add ' '", 1).stderr
    assert "Cannot read" in run("users import absent.csv", 1).stderr
    assert not Path("home").exists()
    assert "Created a workspace" in run("users add alice").stderr


def test_users_are_added_imported_searched_and_revoked(run, run_json):
    run("users add 007 --name '=1+1'")
    Path("users.csv").write_text("ID;Name\n007;=1+1\n李雷;Li\nbob;\n", encoding="utf-8-sig")
    assert run_json("users import users.csv") == [{"file": "users.csv", "added": 2, "skipped": 1}]
    assert "already enrolled" in run("users add carol bob", 1).stderr
    run("users revoke bob")
    listed = [(user["id"], user["name"], bool(user["revoked_at"])) for user in run_json("users list")]
    assert listed == [("007", "=1+1", False), ("李雷", "Li", False), ("bob", "", True)]
    assert [user["id"] for user in run_json("users list --search li")] == ["李雷"]
    assert [row.split("20")[0] for row in run("users list").stdout.splitlines()[1:3]] == [
        "007   =1+1  ",
        "李雷  Li    ",
    ]


def test_a_long_list_is_printed_whole(run, monkeypatch):
    monkeypatch.setattr("studio.cli.users._PAGE_USERS", 2)
    run("users add a b c d")
    assert [row.split()[0] for row in run("users list").stdout.splitlines()] == ["ID", "a", "b", "c", "d"]


def test_keys_rotate(run_json, enrolled):
    assert run_json("keys rotate") == [{"version": 2}]
    assert [(key["version"], key["current"]) for key in run_json("keys list")] == [(1, False), (2, True)]


def test_clips_of_an_unknown_user_are_an_error_not_an_empty_list(run, enrolled):
    assert "no user 'carol'" in run("clips list --user carol", 1).stderr


def test_models_are_listed_without_a_workspace(run, run_json):
    [default] = [model for model in run_json("models list") if model["default"]]
    assert (default["name"], default["scheme"], default["vocoder"]) == ("keyed-framegrad", "keyed", "framegrad")
    assert {100, 500} <= set(default["bps"])
    assert "keyed-framegrad" in run("models list").stdout
