"""Where shipped data and the user's data live."""

import os
from pathlib import Path

import platformdirs

APP_NAME = "trinimark-studio"


def shipped(name: str) -> Path:
    """The read-only `models` or `resources` folder, in a wheel or a checkout."""
    package = Path(__file__).parent
    packed = package / "_data"
    return (packed if packed.is_dir() else package.parent) / name


def default_workspace() -> Path:
    return Path(os.environ.get("TRINIMARK_HOME") or platformdirs.user_data_path(APP_NAME, appauthor=False))


def user_folder(name: str) -> Path:
    """The user's own `my-models` or `runs`. They lie in the default workspace, and serve every workspace."""
    return default_workspace().expanduser().absolute() / name
