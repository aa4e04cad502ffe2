"""The key file's secret, and the one way in which anything is derived from a secret."""

import hmac
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from studio.errors import WorkspaceError
from studio.files import write_whole

SECRET_BYTES = 32


def frame(*parts: str) -> bytes:
    """Each part in UTF-8 after its length, so that ("ab", "c") and ("a", "bc") differ."""
    encoded = [part.encode("utf-8", "surrogatepass") for part in parts]
    return b"".join([len(part).to_bytes(4, "big") + part for part in encoded])


@dataclass(frozen=True, eq=False)
class Secret:
    value: bytes = field(repr=False)

    def derive(self, *context: str) -> bytes:
        return hmac.digest(self.value, frame(*context), "sha256")

    @property
    def public_id(self) -> str:
        """Names the secret without revealing anything of it."""
        return self.derive("workspace id")[:16].hex()


def write_key_file(path: Path) -> None:
    write_whole(path, (secrets.token_bytes(SECRET_BYTES).hex() + "\n").encode(), private=True)


def read_key_file(path: Path) -> Secret:
    advice = "Put the workspace's own key file back, or restore a backup: a new key could trace none of its clips."
    try:
        value = bytes.fromhex(path.read_text(encoding="ascii"))
    except FileNotFoundError as error:
        raise WorkspaceError(f"The key file {path} is missing. {advice}") from error
    except OSError as error:
        raise WorkspaceError(f"Cannot read the key file {path}: {error.strerror}.") from error
    except ValueError:
        value = b""  # Not chained, because a decoding error holds the file's content.
    if len(value) != SECRET_BYTES:
        raise WorkspaceError(f"The key file {path} is damaged. {advice}")
    return Secret(value)
