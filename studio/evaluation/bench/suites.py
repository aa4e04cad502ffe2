"""The one table of suites, behind the command, the Benchmark tab and the docs. Imports only the standard library."""

from dataclasses import dataclass, field

from studio.evaluation.bench import conditions
from studio.evaluation.bench.measures import OTHER_VERDICTS, QUALITY
from studio.evaluation.bench.results import Chains


@dataclass(frozen=True)
class Suite:
    title: str
    description: str
    run: str
    """The function in this package that runs one trial, and gives each condition one value of each measure."""
    measures: tuple[str, ...]
    """The first is the headline."""
    plotted: tuple[str, ...]
    trials: int
    clip_s: float = 6
    """Longer files give a random excerpt of this length."""
    chains: Chains = field(default_factory=dict)
    rates: slice = field(default_factory=lambda: slice(1))
    """Which of the model's rates it runs by default."""
    bps: tuple[int, ...] = ()
    """Rates that it needs instead."""
    reuses_clips: bool = False
    """Whether its trials share one workspace, and clips that are issued once."""
    remark: str = ""
    """What a reader must know before comparing the figures."""

    @property
    def one_rate(self) -> bool:
        return self.rates == slice(1) and len(self.bps) < 2

    def features(self, measure: str) -> bool:
        """Whether even a brief table sets the paper's figure beside ours. No ACC is shown without its quality."""
        return measure in self.plotted or measure in ("acc", "pesq")

    def applies(self, attack: str) -> bool:
        return any(attack in chain for chain in self.chains.values())


_OFFSET = "The papers read whole 1 s clips from their first sample, on their own test sets."
_METERS = "Their settings for SSIM and MCD are unknown, so those two do not compare across systems."
_AFTER_ATTACK = ("acc", "pesq", "pesq_attacked", "stoi_attacked")

SUITES = {
    "fidelity": Suite(
        "Fidelity",
        "Quality in the three pairings of TriniMark's Table 1, through synth and mark as users run them.",
        "reading.fidelity",
        (*QUALITY, "acc", "repeat_pause", "repeat_noise"),
        plotted=("pesq", "stoi"),
        trials=50,
        clip_s=10,
        remark=f"{_OFFSET} {_METERS}",
    ),
    "capacity": Suite(
        "Capacity",
        "ACC and quality at each of the model's rates, clean and under 10 dB noise: TriniMark's Table 2 and Figure 4.",
        "reading.capacity",
        ("acc", "acc_noise", *QUALITY),
        plotted=("acc", "acc_noise", "pesq"),
        trials=50,
        clip_s=10,
        rates=slice(None),
        remark=f"{_OFFSET} Their quality here is against plain synthesis, and ours against the natural clip. "
        f"In noise at 100 bps, TriniMark's best is PriorGrad's ACC of 0.9585, at PESQ 2.19. {_METERS}",
    ),
    "attacks": Suite(
        "Attacks",
        "ACC after each single and compound attack of TriniMark's Tables 3 to 6 and GROOT's Tables 7 and 8.",
        "reading.robustness",
        _AFTER_ATTACK,
        plotted=("acc",),
        trials=50,
        chains=conditions.ATTACKS,
        remark=f"GN is Gaussian noise, and PN the papers' pink noise. {_OFFSET}",
    ),
    "noise": Suite(
        "Noise sweeps",
        "ACC as Gaussian noise (GN), the papers' pink noise (PN) and both together grow: TriniMark's Figure 5.",
        "reading.robustness",
        _AFTER_ATTACK,
        plotted=("acc",),
        trials=50,
        chains=conditions.NOISES,
        remark=f"Of Figure 5, only the points that Table 3 also prints are shown. {_OFFSET}",
    ),
    "channels": Suite(
        "Real channels",
        "The share of synth and mark clips traced to the right user among 1,000, after edits, codecs, noise and rooms.",
        "verdicts.channels",
        ("traced", "wrong_user", *OTHER_VERDICTS, "pesq"),
        plotted=("traced",),
        trials=200,
        chains=conditions.CHANNELS,
    ),
    "false-matches": Suite(
        "False matches",
        "How often an innocent user among 1,000 is named, at the default false-match limit and at relaxed ones.",
        "verdicts.false_matches",
        ("innocent", "any_mark"),
        plotted=("innocent",),
        trials=200,
        rates=slice(None, None, 3),
        remark="The share of files that name an innocent user should not exceed the row's limit. Finding a mark "
        "with no user has a budget of the same size, so a verdict other than no_mark may be twice as common.",
    ),
    "copies": Suite(
        "Copied marks",
        "How often a mark that was moved onto other speech is traced, ten forgeries a trial, beside honest clips.",
        "copies.copies",
        ("passed", "file_traced", "traced", *OTHER_VERDICTS),
        plotted=("passed", "traced"),
        trials=300,
        reuses_clips=True,
        remark="A forgery that is in part the true clip should have traced spans there, and still not be traced.",
    ),
    "tampering": Suite(
        "Tampering",
        "The limits: short edits, added speech, forgeries aimed at the fingerprint, and attempts to remove a mark.",
        "copies.tampering",
        ("file_traced", "passed", *OTHER_VERDICTS),
        plotted=("file_traced",),
        trials=100,
        clip_s=10,
        reuses_clips=True,
        remark="A forger wants the file traced, and whoever removes a mark does not.",
    ),
    "splices": Suite(
        "Splices",
        "Whether the timeline shows who is where, in splices of two users and unmarked speech and in a reordered clip.",
        "editing.splices",
        ("located", "all_named", "wrong_user", *OTHER_VERDICTS),
        plotted=("located",),
        trials=200,
        reuses_clips=True,
    ),
    "notes": Suite(
        "Notes",
        "How often a note of full length comes back exactly, after noise and MP3.",
        "editing.notes",
        ("note", "wrong_note", "traced", "wrong_user"),
        plotted=("note",),
        trials=200,
        chains=conditions.NOTE_CHANNELS,
        bps=(500,),
        reuses_clips=True,
    ),
    "collusion": Suite(
        "Collusion",
        "Who is named, among 1,000 users, when several average or interleave their copies of one utterance.",
        "editing.collusion",
        ("one_named", "all_named", "wrong_user", *OTHER_VERDICTS),
        plotted=("one_named",),
        trials=200,
        bps=(100, 500),
        reuses_clips=True,
    ),
    "speed": Suite(
        "Speed",
        "Synth, mark and verify in times real time, with 1,000 users, after start-up.",
        "verdicts.speed",
        ("speed",),
        plotted=("speed",),
        trials=20,
        remark="Synth and mark include reading the clip back and entering it in the ledger. No file is decoded.",
    ),
}
