import shutil
from pathlib import Path

import pytest

from studio import Audio
from studio.audio.write import write_audio
from studio.errors import UsageError
from studio.issuing import manifest
from studio.issuing.manifest import Defaults, Order, read_manifest

ORDERS = [
    ("007", Path("in/a b.wav"), Path("out/a b-007.wav"), 500, "für, dich"),
    ("José", Path("in/b.npy"), Path("out/own.flac"), None, None),
]


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch, speech):
    monkeypatch.chdir(tmp_path)
    write_audio(Audio(speech.samples[:, : 2 * speech.rate], speech.rate), Path("in/talk.wav"))


def saved(text):
    Path("in/jobs.csv").write_bytes(text.encode())
    return Path("in/jobs.csv")


@pytest.mark.parametrize(
    "text",
    [
        'user,input,output,bps,note\n007,a b.wav,,500,"für, dich"\nJosé,b.npy,own.flac\n',
        "\ufeffMailing;;\r\n;;\r\nNote;BPS;User ID;Source;Output;Team\r\nfür, dich;500,00;007;a b.wav;;x\r\n;;;;\r\n"
        ";;Jose\u0301 ; b.npy ;own.flac;y\r\n",
        "id\tRecipient\tfile\tout\tbps\tnote\n1\t007\ta b.wav\t\t500.0\tfür, dich\n2\tJosé\tb.npy\town.flac\t\t",
    ],
)
def test_files_as_spreadsheets_save_them(text):
    orders = read_manifest(saved(text), Path("out"), Defaults())
    assert [(order.user, order.input, order.output, order.bps, order.note) for order in orders] == ORDERS


@pytest.mark.parametrize("written", ["2,000", "2.000", "2\xa0000", "2000,0"])
def test_a_rate_with_its_thousands_set_apart(written):
    assert read_manifest(saved(f"user;input;bps\nalice;a.wav;{written}"), None, Defaults())[0].bps == 2000


def test_defaults_fill_empty_cells_and_an_id_never_leads_out_of_the_folder():
    defaults = Defaults([Path("a.wav"), Path("b.wav")], 200, "hi", 3, "other")
    assert read_manifest(saved("user,seed\n../x,0\n"), None, defaults) == [
        Order(2, "../x", Path(f"{stem}.wav"), Path(f"in/{stem}-.._x.wav"), 200, "hi", 0, "other") for stem in "ab"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,input\nalice,a.wav\n", 'column "user"'),
        ("user\nalice\n", "line 2: It names no input"),
        ("user,input\n,a.wav\n", "line 2: A user ID cannot be empty"),
        ("user,input,seed\nalice,a.wav,1.000\n", "line 2: The seed is '1.000'"),
        ("user,input,bps\nalice,a.wav,n/a\n", "line 2: The bps"),
        ("user,input\nalice,a\0.wav\n", "line 2: .* null"),
        ("user,input\n" + "alice,a.wav\n" * 11, "more than 10 lines"),
    ],
)
def test_a_bad_file_names_its_cause(monkeypatch, text, message):
    monkeypatch.setattr(manifest, "MAX_CLIPS", 10)
    with pytest.raises(UsageError, match=message):
        read_manifest(saved(text), None, Defaults())


def test_every_mistake_is_named_before_any_work(studio):
    Path("in/mine.wav").write_text("mine")
    rows = [
        "alice",
        "carol",
        "alice,,A.wav,150",
        "bob,,b.wav,,hi",
        "bob,,c.mp3",
        "bob,,TALK-alice.wav",
        "bob,,talk.wav",
    ]
    jobs = saved("\n".join(["user,input,output,bps,note", *rows, "bob,,mine.wav"]))
    causes = ["carol", "150", "500 bps", "mp3", "Line 2", "also an input", "already exists"]
    with pytest.raises(UsageError, match=".*".join(f"Line {line}: .*{cause}" for line, cause in enumerate(causes, 3))):
        studio.issue_manifest(jobs, inputs=["in/talk.wav"])
    assert (studio.workspace.ledger.count(), len(list(Path("in").iterdir()))) == (0, 3)


@pytest.mark.parametrize("mark", [False, True])
def test_a_failed_row_loses_no_other_and_a_repeat_does_only_what_is_missing(studio, mark):
    jobs = saved("user,input\nalice,talk.wav\nalice,late.wav\nbob,talk.wav\n")
    first = studio.issue_manifest(jobs, "out", mark=mark)
    assert [bool(delivery.receipt) for delivery in first] == [True, False, True]
    assert "late.wav" in first[1].error
    assert studio.verify("out/talk-bob.wav").users == ("bob",)

    shutil.copy("in/talk.wav", "in/late.wav")
    studio.workspace.keys.rotate()
    second = studio.issue_manifest(jobs, "out", mark=mark)
    assert [delivery.repeated for delivery in second] == [True, False, True]
    assert second[0].to_json() == first[0].to_json() | {"repeated": True}
    assert studio.workspace.ledger.count() == 3


def test_another_users_file_is_never_taken_for_a_finished_row(studio):
    studio.issue_manifest(saved("user,input,output\nalice,talk.wav,copy.wav\n"))
    jobs = saved("user,input,output\nbob,talk.wav,copy.wav\n")
    with pytest.raises(UsageError, match="already exists"):
        studio.issue_manifest(jobs)
    studio.issue_manifest(jobs, overwrite=True)
    assert studio.verify("in/copy.wav").users == ("bob",)


def test_a_user_beside_another_recipient_is_refused():
    assert read_manifest(saved("user,recipient,input\nalice,alice,a.wav"), None, Defaults())[0].user == "alice"
    with pytest.raises(UsageError, match="line 2: Its user and its recipient differ"):
        read_manifest(saved("user,recipient,input\nalice,bob,a.wav"), None, Defaults())
