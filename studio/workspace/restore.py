"""Opening a sealed file, whichever kind it is."""

from pathlib import Path

from studio.errors import UsageError
from studio.workspace.backup import restore_backup
from studio.workspace.export_install import install_export
from studio.workspace.sealed import EXPORT, read_sealed


def restore(path: Path, destination: Path, passphrase: str, signer: str | None = None) -> None:
    """`signer` is the key that an export must be signed with."""
    sealed = read_sealed(path)
    if sealed.kind == EXPORT:
        install_export(sealed, destination, passphrase, signer)
    elif signer is None:
        restore_backup(sealed, destination, passphrase)
    else:
        raise UsageError(f"{path} is a backup, which has no signer. Only exports are signed.")
