"""Finding the loudspeaker or the microphone."""

from types import ModuleType
from typing import Any, Literal

from studio.errors import AudioError


def default_device(kind: Literal["input", "output"]) -> tuple[ModuleType, dict[str, Any]]:
    """The sounddevice module and its description of the default device, or an AudioError that says what is missing."""
    try:
        import sounddevice  # Raises without PortAudio, and scans the hardware.
    except OSError as error:
        raise AudioError("Sound needs the PortAudio library. On Debian or Ubuntu, install libportaudio2.") from error
    try:
        return sounddevice, sounddevice.query_devices(kind=kind)
    except (sounddevice.PortAudioError, ValueError) as error:
        device = "microphone" if kind == "input" else "sound output"
        raise AudioError(f"No {device} was found. Connect one, then start the program again.") from error
