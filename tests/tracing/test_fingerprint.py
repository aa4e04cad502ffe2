import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.attacks.chain import apply_chain, parse_step
from studio.errors import WorkspaceError
from studio.schemes.keyed.carriers import PERIOD
from studio.tracing import fingerprint
from studio.tracing.fingerprint import PERIOD_CELLS, read_fingerprint, take_fingerprint
from studio.tracing.hearing import Hearing, Impression
from studio.tracing.placing import best_offset, excerpt
from studio.tracing.spans import CELL


def words_of(audio):
    return read_fingerprint(take_fingerprint([audio.samples]))[0]


def fit(heard, words, offset=0):
    return heard.agreement(excerpt(words, offset, len(heard.onsets))) @ heard.onsets / heard.onsets.sum()


def test_blocks_of_any_size_give_the_fingerprint_of_the_whole(voices, monkeypatch):
    waves = np.stack([voice.samples[0, :140_001] for voice in voices[:2]])
    whole = read_fingerprint(take_fingerprint([waves]))
    monkeypatch.setattr(fingerprint, "_BLOCK_CELLS", 50)
    in_blocks = read_fingerprint(take_fingerprint(np.array_split(waves, 17, axis=1)))
    assert whole.shape == in_blocks.shape == (3, 7 * PERIOD_CELLS)
    assert np.bitwise_count(whole ^ in_blocks).sum() <= 2  # Rounding may tip a bit.


def test_a_fingerprint_holds_no_level(speech):
    assert np.bitwise_count(words_of(speech) ^ read_fingerprint(take_fingerprint([speech.samples / 8]))[0]).mean() < 0.5


@pytest.mark.parametrize(
    ("chain", "least"),
    [("invert", 0.5), ("opus:kbps=6", 0.3), ("noise:snr_db=5", 0.2), ("reverb:rt60_s=1,direct_db=-6", 0.18)],
)
def test_damaged_speech_fits_its_fingerprint_there_and_nowhere_else(speech, chain, least):
    heard, words = Impression.of(apply_chain(speech, [parse_step(chain)]).samples[0]), words_of(speech)
    assert fit(heard, words) > least
    assert max(abs(fit(heard, words, offset)) for offset in range(10, 100)) < 0.06


@pytest.mark.parametrize("trimmed", [0, 200, 300, 2 * PERIOD + 9000])
def test_a_sound_is_found_in_an_hour_of_fingerprint(speech, trimmed):
    hour = np.random.default_rng(0).integers(2**64, size=3700 * PERIOD_CELLS, dtype=np.uint64)
    at, words = 3000 * PERIOD_CELLS, words_of(speech)
    hour[at : at + len(words)] = words
    first, heard = Hearing(speech.samples[0, trimmed:]).on_grid(trimmed % PERIOD)
    offset = best_offset(heard.features, heard.onsets, first, hour)
    assert offset == pytest.approx(at + trimmed / CELL, abs=0.7)
    assert fit(heard, hour, offset) > 0.45


@pytest.mark.parametrize(("offset", "expected"), [(-5, [0, 0]), (-1, [0, 1]), (1, [2, 3]), (2, [3, 0]), (7, [0, 0])])
def test_beyond_its_ends_a_clip_is_silent(offset, expected):
    assert excerpt(np.array([1, 2, 3], np.uint64), offset, 2).tolist() == expected


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.binary(max_size=40), st.integers(0, 400))
def test_a_damaged_fingerprint_is_called_damaged(start, length):
    with pytest.raises(WorkspaceError, match="Restore a backup"):
        read_fingerprint(start + b"\xff" * length)
