"""One attempt at a run: it holds the folder, and ends with a `done`, `stopped` or `failed` event unless killed."""

import errno
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from studio.errors import StudioError, TrainingError, TrainingStoppedError, UsageError
from studio.models.card import CARD_FILE, read_card
from studio.models.catalogue import find_model, install_model, model_folders, tidy_name
from studio.training.config import RunConfig
from studio.training.run_folder import RunFolder


def supervise(run: RunFolder, config: RunConfig | None, device: str | None, *, resume: bool) -> Path:
    """Train, install the model under the run's name, and return the run's own copy of it.

    With `resume`, go on from the folder's checkpoint; a `config` must then be the one that the run began with.
    """
    config = _anchored(config) if config else run.config()
    with ExitStack() as held:
        if run.is_writer:
            held.enter_context(run.claimed())
            if resume and run.exists:
                _refuse_changes(run, config)
            elif resume and run.checkpoint.exists():
                run.save_config(config)
            else:
                run.start(config)
        held.enter_context(_stopping_on_signals(run))
        try:
            with _plain_failures(run):
                _attempt(run, config, device)
        except StudioError as error:
            with suppress(OSError):  # The error itself matters more than its record.
                run.log_end("stopped" if isinstance(error, TrainingStoppedError) else "failed", message=str(error))
            raise
    return run.model


def inherited_bps(start_from: str | None, scheme: str) -> tuple[int, ...]:
    """A paper's model serves one rate, which a run that goes on from it keeps."""
    parent = read_card(find_model(start_from)) if start_from else None
    return parent.bps if parent and parent.scheme == scheme and parent.shape else ()


def _attempt(run: RunFolder, config: RunConfig, device_name: str | None) -> None:
    if run.is_writer:
        run.prepare()
    run.log("started")
    # The card is written last. With it the run is finished, and whatever was added to the card since must stay.
    if not (run.model / CARD_FILE).exists():
        _train(run, config, device_name)
    if run.is_writer:
        card = install_model(run.model, tidy_name(run.path.resolve().name), renumber=True)
        run.log_end("done", model=str(run.model), name=card.name)


def _train(run: RunFolder, config: RunConfig, device_name: str | None) -> None:
    # Torch loads only now, so that a run killed in these seconds can already be resumed.
    import torch

    from studio.training.team import joined
    from studio.training.train import train

    with joined(device_name, run.in_team) as device, torch.random.fork_rng(devices=[]):
        settings = config.settings
        if device.type == "cuda" and settings.gpu_bfloat16 and torch.cuda.is_bf16_supported(including_emulation=False):
            config = config.model_copy(update={"settings": settings.model_copy(update={"bfloat16": True})})
        train(run, config, device)


def _anchored(config: RunConfig) -> RunConfig:
    """With paths that hold from any working folder. A wrong one is refused before anything is written."""
    if not config.data.exists():
        raise TrainingError(f"There is no folder {config.data}. Name a folder of speech as the corpus.")
    models = {"start_from": _anchored_model(config.start_from), "vocoder_from": _anchored_model(config.vocoder_from)}
    return config.model_copy(update={"data": config.data.resolve(), **models})


def _anchored_model(model: str | None) -> str | None:
    return str(folder) if model and (folder := find_model(model)) != model_folders().get(model) else model


def _refuse_changes(run: RunFolder, config: RunConfig) -> None:
    began, asked = (each.model_dump(exclude={"settings"}) | dict(each.settings) for each in (run.config(), config))
    for name, value in began.items():
        if value != asked[name]:
            raise UsageError(
                f"The run in {run.path} began with {name} = {value}, not {asked[name]}. "
                "Resume it as it was, or start a new run in another folder."
            )


@contextmanager
def _stopping_on_signals(run: RunFolder) -> Iterator[None]:
    """Ctrl+C, or a scheduler's SIGTERM, saves a checkpoint first. A second Ctrl+C does not wait for it."""

    def ask(number: int, frame: object) -> None:
        run.signalled = True
        # Under torchrun one Ctrl+C can arrive twice: from the terminal, and passed on.
        if number == signal.SIGINT and not run.in_team:
            signal.signal(number, signal.default_int_handler)

    with ExitStack() as handlers:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                handlers.callback(signal.signal, number, signal.signal(number, ask))
        yield


@contextmanager
def _plain_failures(run: RunFolder) -> Iterator[None]:
    """Put a lack of memory or of disk space into words that say what to do."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On the CPU, torch's allocator raises a plain RuntimeError.
        words = ("out of memory", "allocate memory", "not enough memory", "bad_alloc")
        if isinstance(error, MemoryError) or any(word in str(error).lower() for word in words):
            raise TrainingError(
                "Training ran out of memory. Close other programs and resume, or start a run with a lower batch_scale."
            ) from error
        raise
    except (OSError, StudioError) as error:
        cause = error if isinstance(error, OSError) else error.__cause__
        if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT):
            raise TrainingError(
                "The disk is full. Free some space and resume: the last checkpoint is whole."
            ) from error
        if isinstance(error, OSError):
            raise TrainingError(f"Cannot use {error.filename or run.path}: {error.strerror or error}.") from error
        raise
