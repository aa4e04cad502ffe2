"""The `train` command."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from studio.cli.session import Session, pass_session
from studio.cli.text import say
from studio.errors import UsageError


class _Bars(ExitStack):
    """One progress bar for each phase of a run."""

    def __init__(self) -> None:
        super().__init__()
        self._bars: dict[str, Any] = {}

    def show(self, event: dict[str, Any]) -> None:
        from tqdm import tqdm

        if event["event"] == "skipped":
            say(event["message"])
        elif event["event"] == "step":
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
@click.option("--scheme", default="keyed", show_default=True)
@click.option("--vocoder", default="framegrad", show_default=True)
@click.option("--bps", type=int, multiple=True, help="A rate to train on; repeat for more.  [default: 100, 200, 500]")
@click.option("--preset", default="standard", show_default=True, help="standard, quick, or tiny (a smoke test).")
@click.option("--config", type=Path, help="A TOML file of settings that replace the preset's.")
@click.option("--from", "start_from", metavar="MODEL", help="Start from this model's weights.")
@click.option("--resume", is_flag=True, help="Continue the run in --out, with the settings that it began with.")
@pass_session
def train(session: Session, stage: str, data: Path | None, out: Path | None, resume: bool, **options: Any) -> None:
    """Train a model, or one stage of it. Prints the finished model's folder, which --model accepts."""
    out = out or Path("runs", stage)
    with _Bars() as bars:
        if resume:
            model = session.studio.resume_training(out, on_event=bars.show)
        elif data is None:
            raise UsageError("Name a folder of speech with --data.")
        else:
            model = session.studio.train(stage, data, out, on_event=bars.show, **options)
    session.emit({"model": str(model)}, str(model))
