"""Each page's examples, run from top to bottom in a folder of their own that holds speech.wav.

| A block that opens with | Is |
| `sh`, `python`          | Run. Of a shell's programs only `trinimark` is, and it opens no window |
| the same + `parse-only` | Too slow, or in need of outside data: its commands, options and imports are checked |
| `text`                  | What the block before it printed, but for numbers, IDs and whatever `…` stands for |
| `csv NAME`, `toml NAME` | Saved as that file |
"""

import ast
import re
import shlex
from contextlib import suppress
from pathlib import Path

import click
import pytest

from studio.audio.write import write_audio
from tests.docs import shell
from tests.docs.pages import PAGES, ROOT, blocks, inline

USERS = "trinimark users add alice bob\n"
CLIP = USERS + "trinimark synth speech.wav --user alice -o alice.wav\n"
TAKEN_AS_DONE = {
    "attacks.md": CLIP + "trinimark attack speech.wav --apply music -o song.wav",
    "issuing.md": USERS + "trinimark synth speech.wav --plain -o interview.wav\nprintf 'user\\nbob' > people.csv",
    "papers.md": USERS,
    "reports.md": USERS + "trinimark synth speech.wav --user alice -o evidence/",
    "training.md": USERS,
}
LONG_RUNS = ("figures.md", "reproducing.md", "speed.md")
# The recipes of contributing.md change the package, so test_recipes.py runs them in a copy.
RUNNABLE = [page for page in PAGES if page.name not in (*LONG_RUNS, "contributing.md")]
IN_THE_REPOSITORY = ("benchmarks/", "packaging/", "resources/", "tests/", ".ci/")


def masked(line):
    return re.sub(r"\b[0-9a-f]{8,}\b|-?\d+(\.\d+)?(e-\d+)?", "0", " ".join(line.split()))


def assert_printed(expected, output):
    lines = map(masked, output.splitlines())
    for line in filter(None, map(masked, expected.splitlines())):
        pattern = ".*".join(map(re.escape, line.split("…")))
        assert any(re.fullmatch(pattern, printed) for printed in lines), f"No line '{line}' in its place in:\n{output}"


def check_imports(code):
    imports = [node for node in ast.parse(code).body if isinstance(node, ast.Import | ast.ImportFrom)]
    exec(compile(ast.Module(imports, []), "<docs>", "exec"), {})


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_examples_run(page, speech, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("studio.gui.app.run", lambda *_, **__: 0)
    monkeypatch.setenv("TRINIMARK_PASSPHRASE", "as if typed at the prompt")
    write_audio(speech, Path("speech.wav"))
    output, names = shell.run(TAKEN_AS_DONE.get(page.name, ""), monkeypatch), {}
    for language, mark, text in blocks(page):
        match language, mark:
            case "sh", "":
                output = shell.run(text, monkeypatch)
            case "python", "":
                exec(text, names)
                output = capsys.readouterr().out
            case "python", "parse-only":
                check_imports(text)
            case "text", "":
                assert_printed(text, output)
            case "csv" | "toml", name if name:
                Path(name).write_text(text, "utf-8")
            case _:
                assert mark in ("", "parse-only")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_options_and_scripts_exist(page):
    for words in (words for language, _, text in blocks(page) if language == "sh" for words in shell.commands(text)):
        if (args := shell.arguments(words)) is not None:
            shell.check(args)
        assert [word for word in words if word.startswith(IN_THE_REPOSITORY) and not (ROOT / word).exists()] == []
    for code in inline(page, "code_inline"):
        if re.match(r"trinimark [a-z]", code.content):
            with suppress(click.BadOptionUsage, click.BadParameter):  # A sentence may leave out values, or say SUITE.
                shell.check(shlex.split(code.content)[1:])


@pytest.mark.parametrize("line", ["sinth", "users ad", "train all --date x", "train every", "bench speed --trials few"])
def test_a_wrong_line_would_be_noticed(line):
    with pytest.raises(click.UsageError):
        shell.check(line.split())


def test_wrong_output_would_be_noticed():
    output = "a.wav  traced  alice  <= 1e-21\n  Clip 70ae59b144da, key 1"
    assert_printed("a.wav traced alice <= 1e-19\nClip e63d0bc4173e, …", output)
    for wrong in ("a.wav traced bob <= 1e-21", "Clip …\na.wav …"):
        with pytest.raises(AssertionError):
            assert_printed(wrong, output)
