import pytest

from studio.errors import WorkspaceError
from studio.workspace.users import NewUser


def ids(users):
    return [user.id for user in users]


def test_ids_are_trimmed_and_composed_and_stay_text(workspace):
    assert ids(workspace.users.add(["Jos\u00e9", "Jose\u0301", " 007\u00a0", "7"])) == ["José", "007", "7"]
    assert workspace.users.get("Jose\u0301 ").id == "Jos\u00e9"


@pytest.mark.parametrize("text", ["=1+1", "<b>x</b>", "'; --", "100%", "a_b", '"q"\\', "李雷 😀"])
def test_any_text_is_stored_and_found_as_it_is(workspace, text):
    workspace.users.add([NewUser(text, text)])
    assert [(user.id, user.name) for user in workspace.users.page(text)] == [(text, text)]
    with pytest.raises(WorkspaceError, match="already enrolled"):
        workspace.users.add([text])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (" ", "empty"),
        ("ali\u200bce", "invisible"),
        ("a\udcff", "invisible"),
        ("x" * 201, "longer than 200"),
        ("alice", "already enrolled"),
        (NewUser("dave", "\x1b[31m"), "control character"),
        (NewUser("carol", "Another Carol"), "both"),
    ],
)
def test_one_bad_user_enrols_nobody(workspace, bad, message):
    with pytest.raises(WorkspaceError, match=message):
        workspace.users.add([NewUser("carol", "Carol"), bad])
    assert workspace.users.count() == 2


def test_a_grown_list_can_be_added_again_but_takes_nobodys_id(workspace):
    carol = NewUser("carol", "Carol")
    workspace.users.add([carol])
    assert ids(workspace.users.add(["alice", carol, "dave"], skip_enrolled=True)) == ["dave"]
    with pytest.raises(WorkspaceError, match="under the name 'Carol'"):
        workspace.users.add([NewUser("carol", "Someone Else")], skip_enrolled=True)


def test_a_revoked_user_is_known_but_not_active(workspace):
    revoked = workspace.users.revoke("alice")
    assert revoked.revoked_at
    assert workspace.users.revoke("alice") == workspace.users.get("alice") == revoked
    assert [entry.event for entry in workspace.audit.entries()] == ["rotate", "enrol", "revoke"]
    with pytest.raises(WorkspaceError, match="revoked"):
        workspace.users.active("alice")


def test_an_unknown_user_is_named(workspace):
    with pytest.raises(WorkspaceError, match="no user 'Alice'"):
        workspace.users.active("Alice")


def test_paging_and_search(workspace, monkeypatch):
    monkeypatch.setattr("studio.workspace.users._SEARCHED_AT_ONCE", 3)
    workspace.users.add(NewUser(f"u{number}", "Émile" if number % 2 else "") for number in range(10))
    assert ids(workspace.users.page(offset=1, limit=3)) == ["bob", "u0", "u1"]
    assert ids(workspace.users.page("éMI", offset=1, limit=2)) == ["u3", "u5"]
    workspace.users.add(["émile"])
    assert (workspace.users.count(), workspace.users.count("éMI"), workspace.users.count("%")) == (13, 6, 0)
