"""Uncompressed WAV, read by what the file holds and not by the length that its header claims.

A recorder that crashes leaves a wrong length. Audio libraries then drop the sound past it without a word.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import soundfile

from studio.audio.interrupts import interrupts_deferred
from studio.audio.sound import Samples

# (format tag, bytes a sample) to libsndfile's name.
_SUBTYPES = {
    (1, 1): "PCM_U8",
    (1, 2): "PCM_16",
    (1, 3): "PCM_24",
    (1, 4): "PCM_32",
    (3, 4): "FLOAT",
    (3, 8): "DOUBLE",
    (6, 1): "ALAW",
    (7, 1): "ULAW",
}
_EXTENSIBLE = 0xFFFE
_NO_SIZE = 0xFFFFFFFF
_MAX_CHUNKS = 1000
_TAIL_BYTES = 1 << 16
_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_TRAILER = re.compile(rb"LIST|id3 |ID3 |cue |iXML|bext|_PMX")


@dataclass(frozen=True)
class WavLayout:
    """Where a WAV file's sound lies, in bytes. `subtype` is None for a compressed one."""

    subtype: str | None
    rate: int
    channels: int
    frame_bytes: int
    start: int
    claimed: int
    present: int


def find_layout(file: BinaryIO) -> WavLayout | None:
    """The layout of a WAV or RF64 file, or None for anything else."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(12)
    if head[:4] not in (b"RIFF", b"RF64", b"BW64") or head[8:] != b"WAVE":
        return None
    description, long_size = b"", _NO_SIZE
    for name, start, length in _chunks(file, 12):
        if name == b"fmt ":
            description = file.read(min(length, 26))
        elif name == b"ds64":
            long_size = int.from_bytes(file.read(16)[8:], "little")
        elif name == b"data" and len(description) >= 16:
            tag, channels, rate, _, frame_bytes = struct.unpack_from("<HHIIH", description)
            if tag == _EXTENSIBLE:
                tag = int.from_bytes(description[24:], "little")
            width, uneven = divmod(frame_bytes, max(channels, 1))
            subtype = None if uneven else _SUBTYPES.get((tag, width))
            claimed = long_size if length == _NO_SIZE else length
            present = _end_of_sound(file, start, claimed, size) - start
            return WavLayout(subtype, rate, channels, frame_bytes, start, claimed, present)
    return None


class WavDecoder:
    """The sound of an uncompressed WAV file."""

    def __init__(self, file: BinaryIO, layout: WavLayout) -> None:
        self._file, self._layout = file, layout
        self._length = layout.present // layout.frame_bytes
        self.name = "WAV"
        self.rate, self.channels = layout.rate, layout.channels
        self.duration_s: float | None = self._length / max(self.rate, 1)

    def blocks(self, length: int) -> Iterator[Samples]:
        """Blocks of shape (channels, at most `length`)."""
        self._file.seek(self._layout.start)
        for done in range(0, self._length, length):
            raw = self._file.read(min(length, self._length - done) * self._layout.frame_bytes)
            with interrupts_deferred():
                frames, _ = soundfile.read(
                    io.BytesIO(raw),
                    dtype="float32",
                    always_2d=True,
                    format="RAW",
                    subtype=self._layout.subtype,
                    endian="LITTLE",
                    samplerate=self.rate,
                    channels=self.channels,
                )
            yield frames.T.copy()

    def damage(self) -> str | None:
        return length_damage(self._layout)

    def close(self) -> None:
        """Nothing is held but the caller's file."""


def length_damage(layout: WavLayout) -> str | None:
    """What is wrong with the header's length, in a sentence."""
    if layout.claimed == layout.present:
        return None
    cause = "The file is cut off, or its" if layout.claimed > layout.present else "The file's"
    return f"{cause} header is wrong: it gives {layout.claimed:,} bytes of sound, but {layout.present:,} are there."


def _chunks(file: BinaryIO, position: int) -> Iterator[tuple[bytes, int, int]]:
    """Name, start and claimed length of each chunk from `position`, with the file placed at that start."""
    for _ in range(_MAX_CHUNKS):
        file.seek(position)
        head = file.read(8)
        if len(head) < 8 or not _CHUNK_NAME.fullmatch(head[:4]):
            return
        length = int.from_bytes(head[4:], "little")
        yield head[:4], position + 8, length
        position += 8 + length + length % 2


def _only_tags_from(file: BinaryIO, position: int, size: int) -> bool:
    """Whether the rest of the file is whole chunks, perhaps followed by an ID3 tag."""
    for _, start, length in _chunks(file, position):
        if start + length > size:
            break
        position = start + length + length % 2
    file.seek(position)
    rest = file.read(8)
    return len(rest) < 8 or rest.startswith((b"ID3\3", b"ID3\4")) or (rest[:3] == b"TAG" and size - position == 128)


def _end_of_sound(file: BinaryIO, start: int, claimed: int, size: int) -> int:
    end = start + claimed
    # Not every writer pads a chunk of odd length.
    if end <= size and any(_only_tags_from(file, end + pad, size) for pad in {0, claimed % 2}):
        return end
    tail = file.seek(max(start, size - _TAIL_BYTES))
    trailers = [tail + found.start() for found in _TRAILER.finditer(file.read())][:16]
    return next((position for position in trailers if _only_tags_from(file, position, size)), size)
