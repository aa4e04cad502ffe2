"""`models`."""

from pathlib import Path

import click

from studio.cli.session import Session, pass_session
from studio.cli.text import say


@click.group()
def models() -> None:
    """List, import and export models."""


@models.command("list")
@pass_session
def list_models(session: Session) -> None:
    """List the models and their rates."""
    records = (card.to_json() for card in session.studio.models(say))
    session.emit_table(records, ("name", "scheme", "vocoder", "bps", "default"))


@models.command("import")
@click.argument("source", type=click.Path(path_type=Path))
@click.option("--name", help="What to call the model.  [default: its vocoder's name, or the name in its card]")
@click.option("--energy-min", type=Path, metavar="FILE", help="PriorGrad's energy_min_train.npy.")
@pass_session
def import_model(session: Session, source: Path, name: str | None, energy_min: Path | None) -> None:
    """Add a vocoder's checkpoint, or an exported model's folder, to your models.

    The checkpoints of lmnt's DiffWave and WaveGrad, SpeechBrain's DiffWave and PriorGrad are understood. No code in
    them is run.
    """
    card = session.studio.import_model(source, name=name, energy_min=energy_min)
    if card.vocoder == "priorgrad" and source.is_file() and not energy_min:
        say("Without --energy-min, silence is taken as the quietest frame. The noise may differ a little from theirs.")
    session.emit(card.to_json(), f"Imported {card.name}. Choose it with --model, or train from it with --from.")


@models.command("export")
@click.argument("model")
@click.argument("folder", type=click.Path(path_type=Path))
@pass_session
def export_model(session: Session, model: str, folder: Path) -> None:
    """Copy a model's card and weights into a new FOLDER. They hold no keys, users or clips."""
    card = session.studio.export_model(model, folder)
    session.emit(card.to_json() | {"folder": str(folder)}, f"Exported {card.name} to {folder}.")
