"""Every sound track of a file before one examiner, so that the file has one false-match budget.

The examiner sees one row of channels: those of the first track, then those of the second, and so on.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from studio.audio.read import count_tracks
from studio.audio.sound import Audio
from studio.errors import AudioError
from studio.progress import Progress
from studio.tracing.examiner import Examiner
from studio.tracing.result import SoundTrack
from studio.tracing.stretches import SilenceError, open_sound, stretches


def examine_tracks(
    source: str | Path | Audio, examiner: Examiner, rate: int, progress: Progress
) -> tuple[tuple[SoundTrack, ...], str | None]:
    """What each track turned out to be, and the reason if not one of them could be examined."""
    try:
        count = 1 if isinstance(source, Audio) else count_tracks(Path(source))
    except AudioError as error:
        return (), str(error)
    tracks: list[SoundTrack] = []
    failures: list[str | None] = []

    def overall(share: float) -> None:
        progress((len(tracks) + share) / count)

    for number in range(count):
        examiner.begin_track(sum(track.channels for track in tracks))
        track = SoundTrack()
        try:
            with open_sound(source, number) as sound:
                track = SoundTrack(sound.format, sound.channels)
                for stretch in stretches(sound, rate, overall):
                    examiner.examine(stretch)
            damage = sound.damage
        except AudioError as error:
            failures.append(str(error))
            damage = None if isinstance(error, SilenceError) else str(error)
        tracks.append(replace(track, duration_s=round(examiner.length / rate, 3), damage=damage))
    return tuple(tracks), summary(failures, " ") if len(failures) == count else None


def locate(channel: int, tracks: Sequence[SoundTrack]) -> tuple[int, int]:
    """The track, and the channel within it, of one of the examiner's channels."""
    return [(number, within) for number, track in enumerate(tracks) for within in range(track.channels)][channel]


def summary(texts: Sequence[str | None], separator: str) -> str | None:
    """One text for the file from a text, or None, for each of its tracks."""
    if len(texts) == 1:
        return texts[0]
    return separator.join(f"Track {number}: {text}" for number, text in enumerate(texts) if text) or None
