"""Finding models by name or folder, and installing the user's own. Imports no torch."""

import re
import shutil
from collections.abc import Callable
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from studio.errors import ModelError, UsageError, os_errors_as
from studio.files import whole_file
from studio.models.card import CARD_FILE, DEFAULT_MODEL, Card, read_card, write_card
from studio.paths import shipped, user_folder

USER_MODELS = "my-models"
_LONGEST_NAME = 60
_STAGING = ".installing-"
_WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|-*$)", re.IGNORECASE)


def model_folders() -> dict[str, Path]:
    """By name: the shipped models, then the user's, which never take a shipped model's place."""
    folders: dict[str, Path] = {}
    for folder in _all_folders():
        folders.setdefault(folder.name, folder)
    return folders


def list_cards(on_problem: Callable[[str], object]) -> list[Card]:
    """The card of each model that can be chosen by name. `on_problem` is told of the others."""
    cards: dict[str, Card] = {}
    for folder in _all_folders():
        if folder.name in cards:
            on_problem(f"The model in {folder} has the name of a shipped model. Rename its folder to use it.")
            continue
        try:
            # A model is chosen by its folder's name, which the user may have changed.
            cards[folder.name] = read_card(folder).model_copy(update={"name": folder.name})
        except ModelError as error:
            on_problem(f"The model {folder.name} is left out. {error}")
    return list(cards.values())


def find_model(model: str | Path | None) -> Path:
    """The folder of a model's name, or the folder given."""
    folders, wanted = model_folders(), model or DEFAULT_MODEL
    is_folder = bool(model) and (Path(wanted) / CARD_FILE).is_file()
    if isinstance(wanted, str) and wanted in folders:
        if is_folder and not _same_weights(folders[wanted], read_card(Path(wanted))):
            raise UsageError(f"'{wanted}' names two models. Give ./{wanted} or {folders[wanted]}.")
        return folders[wanted]
    if is_folder:
        return Path(wanted).resolve()
    if (Path(wanted) / "model" / CARD_FILE).is_file():  # A training run's folder.
        return (Path(wanted) / "model").resolve()
    raise UsageError(f"There is no model '{wanted}'. Give a model's folder or one of: {', '.join(folders)}.")


def tidy_name(text: str) -> str:
    """The nearest name that suits a folder on any system, and a command line."""
    name = re.sub(r"[^\w.+-]+", "-", text).lstrip(".-")
    return _WINDOWS_DEVICE.sub(r"\1-model", name)[:_LONGEST_NAME].rstrip(".-") or "model"


def check_name(name: str) -> None:
    if name != tidy_name(name):
        raise UsageError(
            f"'{name}' cannot name a model. Use up to {_LONGEST_NAME} letters, digits, hyphens and dots, "
            f"as in '{tidy_name(name)}'."
        )


def install_model(source: Path, name: str, *, renumber: bool = False) -> Card:
    """Copy the model folder `source` among the user's models, whole or not at all, and return its new card.

    No model is ever replaced. A name that another model has is refused, or with `renumber` becomes `name-2`.
    """
    from filelock import FileLock  # Its import would slow every command that looks for a model.

    check_name(name)
    card, home = read_card(source), user_folder(USER_MODELS)
    with os_errors_as(ModelError, f"Cannot install the model in {home}"):
        home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        home.mkdir(exist_ok=True)
        with FileLock(home / ".lock"), TemporaryDirectory(prefix=_STAGING, dir=home) as staging:
            for left_by_a_kill in set(home.glob(f"{_STAGING}*")) - {Path(staging)}:
                shutil.rmtree(left_by_a_kill)
            taken = {folder.name.casefold(): folder for folder in chain(home.iterdir(), model_folders().values())}
            numbered = (f"{name[: _LONGEST_NAME - 4]}-{number}" for number in count(2))
            for candidate in chain([name], numbered):
                holder = taken.get(candidate.casefold())
                if holder is None:
                    break
                if _same_weights(holder, card):
                    return card.model_copy(update={"name": holder.name})
                if not renumber:
                    raise UsageError(f"There is already a model named '{holder.name}'. Choose another name.")
            card, copy = card.model_copy(update={"name": candidate}), Path(staging, "model")
            for weights in source.glob("*.safetensors"):
                with whole_file(copy / weights.name) as draft:
                    shutil.copyfile(weights, draft)
            write_card(card, copy)
            copy.rename(home / candidate)
    return card


def _all_folders() -> list[Path]:
    homes = (shipped("models"), user_folder(USER_MODELS))
    return [card.parent for home in homes for card in sorted(home.glob(f"[!.]*/{CARD_FILE}"))]


def _same_weights(folder: Path, card: Card) -> bool:
    try:
        return read_card(folder).model_id == card.model_id
    except ModelError:
        return False
