"""Each attack against a known answer."""

import numpy as np
import pytest
import scipy.signal

from studio.attacks.chain import apply_chain, parse_step
from studio.audio.read import read_audio
from studio.audio.resample import resample
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.audio.spectrum import stft
from studio.audio.write import write_audio
from studio.errors import AudioError

RATE = 22050
VOICE = read_audio(sample_clips()["Harbour (female)"]).samples[0, : 2 * RATE]
CLICK = np.eye(1, 2 * RATE, RATE)[0]
RAMP = np.arange(5 * RATE, dtype=np.float32)


def attack(text, samples, rate=RATE, seed=0):
    return apply_chain(Audio(samples, rate), [parse_step(text)], seed).samples.squeeze()


def tone(hz):
    return 0.5 * np.sin(2 * np.pi * hz * np.arange(RATE) / RATE)


def ratio_db(samples, other):
    return 10 * np.log10(np.sum(np.square(samples, dtype=float)) / np.sum(np.square(other, dtype=float)))


def band_power(samples, low_hz, high_hz):
    hz = np.fft.rfftfreq(len(samples), 1 / RATE)
    return np.sum(np.abs(np.fft.rfft(samples))[(hz >= low_hz) & (hz < high_hz)] ** 2)


@pytest.mark.parametrize("name", ["noise", "pink", "hum", "music", "paper-noise"])
def test_the_signal_to_noise_ratio_is_exact(name):
    assert ratio_db(VOICE, attack(f"{name}:snr_db=7", VOICE) - VOICE) == pytest.approx(7, abs=0.01)


def test_pink_noise_has_equal_octaves():
    noise = attack("pink", VOICE) - VOICE
    assert band_power(noise, 200, 400) == pytest.approx(band_power(noise, 4000, 8000), rel=0.2)


@pytest.mark.parametrize(
    ("text", "kept_hz", "removed_hz"),
    [
        ("lowpass:cutoff_hz=3000", 2600, 3400),
        ("highpass:cutoff_hz=500", 600, 400),
        ("bandpass", 1000, 200),
        ("bandpass", 3000, 4000),
        ("resample:rate_hz=8000", 3400, 4200),
        ("phone", 1000, 150),
        ("phone", 3000, 3900),
        ("paper-lowpass", 2000, 4200),
        ("paper-bandpass", 7500, 100),
        ("paper-bandpass", 1000, 9000),
    ],
)
def test_filters_pass_their_band_without_delay(text, kept_hz, removed_hz):
    middle = slice(2000, -2000)
    assert ratio_db(tone(kept_hz), (attack(text, tone(kept_hz)) - tone(kept_hz))[middle]) > 30
    assert ratio_db(tone(removed_hz), attack(text, tone(removed_hz))[middle]) > 45


def test_the_phone_line_adds_mu_law_noise():
    assert 33 < ratio_db(tone(997), (attack("phone", tone(997)) - tone(997))[2000:-2000]) < 42


@pytest.mark.parametrize("rate", [8000, 22050, 48000, 96000])
@pytest.mark.parametrize("text", ["mp3:kbps=8", "mp3:kbps=256", "aac", "opus:kbps=8", "opus:kbps=64"])
def test_codecs_keep_alignment(text, rate):
    voice = resample(VOICE[:RATE], RATE, rate)
    lag = scipy.signal.correlate(attack(text, voice, rate), voice).argmax() - (len(voice) - 1)
    assert abs(lag) / rate < (1.5e-4 if text == "opus:kbps=8" else 1e-9)


@pytest.mark.parametrize("name", ["mp3", "aac", "opus"])
def test_more_bits_do_less_harm_and_loud_channels_stay_apart(name):
    stereo = 4 * np.stack([VOICE[:RATE], VOICE[RATE:]])
    low, high = (ratio_db(stereo, attack(f"{name}:kbps={kbps}", stereo) - stereo) for kbps in (16, 128))
    assert high > max(low + 6, 15)


def test_echo_comes_late():
    np.testing.assert_allclose(attack("echo:delay_ms=100,gain=0.3", CLICK), CLICK + 0.3 * np.roll(CLICK, 2205))


def test_the_room_decays_as_asked():
    response = attack("reverb:rt60_s=0.6,direct_db=5", CLICK)[RATE:]
    assert ratio_db(response[:1], response[1:]) == pytest.approx(5, abs=0.01)
    assert ratio_db(response[1000:3000], response[1000 + 6615 : 3000 + 6615]) == pytest.approx(30, abs=1)


def test_a_room_from_a_file_starts_at_its_direct_sound(tmp_path):
    write_audio(Audio(np.roll(CLICK, 9) * 0.8 + np.roll(CLICK, 109) * 0.4, RATE), tmp_path / "room.wav")
    expected = (CLICK + np.roll(CLICK, 100) / 2) / 1.25**0.5
    np.testing.assert_allclose(attack(f"reverb:file={tmp_path / 'room.wav'}", CLICK), expected, atol=1e-4)


def test_music_from_a_file_is_resampled_and_looped(tmp_path):
    write_audio(Audio(resample(tone(700), RATE, 48000), 48000), tmp_path / "a, b.flac")
    bed = attack(f"music:file={tmp_path / 'a, b.flac'}", VOICE) - VOICE
    assert band_power(bed, 690, 710) > 0.99 * band_power(bed, 0, RATE)
    assert ratio_db(bed[:RATE], bed[RATE:]) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize("name", ["music", "reverb"])
