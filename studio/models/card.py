"""A model's card: what it is, how it was made, and the hashes of its weights. Imports no torch."""

import codecs
import hashlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from studio.errors import ModelError
from studio.files import whole_stream
from studio.schemes.table import CARRIERS_VERSION, SCHEMES, Shape
from studio.vocoders.table import VOCODERS, MelFormat

FORMAT = 1
CARD_FILE = "card.json"
DEFAULT_MODEL = "keyed-framegrad"
_LARGEST_BYTES = 2**20


class _Versioned(BaseModel):
    """The one field that the cards of every version share."""

    format: int = Field(default=FORMAT, ge=1)


class Card(_Versioned):
    model_config = ConfigDict(frozen=True, protected_namespaces=())

    carriers: int = Field(default=CARRIERS_VERSION, ge=1)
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
        return not self.training or any(record.get("stage") != "stage1" for record in self.training)

    @property
    def default(self) -> bool:
        return self.name == DEFAULT_MODEL

    def to_json(self) -> dict[str, Any]:
        derived = ("bps", "default", "can_mark", "from_paper", "model_id")
        return self.model_dump(include={"name", "scheme", "vocoder", "mel"}) | {k: getattr(self, k) for k in derived}


def read_card(folder: Path) -> Card:
    path = folder / CARD_FILE
    too_new = ModelError(f"The model in {folder} needs a newer TriniMark Studio. Upgrade to use it.")
    try:
        if path.stat().st_size > _LARGEST_BYTES:
            raise ModelError(f"{path} is over {_LARGEST_BYTES >> 20} MiB, too large for a model card.")
        data = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        if _Versioned.model_validate_json(data).format > FORMAT:
            raise too_new
        card = Card.model_validate_json(data)
    except OSError as error:
        raise ModelError(f"Cannot read the model card {path}: {error.strerror}.") from error
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "".join(f"{field}: " for field in fault["loc"]) + fault["msg"]
        raise ModelError(f"{path} is not a valid model card ({cause}). Install or restore the model again.") from error
    if card.scheme not in SCHEMES or card.vocoder not in SCHEMES[card.scheme].vocoders:
        raise too_new
    if card.carriers > CARRIERS_VERSION:  # Its marks would read as no mark at all.
        raise too_new
    if card.mel != VOCODERS[card.vocoder].mel:
        raise ModelError(f"{path} states a mel format that {card.vocoder} does not use.")
    if card.from_paper != bool(card.shape) or not set(card.bps) <= set(SCHEMES[card.scheme].bps):
        raise ModelError(f"{path} states no network shape that suits the {card.scheme} scheme.")
    return card


def write_card(card: Card, folder: Path) -> None:
    with whole_stream(folder / CARD_FILE, overwrite=True) as file:
        file.write(card.model_dump_json(indent=2, exclude=None if card.shape else {"shape"}).encode() + b"\n")
