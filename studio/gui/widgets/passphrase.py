"""Fields for passphrases."""

from PySide6.QtWidgets import QLineEdit

from studio.gui.widgets.controls import line_edit
from studio.workspace.passphrase import MIN_PASSPHRASE_LENGTH


def passphrase_field() -> QLineEdit:
    field = line_edit("Passphrase")
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return field


class NewPassphrase:
    """Typed twice, because a slip could never be undone."""

    def __init__(self) -> None:
        self.first, self.second = passphrase_field(), passphrase_field()
        self.fields = {"Passphrase": self.first, "Once more": self.second}

    def problem(self) -> str | None:
        if len(self.first.text()) < MIN_PASSPHRASE_LENGTH:
            return f"Use a passphrase of {MIN_PASSPHRASE_LENGTH} characters or more."
        return None if self.first.text() == self.second.text() else "The two passphrases differ."