def test_a_missing_or_silent_file_is_named(tmp_path, name):
    with pytest.raises(AudioError, match=r"quiet\.wav"):
        attack(f"{name}:file={tmp_path / 'quiet.wav'}", VOICE)
    write_audio(Audio(np.zeros(100), RATE), tmp_path / "quiet.wav")
    with pytest.raises(AudioError, match="silent"):
        attack(f"{name}:file={tmp_path / 'quiet.wav'}", VOICE)


def test_level_attacks():
    np.testing.assert_allclose(attack("gain:db=-40", VOICE), VOICE / 100, rtol=1e-6)
    np.testing.assert_array_equal(attack("invert", VOICE), -VOICE)
    np.testing.assert_allclose(attack("clip:level_db=-20", tone(100)), tone(100).clip(-0.05, 0.05), atol=1e-5)


def test_trims():
    starts = {attack("trim:max_ms=500", RAMP, seed=seed)[0] for seed in range(20)}
    assert len(starts) == 20 and max(starts) < RATE / 2
    np.testing.assert_array_equal(attack("crop:start_s=1,duration_s=2", RAMP), RAMP[RATE : 3 * RATE])
    pieces = [attack("excerpt", RAMP, seed=seed) for seed in range(20)]
    assert {len(piece) for piece in pieces} == {RATE} and len({piece[0] for piece in pieces}) == 20


def test_cuts_come_regularly_with_random_lengths():
    kept = attack("cuts", RAMP)
    places = np.flatnonzero(np.diff(kept) > 1)
    assert ((kept[places] + 1) / RATE).tolist() == [1.5, 3, 4.5]
    lengths_s = (np.diff(kept)[places] - 1) / RATE
    assert len(set(lengths_s)) == 3 and lengths_s.min() >= 0.03 and lengths_s.max() <= 0.2


@pytest.mark.parametrize(
    ("text", "duration_s", "hz"),
    [("speed:factor=1.25", 0.8, 550), ("tempo:factor=1.25", 0.8, 440), ("pitch:semitones=-12", 1, 220)],
)
def test_pace_and_pitch(text, duration_s, hz):
    result = attack(text, tone(440))
    assert len(result) == duration_s * RATE
    assert band_power(result, hz - 10, hz + 10) > 0.95 * band_power(result, 0, RATE)


def test_a_warp_moves_clicks_by_about_its_limit_and_keeps_the_length():
    clicks = np.zeros(4 * RATE, np.float32)
    clicks[RATE // 8 :: RATE // 4] = 1
    moved = np.abs(attack("warp:max_ms=5", clicks))
    delays = moved[: 16 * (RATE // 4)].reshape(16, -1).argmax(1) - RATE // 8
    assert len(moved) == len(clicks)
    assert 2 < np.abs(delays).max() / RATE * 1000 < 7.5


def test_the_denoiser_removes_noise_even_beside_digital_silence():
    clean = np.concatenate([VOICE, np.zeros(RATE // 2)])
    noisy = np.pad(attack("noise:snr_db=5", clean), (0, RATE))
    assert ratio_db(clean, attack("denoise", noisy)[: len(clean)] - clean) > 11


def test_rebuilding_keeps_the_spectrogram_and_loses_the_phase():
    rebuilt = attack("remel", VOICE)
    before, after = np.abs(stft(VOICE, 1024)), np.abs(stft(rebuilt, 1024))
    assert ratio_db(before, after - before) > 8
    assert abs(np.corrcoef(VOICE, rebuilt)[0, 1]) < 0.2


def test_the_papers_pink_noise_is_rumble_at_a_fixed_peak():
    noise = attack("paper-pink", np.zeros(RATE))
    assert np.abs(noise).max() == pytest.approx(0.5)
    assert band_power(noise, 0, 100) > 0.9 * band_power(noise, 0, RATE)


def test_the_papers_low_passes_match_other_implementations():
    taps = scipy.signal.firwin(59, 3000, window="hann", fs=RATE)
    np.testing.assert_allclose(attack("paper-lowpass", CLICK), np.convolve(CLICK, taps, "same"), atol=1e-6)
    half_power = ratio_db(tone(3000), attack("paper-biquad", tone(3000)))
    assert half_power == pytest.approx(3.01, abs=0.02)


def test_the_papers_echo_comes_early_and_silences_the_end():
    echoed = attack("paper-echo", CLICK)
    early, direct = np.flatnonzero(echoed)
    assert direct == RATE and 0.1 <= (direct - early) / RATE <= 0.5 and 0.1 <= echoed[early] <= 0.5
    assert np.count_nonzero(attack("paper-echo", np.ones(RATE))) == early


def test_the_papers_mild_attacks():
    assert attack("paper-front", np.ones(4)).tolist() == [0, 0, 1, 1]
    assert attack("paper-behind", np.ones(4)).tolist() == [1, 1, 0, 0]
    assert ratio_db(VOICE, attack("paper-stretch", VOICE) - VOICE) > 30
    assert (attack("paper-dither", np.array([0.4, 1.6]) / 32768) * 32768).tolist() == [0, 2]
