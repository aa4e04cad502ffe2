"""How far one clip has moved from another. docs/metrics.md gives each method."""

from collections.abc import Iterable
from dataclasses import dataclass

from studio.audio.limits import check_audio
from studio.audio.sound import Audio
from studio.errors import UsageError
from studio.evaluation.child import METER
from studio.progress import Progress, no_progress


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str
    description: str
    higher_is_better: bool
    decimals: int

    def format(self, value: float | None) -> str:
        """A figure as people should see it, such as "12.5 dB" or "n/a"."""
        return "n/a" if value is None else f"{value:.{self.decimals}f} {self.unit}".rstrip()


METRICS = {
    "pesq": Metric("PESQ", "", "Predicted listening quality (wide-band), from 1 (bad) to 4.64 (the same).", True, 2),
    "stoi": Metric("STOI", "", "Predicted intelligibility, from about 0 (none) to 1 (the same).", True, 3),
    "ssim": Metric("SSIM", "", "How alike the two mel spectrograms look, up to 1 (the same).", True, 3),
    "mcd": Metric("MCD", "dB", "Mel cepstral distortion: how far the timbre has moved, from 0 (the same).", False, 2),
    "snr": Metric(
        "SNR",
        "dB",
        "The reference's power over that of the difference between the waveforms. A vocoder makes up a new phase, so "
        "its output scores about -3 dB however alike the two sound.",
        True,
        1,
    ),
}


def measure(
    reference: Audio, degraded: Audio, names: Iterable[str] = METRICS, progress: Progress = no_progress
) -> dict[str, float | None]:
    """The named metrics of `degraded` against `reference`, over the part that they share.

    A figure is None where it is undefined: silence, too short a clip, clips that do not line up in time, the SNR of
    identical clips, or PESQ without its library. The work is done in a child process, so other threads keep running.
    """
    names = list(names)
    for name in names:
        if name not in METRICS:
            raise UsageError(f"There is no metric '{name}'. Choose from: {', '.join(METRICS)}.")
    figures: dict[str, float | None] = dict.fromkeys(names)
    if names and reference.length and degraded.length:
        check_audio(reference)
        check_audio(degraded)
        figures.update(METER.measure(reference, degraded, names, progress))
    return figures
