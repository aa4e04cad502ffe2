"""`train`."""

import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from studio.cli.session import Session, pass_session
from studio.cli.text import printable, say
from studio.errors import TrainingStoppedError, UsageError
from studio.schemes.table import SCHEMES


class _Display(ExitStack):
    """At a terminal, a progress bar for each phase. In a file, a line for each event."""

    def __init__(self) -> None:
        super().__init__()
        self.model_name: str | None = None
        self._bars: dict[str, Any] = {}

    def show(self, event: dict[str, Any]) -> None:
        from tqdm import tqdm

        from studio.training.events import sentence

        if event["event"] in ("stopped", "failed"):
            return  # The command ends with the same message.
        if event["event"] == "done":
            self.close()
            self.model_name = event["name"]
        if event["event"] != "step" or not sys.stderr.isatty():
            tqdm.write(printable(sentence(event)), sys.stderr)
            return
        phase = event["phase"]
        if phase not in self._bars:
            self.close()
            self._bars[phase] = self.enter_context(tqdm(desc=phase, total=event["steps"], initial=event["step"]))
        bar = self._bars[phase]
        bar.set_postfix({name: event[name] for name in ("loss", "acc") if name in event}, refresh=False)
        bar.update(event["step"] - bar.n)


@click.command()
@click.argument("stage", type=click.Choice(["vocoder", "stage1", "stage2", "all"]))
@click.option("--data", type=Path, help="A folder of speech, with a folder for each speaker.")
@click.option("-o", "--out", type=Path, help="The run's folder, which names the model.  [default: runs/STAGE]")
@click.option("--scheme", default="keyed", show_default=True, help=f"One of: {', '.join(SCHEMES)}.")
@click.option("--vocoder", default="framegrad", show_default=True)
@click.option("--bps", type=int, multiple=True, help="A rate to train on. Repeat it for the keyed scheme only.")
@click.option("--preset", default="standard", show_default=True, help="standard, quick, tiny (a smoke test) or paper.")
@click.option("--config", type=Path, help="A TOML file of settings that replace the preset's.")
@click.option("--from", "start_from", metavar="MODEL", help="Start from this model's weights.")
@click.option("--vocoder-from", metavar="MODEL", help="Take the vocoder from this model instead.")
@click.option("--resume", is_flag=True, help="Continue the run in --out, with the settings that it began with.")
@pass_session
def train(session: Session, stage: str, data: Path | None, out: Path | None, resume: bool, **options: Any) -> None:
    """Train a model, or one stage of it, and install it under the run's name. Prints the model's folder.

    Ctrl+C saves a checkpoint and stops. For several GPUs: torchrun --nproc-per-node N -m studio train ...
    """
    out, context = out or Path("runs", stage), click.get_current_context()
    if data is None and not resume:
        raise UsageError("Name a folder of speech with --data.")
    if data is None and any(context.get_parameter_source(name) is ParameterSource.COMMANDLINE for name in options):
        raise UsageError("A run keeps its settings. Give --resume with --out alone, or with the whole first command.")
    try:
        with _Display() as display:
            if data is None:
                model = session.studio.resume_training(out, on_event=display.show)
            else:
                model = session.studio.train(stage, data, out, resume=resume, on_event=display.show, **options)
    except TrainingStoppedError as stop:
        say(f"{stop} Continue with --resume.")
        context.exit(1)
    if display.model_name:  # Under torchrun, only the first process has a result.
        session.emit({"model": str(model), "name": display.model_name}, str(model))
