"""Questions for the user. None runs an event loop of its own: each calls back once it is answered."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QMessageBox, QWidget

from studio.gui.widgets.basics import Label, column
from studio.sameness import identity

AUDIO_FILES = "Audio and video (*.wav *.flac *.mp3 *.m4a *.aac *.ogg *.opus *.amr *.mp4 *.webm *.npy)"
ALL_FILES = "All files (*)"
SAVED_AUDIO = {".wav": "WAV", ".flac": "FLAC"}


def _open(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def _message_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def inform(parent: QWidget, title: str, text: str) -> None:
    _open(_message_box(parent, title, text))


def confirm(parent: QWidget, action: str, question: str, then: Callable[[], object]) -> None:
    """Ask before something that cannot be undone. Enter and Esc both cancel."""
    box = _message_box(parent, action, question)
    go_ahead = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    go_ahead.clicked.connect(lambda: then())
    _open(box)


class Form(QDialog):
    """Labelled fields over two buttons. `submit` returns what is wrong with them, or None to close the form."""

    def __init__(
        self, parent: QWidget, action: str, advice: str, fields: Mapping[str, QWidget], submit: Callable[[], str | None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(action)
        self.setMinimumWidth(460)
        self._submit = submit
        self.problem = Label(role="heading", wrap=True)
        self.problem.hide()
        self.rows = QFormLayout()
        for name, field in fields.items():
            field.setAccessibleName(name)
            self.rows.addRow(name, field)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton(action, QDialogButtonBox.ButtonRole.AcceptRole).setProperty("role", "primary")
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(Label(advice, "muted", wrap=True), self.rows, self.problem, buttons, gap=12, margin=16))
        _open(self)

    def accept(self) -> None:
        if problem := self._submit():
            self.problem.setText(problem)
            self.problem.show()
        else:
            super().accept()


class FileChooser:
    """File dialogs that each start in the folder where the last of their `purpose` ended."""

    def __init__(self, parent: QWidget, settings: QSettings) -> None:
        self._parent, self._settings = parent, settings

    def files(self, purpose: str, kinds: Sequence[str], then: Callable[[list[Path]], object]) -> None:
        _open(self._dialog(purpose, QFileDialog.FileMode.ExistingFiles, kinds, then))

    def file(self, purpose: str, kinds: Sequence[str], then: Callable[[Path], object]) -> None:
        _open(self._dialog(purpose, QFileDialog.FileMode.ExistingFile, kinds, lambda paths: then(paths[0])))

    def folder(self, purpose: str, then: Callable[[Path], object]) -> None:
        _open(self._dialog(purpose, QFileDialog.FileMode.Directory, (), lambda paths: then(paths[0])))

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
        _open(dialog)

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
