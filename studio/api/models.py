"""Listing, importing and exporting models."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from studio.api.base import StudioBase

if TYPE_CHECKING:
    from studio.models.card import Card


class ModelMethods(StudioBase):
    def models(self, on_problem: Callable[[str], object] = warnings.warn) -> list[Card]:
        """The shipped models, then the user's own. One that cannot be used is left out, and `on_problem` is told."""
        from studio.models.catalogue import list_cards

        return list_cards(on_problem)

    def import_model(
        self, source: str | Path, *, name: str | None = None, energy_min: str | Path | None = None
    ) -> Card:
        """Add a maker's vocoder checkpoint, or a model's folder, to the user's models. No pickled code is run."""
        from studio.models.importing import import_model

        return import_model(Path(source), name, Path(energy_min) if energy_min else None)

    def export_model(self, model: str | Path, folder: str | Path) -> Card:
        """Copy a model into a new folder, which `import_model` and every `model=` accept."""
        from studio.models.importing import export_model

        return export_model(model, Path(folder))
