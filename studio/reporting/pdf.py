"""Typesetting a report. Its text reaches the template as data, never as markup."""

import json
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import typst

from studio.errors import StudioError

_TEMPLATE = Path(__file__).with_name("report.typ")
_JOINERS = "\u200c\u200d"


def typeset(content: dict[str, Any], folder: Path) -> bytes:
    """Fill the template, which finds its pictures in `folder`.

    Text is drawn with the system's fonts. A character that none of them has, or that is invisible or reorders its
    neighbours, is spelled out as [U+4E2D].
    """
    fonts = typst.Fonts()

    def render(source: bytes, text: str) -> bytes:
        compiler = typst.Compiler(source, root=folder, font_paths=fonts, sys_inputs={"text": text})
        # In this mode a missing glyph is an error, where it would otherwise be an empty box.
        return cast(bytes, compiler.compile(pdf_standards="a-2b"))

    def can_draw(text: str) -> bool:
        try:
            return bool(render(b"#sys.inputs.text", text))
        except typst.TypstError:
            return False

    characters = set(json.dumps(content, ensure_ascii=False)) | set(map(chr, range(32)))
    visible = "".join(sorted(filter(_is_visible, characters)))
    spelled = (characters - set(visible)) | set(_undrawable(visible, can_draw))
    spelling = {ord(character): f"[U+{ord(character):04X}]" for character in spelled}
    try:
        return render(_TEMPLATE.read_bytes(), json.dumps(_translate(content, spelling)))
    except typst.TypstError as error:
        raise StudioError(f"The report cannot be typeset: {error.message}") from error


def _is_visible(character: str) -> bool:
    return character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"


def _undrawable(characters: str, can_draw: Callable[[str], bool]) -> str:
    """Halving finds the few among thousands in few trials. Spaces keep one character from hiding in another."""
    if can_draw(" ".join(characters)):
        return ""
    if len(characters) == 1:
        return characters
    middle = len(characters) // 2
    return _undrawable(characters[:middle], can_draw) + _undrawable(characters[middle:], can_draw)


def _translate(value: Any, spelling: dict[int, str]) -> Any:
    if isinstance(value, str):
        return value.translate(spelling)
    if isinstance(value, dict):
        return {key: _translate(item, spelling) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_translate(item, spelling) for item in value]
    return value
