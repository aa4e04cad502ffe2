"""Runs as processes of the ordinary `trinimark train` command, which outlive whoever started them."""

import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.children import start_module
from studio.errors import TrainingError, os_errors_as
from studio.models.catalogue import check_name, model_folders
from studio.paths import user_folder
from studio.training.follow import Follower, RunState, Status
from studio.training.run_folder import RunFolder


@dataclass(frozen=True)
class _Launch:
    process: subprocess.Popen[bytes]
    log_before: object


class Runs:
    """The runs in the user's `runs` folder, and any others that are named. For one thread at a time."""

    def __init__(self, device: str | None) -> None:
        self.home = user_folder("runs")
        self._device = device
        self._followers: dict[Path, Follower] = {}
        self._launches: dict[Path, _Launch] = {}

    def free_name(self, stem: str) -> str:
        taken = self._taken_names()
        return next(name for number in range(1, len(taken) + 2) if (name := f"{stem}-{number}").casefold() not in taken)

    def start(self, name: str, arguments: Sequence[str]) -> Path:
        """`arguments` are those of `trinimark train`, which judges them. The run's model will be called `name`."""
        check_name(name)
        if name.casefold() in self._taken_names():
            raise TrainingError(f"There is already a run or a model named '{name}'. Choose another name.")
        self._launch(self.home / name, arguments)
        return self.home / name

    def resume(self, path: Path) -> None:
        self._launch(path, [RunFolder(path).config().stage, "--resume"])

    def delete(self, path: Path) -> None:
        run = RunFolder(path)
        with run.claimed():
            # Without its settings the folder is no run, so nothing can resume in it once the lock is free.
            run.config_file.unlink(missing_ok=True)
        shutil.rmtree(path)

    def poll(self, others: Iterable[Path], on_refusal: Callable[[str], object]) -> list[RunState]:
        """Newest first. `on_refusal` gets the words of a launched command that would not start."""
        known = {path for path in [*self.home.glob("[!.]*/"), *others] if RunFolder(path).exists}
        self._followers = {path: self._followers.get(path) or Follower(path) for path in known | set(self._launches)}
        states = [self._state(follower, on_refusal) for follower in self._followers.values()]
        return sorted(filter(None, states), key=lambda state: (-state.began_at, state.path))

    def _state(self, follower: Follower, on_refusal: Callable[[str], object]) -> RunState | None:
        run = follower.run
        launch = self._launches.get(run.path)
        code = launch.process.poll() if launch else None
        state = follower.poll()
        if launch is None:
            return state
        has_begun = state.log != launch.log_before
        if code is None:
            return state if has_begun else replace(state, status=Status.STARTING)
        del self._launches[run.path]
        if code > 0 and not has_begun:
            on_refusal(_last_words(run))
        elif code > 0 and state.status is Status.INTERRUPTED:
            run.log_end("failed", message=f"That did not work ({_last_words(run)}). {run.output} has more.")
            return follower.poll()
        if not run.exists and run.path.parent == self.home:
            shutil.rmtree(run.path, ignore_errors=True)
            return None
        return state

    def _taken_names(self) -> set[str]:
        return {name.casefold() for name in [*model_folders(), *(path.name for path in self.home.glob("*"))]}

    def _launch(self, path: Path, arguments: Sequence[str]) -> None:
        follower = self._followers.setdefault(path, Follower(path))
        before, earlier = follower.poll(), self._launches.get(path)
        if before.active or (earlier and earlier.process.poll() is None and earlier.log_before == before.log):
            raise TrainingError(f"{path.name} is running already.")
        options = [f"--out={path}", *([f"--device={self._device}"] if self._device else [])]
        with os_errors_as(TrainingError, f"Cannot start a run in {path}"):
            self.home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.mkdir(parents=True, exist_ok=True)
            with follower.run.output.open("ab") as output:
                process = start_module(
                    "studio",
                    ["train", *arguments, *options],
                    {"PYTHONIOENCODING": "utf-8"},
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                )
        self._launches[path] = _Launch(process, before.log)


def _last_words(run: RunFolder) -> str:
    try:
        with run.output.open("rb") as output:
            output.seek(max(0, run.output.stat().st_size - 2000))
            return output.read().decode("utf-8", "replace").strip().rpartition("\n")[2].removeprefix("Error: ")
    except OSError as error:
        return f"Cannot read {run.output}: {error.strerror}."
