from studio.cli.session import Session
from studio.cli.verdicts import VerdictTable
from studio.tracing.result import Segment, Verdict, Verification


def printed(capsys, name, result):
    table = VerdictTable(Session(), [name])
    table.add(name, result)
    table.explain()
    return capsys.readouterr()


def test_a_mismatch_is_no_accusation(capsys):
    span = Segment(0, 2, 0, Verdict.CONTENT_MISMATCH, -9.9, "bob")
    result = Verification("a.wav", "", Verdict.CONTENT_MISMATCH, "A copied mark.", log10_p=-9.9, segments=(span,))
    out, err = printed(capsys, "a.wav", result)
    assert out.splitlines()[1].split() == ["a.wav", "content_mismatch", "<=", "1e-9"]
    assert "may have been copied" in out
    assert "no evidence against" in " ".join(err.split())


def test_of_two_users_clips_each_line_says_whose_it_describes(capsys):
    spans = (
        Segment(0, 2, 0, Verdict.TRACED, -20, "alice", "aaaa", 0),
        Segment(2, 4, 0, Verdict.TRACED, -9, "bob", "bbbb", 0, note="Draft 3"),
        Segment(4, 6, 0, Verdict.TRACED, -9, "bob", "bbbb", 3, note="Draft 3"),
    )
    result = Verification("a.wav", "", Verdict.TRACED, "", users=("alice", "bob"), clip_id="aaaa", segments=spans)
    lines = [line.strip() for line in printed(capsys, "a.wav", result).out.splitlines()]
    assert (lines[2].startswith("Clip aaaa"), " for alice " in lines[2]) == (True, True)
    assert [line for line in lines if "Draft 3" in line] == ["Note in clip bbbb, issued to bob: Draft 3"]


def test_a_file_name_cannot_forge_a_row(capsys):
    name = "a.wav\nb.wav  traced  bob\x1b[2K"
    out, _ = printed(capsys, name, Verification(name, "", Verdict.NO_MARK, ""))
    assert (len(out.splitlines()), "\x1b" in out) == (2, False)
