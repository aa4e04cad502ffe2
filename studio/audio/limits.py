"""What counts as sound, whether it comes from a file or from a caller's array."""

from dataclasses import dataclass
from math import inf

from studio.audio.sound import Audio, Samples
from studio.errors import AudioError

MIN_RATE, MAX_RATE = 4000, 384_000
MAX_CHANNELS = 32
# Float files scaled like 32-bit integers exist. Anything far above that is garbage, and would overflow later.
_MAX_PEAK = 1e10


@dataclass(frozen=True)
class LengthLimit:
    job: str
    hours: int
    samples: float
    """Over all channels."""

    def check(self, duration_s: float | None, rate: int, channels: int, name: str = "The sound") -> None:
        longest_s = min(self.hours * 3600, self.samples / channels / rate)
        if (duration_s or 0) > longest_s:
            limit = f"{self.hours} hours"
            if longest_s < self.hours * 3600:
                limit = f"{longest_s / 60:.1f} minutes for {channels} channel{'s' * (channels > 1)} at {rate:,} Hz"
            raise AudioError(f"{name} is too long to {self.job}: the limit is {limit}. Split it into parts.")


TO_READ = LengthLimit("read", 48, inf)
TO_ISSUE = LengthLimit("mark or synthesize", 6, 2e9)
"""Also for a mel. A WAV file holds 4 GB."""
TO_LOAD = LengthLimit("load", 6, 5e8)
"""For sound that is held whole: 2 GB."""


def check_form(rate: int, channels: int) -> None:
    """Refuse a sample rate or a number of channels that no real recording has."""
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"The sample rate is {rate:,} Hz. It must be from {MIN_RATE:,} to {MAX_RATE:,} Hz.")
    if not 1 <= channels <= MAX_CHANNELS:
        raise AudioError(f"There are {channels:,} channels. There must be from 1 to {MAX_CHANNELS}.")


def check_samples(samples: Samples) -> None:
    """Refuse NaN, infinity and samples that cannot be sound."""
    if not (samples.max(initial=0) <= _MAX_PEAK and samples.min(initial=0) >= -_MAX_PEAK):
        raise AudioError("Some samples are not numbers (NaN), are infinite or lie far beyond full scale.")


def check_audio(audio: Audio) -> None:
    """Hold sound in memory to the same limits as a file."""
    check_form(audio.rate, audio.channels)
    check_samples(audio.samples)
    if not audio.length:
        raise AudioError("The audio is empty.")
