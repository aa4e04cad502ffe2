import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.errors import WorkspaceError
from studio.workspace.user_csv import read_users
from studio.workspace.users import NewUser

USERS = [NewUser("007", "Bond, James"), NewUser("José", "=1+1"), NewUser("bob")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "users.csv"

    def read_content(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_users(path)

    return read_content


@pytest.mark.parametrize(
    "text",
    [
        'id,name\n007,"Bond, James"\nJosé,=1+1\nbob\n',
        "\ufeffStaff, March;;\r\n;;\r\nID;Name;\r\n007;Bond, James;\r\n;;\r\nJose\u0301;=1+1;\r\nbob;;\r\n\r\n",
        "sep=;\nid;name\n007;Bond, James\nJosé;=1+1\nid;name\nbob;",
        "User\rTeam\tFull name\tUser ID\ra\tBond, James\t 007 \rb\t=1+1\tJosé\rc\t\tbob",
        'user_id, name\n007, "Bond, James"\nJosé, =1+1\nbob,\n',
        '"id";"name"\n"007";"Bond, James"\n"José";"=1+1"\n"bob";""\n',
        '"id","name"\n"007","Bond, James"\n"José","=1+1"\n"bob",""\n',
    ],
)
def test_files_as_spreadsheets_save_them(read, text):
    assert read(text) == USERS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("alice\nbob\n", "no header row"),
        ("id,name\n", "no users"),
        ("id,ID\na,b\n", "more than one"),
        ("id,name\na,A\n,Nobody\n", "line 3: A user ID cannot be empty"),
        ("id,name\n007,Bond, James\n", "line 2: It has more cells"),
        ('id,name\na,"A\nb,B\n', "line 2: A quote"),
        ("id\n1.23457E+11\n", "line 2: .* rounded"),
        pytest.param("id\n" + "," * 1_000_001, "line 2: It is longer than", id="long line"),
        ("id\n---\nalice\n", "line 2: .* no letter or digit"),
        ("id\nJosé\n".encode("cp1252"), "CSV UTF-8"),
        ("id\nalice\n".encode("utf-16"), "CSV UTF-8"),
    ],
)
def test_a_bad_file_names_its_cause(read, content, message):
    with pytest.raises(WorkspaceError, match=message):
        read(content)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_USERS"])
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit):
    monkeypatch.setattr(f"studio.workspace.user_csv.{limit}", 1)
    with pytest.raises(WorkspaceError, match="in parts"):
        read("id\na\nb\n")


def test_a_missing_file(tmp_path):
    with pytest.raises(WorkspaceError, match="Cannot read"):
        read_users(tmp_path / "absent.csv")


words = st.text("ab0é李,;|\"'=", max_size=6).map("x{}".format)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(words, words), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_comes_back(read, rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("id", "name"), *rows])
    assert read(text.getvalue()) == [NewUser(*row) for row in rows]


def test_empty_lines_count_towards_the_limit(read, monkeypatch):
    monkeypatch.setattr("studio.workspace.user_csv.MAX_USERS", 5)
    with pytest.raises(WorkspaceError, match="more than 5 lines"):
        read("id\na" + "\n" * 100)
    assert len(read("Staff\nid\na\nb\nc\nd\ne\n")) == 5
