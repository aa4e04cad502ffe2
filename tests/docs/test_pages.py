import inspect
import json
import re
import runpy

import click
import pytest

from studio import Studio
from studio.cli.main import trinimark
from studio.models import card
from studio.reporting.signing import REPORT_VERSION
from studio.schemes.table import CARRIERS_VERSION
from studio.training.config import read_settings
from studio.workspace import database, sealed
from tests.docs.pages import PAGES, README, ROOT, anchors, inline, links

DOCS = ROOT / "docs"
SOURCES = [file for folder in ("studio", "tests", "packaging", "benchmarks") for file in (ROOT / folder).rglob("*.py")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_source_files_exist(page):
    """A page may leave out the start of a path."""
    named = {code.content for code in inline(page, "code_inline") if re.fullmatch(r"[\w/]+\.py", code.content)}
    assert [name for name in named if not any(file.match(name) for file in SOURCES)] == []


def test_the_readme_links_every_page_and_some_page_every_picture():
    assert set(PAGES) - {README} <= {file for file, _ in links(README)}
    assert set((DOCS / "images").iterdir()) <= {file for page in PAGES for file, _ in links(page)}


def test_the_tables_are_current():
    script = runpy.run_path(str(ROOT / "packaging" / "make_tables.py"))
    for page in script["TABLES"]:
        assert page.read_text("utf-8") == script["current_text"](page), "run packaging/make_tables.py"


def test_every_command_is_listed():
    named = {word for code in inline(DOCS / "command-line.md", "code_inline") for word in code.content.split()}
    context = click.Context(trinimark)
    for command in (trinimark.get_command(context, name) for name in trinimark.list_commands(context)):
        assert command.hidden or {command.name, *getattr(command, "commands", ())} <= named


def test_the_listed_calls_take_the_listed_arguments():
    first_cells = re.findall(r"^\| (`.+?) \|", (DOCS / "api.md").read_text("utf-8"), re.MULTILINE)
    calls = re.findall(r"(\w+)\((.*?)\)", " ".join(first_cells))
    assert calls
    for name, arguments in calls:
        listed = {argument.partition("=")[0] for argument in arguments.split(", ") if argument}
        assert listed <= inspect.signature(getattr(Studio, name)).parameters.keys(), name


@pytest.mark.parametrize(("column", "preset"), list(enumerate(["standard", "quick", "tiny"], 2)))
def test_the_training_presets_are_current(column, preset):
    section = (DOCS / "training.md").read_text("utf-8").partition("\n| Setting |")[2].partition("\n\n")[0]
    rows = [line.split("|") for line in section.splitlines()[2:]]
    stated = {row[1].strip("` "): json.loads(row[column].strip() or "null") for row in rows}
    assert stated == read_settings(preset, None, "keyed").model_dump()


def test_the_versions_of_the_formats_are_current():
    stated = re.findall(r"^\| \[(.+?)\]\(#.+?\) \| (\d+) \|", (DOCS / "formats.md").read_text("utf-8"), re.MULTILINE)
    assert {name: int(version) for name, version in stated} == {
        "Workspace": database.SCHEMA_VERSION,
        "Backup and export": sealed.VERSION,
        "Model card": card.FORMAT,
        "Carriers": CARRIERS_VERSION,
        "Report": REPORT_VERSION,
    }
