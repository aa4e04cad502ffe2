import hashlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, Carriers, start_lag
from studio.schemes.keyed.search import Search
from studio.schemes.table import SCHEMES

RATES = SCHEMES["keyed"].bps
quick = settings(max_examples=25, deadline=None, derandomize=True)


def message(seed, bps):
    rng = np.random.default_rng(seed)
    return rng.random(bps) < 0.5, rng.random(CODE_BITS) < 0.5


def test_layout_is_pinned():
    """Issued audio depends on every one of these values."""
    carriers = Carriers(b"test vector")
    layout = np.concatenate([carriers.pilots.index, carriers.code.owners(CODE_BITS), carriers.payload.owners(500)])
    assert hashlib.sha256(layout.astype("<u4").tobytes()).hexdigest()[:16] == "630f032cfd75fb5b"
    period = carriers.period(np.arange(100) % 3 == 0, np.arange(CODE_BITS) % 5 == 0)
    np.testing.assert_allclose(period[:4], [-0.3827, -0.3872, -0.5076, -0.4084], atol=1e-3)


@quick
@given(st.binary(max_size=32), st.sampled_from(RATES), st.integers(0, PERIOD - 1), st.sampled_from([1, -0.01]))
def test_any_message_reads_back_at_any_offset_gain_and_polarity(key, bps, offset, gain):
    bits, code = message(offset, bps)
    carriers = Carriers(key)
    wave = gain * np.resize(np.roll(carriers.period(bits, code), offset), 22050)
    found = next(Search(wave, carriers).candidates([bps]))
    assert ((found.payload(bps) > 0) == bits).all()
    assert ((found.code() > 0) == code).all()
    assert round(found.lag) % PERIOD == (start_lag(code) + offset) % PERIOD


def test_the_mark_is_white_noise_of_unit_variance():
    period = Carriers(b"key").period(np.ones(100, bool), np.ones(CODE_BITS, bool))
    assert period.std() == pytest.approx(1, abs=0.01)
    assert np.abs(period).max() < 5.5


def test_two_marks_at_once_are_both_found():
    carriers, first, second = Carriers(b"key"), message(1, 100), message(2, 100)
    wave = carriers.period(*first) + 0.5 * carriers.period(*second)
    read = [(found.payload(100) > 0).tolist() for found in Search(wave, carriers).candidates([100])]
    assert read[:2] == [first[0].tolist(), second[0].tolist()]


def test_the_pilots_bound_holds_for_other_keys():
    wave = np.tile(Carriers(b"ours").period(*message(0, 100)), 2)
    totals = []
    for number in range(100):
        search = Search(wave, Carriers(b"theirs %d" % number))
        totals.append(next(search.candidates([100])).pilot_log_p + np.log(search.lags_tried))
    assert np.mean(np.array(totals) < np.log(0.1)) <= 0.1


def test_the_payload_places_a_mark_that_the_pilots_cannot():
    carriers, (bits, code) = Carriers(b"key"), message(3, 100)
    mark, rng = -0.075 * np.roll(carriers.period(bits, code), 77), np.random.default_rng(0)
    searches = [Search((mark + rng.standard_normal(PERIOD)).astype(np.float32), carriers) for _ in range(10)]
    lags = np.array([next(search.candidates([100])).lag for search in searches])
    assert np.sum(abs(lags - (start_lag(code) + 77) % PERIOD) < 1) >= 8
    assert sum(bool(list(search.candidates([100], quick=True))) for search in searches) <= 6
