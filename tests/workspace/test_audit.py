import pytest

from studio.errors import WorkspaceError


@pytest.fixture
def audit(workspace):
    for number in range(3):
        workspace.audit.append("verify", {"file": f"é{number}.wav"})
    return workspace.audit


def test_an_untouched_log_checks(audit):
    assert audit.check() == 5
    assert audit.entries(offset=4)[0].details == {"file": "é2.wav"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE audit SET details = '{}' WHERE number = 3", "entry 3"),
        ("UPDATE audit SET at = '1999' WHERE number = 5", "entry 5"),
        ("DELETE FROM audit WHERE number = 2", "entry 2"),
        ("UPDATE audit SET number = 9 WHERE number = 4", "entry 4"),
        ("DELETE FROM audit WHERE number = 5", "after number 4"),
        ("DELETE FROM audit; UPDATE audit_head SET link = zeroblob(32)", "after number 0"),
    ],
)
def test_a_change_is_found(audit, tamper, change, message):
    tamper(change)
    with pytest.raises(WorkspaceError, match=message):
        audit.check()


def test_later_entries_do_not_hide_a_removal(audit, tamper):
    tamper("DELETE FROM audit WHERE number = 5")
    audit.append("verify", {})
    with pytest.raises(WorkspaceError, match="entry 5"):
        audit.check()


def test_a_lost_head_stops_no_work_and_is_found(audit, tamper):
    tamper("DELETE FROM audit_head")
    audit.append("verify", {})
    with pytest.raises(WorkspaceError, match="broken at entry 6"):
        audit.check()
