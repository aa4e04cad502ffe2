"""The columns that a suite can report."""

from dataclasses import dataclass
from math import inf

from studio.evaluation.bench.results import Estimate

QUALITY = ("pesq", "stoi", "ssim", "mcd")
OTHER_VERDICTS = ("content_mismatch", "unknown_user", "no_mark", "unusable")


@dataclass(frozen=True)
class Measure:
    label: str
    description: str
    decimals: int = 3
    bounds: tuple[float, float] = (0, 1)
    tally: bool = False
    """Shown as a number of trials rather than as their share."""

    def number(self, value: float | None) -> str:
        return "" if value is None else f"{value:.{self.decimals}f}"

    def figure(self, estimate: Estimate) -> str:
        return str(estimate.count) if self.tally else self.number(estimate.value)

    def interval(self, estimate: Estimate) -> str:
        return "" if estimate.low is None else f"{self.number(estimate.low)} to {self.number(estimate.high)}"


def _pesq(label: str, description: str) -> Measure:
    return Measure(label, description, 2, (1, 4.64))


def _verdict(label: str, name: str) -> Measure:
    return Measure(label, f"The number of clips with the verdict {name}.", tally=True)


_PAIR = "of the marked clip against the natural one, unless the row names another pair."
_REPEAT = "The size of the correlation between consecutive periods of the mark,"

MEASURES = {
    "acc": Measure("ACC", "The share of bits read correctly from 1 s pieces, cut at an unknown offset.", 4),
    "acc_noise": Measure("ACC in noise", "ACC with white noise 10 dB under each piece.", 4),
    "pesq": _pesq("PESQ", f"Wide-band PESQ, before any attack, {_PAIR}"),
    "stoi": Measure("STOI", f"Predicted intelligibility {_PAIR}"),
    "ssim": Measure("SSIM", f"Likeness of the mel spectrogram {_PAIR}"),
    "mcd": Measure("MCD dB", f"Mel cepstral distortion (lower is better) {_PAIR}", 2, (0, inf)),
    "repeat_pause": Measure("Repeat, pause", f"{_REPEAT} in a pause with room noise 35 dB under the speech."),
    "repeat_noise": Measure("Repeat, noise", f"{_REPEAT} in steady noise 15 dB under the speech."),
    "pesq_attacked": _pesq("PESQ attacked", "PESQ of an attacked piece against the same piece before the attack."),
    "stoi_attacked": Measure("STOI attacked", "STOI of an attacked piece against the same piece before the attack."),
    "traced": Measure("Traced", "The share of clips with the verdict traced that name the right user and no other."),
    "wrong_user": Measure("Wrong user", "The number of clips in which any span names another user.", tally=True),
    "content_mismatch": _verdict("Mismatch", "content_mismatch"),
    "unknown_user": _verdict("Unknown user", "unknown_user"),
    "no_mark": _verdict("No mark", "no_mark"),
    "unusable": _verdict("Unusable", "unusable"),
    "innocent": Measure("Innocent named", "The share of files in which any span names a user who never had it.", 4),
    "any_mark": Measure("Mark found", "The number of unmarked files with any verdict but no_mark.", tally=True),
    "passed": Measure("Passed", "The share of forgeries in which traced spans cover half of the false speech or more."),
    "file_traced": _verdict("File traced", "traced"),
    "located": Measure(
        "Located",
        "The share of files traced to exactly their users, with each piece's edges within 0.5 s and its place in the "
        "issued clip within 30 ms.",
    ),
    "one_named": Measure("One named", "The share of files with the verdict traced that name a colluder."),
    "all_named": Measure("All named", "The share of files with the verdict traced that name every user in them."),
    "note": Measure("Note read", "The share of clips whose note comes back exactly."),
    "wrong_note": Measure("Wrong note", "The number of clips that give a note which was not sent.", tally=True),
    "speed": Measure("× real time", "Seconds of speech handled in one second.", 1, (0, inf)),
}
