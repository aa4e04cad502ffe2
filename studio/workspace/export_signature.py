"""An export's signature: one file in it, with the signer's Ed25519 key and then the signature of all the others."""

from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from studio.errors import WorkspaceError
from studio.sameness import sha256_of
from studio.workspace.sealed import SealedFile
from studio.workspace.secret import frame
from studio.workspace.workspace import Workspace

_SIGNATURE_FILE = "signature"


def signer_of(workspace: Workspace) -> str:
    """The Ed25519 key, in hex, that this workspace's exports are signed with."""
    stamp = workspace.export
    return stamp.signer if stamp else _signing_key(workspace).public_key().public_bytes_raw().hex()


def with_signature(workspace: Workspace, members: dict[str, Path], folder: Path) -> dict[str, Path]:
    """`members` and their signature, which is saved in `folder`."""
    key, file = _signing_key(workspace), folder / _SIGNATURE_FILE
    file.write_bytes(key.public_key().public_bytes_raw() + key.sign(_listing(members)))
    return members | {_SIGNATURE_FILE: file}


def check_signature(sealed: SealedFile, folder: Path) -> str:
    """Returns the signer."""
    members = {file.relative_to(folder).as_posix(): file for file in folder.rglob("*") if file.is_file()}
    try:
        signed = members.pop(_SIGNATURE_FILE).read_bytes()
        Ed25519PublicKey.from_public_bytes(signed[:32]).verify(signed[32:], _listing(members))
    except (InvalidSignature, KeyError, ValueError) as error:
        raise WorkspaceError(f"{sealed.path} has been changed since it was signed. Ask for another copy.") from error
    return signed[:32].hex()


def _signing_key(workspace: Workspace) -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(workspace.keys.derive_local("export signing"))


def _listing(members: dict[str, Path]) -> bytes:
    """What is signed: the name and hash of every file."""
    parts = ["TriniMark export"]
    for name in sorted(members):
        parts += [name, sha256_of(members[name])]
    return frame(*parts)
