"""Making the sound of a clip, block by block: what is done to a source before and after the networks."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from studio.audio.blocks import BLOCK_SAMPLES, fork, in_pieces, in_step, watched, windows
from studio.audio.resample import resample_blocks
from studio.audio.sound import Samples, Source
from studio.errors import ModelError, UsageError
from studio.issuing.bass import without_bass
from studio.issuing.mel_file import MelFile
from studio.issuing.source import Recording, Speech, open_speech
from studio.issuing.spool import Spool
from studio.models.c_libraries import one_blas_thread
from studio.models.model import Model
from studio.progress import Progress, part
from studio.schemes.keyed.shading import Shading

_CEILING = 0.999
_LIMITER_S = 0.01
_SILENCE_S = 0.01

Blocks = Iterator[Samples]


def vocode(
    model: Model, speech: Speech, period: Samples | None, seed: int, progress: Progress, shading: Shading | None = None
) -> Spool:
    """Mono at the model's rate. Unmarked if the carrier `period` is None."""
    if seed < 0:
        raise UsageError(f"The seed must be 0 or more, not {seed}.")

    def synthesize(mel: Blocks) -> Blocks:
        return watched(model.synthesize_blocks(mel, period, seed, shading), speech.duration_s * model.rate, progress)

    if isinstance(speech, MelFile):
        return _finish(synthesize(speech.blocks()), model.rate, 1)
    source = resample_blocks(speech.mono_blocks(), speech.rate, model.rate)
    made = _remade(source, model.rate, 1, lambda voice: synthesize(model.mel_blocks(voice)), model.rate)
    return _finish(made, model.rate, 1)


@one_blas_thread()
def plain_speech(model: Model, source: Source, seed: int, progress: Progress) -> Spool:
    speech = open_speech(source, model.card.mel, part(progress, 0, 0.02))
    return vocode(model, speech, None, seed, part(progress, 0.02, 1))


def mark_recording(
    model: Model, recording: Recording, period: Samples, progress: Progress, shading: Shading | None = None
) -> Spool:
    def mark(voice: Blocks) -> Blocks:
        return watched(model.mark_blocks(voice, period, shading), recording.duration_s * model.rate, progress)

    rate, channels = recording.rate, recording.channels
    return _finish(_remade(recording.blocks(), rate, channels, mark, model.rate), rate, channels)


def _remade(source: Blocks, rate: int, channels: int, network: Callable[[Blocks], Blocks], network_rate: int) -> Blocks:
    """Only the network's change is added to the source, so the bass and the band that it lacks stay as they were."""
    kept, feed = fork(source)
    voice, given = fork(without_bass(resample_blocks(feed, rate, network_rate), network_rate))
    difference = (after - before for before, after in in_step(voice, network(given)))
    change = resample_blocks(in_pieces(difference, BLOCK_SAMPLES // channels), network_rate, rate)
    cell = round(_SILENCE_S * rate)
    for block, added in in_step(in_pieces(kept, BLOCK_SAMPLES // channels // cell * cell), change):
        yield _keep_silence(block + added, block, cell)


def _keep_silence(made: Samples, source: Samples, cell: int) -> Samples:
    """Digital silence in the source stays digital silence."""
    heard = np.logical_or.reduceat(source != 0, np.arange(0, source.shape[1], cell), axis=1)
    return made if heard.all() else made * heard.repeat(cell, axis=1)[:, : source.shape[1]]


def _finish(blocks: Blocks, rate: int, channels: int) -> Spool:
    reach = round(_LIMITER_S * rate) | 1
    limited = (_limit(one.values, reach)[:, one.kept] for one in windows(blocks, BLOCK_SAMPLES // channels, reach))
    return Spool(limited, rate, channels)


def _limit(waves: Samples, reach: int) -> Samples:
    """A new phase can raise a peak past full scale. The gain dips around such peaks, and nowhere else."""
    highest = np.maximum(waves.max(), -waves.min())
    if not np.isfinite(highest):
        raise ModelError("The model made sound that is not numbers (NaN). Its weights are broken.")
    if highest <= _CEILING:
        return waves
    peaks = np.abs(waves).max(0)
    return waves * uniform_filter1d(minimum_filter1d(_CEILING / peaks.clip(min=_CEILING), reach), reach)
