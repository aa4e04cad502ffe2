import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pystoi
import pytest

from studio.attacks.chain import apply_chain, parse_step
from studio.audio.read import read_audio
from studio.audio.resample import resample
from studio.audio.samples import sample_clips
from studio.audio.sound import Audio
from studio.errors import AudioError, StudioError, UsageError
from studio.evaluation import scores
from studio.evaluation.child import METER, Meter
from studio.evaluation.metrics import METRICS, measure

RATE = 22050
VOICE, OTHER = (read_audio(sample_clips()[title]).samples[0] for title in ("Harbour (female)", "Kitchen (male)"))
CLEAN = Audio(VOICE[: 4 * RATE], RATE)
QUICK = ["stoi", "ssim", "mcd", "snr"]


def attacked(*texts, audio=CLEAN):
    return apply_chain(audio, [parse_step(text) for text in texts])


NOISY = attacked("noise:snr_db=20")


def test_a_clip_against_itself():
    assert measure(CLEAN, CLEAN, QUICK) == pytest.approx({"stoi": 1, "ssim": 1, "mcd": 0, "snr": None}, abs=1e-4)


def test_every_figure_worsens_with_the_noise():
    mild, harsh = measure(CLEAN, NOISY, QUICK), measure(CLEAN, attacked("noise:snr_db=5"), QUICK)
    assert (mild["snr"], harsh["snr"]) == pytest.approx((20, 5), abs=0.01)
    for name in QUICK:
        assert (mild[name] > harsh[name]) == METRICS[name].higher_is_better


def test_stoi_and_pesq_are_the_libraries_figures():
    expected = pystoi.stoi(CLEAN.samples[0], NOISY.samples[0], RATE)
    assert measure(CLEAN, NOISY, ["stoi"])["stoi"] == pytest.approx(expected, abs=0.002)
    expected = pytest.importorskip("pesq").pesq(16000, *(resample(a.samples[0], RATE, 16000) for a in (CLEAN, NOISY)))
    assert measure(CLEAN, NOISY, ["pesq"])["pesq"] == pytest.approx(expected, abs=0.01)


def test_mcd_and_ssim_of_known_spectrograms(monkeypatch):
    flat = np.full((20, 80), 60.0)
    ripple = 3 * np.cos(np.pi * 2 * (np.arange(80) + 0.5) / 80)
    monkeypatch.setattr(scores, "_mel_images", lambda *clips: (flat, flat + ripple + 5))
    assert scores.mcd_db(VOICE, VOICE, RATE) == pytest.approx(3 / 2**0.5)
    monkeypatch.setattr(scores, "_mel_images", lambda *clips: (flat, flat / 2))
    assert scores.ssim(VOICE, VOICE, RATE) == pytest.approx(0.8, abs=1e-3)


def test_only_the_snr_minds_the_level():
    quiet = measure(CLEAN, attacked("gain:db=-40"), QUICK)
    assert quiet == pytest.approx({"stoi": 1, "ssim": 1, "mcd": 0, "snr": 0.087}, abs=1e-3)


@pytest.mark.parametrize("cut", [1, 10, 9736])
def test_a_trimmed_or_delayed_clip_is_lined_up_to_the_sample(cut):
    expected = measure(Audio(CLEAN.samples[:, cut:], RATE), Audio(NOISY.samples[:, cut:], RATE), QUICK)
    assert measure(CLEAN, Audio(NOISY.samples[:, cut:], RATE), QUICK) == pytest.approx(expected)
    delayed = Audio(np.pad(NOISY.samples[0], (cut, 0))[: CLEAN.length], RATE)
    assert measure(CLEAN, delayed, ["snr"])["snr"] == pytest.approx(20, abs=0.7)


def test_a_trimmed_clip_with_a_new_phase_is_lined_up():
    rebuilt = attacked("remel")
    whole, trimmed = (measure(CLEAN, Audio(rebuilt.samples[:, cut:], RATE), ["stoi"])["stoi"] for cut in (0, 5000))
    assert trimmed == pytest.approx(whole, abs=0.02) and whole > 0.9


@pytest.mark.parametrize("degraded", [attacked("cuts"), attacked("speed"), attacked("tempo"), Audio(OTHER, RATE)])
def test_clips_that_no_delay_lines_up_have_no_figures(degraded):
    assert measure(CLEAN, degraded) == dict.fromkeys(METRICS)


def test_other_rates_and_channels():
    expected = measure(CLEAN, NOISY, QUICK)
    wide = resample(NOISY.samples[0], RATE, 48000)
    found = measure(CLEAN, Audio(np.stack([wide, -wide]), 48000), QUICK)
    assert found == pytest.approx(expected, rel=0.03)


