"""The Studio tab's work, free of Qt: issuing a clip, and reading it after the rack."""

from dataclasses import dataclass

import numpy as np

from studio.api import Studio
from studio.attacks.chain import apply_chain
from studio.audio.peaks import Waveform
from studio.audio.sound import Audio
from studio.gui.lanes.content import Lane, residual_lane, waveform_of
from studio.gui.rack.state import Setup
from studio.gui.source.request import Request
from studio.gui.wording import counted
from studio.issuing.clip import Clip
from studio.progress import Progress, part
from studio.tracing.result import Reading


@dataclass(frozen=True, eq=False)
class Take:
    """An issued clip beside its unmarked twin."""

    request: Request
    clip: Clip
    plain: Audio
    """What the vocoder gives with no mark; for a marked recording, the recording."""
    plain_lane: Lane
    marked_lane: Lane
    pairs: dict[str, tuple[Audio, Audio]]
    """The reference and the sound to measure, by the pair's name."""
    damage: str | None

    def residual(self, kind: str) -> Lane:
        caption = f"marked − {self.plain_lane.title.lower()}"
        return residual_lane("Residual", caption, self.marked_lane.waveform, self.plain_lane.waveform, kind)

    def blank(self, title: str, remark: str = "") -> Lane:
        return Lane(title, Waveform(np.zeros(1, np.float32), self.clip.audio.rate), remark=remark)

    def description(self) -> str:
        record = self.clip.record
        return f"{self.request.source.title}, {record.origin} for {record.user} at {record.bps} bps"


@dataclass(frozen=True, eq=False)
class Preview:
    """A take after the rack, as `setup` had it."""

    setup: Setup
    audio: Audio
    lane: Lane
    reading: Reading


def synthesize(studio: Studio, request: Request, progress: Progress) -> Take:
    natural, damage = (None, None) if request.source.is_mel else request.source.read()
    source = natural or request.source.content
    plain = studio.synthesize_plain(source, model=request.model, progress=part(progress, 0, 0.5))
    clip = studio.synthesize(source, **request.options(), progress=part(progress, 0.5, 1))
    pairs = {"Plain vs source": (natural, plain), "Marked vs source": (natural, clip.audio)} if natural else {}
    pairs["Marked vs plain"] = (plain, clip.audio)
    plain_lane = Lane("Plain", waveform_of(plain), "vocoder, no mark")
    return Take(request, clip, plain, plain_lane, _marked_lane(clip), pairs, damage)


def mark(studio: Studio, request: Request, progress: Progress) -> Take:
    natural, damage = request.source.read()
    clip = studio.mark(natural, **request.options(), progress=progress)
    pairs = {"Marked vs source": (natural, clip.audio)}
    return Take(
        request, clip, natural, Lane("Source", waveform_of(natural), "no mark"), _marked_lane(clip), pairs, damage
    )


def attack(studio: Studio, clip: Clip, setup: Setup) -> tuple[Audio, Reading]:
    audio = apply_chain(clip.audio, setup.steps, setup.seed)
    return audio, studio.read_back(clip, audio)


def preview(studio: Studio, clip: Clip, setup: Setup) -> Preview:
    audio, reading = attack(studio, clip, setup)
    caption = f"after {counted(len(setup.steps), 'attack')}" if setup.steps else "no attack yet"
    return Preview(setup, audio, Lane("Attacked", waveform_of(audio), caption), reading)


def _marked_lane(clip: Clip) -> Lane:
    return Lane("Marked", waveform_of(clip.audio), f"{clip.record.bps} bps, {clip.record.user}")
