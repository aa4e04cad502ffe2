"""Finding models by name or folder. Imports no torch."""

from pathlib import Path

from studio.errors import UsageError
from studio.models.card import CARD_FILE, DEFAULT_MODEL
from studio.paths import shipped


def shipped_folders() -> dict[str, Path]:
    return {card.parent.name: card.parent for card in sorted(shipped("models").glob(f"*/{CARD_FILE}"))}


def find_model(model: str | Path | None) -> Path:
    """The folder of a shipped model's name, or the folder given."""
    folders, wanted = shipped_folders(), model or DEFAULT_MODEL
    if isinstance(wanted, str) and wanted in folders:
        return folders[wanted]
    if (Path(wanted) / CARD_FILE).is_file():
        return Path(wanted).resolve()
    raise UsageError(f"There is no model '{wanted}'. Give a model's folder or one of: {', '.join(folders)}.")
