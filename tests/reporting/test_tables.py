import csv
import json
from dataclasses import replace

import pytest

from studio.errors import StudioError
from studio.reporting.tables import write_csv, write_json


def saved_rows(results, path):
    write_csv(results, path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_csv_has_a_row_for_each_file_and_names_traced_users_only(results, tmp_path):
    rows = saved_rows(results, tmp_path / "out.csv")
    assert [row["verdict"] for row in rows] == [result.verdict for result in results]
    assert [row["users"] for row in rows] == ["alice", "", "", "", ""]
    assert (rows[0]["log10_p"], rows[0]["segments"]) == ("-14.7", "0.5-2.0 s, channel 0: traced (alice)")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_no_text_becomes_a_formula(results, tmp_path, text):
    [row] = saved_rows([replace(results[0], file=text, users=(text,), note=text)], tmp_path / "out.csv")
    assert row["file"] == row["users"] == row["note"] == f"'{text}"


def test_other_text_is_kept(results, tmp_path):
    note = '李雷, "a";\n<b>x</b>'
    [row] = saved_rows([replace(results[0], note=note, file="\udcff.wav")], tmp_path / "out.csv")
    assert (row["note"], row["file"]) == (note, "\\udcff.wav")


def test_json_is_exact(results, tmp_path):
    write_json([replace(results[0], note="=李")], tmp_path / "out.json")
    [saved] = json.loads((tmp_path / "out.json").read_text())
    assert (saved["note"], saved["acc"], saved["segments"][0]["user"]) == ("=李", 1.0, "alice")


@pytest.mark.parametrize("write", [write_csv, write_json])
def test_a_file_is_replaced_only_when_asked(results, tmp_path, write):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(StudioError, match="already exists"):
        write(results, tmp_path / "out")
    write(results, tmp_path / "out", overwrite=True)
    assert b"alice" in (tmp_path / "out").read_bytes()
