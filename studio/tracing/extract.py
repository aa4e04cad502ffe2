"""Raw bits, with no verdict."""

from collections.abc import Sequence
from pathlib import Path

from studio.audio.sound import Audio
from studio.models.model import Model
from studio.tracing.payload import Payloads
from studio.tracing.result import Reading
from studio.tracing.stretches import open_sound, stretches
from studio.workspace.workspace import Workspace


def extract(
    workspace: Workspace, model: Model, source: str | Path | Audio, bps: int, key_versions: Sequence[int]
) -> Reading:
    """From the channel, window, offset and key version that fit best."""
    model.check_bps(bps)
    keyed = [Payloads(workspace, model.card.model_id, version).carriers for version in key_versions]
    with open_sound(source) as sound:
        candidates = (
            next(model.search(wave, evidence, carriers).candidates([bps]))
            for stretch in stretches(sound, model.rate)
            for wave, evidence in zip(stretch, model.evidence(stretch), strict=True)
            for carriers in keyed
        )
        return Reading(max(candidates, key=lambda candidate: candidate.fit([bps])).payload(bps))
