"""`synth` and `mark`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from studio.cli.batch import INPUT, Outcome, out_option, overwrite_option, plan_output, plan_outputs, run_batch
from studio.cli.session import Session, pass_session
from studio.progress import Progress

if TYPE_CHECKING:
    from studio.audio.sound import Audio
    from studio.issuing.clip import Clip

model_option = click.option("--model", metavar="NAME", help="A name from `models list`, or a model's folder.")
_user_option = click.option("--user", metavar="ID", help="Who the clip is issued to.")
_bps_option = click.option("--bps", type=int, help="Bits a second.  [default: the model's lowest, usually 100]")
_note_option = click.option("--note", help="A short text to hide in the clip, at a rate with room for it.")

_CLIP_FIELDS = ("user", "model", "bps", "key_version", "clip_id", "bits")


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1, type=INPUT)
@out_option
@_user_option
@click.option("--plain", is_flag=True, help="Make the unmarked twin, in place of --user.")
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
    plain: bool,
    text: str | None,
    voice: str | None,
    bps: int | None,
    note: str | None,
    model: str | None,
    seed: int,
    overwrite: bool,
) -> None:
    """Synthesize speech that carries a user's mark.

    Each INPUT is audio, a .npy mel in the model's format, or a folder of them.
    """
    from studio.audio.write import write_audio

    if plain == (user is not None):
        raise click.UsageError("Give either --user ID or --plain.")
    if plain and (bps is not None or note is not None):
        raise click.UsageError("--plain makes no mark, so it takes neither --bps nor --note.")
    if bool(inputs) == (text is not None):
        raise click.UsageError("Give either INPUT files or --text.")
    if voice and inputs:
        raise click.UsageError("--voice goes with --text.")
    outputs = plan_outputs(inputs, out, overwrite) if inputs else {Path("text"): plan_output("text", out, overwrite)}
    if user is not None:
        session.studio.workspace.users.active(user)

    def work(file: Path, progress: Progress) -> Outcome:
        source = file if text is None else _speak(text, voice, progress)
        output = outputs[file]
        if user is not None:
            clip = session.studio.synthesize(
                source, user=user, bps=bps, model=model, note=note, seed=seed, progress=progress
            )
            return _save(clip, output, overwrite)
        audio = session.studio.synthesize_plain(source, model=model, seed=seed, progress=progress)
        write_audio(audio, output, overwrite=overwrite)
        return {"output": str(output)} | dict.fromkeys(_CLIP_FIELDS), f"{output}: unmarked, {audio.duration_s:.1f} s"

    run_batch(session, list(outputs), work, "input")


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=INPUT)
@out_option
@_user_option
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
    bps: int | None,
    note: str | None,
    model: str | None,
    overwrite: bool,
) -> None:
    """Put a user's mark on an existing recording.

    Each INPUT is audio or a folder of it, and keeps its length, sample rate and channels.
    """
    if user is None:
        raise click.UsageError("Missing option '--user'.")
    outputs = plan_outputs(inputs, out, overwrite)
    session.studio.workspace.users.active(user)

    def work(file: Path, progress: Progress) -> Outcome:
        clip = session.studio.mark(file, user=user, bps=bps, model=model, note=note, progress=progress)
        return _save(clip, outputs[file], overwrite)

    run_batch(session, list(outputs), work, "input")


def _speak(text: str, voice: str | None, progress: Progress) -> "Audio":
    from studio.audio.speech import DEFAULT_VOICE, speak

    return speak(text, voice or DEFAULT_VOICE, progress)


def _save(clip: "Clip", output: Path, overwrite: bool) -> Outcome:
    clip.save(output, overwrite=overwrite)
    record = clip.record
    line = f"{output}: issued to {record.user} at {record.bps} bps, {record.duration_s:.1f} s, clip {record.clip_id}"
    return {"output": str(output)} | clip.to_json(), line
