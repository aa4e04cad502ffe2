"""The synthetic speech clips that ship with the studio."""

from pathlib import Path

from studio.paths import shipped


def sample_clips() -> dict[str, Path]:
    """Each clip's title, such as "Harbour (female)", and its file."""
    clips = {}
    for path in sorted((shipped("resources") / "samples").glob("*.flac")):
        subject, voice = path.stem.rsplit("-", 1)
        clips[f"{subject.capitalize()} ({voice})"] = path
    return clips
