"""Ed25519 keys in PEM files, and JSON signed with them."""

import json
from pathlib import Path
from typing import Any

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from studio.errors import StudioError, os_errors_as
from studio.workspace.examiners import Examiners
from studio.workspace.workspace import Workspace

REPORT_VERSION = 1


def choose_key(workspace: Workspace, examiner: str, passphrase: str | None, file: Path | None) -> Ed25519PrivateKey:
    """The key in a PEM file, or else the one kept for the examiner."""
    if file is None:
        return Examiners(workspace).signing_key(examiner, passphrase)
    password = (passphrase or "").encode(errors="surrogateescape") if is_encrypted(file) else None
    try:
        key = serialization.load_pem_private_key(_read(file), password)
    except ValueError, TypeError, UnsupportedAlgorithm:
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        doubt = "" if password is None else ", or its passphrase is wrong"
        raise StudioError(f"{file} is not an Ed25519 private key in PEM form{doubt}.")
    return key


def is_encrypted(file: Path) -> bool:
    return b"BEGIN ENCRYPTED PRIVATE KEY" in _read(file)


def read_public_key(path: Path) -> Ed25519PublicKey:
    try:
        key = serialization.load_pem_public_key(_read(path))
    except ValueError, UnsupportedAlgorithm:
        key = None
    if not isinstance(key, Ed25519PublicKey):
        raise StudioError(f"{path} is not an Ed25519 public key in PEM form.")
    return key


def public_pem(key: Ed25519PublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


def public_hex(key: Ed25519PublicKey) -> str:
    return key.public_bytes_raw().hex()


def sign(report: dict[str, Any], key: Ed25519PrivateKey) -> bytes:
    """The content of a signed JSON file."""
    report = {"version": REPORT_VERSION, **report, "public_key": public_hex(key.public_key())}
    return json.dumps({"report": report, "signature": key.sign(_canonical(report)).hex()}, indent=2).encode() + b"\n"


def read_signed(path: Path) -> dict[str, Any]:
    """The report in a signed JSON file, once its signature holds under the `public_key` that it names."""
    try:
        document = json.loads(_read(path), object_pairs_hook=_without_repeats)
        report = document["report"]
        if report["version"] > REPORT_VERSION:
            raise StudioError(f"{path} is from a newer version of TriniMark Studio. Upgrade to check it.")
        if document.keys() != {"report", "signature"}:
            raise InvalidSignature
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(report["public_key"]))
        key.verify(bytes.fromhex(document["signature"]), _canonical(report))
    except InvalidSignature as error:
        raise StudioError(f"{path} has been changed since it was signed.") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise StudioError(f"{path} is damaged or is not a signed report.") from error
    return report


def _read(path: Path) -> bytes:
    with os_errors_as(StudioError, f"Cannot read {path}"):
        return path.read_bytes()


def _canonical(report: dict[str, Any]) -> bytes:
    return json.dumps(report, sort_keys=True, separators=(",", ":")).encode()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of a repeated field only the last would be checked, while a person reading the file might see the first."""
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InvalidSignature
    return fields
