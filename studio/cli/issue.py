"""`synth` and `mark`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from studio.cli.batch import Outcome, progress_bar, run_batch
from studio.cli.options import FILE, INPUT, model_option, out_option, overwrite_option
from studio.cli.planning import find_inputs, plan_output, plan_outputs
from studio.cli.session import Session, pass_session
from studio.cli.text import say
from studio.progress import Progress

if TYPE_CHECKING:
    from studio.audio.sound import Audio
    from studio.issuing.clip import Clip, Receipt
    from studio.issuing.delivery import Delivery


def _only_user(context: click.Context, option: click.Parameter, users: tuple[str, ...]) -> str | None:
    """Click would keep the last of several, and a leak by any of the others would then name that one."""
    if len(set(users)) > 1:
        raise click.UsageError("A clip is issued to one --user. For several, use --manifest FILE.csv.")
    return users[0] if users else None


_inputs_argument = click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=INPUT)
_user_option = click.option(
    "--user", metavar="ID", multiple=True, callback=_only_user, help="Who the clip is issued to."
)
_manifest_option = click.option(
    "--manifest",
    type=FILE,
    metavar="FILE.csv",
    help='Issue for many users, in place of --user. It has a column "user", and may have "input", "output", "bps", '
    '"note", "seed" and "model". INPUT and the options fill its empty cells, and OUT is a folder. Safe to repeat.',
)
_bps_option = click.option("--bps", type=int, help="Bits a second.  [default: the model's lowest, usually 100]")
_note_option = click.option("--note", help="A short text to hide in the clip, at a rate with room for it.")

_CLIP_FIELDS = ("user", "model", "bps", "key_version", "clip_id", "bits")


@click.command()
@_inputs_argument
@out_option
@_user_option
@_manifest_option
@click.option("--plain", is_flag=True, help="Add no mark, in place of --user. One that INPUT has can remain.")
@click.option("--text", help="Words to speak, in place of INPUT.")
@click.option("--voice", metavar="NAME", help="The voice for --text: a name, or a Piper .onnx file.")
@_bps_option
@_note_option
@model_option
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="Seeds the vocoder's noise.")
@overwrite_option
@pass_session
def synth(
    session: Session,
    inputs: tuple[Path, ...],
    out: str | None,
    user: str | None,
    manifest: Path | None,
    plain: bool,
    text: str | None,
    voice: str | None,
    overwrite: bool,
    **choices: Any,
) -> None:
    """Synthesize speech that carries a user's mark.

    Each INPUT is audio, a .npy mel in the model's format, or a folder of them.
    """
    if plain + (user is not None) + (manifest is not None) != 1:
        raise click.UsageError("Give one of --manifest FILE.csv, --user ID or --plain.")
    if plain and (choices["bps"] is not None or choices["note"] is not None):
        raise click.UsageError("--plain makes no mark, so it takes neither --bps nor --note.")
    if voice and text is None:
        raise click.UsageError("--voice goes with --text.")
    if manifest:
        if text is not None:
            raise click.UsageError("--manifest takes no --text. Save the speech with --plain first, and give that.")
        _run_manifest(session, manifest, inputs, out, overwrite=overwrite, **choices)
        return
    if bool(inputs) == (text is not None):
        raise click.UsageError("Give either INPUT files or --text.")
    outputs = plan_outputs(inputs, out, overwrite) if inputs else {Path("text"): plan_output("text", out, overwrite)}
    studio = session.studio
    if user is not None:
        studio.workspace.users.active(user)

    def work(file: Path, progress: Progress) -> Outcome:
        source, output = file if text is None else _speak(text, voice, progress), outputs[file]
        if user is not None:
            return _save(studio.synthesize(source, user=user, progress=progress, **choices), output, overwrite)
        duration_s = studio.save_plain(
            source, output, model=choices["model"], seed=choices["seed"], overwrite=overwrite, progress=progress
        )
        return {"output": str(output)} | dict.fromkeys(_CLIP_FIELDS), f"{output}: no mark added, {duration_s:.1f} s"

    _run_inputs(session, list(outputs), work)


@click.command()
@_inputs_argument
@out_option
@_user_option
@_manifest_option
@_bps_option
@_note_option
@model_option
@overwrite_option
@pass_session
def mark(
    session: Session,
    inputs: tuple[Path, ...],
    out: str | None,
    user: str | None,
    manifest: Path | None,
    overwrite: bool,
    **choices: Any,
) -> None:
    """Put a user's mark on an existing recording.

    Each INPUT is audio or a folder of it, and keeps its length, sample rate and channels.
    """
    if manifest and user is None:
        _run_manifest(session, manifest, inputs, out, mark=True, overwrite=overwrite, **choices)
        return
    if manifest or user is None:
        raise click.UsageError("Give either --user ID or --manifest FILE.csv.")
    outputs, studio = plan_outputs(inputs, out, overwrite), session.studio
    studio.workspace.users.active(user)

    def work(file: Path, progress: Progress) -> Outcome:
        return _save(studio.mark(file, user=user, progress=progress, **choices), outputs[file], overwrite)

    _run_inputs(session, list(outputs), work)


def _run_inputs(session: Session, files: list[Path], work: Callable[[Path, Progress], Outcome]) -> None:
    from studio.models.parallel import side_by_side

    with side_by_side([partial(work, file) for file in files]) as next_outcome:
        run_batch(session, files, lambda _, progress: next_outcome(progress), "input")


def _run_manifest(session: Session, manifest: Path, inputs: tuple[Path, ...], out: str | None, **options: Any) -> None:
    def show(delivery: Delivery) -> None:
        order = delivery.order
        if delivery.receipt:
            line = _describe(delivery.receipt, order.output)
            session.emit(delivery.to_json(), f"{line} (there already)" if delivery.repeated else line)
        else:
            say(f"Error: line {order.line}, {order.input} for {order.user}: {delivery.error}")
            session.emit(delivery.to_json())

    files = find_inputs(inputs) if inputs else []
    with progress_bar(manifest.name) as progress:
        done = session.studio.issue_manifest(
            manifest, out, inputs=files, on_delivery=show, progress=progress, **options
        )
    failed, repeated = sum(not one.receipt for one in done), sum(one.repeated for one in done)
    say(f"{len(done) - failed - repeated:,} issued, {repeated:,} there already, {failed:,} failed.")
    if failed:
        sys.exit(1)


def _speak(text: str, voice: str | None, progress: Progress) -> Audio:
    from studio.audio.text_to_speech import DEFAULT_VOICE, speak

    return speak(text, voice or DEFAULT_VOICE, progress)


def _save(clip: Clip, output: Path, overwrite: bool) -> Outcome:
    clip.save(output, overwrite=overwrite)
    return {"output": str(output)} | clip.to_json(), _describe(clip, output)


def _describe(receipt: Receipt, output: Path) -> str:
    record = receipt.record
    return f"{output}: issued to {record.user} at {record.bps} bps, {record.duration_s:.1f} s, clip {record.clip_id}"
