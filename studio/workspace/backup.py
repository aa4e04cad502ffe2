"""A whole workspace as one file under a passphrase.

The file is a header, then a tar archive encrypted with AES-256-GCM, then the cipher's tag. The header holds the
format's version, the salt for scrypt, a passphrase check and a checksum, which together tell a wrong passphrase
from a damaged file.
"""

import hmac
import io
import secrets
import shutil
import sqlite3
import struct
import tarfile
import tempfile
import unicodedata
import zlib
from contextlib import closing
from pathlib import Path
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import AEADEncryptionContext, Cipher, algorithms, modes
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from studio.errors import UsageError, WorkspaceError
from studio.files import refuse_existing, whole_file
from studio.workspace.workspace import DATABASE_FILE, KEY_FILE, MODELS_FOLDER, Workspace, creation_lock

BACKUP_VERSION = 1
MIN_PASSPHRASE_LENGTH = 8
_MAGIC = b"TriniMark backup"
_HEADER = struct.Struct(">16sH16s16s")  # Magic, version, salt, passphrase check; a CRC-32 follows.
_HEADER_BYTES = _HEADER.size + 4
_TAG_BYTES = 16
_CHUNK_BYTES = 1 << 20


def write_backup(workspace: Workspace, path: Path, passphrase: str, *, overwrite: bool = False) -> None:
    """Save the key, a consistent copy of the database and the models that clips were issued with."""
    if len(passphrase) < MIN_PASSPHRASE_LENGTH:
        raise UsageError(f"The passphrase guards the workspace's key. Use {MIN_PASSPHRASE_LENGTH} characters or more.")
    if not overwrite:
        refuse_existing(path)
    if path.resolve().is_relative_to(workspace.path.resolve()):
        raise UsageError(f"{path} lies inside the workspace and would be lost with it. Choose another folder.")
    salt = secrets.token_bytes(16)
    cipher, check = _unlock(passphrase, salt)
    header = _with_checksum(_HEADER.pack(_MAGIC, BACKUP_VERSION, salt, check))
    encryptor = cipher.encryptor()
    encryptor.authenticate_additional_data(header)
    with whole_file(path, overwrite=overwrite, private=True) as draft, draft.open("wb") as file:
        file.write(header)
        with tarfile.open(fileobj=_Encrypting(file, encryptor), mode="w|", dereference=True) as archive:
            _pack(workspace, archive)
        file.write(encryptor.finalize() + encryptor.tag)
    workspace.audit.append("backup", {"name": path.name})


def restore_backup(path: Path, destination: Path, passphrase: str) -> None:
    """Make `destination` the workspace that was backed up. It appears whole or not at all, and replaces none."""
    _refuse_workspace(destination)
    try:
        with path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
            cipher = _open_header(header, passphrase, path)
            with creation_lock(destination), tempfile.TemporaryDirectory(dir=destination, prefix=".") as folder:
                _refuse_workspace(destination)
                staging = Path(folder)
                with tempfile.TemporaryFile(dir=staging) as plain:
                    _decrypt(file, cipher, header, plain)
                    _unpack(plain, staging)
                with Workspace.open(staging) as restored:
                    restored.audit.append("restore", {"name": path.name})
                    restored.database.flush()
                _move_in(staging, destination)
    except OSError as error:
        raise WorkspaceError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (InvalidTag, tarfile.TarError) as error:
        raise _damaged(path) from error


class _Encrypting(io.RawIOBase):
    """What tarfile writes into, so that the key never lies unencrypted beside the backup."""

    def __init__(self, file: IO[bytes], encryptor: AEADEncryptionContext) -> None:
        self._file = file
        self._encryptor = encryptor

    def write(self, data: Any) -> int:
        return self._file.write(self._encryptor.update(data))


def _unlock(passphrase: str, salt: bytes) -> tuple[Cipher[modes.GCM], bytes]:
    """The cipher and the passphrase check. Keyboards differ in how they compose accents, hence NFC."""
    typed = unicodedata.normalize("NFC", passphrase).encode("utf-8", "surrogatepass")
    material = Scrypt(salt, length=60, n=2**17, r=8, p=1).derive(typed)
    return Cipher(algorithms.AES(material[:32]), modes.GCM(material[32:44])), material[44:]


