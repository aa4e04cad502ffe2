"""The envelope layer on its own, on noise whose level swells and fades like syllables."""

import hashlib

import numpy as np
import pytest
import torch

from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, start_lag
from studio.schemes.keyed.envelope import BIN_HZ, envelope_evidence, magnitudes_of, near_speech
from studio.schemes.keyed.envelope_search import EnvelopeSearch
from studio.schemes.keyed.ripples import TAG_BITS, Ripples
from studio.schemes.keyed.shading import Shading

RIPPLES = Ripples(b"key")


def noise(seed, periods=6, syllables=True):
    times = np.arange(periods * PERIOD)
    level = np.exp(1.5 * np.sin(times / 1100)) if syllables else 1
    return magnitudes_of((np.random.default_rng(seed).standard_normal(len(times)) * level).astype(np.float32))


def message(seed):
    rng = np.random.default_rng(seed)
    return Shading(RIPPLES, rng.random(TAG_BITS) < 0.5, rng.random(CODE_BITS) < 0.5, BIN_HZ)


def gain(shading, magnitudes):
    return shading.for_spectrum(torch.from_numpy(magnitudes[None]))[0].numpy()


def marked(shading, magnitudes):
    return magnitudes * gain(shading, magnitudes)


def search(magnitudes, ripples=RIPPLES, hz=BIN_HZ):
    return EnvelopeSearch(envelope_evidence(magnitudes, hz, near_speech(magnitudes, hz)), ripples)


def score(candidate, shading):
    soft = candidate.payload(TAG_BITS)
    return soft @ np.where(shading.payload, 1, -1) / np.linalg.norm(soft)


def test_the_ripples_of_a_key_never_change():
    spectrum = RIPPLES.spectrum(np.arange(100) % 3 == 0, np.arange(CODE_BITS) % 5 == 0)
    signs = np.packbits(spectrum.view(np.float32) > 0)
    assert hashlib.sha256(signs).hexdigest()[:16] == "57ce6c51e6b213ea"


def test_the_gain_is_slight_and_leaves_the_low_band_alone():
    gain_db = 20 * np.log10(gain(message(0), noise(0)))
    assert not gain_db[:, BIN_HZ < 800].any()
    assert gain_db[:, (BIN_HZ > 2500) & (BIN_HZ < 7800)].std() == pytest.approx(1.4, abs=0.15)


def test_steady_noise_and_silence_get_no_pattern():
    steady = noise(0, syllables=False)
    assert np.allclose(gain(message(0), steady)[84:-84], 1)
    assert (gain(message(0), 0 * steady) == 1).all()


@pytest.mark.parametrize(("pace", "pitch"), [(1, 1), (1, 1.06), (0.9, 1), (1.2, 0.85)])
def test_lag_pace_and_pitch_are_found(pace, pitch):
    sent = message(1)
    magnitudes = marked(sent, noise(1))[30:]
    heard = magnitudes[np.arange(0, len(magnitudes) - 1, pace).round().astype(int)]
    found = next(search(heard, hz=BIN_HZ * pitch).candidates())
    assert (found.pace, found.pitch) == pytest.approx((pace, pitch), rel=0.01)
    assert abs((found.lag - start_lag(sent.code) + 30 * 256 + PERIOD / 2) % PERIOD - PERIOD / 2) < 512
    assert score(found, sent) > 8.5
    assert not found.payload(500)[TAG_BITS:].any()


def test_the_pilots_of_other_keys_stay_under_their_bound():
    magnitudes = marked(message(2), noise(2, periods=3))
    searches = [search(magnitudes, Ripples(b"%d" % number)) for number in range(40)]
    chances = [np.exp(found.pilot_log_p) * one.lags_tried for one in searches for found in one.candidates()]
    assert len(chances) < 10
    assert min(chances, default=1) > 1e-3


@pytest.mark.parametrize("unmarked_periods", [0, 7])
def test_marking_again_takes_the_earlier_mark_off(unmarked_periods):
    first, second = message(3), message(4)
    source = np.concatenate([noise(5, unmarked_periods or 1)[: 84 * unmarked_periods], marked(first, noise(3))[17:]])
    found = list(search(marked(second, source)).candidates())
    assert score(found[0], second) > 8.5
    assert max(score(one, first) for one in found) < 4
