"""The schemes by name, with what each can do. Imports no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scheme:
    description: str
    bps: tuple[int, ...]
    vocoders: tuple[str, ...]
    stages: tuple[str, ...]
    can_mark: bool
    from_paper: bool


SCHEMES = {
    "keyed": Scheme(
        description="Keyed noise carriers choose the phase of the speech. One model serves every rate.",
        bps=(100, 200, 300, 400, 500, 1000, 2000),
        vocoders=("framegrad",),
        stages=("vocoder", "stage1", "stage2"),
        can_mark=True,
        from_paper=False,
    ),
}
