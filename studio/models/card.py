"""A model's card: what it is, how it was made, and the hashes of its weights. Imports no torch."""

import hashlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from studio.errors import ModelError
from studio.files import whole_file
from studio.schemes.table import SCHEMES, Shape
from studio.vocoders.table import VOCODERS, MelFormat

FORMAT = 1
CARD_FILE = "card.json"
DEFAULT_MODEL = "keyed-framegrad"


class Card(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    format: int = FORMAT
    name: str
    scheme: str
    vocoder: str
    mel: MelFormat
    shape: Shape | None = None
    """Only in a paper's scheme."""
    decoder_sha256: str
    """Empty in a bare vocoder, which has no decoder."""
    generator_sha256: str
    synth_strength: float = Field(default=1.0, gt=0, le=10)
    """Scales the learned pull: more is easier to read and easier to hear."""
    mark_strength: float = Field(default=1.0, gt=0, le=10)
    training: tuple[dict[str, Any], ...] = ()
    """The stage, settings and data of each run that led to these weights."""
    credits: tuple[str, ...] = ()
    figures: dict[str, Any] = {}

    @property
    def model_id(self) -> str:
        """Follows the weights alone, so that editing a card's text leaves issued clips traceable."""
        return hashlib.sha256(f"{self.decoder_sha256}/{self.generator_sha256}".encode()).hexdigest()[:16]

    @property
    def bps(self) -> tuple[int, ...]:
        return (self.shape.bps,) if self.shape else SCHEMES[self.scheme].bps

    @property
    def can_mark(self) -> bool:
        return SCHEMES[self.scheme].can_mark

    @property
    def from_paper(self) -> bool:
        return SCHEMES[self.scheme].from_paper

    @property
    def description(self) -> str:
        return SCHEMES[self.scheme].description

    @property
    def has_trained_vocoder(self) -> bool:
        """Stage I alone leaves the vocoder as it began."""
        return {record.get("stage") for record in self.training} != {"stage1"}

    @property
    def default(self) -> bool:
        return self.name == DEFAULT_MODEL

    def to_json(self) -> dict[str, Any]:
        derived = ("bps", "default", "can_mark", "from_paper", "model_id")
        return self.model_dump(include={"name", "scheme", "vocoder", "mel"}) | {k: getattr(self, k) for k in derived}


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    try:
        card = Card.model_validate_json(path.read_bytes())
    except OSError as error:
        raise ModelError(f"Cannot read the model card {path}: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise ModelError(f"{path} is not a valid model card: {fault['msg']} {list(fault['loc']) or ''}") from error
    if card.format > FORMAT or card.scheme not in SCHEMES or card.vocoder not in SCHEMES[card.scheme].vocoders:
        raise ModelError(f"The model in {folder} needs a newer TriniMark Studio.")
    if card.mel != VOCODERS[card.vocoder].mel:
        raise ModelError(f"{path} states a mel format that {card.vocoder} does not use.")
    if card.from_paper != bool(card.shape) or not set(card.bps) <= set(SCHEMES[card.scheme].bps):
        raise ModelError(f"{path} states no network shape that suits the {card.scheme} scheme.")
    return card


def write_card(card: Card, folder: Path) -> None:
    with whole_file(folder / CARD_FILE, overwrite=True) as draft:
        draft.write_text(
            card.model_dump_json(indent=2, exclude=None if card.shape else {"shape"}) + "\n", encoding="utf-8"
        )
