"""TriniMark Studio: synthesize watermarked speech, and trace any copy to its user, model and content."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from studio.api import Studio
    from studio.audio.sound import Audio
    from studio.errors import StudioError
    from studio.tracing.result import Verdict

__all__ = ["Audio", "Studio", "StudioError", "Verdict"]
_HOMES = {"Audio": "audio.sound", "Studio": "api", "StudioError": "errors", "Verdict": "tracing.result"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `trinimark --help` and child processes start quickly."""
    if name not in _HOMES:
        raise AttributeError(f"module 'studio' has no attribute '{name}'")
    return getattr(import_module(f"studio.{_HOMES[name]}"), name)
