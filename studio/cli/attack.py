"""`attack`."""

from dataclasses import asdict
from pathlib import Path

import click

from studio.cli.batch import Outcome, run_batch
from studio.cli.options import INPUT, out_option, overwrite_option
from studio.cli.planning import plan_outputs
from studio.cli.session import Session, pass_session
from studio.errors import UsageError
from studio.outputs import check_outputs
from studio.progress import Progress


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, type=INPUT)
@out_option
@click.option("--apply", "applied", multiple=True, metavar="NAME[:KEY=VALUE,...]", help="An attack; repeat to chain.")
@click.option("--preset", metavar="NAME", help="A ready-made chain, run before any --apply.")
@click.option("--seed", default=0, type=click.IntRange(0), metavar="N", help="The same seed gives the same damage.")
@click.option("--list", "list_only", is_flag=True, help="Show the attacks and presets.")
@overwrite_option
@pass_session
def attack(
    session: Session,
    inputs: tuple[Path, ...],
    out: str | None,
    applied: tuple[str, ...],
    preset: str | None,
    seed: int,
    list_only: bool,
    overwrite: bool,
) -> None:
    """Damage audio as a channel or a forger would.

    \b
    trinimark attack in.wav --apply noise:snr_db=10 --apply mp3:kbps=32 -o out.wav
    """
    if list_only:
        _print_catalogue(session)
        return

    from studio.attacks.chain import apply_chain, parse_step
    from studio.attacks.presets import PRESETS
    from studio.audio.read import read_audio
    from studio.audio.write import write_audio

    if preset is not None and preset not in PRESETS:
        raise UsageError(f"There is no preset '{preset}'. Choose from: {', '.join(PRESETS)}.")
    steps = [*(PRESETS[preset].steps if preset else ()), *map(parse_step, applied)]
    if not steps:
        raise click.UsageError("Give --apply or --preset. --list shows what there is.")
    outputs = plan_outputs(inputs, out, overwrite)
    sounds = [Path(value) for step in steps for value in step.values.values() if isinstance(value, str)]
    check_outputs(list(outputs.values()), sounds, overwrite)
    names = [str(step) for step in steps]

    def work(file: Path, progress: Progress) -> Outcome:
        write_audio(apply_chain(read_audio(file), steps, seed), outputs[file], overwrite=overwrite)
        return {"output": str(outputs[file]), "steps": names, "seed": seed}, f"{outputs[file]}: {' > '.join(names)}"

    run_batch(session, list(outputs), work, "input")


def _print_catalogue(session: Session) -> None:
    from studio.attacks.catalogue import ATTACKS
    from studio.attacks.chain import Step
    from studio.attacks.presets import PRESETS

    group = None
    for name, entry in ATTACKS.items():
        parameters = [asdict(parameter) for parameter in entry.parameters]
        fields = {"kind": "attack", "name": name, "description": entry.description, "parameters": parameters}
        heading = [] if entry.group == group else ["", f"{entry.group}, for --apply:"]
        group = entry.group
        ranges = [f"      {parameter.name}: {parameter.allowed}" for parameter in entry.parameters]
        session.emit(fields, *heading, f"  {Step(name, entry.defaults)}", f"      {entry.description}", *ranges)
    heading = ["", "Presets, for --preset:"]
    for name, preset in PRESETS.items():
        steps = [str(step) for step in preset.steps]
        fields = {"kind": "preset", "name": name, "description": preset.description, "steps": steps}
        session.emit(fields, *heading, f"  {name}", f"      {preset.description}", f"      {' > '.join(steps)}")
        heading = []
