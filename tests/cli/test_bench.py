import csv
import json
import shutil
from pathlib import Path


def test_a_run_is_printed_and_saved_and_names_stay_text(run):
    for folder in ("=1+1", "a|<b>"):
        Path("data", folder).mkdir(parents=True)
        shutil.copy("speech.flac", Path("data", folder))
    line = "bench attacks --data data --trials 2 --only 'GN 5' -o out"
    assert "0.9142" in run(line).stdout
    assert sorted(file.suffix for file in Path("out").glob("attacks.*")) == [".csv", ".json", ".md", ".png", ".svg"]
    acc = json.loads(Path("out/attacks.json").read_text())["rows"][0]["figures"]["acc"]
    with Path("out/attacks.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (float(rows[0]["value"]), rows[0]["trials"], rows[0]["paper"]) == (acc["value"], "2", "0.9142")
    assert {row["corpus"] for row in rows} == {"(all)", "'=1+1", "a|<b>"}
    assert r"## a\|\<b\>" in Path("out/attacks.md").read_text(encoding="utf-8")
    assert not Path("home").exists()

    refused = run(line, 2)
    assert (refused.stdout, "already exists" in refused.stderr) == ("", True)


def test_a_skipped_file_is_reported_and_fails_the_run(run):
    Path("broken.wav").write_text("Not audio.")
    result = run("bench noise --data . --trials 2 --only 'PN 0.1' --json", 1)
    assert list(json.loads(result.stdout)["skipped"]) == ["broken.wav"]
    assert "Skipped broken.wav" in result.stderr
