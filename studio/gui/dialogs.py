"""Questions for the user. None runs an event loop of its own: each calls back once it is answered."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QMessageBox, QWidget

from studio.gui.widgets.controls import Label
from studio.gui.widgets.layout import column


def open_once(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def _message_box(parent: QWidget, title: str, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def inform(parent: QWidget, title: str, text: str) -> None:
    open_once(_message_box(parent, title, text))


def confirm(parent: QWidget, action: str, question: str, then: Callable[[], object]) -> None:
    """Ask before something that cannot be undone. Enter and Esc both cancel."""
    box = _message_box(parent, action, question)
    go_ahead = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    go_ahead.clicked.connect(lambda: then())
    open_once(box)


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
        open_once(self)

    def accept(self) -> None:
        if problem := self._submit():
            self.problem.setText(problem)
            self.problem.show()
        else:
            super().accept()
