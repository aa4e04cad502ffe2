"""Dialogs for opening and saving files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from studio.gui.dialogs import confirm, inform, open_once
from studio.sameness import identity

AUDIO_FILES = "Audio and video (*.wav *.flac *.mp3 *.m4a *.aac *.ogg *.opus *.amr *.mp4 *.webm *.npy)"
ALL_FILES = "All files (*)"
SAVED_AUDIO = {".wav": "WAV", ".flac": "FLAC"}


class FileChooser:
    """File dialogs that each start in the folder where the last of their `purpose` ended."""

    def __init__(self, parent: QWidget, settings: QSettings) -> None:
        self._parent, self._settings = parent, settings

    def files(self, purpose: str, kinds: Sequence[str], then: Callable[[list[Path]], object]) -> None:
        open_once(self._dialog(purpose, QFileDialog.FileMode.ExistingFiles, kinds, then))

    def file(self, purpose: str, kinds: Sequence[str], then: Callable[[Path], object]) -> None:
        open_once(self._dialog(purpose, QFileDialog.FileMode.ExistingFile, kinds, lambda paths: then(paths[0])))

    def folder(self, purpose: str, then: Callable[[Path], object]) -> None:
        open_once(self._dialog(purpose, QFileDialog.FileMode.Directory, (), lambda paths: then(paths[0])))

    def save(
        self,
        purpose: str,
        name: str,
        kinds: Mapping[str, str],
        then: Callable[[Path, bool], object],
        inputs: Sequence[Path] = (),
    ) -> None:
        """Call `then(path, overwrite)`, where `overwrite` is true only if the user has agreed to replace that file.

        `kinds` maps suffixes to their names. None of the `inputs` is ever replaced.
        """
        suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}

        def check(paths: list[Path]) -> None:
            # The question is ours, because a system dialog would ask it before the suffix is added.
            path = paths[0]
            if path.suffix.lower() not in kinds:
                path = path.with_name(path.name + suffixes.get(dialog.selectedNameFilter(), next(iter(kinds))))
            if not path.exists():
                then(path, False)
            elif identity(path) in map(identity, inputs):
                inform(self._parent, purpose, f"{path.name} is an input and is never replaced. Choose another name.")
            else:
                confirm(self._parent, "Replace", f"{path.name} already exists. Replace it?", lambda: then(path, True))

        dialog = self._dialog(purpose, QFileDialog.FileMode.AnyFile, list(suffixes), check)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.selectFile("".join(letter if letter.isalnum() or letter in "-_ " else "_" for letter in name))
        open_once(dialog)

    def _dialog(
        self, purpose: str, mode: QFileDialog.FileMode, kinds: Sequence[str], then: Callable[[list[Path]], object]
    ) -> QFileDialog:
        key = f"folders/{purpose}"
        dialog = QFileDialog(self._parent, purpose, str(self._settings.value(key, str(Path.home()))))
        dialog.setFileMode(mode)
        if kinds:
            dialog.setNameFilters(kinds)

        def chosen() -> None:
            paths = [Path(name) for name in dialog.selectedFiles()]
            self._settings.setValue(key, str(paths[0].parent))
            then(paths)

        dialog.accepted.connect(chosen)
        return dialog
