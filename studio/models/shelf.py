"""The models that are loaded, and the copies that a workspace keeps of them."""

import threading
from pathlib import Path

from studio.errors import ModelError
from studio.files import whole_stream
from studio.models.card import CARD_FILE, write_card
from studio.models.catalogue import find_model
from studio.models.device import choose_device
from studio.models.model import Model
from studio.models.weights import DECODER_FILE, read_weights


class Shelf:
    def __init__(self, device: str | None) -> None:
        self.device = choose_device(device)
        self._models: dict[Path, Model] = {}
        self._lock = threading.Lock()

    def get(self, model: str | Path | None) -> Model:
        return self._load(find_model(model))

    def archived(self, folder: Path) -> Model:
        """The copy in a workspace's `folder`, which is named for the model's ID."""
        model = self._load(folder)
        if model.card.model_id != folder.name:
            raise ModelError(f"{folder} holds another model than the one that issued its clips. Restore a backup.")
        return model

    def _load(self, folder: Path) -> Model:
        with self._lock:
            if folder not in self._models:
                self._models[folder] = Model(folder, self.device)
            return self._models[folder]


def archive(model: Model, folder: Path) -> None:
    """Keep what verification needs, so that clips still trace after the model is retrained or removed."""
    if (folder / CARD_FILE).exists():
        return
    with whole_stream(folder / DECODER_FILE, overwrite=True) as file:
        file.write(read_weights(model.folder / DECODER_FILE, model.card.decoder_sha256))
    write_card(model.card, folder)
