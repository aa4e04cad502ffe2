"""From a passphrase to key material."""

import unicodedata

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from studio.errors import UsageError

MIN_PASSPHRASE_LENGTH = 8
SALT_BYTES = 16
SCRYPT_COST = 2**17


def check_strength(passphrase: str) -> None:
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise UsageError(f"The passphrase guards a key. Use {MIN_PASSPHRASE_LENGTH} characters or more.")


def stretch(passphrase: str, salt: bytes, length: int) -> bytes:
    """Keyboards differ in how they compose accents, hence NFC."""
    typed = unicodedata.normalize("NFC", passphrase).encode("utf-8", "surrogatepass")
    return Scrypt(salt, length=length, n=SCRYPT_COST, r=8, p=1).derive(typed)
