"""Options and kinds of path that several commands take."""

from pathlib import Path

import click

# An unreadable input is one failure in a batch, so click must not refuse the whole call for it.
INPUT = click.Path(path_type=Path, readable=False)
KEY_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)

out_option = click.option(
    "-o", "--out", metavar="OUT", help="A .wav or .flac file; a folder with several inputs or a trailing /."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace existing outputs, but never an input.")
model_option = click.option("--model", metavar="NAME", help="A name from `models list`, or a model's folder.")
