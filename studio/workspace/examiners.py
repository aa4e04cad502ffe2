"""The Ed25519 keys with which examiners sign reports.

Each is random, and is stored encrypted under the key file and the examiner's own passphrase together. So it travels in
backups, and the workspace's keeper cannot sign with it.
"""

import secrets
from dataclasses import dataclass

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from studio.errors import UsageError, WorkspaceError
from studio.workspace.names import clean_name
from studio.workspace.passphrase import SALT_BYTES, check_strength, stretch
from studio.workspace.secret import SECRET_BYTES
from studio.workspace.workspace import Workspace

_NONCE = bytes(12)  # Each wrapping key has a salt of its own, and encrypts once.


@dataclass(frozen=True)
class Examiner:
    name: str
    public_key: Ed25519PublicKey
    has_passphrase: bool


class Examiners:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def find(self, name: str) -> Examiner | None:
        query = "SELECT name, public_key, has_passphrase FROM examiners WHERE name = ?"
        for stored_name, public_key, has_passphrase in self._workspace.database.rows(query, _clean(name)):
            return Examiner(stored_name, Ed25519PublicKey.from_public_bytes(public_key), bool(has_passphrase))
        return None

    def signing_key(self, name: str, passphrase: str | None) -> Ed25519PrivateKey:
        """Made on first use. A key with no passphrase is open to all with the workspace, and takes the first given."""
        name = _clean(name)
        if self.find(name) is None:
            self._store(name, _new_key(), passphrase, "IGNORE")
        query = "SELECT has_passphrase, salt, sealed FROM examiners WHERE name = ?"
        [(has_passphrase, salt, sealed)] = self._workspace.database.rows(query, name)
        if has_passphrase and passphrase is None:
            raise UsageError(f"The signing key of {name} is under a passphrase, and none was given.")
        try:
            seed = self._cipher(name, salt, passphrase if has_passphrase else None).decrypt(_NONCE, sealed, None)
        except InvalidTag as error:
            raise WorkspaceError(f"The passphrase for the signing key of {name} is wrong.") from error
        key = Ed25519PrivateKey.from_private_bytes(seed)
        if passphrase is not None and not has_passphrase:
            self._store(name, key, passphrase, "REPLACE")
        return key

    def renew(self, name: str, passphrase: str | None) -> Ed25519PrivateKey:
        """A new key in place of one that is lost or exposed. Reports that the old one signed still check."""
        key = _new_key()
        self._store(_clean(name), key, passphrase, "REPLACE")
        return key

    def _store(self, name: str, key: Ed25519PrivateKey, passphrase: str | None, on_conflict: str) -> None:
        if passphrase is not None:
            check_strength(passphrase)
        salt, public_key = secrets.token_bytes(SALT_BYTES), key.public_key().public_bytes_raw()
        sealed = self._cipher(name, salt, passphrase).encrypt(_NONCE, key.private_bytes_raw(), None)
        details = {"examiner": name, "public_key": public_key.hex(), "has_passphrase": passphrase is not None}
        with self._workspace.database.transaction() as connection:
            connection.execute("PRAGMA secure_delete = ON")
            row = (name, public_key, passphrase is not None, salt, sealed)
            if connection.execute(f"INSERT OR {on_conflict} INTO examiners VALUES (?, ?, ?, ?, ?)", row).rowcount:
                self._workspace.audit.append_within(connection, "signing key", details)

    def _cipher(self, name: str, salt: bytes, passphrase: str | None) -> AESGCM:
        stretched = b"" if passphrase is None else stretch(passphrase, salt, SECRET_BYTES)
        return AESGCM(self._workspace.keys.derive_local("examiner", name, salt.hex(), stretched.hex()))


def _new_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(secrets.token_bytes(SECRET_BYTES))


def _clean(name: str) -> str:
    if name := clean_name(name):
        return name
    raise UsageError("Name the examiner: each has a signing key of their own.")
