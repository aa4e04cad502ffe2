"""Files under a passphrase: the container of backups and exports.

The file is a header, then a tar archive encrypted with AES-256-GCM, then the cipher's tag. The header holds the kind
of file, its version, the salt for scrypt, a passphrase check and a checksum, which together tell a wrong passphrase
from a damaged file.
"""

import hmac
import io
import secrets
import shutil
import struct
import tarfile
import tempfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import AEADEncryptionContext, Cipher, algorithms, modes

from studio.errors import UsageError, WorkspaceError, os_errors_as
from studio.files import refuse_existing, whole_file
from studio.workspace.passphrase import SALT_BYTES, check_strength, stretch
from studio.workspace.staging import staging
from studio.workspace.workspace import Workspace

VERSION = 1
BACKUP, EXPORT = "backup", "export"
_KINDS = {b"TriniMark backup": BACKUP, b"TriniMark export": EXPORT}
_HEADER = struct.Struct(">16sH16s16s")  # Magic, version, salt, passphrase check; a CRC-32 follows.
_HEADER_BYTES = _HEADER.size + 4
_TAG_BYTES = 16
_CHUNK_BYTES = 1 << 20


def check_target(workspace: Workspace, path: Path, passphrase: str, overwrite: bool) -> None:
    check_strength(passphrase)
    if not overwrite:
        refuse_existing(path)
    if path.resolve().is_relative_to(workspace.path.resolve()):
        raise UsageError(f"{path} lies inside the workspace and would be lost with it. Choose another folder.")


def seal(kind: str, members: Mapping[str, Path], path: Path, passphrase: str, overwrite: bool) -> None:
    """`members` maps each name in the archive to its file."""
    salt = secrets.token_bytes(SALT_BYTES)
    cipher, check = _unlock(passphrase, salt)
    header = _with_checksum(_HEADER.pack(f"TriniMark {kind}".encode(), VERSION, salt, check))
    encryptor = cipher.encryptor()
    encryptor.authenticate_additional_data(header)
    with whole_file(path, overwrite=overwrite, private=True) as draft, draft.open("wb") as file:
        file.write(header)
        with tarfile.open(fileobj=_Encrypting(file, encryptor), mode="w|", dereference=True) as archive:
            for name, member in members.items():
                archive.add(member, name)
        file.write(encryptor.finalize() + encryptor.tag)


@dataclass(frozen=True)
class SealedFile:
    """A file whose header is whole. Get one from `read_sealed`."""

    path: Path
    header: bytes
    kind: str

    @contextmanager
    def unpacked(self, passphrase: str, destination: Path) -> Iterator[Path]:
        """Its files, in the staging folder of `destination`. All of it has been checked before any is unpacked."""
        _, _, salt, check = _HEADER.unpack_from(self.header)
        cipher, expected = _unlock(passphrase, salt)
        if not hmac.compare_digest(check, expected):
            raise WorkspaceError(f"The passphrase for {self.path} is wrong.")
        with staging(destination) as folder:
            try:
                with self.path.open("rb") as file, tempfile.TemporaryFile(dir=folder) as plain:
                    _decrypt(file, cipher, plain)
                    _unpack(plain, folder)
            except (InvalidTag, tarfile.TarError, ValueError) as error:
                raise self.damaged() from error
            yield folder

    def damaged(self) -> WorkspaceError:
        return WorkspaceError(
            f"The {self.kind} {self.path} is damaged or cut off. Nothing was restored; try another copy."
        )


def read_sealed(path: Path) -> SealedFile:
    with os_errors_as(WorkspaceError, f"Cannot read {path}"), path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
    if header[:16] not in _KINDS:
        raise WorkspaceError(f"{path} is not a TriniMark Studio backup or export.")
    sealed = SealedFile(path, header, _KINDS[header[:16]])
    if len(header) < _HEADER_BYTES or header != _with_checksum(header[: _HEADER.size]):
        raise sealed.damaged()
    if _HEADER.unpack_from(header)[1] > VERSION:
        raise WorkspaceError(
            f"The {sealed.kind} {path} is from a newer version of TriniMark Studio. Upgrade to restore it."
        )
    return sealed


class _Encrypting(io.RawIOBase):
    """What tarfile writes into, so that no key ever lies unencrypted beside the file."""

    def __init__(self, file: IO[bytes], encryptor: AEADEncryptionContext) -> None:
        self._file = file
        self._encryptor = encryptor

    def write(self, data: Any) -> int:
        return self._file.write(self._encryptor.update(data))


def _unlock(passphrase: str, salt: bytes) -> tuple[Cipher[modes.GCM], bytes]:
    """The cipher and the passphrase check."""
    material = stretch(passphrase, salt, 60)
    return Cipher(algorithms.AES(material[:32]), modes.GCM(material[32:44])), material[44:]


def _with_checksum(fields: bytes) -> bytes:
    return fields + zlib.crc32(fields).to_bytes(4, "big")


def _decrypt(file: IO[bytes], cipher: Cipher[modes.GCM], plain: IO[bytes]) -> None:
    decryptor = cipher.decryptor()
    decryptor.authenticate_additional_data(file.read(_HEADER_BYTES))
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
            # A sparse member could claim any size.
            source = archive.extractfile(member) if member.isfile() and not member.issparse() else None
            if source is None or folder.resolve() not in target.parents:
                raise tarfile.ReadError(f"{member.name} does not belong here")
            with whole_file(target, private=True) as draft, draft.open("wb") as file:
                shutil.copyfileobj(source, file)
