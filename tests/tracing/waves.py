"""Verifying and damaging bare arrays."""

import numpy as np

from studio import Audio
from studio.attacks.chain import apply_chain, parse_step

RATE = 22050


def verify(issued, samples, **options):
    return issued.studio.verify(Audio(np.asarray(samples), RATE), audit=False, **options)


def attacked(samples, chain):
    return apply_chain(Audio(samples, RATE), [parse_step(step) for step in chain.split()], 1).samples[0]
