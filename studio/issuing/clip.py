"""An issued clip. Imports no torch."""

import hashlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from studio.audio.sound import Audio
from studio.audio.write import encode
from studio.files import refuse_existing, whole_file
from studio.tracing.result import bit_string
from studio.workspace.ledger import ClipRecord, Ledger


@dataclass(frozen=True, eq=False)
class Clip:
    """Marked audio that has been read back and entered in the ledger, exactly as a saved file will hold it."""

    audio: Audio
    record: ClipRecord
    bits: NDArray[np.bool_] = field(repr=False)
    note: str | None
    _ledger: Ledger = field(repr=False)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """As 16-bit WAV or FLAC. The file's hash is in the ledger before the file appears."""
        path = Path(path)
        if not overwrite:
            refuse_existing(path)
        content = encode(self.audio, path.suffix)
        with whole_file(path, overwrite=overwrite) as draft:
            draft.write_bytes(content)
            self._ledger.record_file(self.record.clip_id, hashlib.sha256(content).hexdigest(), path.name)

    def to_json(self) -> dict[str, Any]:
        return asdict(self.record) | {"note": self.note, "bits": bit_string(self.bits)}
