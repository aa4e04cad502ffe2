"""The copy attack: moving a mark onto other speech, with no key."""

import numpy as np

from studio.audio.resample import fit_length
from studio.audio.sound import Samples
from studio.models.model import Model
from studio.schemes.keyed.carriers import PERIOD


def transplant(model: Model, marked: Samples, target: Samples) -> Samples:
    """`target` with the mark of `marked`, in step with it. Both are (samples,) at the model's rate.

    The forger has the public model: its decoder, folded over the period, estimates the carrier, and its encoder
    embeds that estimate.
    """
    evidence = model.evidence(marked[None])[0]
    carrier = fit_length(evidence, -(-len(evidence) // PERIOD) * PERIOD).reshape(-1, PERIOD).sum(0)
    return model.mark(target[None], carrier / np.std(carrier))[0]
