"""The recipes of docs/contributing.md, followed to the letter in a copy of the package."""

import os
import re
import shutil
import subprocess
import sys

from tests.docs.pages import ROOT

PAGE = (ROOT / "docs" / "contributing.md").read_text("utf-8")
# In one process, so that torch is imported once.
RUN_COMMANDS = """
import sys
from studio.cli.main import trinimark
for line in sys.argv[1:]:
    assert not trinimark(line.split(), standalone_mode=False), line
"""


def test_an_attack_a_vocoder_and_a_scheme_each_take_one_file_and_one_line(tmp_path):
    for folder in ("studio", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(min(ROOT.glob("resources/samples/*.flac")), tmp_path / "speech.flac")
    files = re.findall(r"```python\n# (\S+\.py)\n(.*?)```", PAGE, re.DOTALL)
    lines = re.findall(r"```diff\n--- (\S+)\n (.*)\n\+(.*)\n```", PAGE)
    assert (len(files), len(lines)) == (3, 3)
    for name, code in files:
        with (tmp_path / name).open("x", encoding="utf-8") as file:
            file.write(code)
    for name, after, line in lines:
        table = tmp_path / name
        table.write_text(table.read_text("utf-8").replace(after, f"{after}\n{line}", 1), "utf-8")

    command = [sys.executable, "-c", RUN_COMMANDS, *re.findall(r"^trinimark (.*)", PAGE, re.MULTILINE)]
    environment = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert {"wavering.wav", "plain.wav"} <= {file.name for file in tmp_path.iterdir()}
    assert re.search(r"^alice\.wav +traced +alice", done.stdout, re.MULTILINE), done.stdout
