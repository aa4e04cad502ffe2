"""The schemes by name, with what each can do. Imports no torch."""

from dataclasses import dataclass

from studio.vocoders.table import VOCODERS, MelFormat

CARRIERS_VERSION = 1
"""Of the way in which bits lie in sound. A mark cannot state it, so each model's card does."""


@dataclass(frozen=True)
class Scheme:
    module: str
    """In this package. It holds the scheme's `Generator` and `Decoder`."""
    phases: str
    """`module.Class` in `studio.training`, which gives the losses of Stages I and II. Empty without those stages."""
    description: str
    bps: tuple[int, ...]
    vocoders: tuple[str, ...] = ("framegrad",)
    stages: tuple[str, ...] = ("vocoder", "stage1", "stage2")
    can_mark: bool = True
    from_paper: bool = False


@dataclass(frozen=True)
class Shape:
    """The sizes of a paper's networks, which serve one rate."""

    bps: int
    encoder_hidden: tuple[int, ...]
    encoder_widths: tuple[int, ...]
    decoder_widths: tuple[int, ...]
    decoder_hidden: int

    def __post_init__(self) -> None:
        # A stranger's card must not make us build a network that fills the memory.
        limits = (
            ((*self.encoder_hidden, self.decoder_hidden), range(2, 8), 8192),
            (self.encoder_widths, (4,), 512),
            (self.decoder_widths, (7,), 512),
        )
        if not all(len(sizes) in counts and 0 < min(sizes) <= max(sizes) <= most for sizes, counts, most in limits):
            raise ValueError("the networks need 4 encoder and 7 decoder widths to 512, and hidden layers to 8,192")


# Tracing works at one sample rate.
_TRACEABLE = tuple(name for name, entry in VOCODERS.items() if entry.mel.sample_rate == MelFormat.sample_rate)


SCHEMES = {
    "keyed": Scheme(
        module="keyed.scheme",
        phases="keyed_phases.KeyedPhases",
        description="Keyed noise carriers choose the phase of the speech. One model serves every rate.",
        bps=(100, 200, 300, 400, 500, 1000, 2000),
    ),
    "trinimark": Scheme(
        module="trinimark.scheme",
        phases="paper_phases.TriniMarkPhases",
        description="TriniMark as published: a learned encoder and decoder, and a vocoder tuned to carry their mark.",
        bps=(100, 200, 300, 400, 500),
        vocoders=_TRACEABLE,
        from_paper=True,
    ),
    "groot": Scheme(
        module="groot",
        phases="paper_phases.GrootPhases",
        description="GROOT as published: a learned encoder makes the starting latent of a frozen vocoder.",
        bps=(100, 200, 300, 400, 500, 1000, 2000),
        vocoders=_TRACEABLE,
        stages=("vocoder", "stage1"),
        can_mark=False,
        from_paper=True,
    ),
    "plain": Scheme(
        module="plain",
        phases="",
        description="A bare vocoder with no mark, for a scheme to start from.",
        bps=(),
        vocoders=tuple(VOCODERS),
        stages=("vocoder",),
        can_mark=False,
    ),
}
