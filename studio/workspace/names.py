"""People's IDs and names, in the one form in which they are stored and compared."""

import re
import unicodedata

from studio.errors import WorkspaceError

MAX_TEXT_LENGTH = 200
CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_id(text: str) -> str:
    """The ID as it is stored. Invisible characters are refused: they would let two users look like one."""
    user_id = _clean(text, "user ID")
    if not user_id:
        raise WorkspaceError("A user ID cannot be empty.")
    if not user_id.isprintable():
        raise WorkspaceError(f"The user ID {user_id!r} holds an invisible character. Remove it.")
    return user_id


def clean_name(text: str) -> str:
    name = _clean(" ".join(text.split()), "name")
    if CONTROL_CHARACTER.search(name):
        raise WorkspaceError(f"The name {name!r} holds a control character. Remove it.")
    return name


def _clean(text: str, kind: str) -> str:
    text = unicodedata.normalize("NFC", text.strip())
    if len(text) > MAX_TEXT_LENGTH:
        raise WorkspaceError(f"The {kind} {text[:30]!r}… is longer than {MAX_TEXT_LENGTH} characters. Shorten it.")
    return text
