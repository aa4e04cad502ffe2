"""DistillMOS of natural, plain and marked speech: python benchmarks/naturalness.py FOLDER_OF_SPEECH [MODEL]

It runs in the peers' environment, which docs/figures.md describes. Each subfolder gets a row, and every clip a new key.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import distillmos
import numpy as np
import torch

from studio import Audio, Studio
from studio.audio.mono import mono_at
from studio.audio.read import find_audio, read_audio

RATE, KEYS = 16000, 3


def main() -> None:
    folder, model = Path(sys.argv[1]), next(iter(sys.argv[2:]), None)
    network = distillmos.ConvTransformerSQAModel().eval()

    @torch.inference_mode()
    def rate(audio: Audio) -> float:
        return float(network(torch.from_numpy(mono_at(audio, RATE))[None]))

    scores = defaultdict(list)
    for path in find_audio([folder]):
        natural = read_audio(path)
        natural_score = rate(natural)
        for seed in range(KEYS):
            with tempfile.TemporaryDirectory() as workspace, Studio.open(workspace) as studio:
                studio.add_user("alice")
                plain = studio.synthesize_plain(natural, model=model, seed=seed)
                made = studio.synthesize(natural, user="alice", model=model, seed=seed).audio
                marked = studio.mark(natural, user="alice", model=model).audio
            scores[path.relative_to(folder).parts[0]].append([natural_score, *map(rate, (plain, made, marked))])
    print(f"{'':14}files natural   plain   synth    mark")
    for name, rows in scores.items():
        print(f"{name:14}{len(rows) // KEYS:5}" + "".join(f"{mean:8.3f}" for mean in np.mean(rows, 0)))


if __name__ == "__main__":
    main()
