"""Files to try the Verify tab on. Free of Qt."""

from pathlib import Path

import numpy as np

from studio.api import Studio
from studio.attacks.chain import apply_chain, parse_step
from studio.audio.read import read_audio
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.write import write_audio


def make_samples(studio: Studio, user: str, folder: Path) -> list[Path]:
    """A damaged copy of a clip issued to `user`, a splice of it, and unmarked speech."""
    issued_from, unmarked = list(sample_clips().values())[:2]
    clip = studio.synthesize(issued_from, user=user).audio
    other = read_audio(unmarked)
    filler = studio.synthesize_plain(other).samples
    middle = filler.shape[1] // 2
    splice = np.concatenate([filler[:, :middle], clip.samples[:, : 4 * clip.rate], filler[:, middle:]], axis=1)
    sounds = {
        "noisy copy.wav": apply_chain(clip, [parse_step("noise:snr_db=10"), parse_step("mp3:kbps=32")]),
        "spliced into other speech.wav": Audio(splice, clip.rate),
        "unmarked speech.wav": other,
    }
    for name, audio in sounds.items():
        write_audio(audio, folder / name)
    return [folder / name for name in sounds]
