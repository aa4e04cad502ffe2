import numpy as np
import scipy.fft

from studio.schemes.keyed.carriers import CODE_BITS, PERIOD, Carriers, start_lag
from studio.schemes.keyed.room import through_rooms
from studio.schemes.keyed.search import Search


def test_a_diffuse_response_is_summed_where_no_single_lag_reads():
    rng, carriers = np.random.default_rng(0), Carriers(b"key")
    bits, code = rng.random(100) < 0.5, rng.random(CODE_BITS) < 0.5
    response = rng.standard_normal(PERIOD) * np.exp(-np.arange(PERIOD) / 3000)
    period = scipy.fft.irfft(scipy.fft.rfft(carriers.period(bits, code)) * scipy.fft.rfft(response))
    heard = (np.tile(period / period.std(), 3) + 2 * rng.standard_normal(3 * PERIOD)).astype(np.float32)

    single, summed = next(Search(heard, carriers).candidates([100])), next(through_rooms(heard, carriers, [100, 500]))
    assert np.mean((single.payload(100) > 0) == bits) < 0.9
    assert ((summed.payload(100) > 0) == bits).all()
    assert abs(summed.lag - start_lag(code)) < 300
    assert summed.pilot_log_p == 0
