"""What one key version makes of one model: its carriers, and the payload of each clip."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from studio.audio.sound import Samples
from studio.schemes.keyed.carriers import Bits, Carriers
from studio.tracing.note import TAG_BITS, open_note, seal_note
from studio.workspace.ledger import Format
from studio.workspace.workspace import Workspace

_carriers = lru_cache(maxsize=32)(Carriers)


def code_bits(clip_ids: list[str]) -> Bits:
    """(clips, 128). A clip's own carriers spell its ID."""
    return np.unpackbits(np.frombuffer(bytes.fromhex("".join(clip_ids)), np.uint8)).view(bool).reshape(-1, 128)


def tag_length(bps: int, has_note: bool) -> int:
    return TAG_BITS if has_note else bps


class Payloads:
    def __init__(self, workspace: Workspace, model_id: str, key_version: int) -> None:
        self._workspace, self._model_id, self.key_version = workspace, model_id, key_version
        self.carriers = _carriers(self.derive("carriers"))

    def derive(self, purpose: str, *context: str) -> bytes:
        return self._workspace.keys.derive(self.key_version, purpose, self._model_id, *context)

    def tag(self, user: str, bps: int, has_note: bool) -> Bits:
        """The user's tag as it is sent: masked, so that it differs for each model and rate."""
        length = tag_length(bps, has_note)
        return self._workspace.tags.of(user, self.key_version, length) ^ self._mask(bps)[:length]

    def unmask(self, soft: Samples, has_note: bool) -> Samples:
        """A whole payload's soft bits to the soft bits of the tag."""
        return np.where(self._mask(len(soft)), -soft, soft)[: tag_length(len(soft), has_note)]

    def bits(self, user: str, bps: int, clip_id: str, note: str | None) -> Bits:
        tag = self.tag(user, bps, note is not None)
        return tag if note is None else np.concatenate([tag, seal_note(note, self.derive("note", clip_id), bps)])

    def note(self, soft: Samples, clip_id: str) -> str | None:
        return open_note(soft[TAG_BITS:], self.derive("note", clip_id), len(soft))

    def _mask(self, bps: int) -> Bits:
        stream = hashlib.shake_256(self.derive("mask", str(bps))).digest(-(-bps // 8))
        return np.unpackbits(np.frombuffer(stream, np.uint8), count=bps).view(bool)


def reading_contexts(form: Format, clip_ids: list[str]) -> Iterator[tuple[str, ...]]:
    """Every key that reading these clips derives, users' tags apart. A verify-only export holds no other."""
    yield "carriers", form.model_id
    yield "mask", form.model_id, str(form.bps)
    if form.has_note:
        yield from (("note", form.model_id, clip_id) for clip_id in clip_ids)
