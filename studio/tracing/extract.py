"""Raw bits, with no verdict."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from studio.audio.read import count_tracks
from studio.audio.sound import Audio, Samples
from studio.errors import AudioError
from studio.models.model import Model
from studio.tracing.payload import Payloads
from studio.tracing.result import Reading
from studio.tracing.stretches import open_sound, stretches
from studio.workspace.workspace import Workspace


def extract(
    workspace: Workspace, model: Model, source: str | Path | Audio, bps: int, key_versions: Sequence[int]
) -> Reading:
    """From the track, channel, window, offset and key version that fit best."""
    model.check_bps(bps)
    keyed = [Payloads(workspace, model.card.model_id, version).carriers for version in key_versions]
    count = 1 if isinstance(source, Audio) else count_tracks(Path(source))
    candidates = (
        next(model.search(wave, evidence, carriers).candidates([bps]))
        for stretch in _all_stretches(source, count, model.rate)
        for wave, evidence in zip(stretch, model.evidence(stretch), strict=True)
        for carriers in keyed
    )
    return Reading(max(candidates, key=lambda candidate: candidate.fit([bps])).payload(bps))


def _all_stretches(source: str | Path | Audio, tracks: int, rate: int) -> Iterator[Samples]:
    """A track that cannot be examined is passed over, unless that is so of all."""
    errors = []
    for track in range(tracks):
        try:
            with open_sound(source, track) as sound:
                yield from stretches(sound, rate)
        except AudioError as error:
            errors.append(error)
    if len(errors) == tracks:
        raise errors[0]
