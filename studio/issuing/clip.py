"""An issued clip. Imports no torch."""

from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Audio
from studio.issuing.spool import Spool
from studio.tracing.result import bit_string
from studio.workspace.ledger import ClipRecord, Ledger


@dataclass(frozen=True, eq=False)
class Receipt:
    """What was issued, without its sound."""

    record: ClipRecord
    bits: NDArray[np.bool_] = field(repr=False)
    note: str | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self.record) | {"note": self.note, "bits": bit_string(self.bits)}


@dataclass(frozen=True, eq=False)
class Clip(Receipt):
    """Marked audio that has been read back and entered in the ledger."""

    _spool: Spool = field(repr=False)
    _ledger: Ledger = field(repr=False)

    @cached_property
    def audio(self) -> Audio:
        """Exactly what a saved file holds. It is loaded on first use, which `save` does not need."""
        return self._spool.load()

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """As 16-bit WAV or FLAC. The file's hash is in the ledger before the file appears."""
        path = Path(path)
        self._spool.save(path, overwrite, partial(self._ledger.record_file, self.record.clip_id, name=path.name))