def _with_checksum(fields: bytes) -> bytes:
    return fields + zlib.crc32(fields).to_bytes(4, "big")


def _damaged(path: Path) -> WorkspaceError:
    return WorkspaceError(f"The backup {path} is damaged or cut off. Nothing was restored; try another copy.")


def _open_header(header: bytes, passphrase: str, path: Path) -> Cipher[modes.GCM]:
    if not header.startswith(_MAGIC):
        raise WorkspaceError(f"{path} is not a TriniMark Studio backup.")
    if len(header) < _HEADER_BYTES or header != _with_checksum(header[: _HEADER.size]):
        raise _damaged(path)
    _, version, salt, check = _HEADER.unpack_from(header)
    if version > BACKUP_VERSION:
        raise WorkspaceError(f"The backup {path} is from a newer version of TriniMark Studio. Upgrade to restore it.")
    cipher, expected = _unlock(passphrase, salt)
    if not hmac.compare_digest(check, expected):
        raise WorkspaceError(f"The passphrase for {path} is wrong.")
    return cipher


def _pack(workspace: Workspace, archive: tarfile.TarFile) -> None:
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder) / DATABASE_FILE
        with workspace.database.connection() as connection, closing(sqlite3.connect(snapshot)) as copy:
            connection.backup(copy)
            if copy.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                raise WorkspaceError(f"{workspace.database.path} is damaged. Keep your older backups, and restore one.")
        archive.add(snapshot, DATABASE_FILE)
    archive.add(workspace.path / KEY_FILE, KEY_FILE)
    # After the database, so that every model which the copied ledger names is already there.
    for file in sorted((workspace.path / MODELS_FOLDER).rglob("[!.]*")):
        if file.is_file():
            archive.add(file, file.relative_to(workspace.path).as_posix())


def _decrypt(file: IO[bytes], cipher: Cipher[modes.GCM], header: bytes, plain: IO[bytes]) -> None:
    decryptor = cipher.decryptor()
    decryptor.authenticate_additional_data(header)
    held = b""  # The last bytes seen, which may be the tag.
    while chunk := file.read(_CHUNK_BYTES):
        held += chunk
        plain.write(decryptor.update(held[:-_TAG_BYTES]))
        held = held[-_TAG_BYTES:]
    decryptor.finalize_with_tag(held.ljust(_TAG_BYTES))
    plain.seek(0)


def _unpack(plain: IO[bytes], folder: Path) -> None:
    with tarfile.open(fileobj=plain, mode="r:") as archive:
        for member in archive:
            target = (folder / member.name).resolve()
            source = archive.extractfile(member) if member.isfile() else None
            if source is None or not target.is_relative_to(folder.resolve()):
                raise tarfile.ReadError(f"{member.name} does not belong in a backup")
            with whole_file(target, private=True) as draft, draft.open("wb") as file:
                shutil.copyfileobj(source, file)


def _refuse_workspace(destination: Path) -> None:
    if Workspace.exists(destination) or (destination / f"{DATABASE_FILE}-wal").exists():
        raise WorkspaceError(f"{destination} already holds a workspace. Restore into another folder.")


def _move_in(staging: Path, destination: Path) -> None:
    """The database goes last: until it arrives there is no workspace, and restoring again finishes the job."""
    key_file = destination / KEY_FILE
    if key_file.exists() and key_file.read_bytes() != (staging / KEY_FILE).read_bytes():
        raise WorkspaceError(f"{destination} holds the key of another workspace. Restore into another folder.")
    models = [file for file in (staging / MODELS_FOLDER).rglob("*") if file.is_file()]
    for file in [*models, staging / KEY_FILE, staging / DATABASE_FILE]:
        target = destination / file.relative_to(staging)
        target.parent.mkdir(parents=True, exist_ok=True)
        file.replace(target)