def test_a_lower_rate_does_not_hide_the_band_it_lost():
    narrow = Audio(resample(CLEAN.samples, RATE, 8000), 8000)
    expected = measure(CLEAN, attacked("resample:rate_hz=8000"), QUICK)
    assert measure(CLEAN, narrow, QUICK) == pytest.approx(expected, rel=0.01)


def test_damage_to_one_channel_counts():
    clean, noisy = CLEAN.samples[0], NOISY.samples[0]
    found = measure(Audio(np.stack([clean, clean]), RATE), Audio(np.stack([clean, noisy]), RATE), ["mcd"])
    assert found["mcd"] == pytest.approx(measure(CLEAN, NOISY, ["mcd"])["mcd"] / 2, abs=1e-3)


@pytest.mark.parametrize("length", [0, 1, 4 * RATE])
def test_silence_has_no_figures(length):
    silence = Audio(np.zeros(length), RATE)
    for pair in [(silence, silence), (CLEAN, silence), (silence, CLEAN)]:
        assert measure(*pair) == dict.fromkeys(METRICS)


@pytest.mark.parametrize(("length", "padding"), [(1, 0), (RATE // 5, 0), (RATE // 5, RATE)])
def test_too_little_speech_has_no_stoi(length, padding):
    found = measure(*(Audio(np.pad(clip.samples[0, 9000:][:length], (0, padding)), RATE) for clip in (CLEAN, NOISY)))
    assert found["stoi"] is None and found["snr"] > 0


def test_pesq_of_minutes_is_taken_in_segments():
    pytest.importorskip("pesq")
    long = Audio(np.concatenate([VOICE, np.zeros(170 * RATE), VOICE]), RATE)
    assert measure(long, long, ["pesq"])["pesq"] == pytest.approx(4.64, abs=0.01)
    assert max(len(part[0]) for part in scores.segments(long, long)) <= 10 * RATE
    lost = Audio(np.concatenate([VOICE, np.zeros(170 * RATE + len(VOICE))]), RATE)
    assert measure(long, lost, ["pesq"])["pesq"] == pytest.approx((4.64 + 1) / 2, abs=0.01)


def test_pesq_without_its_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "pesq", None)
    assert scores.pesq(VOICE, VOICE, RATE) is None


def test_wrong_calls():
    with pytest.raises(UsageError, match="pesq, stoi"):
        measure(CLEAN, CLEAN, ["mos"])
    with pytest.raises(AudioError, match="NaN"):
        measure(CLEAN, Audio(np.full(9, np.nan), RATE))


def test_figures_for_people():
    assert [METRICS["snr"].format(12.34), METRICS["pesq"].format(4), METRICS["mcd"].format(None)] == [
        "12.3 dB",
        "4.00",
        "n/a",
    ]


def test_threads_get_their_own_answers_from_one_child():
    measure(CLEAN, NOISY, ["snr"])
    child = METER._process.pid
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda db: measure(CLEAN, attacked(f"noise:snr_db={db}"), ["snr"])["snr"], range(8))
    assert list(found) == pytest.approx(list(range(8)), abs=0.01)
    assert METER._process.pid == child


def test_a_cancelled_call_leaves_no_stale_answer():
    def cancel(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        measure(CLEAN, attacked("noise:snr_db=0"), QUICK, cancel)
    assert measure(CLEAN, NOISY, ["snr"])["snr"] == pytest.approx(20, abs=0.01)


def test_an_abort_in_the_pesq_library_costs_only_pesq(tmp_path, monkeypatch):
    (tmp_path / "pesq.py").write_text("import os\nprint('no JSON', flush=True)\nos._exit(134)")
    monkeypatch.syspath_prepend(tmp_path)
    assert list(Meter().measure(CLEAN, NOISY, ["pesq", "snr"], lambda share: None)) == ["snr"]


def test_any_other_crash_is_an_error(tmp_path, monkeypatch):
    (tmp_path / "soxr.py").write_text("import os\nos._exit(1)")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(StudioError, match="stopped"):
        Meter().measure(CLEAN, NOISY, ["snr"], lambda share: None)


@pytest.mark.skipif(os.name != "posix", reason="asks after the child by signal 0")
def test_a_script_without_a_main_guard_runs_once_and_leaves_no_child(tmp_path):
    (tmp_path / "script.py").write_text(
        "import numpy as np\n"
        "from studio.audio.sound import Audio\n"
        "from studio.evaluation.metrics import METER, measure\n"
        "print(round(measure(Audio(np.ones(9), 8000), Audio(np.full(9, 0.9), 8000))['snr']), METER._process.pid)\n"
    )
    run = subprocess.run([sys.executable, "-X", "dev", tmp_path / "script.py"], capture_output=True, text=True)
    snr, child = run.stdout.split()
    assert (snr, run.stderr, run.returncode) == ("20", "", 0)
    with pytest.raises(ProcessLookupError):
        os.kill(int(child), 0)
