"""A short text that travels in the payload beside the tag: encrypted, authenticated and error-corrected.

The payload has no room for a library AEAD's 16-byte tag, so this is the SIV construction with a shorter one: the HMAC
of the padded text is both its authenticator and the nonce of its SHAKE key stream. Imports no torch.
"""

import hashlib
import hmac
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from reedsolo import ReedSolomonError, RSCodec

from studio.errors import UsageError
from studio.tracing.soft_decoding import likeliest_word

TAG_BITS = 100
"""What is left of the tag when a clip carries a note."""
_MAC_BYTES = 6
_PARITY_SHARE = 0.45
_PADDING = b"\xff"  # Never part of UTF-8.


def _sizes(bps: int) -> tuple[int, int]:
    """Bytes of text and of parity."""
    room = (bps - TAG_BITS) // 8
    parity = int(room * _PARITY_SHARE)
    return room - parity - _MAC_BYTES, parity


def note_capacity_bytes(bps: int) -> int:
    """The longest note in UTF-8, or 0 where there is no useful room."""
    size = _sizes(bps)[0]
    return size if size >= 4 else 0


def note_bytes(note: str, bps: int) -> bytes:
    """The note in UTF-8, or an error that says what to change."""
    try:
        text, capacity = note.encode(), note_capacity_bytes(bps)
    except UnicodeEncodeError as error:
        raise UsageError("The note is not valid Unicode text.") from error
    if not capacity:
        raise UsageError(
            f"At {bps} bps the limit for a note is 0 bytes. Leave it out, or use 300 bps "
            f"({note_capacity_bytes(300)} bytes) or more ({note_capacity_bytes(500)} bytes at 500 bps)."
        )
    if len(text) > capacity:
        raise UsageError(
            f"The note takes {len(text)} bytes in UTF-8, and the limit at {bps} bps is {capacity} bytes. "
            "Shorten it or raise the rate."
        )
    return text


def seal_note(note: str, key: bytes, bps: int) -> NDArray[np.bool_]:
    """The `bps - TAG_BITS` bits that follow the tag."""
    size, parity = _sizes(bps)
    text = note_bytes(note, bps).ljust(size, _PADDING)
    mac = _mac(key, text)
    word = RSCodec(parity).encode(mac + _encipher(key, mac, text))
    return np.unpackbits(np.frombuffer(word, np.uint8), count=bps - TAG_BITS).astype(bool)


def open_note(soft: NDArray[np.float32], key: bytes, bps: int) -> str | None:
    """The note exactly as it was sealed, or None. `soft` holds the bits that follow the tag."""
    size, parity = _sizes(bps)
    soft = soft[: 8 * (size + parity + _MAC_BYTES)]

    def opened(word: bytes) -> str | None:
        with suppress(ReedSolomonError):
            message = bytes(RSCodec(parity).decode(word)[0])
            mac, text = message[:_MAC_BYTES], _encipher(key, message[:_MAC_BYTES], message[_MAC_BYTES:])
            if hmac.compare_digest(mac, _mac(key, text)):
                return text.rstrip(_PADDING).decode()
        return None

    note = opened(np.packbits(soft > 0).tobytes())
    return opened(likeliest_word(soft, parity)) if note is None else note


def _mac(key: bytes, text: bytes) -> bytes:
    return hmac.digest(key, text, "sha256")[:_MAC_BYTES]


def _encipher(key: bytes, nonce: bytes, text: bytes) -> bytes:
    stream = hashlib.shake_256(b"note/1/" + key + nonce).digest(len(text))
    return bytes(a ^ b for a, b in zip(text, stream, strict=True))
