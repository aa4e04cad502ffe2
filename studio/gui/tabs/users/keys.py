"""Key versions, and the backups that keep them."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from studio.gui.dialogs import ALL_FILES, FileChooser, Form, confirm
from studio.gui.tabs.page import Page
from studio.gui.widgets.basics import STRETCH, Button, Label, Panel, column, line_edit, row
from studio.gui.widgets.table import Column, Table
from studio.gui.wording import moment
from studio.workspace.backup import MIN_PASSPHRASE_LENGTH, restore_backup, write_backup
from studio.workspace.keys import KeyVersion
from studio.workspace.workspace import Workspace

BACKUP_SUFFIX = ".backup"


class KeysPanel(Panel):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._queue = page.context.queue(page.banner.error, needs_model=False)
        self.table = Table(
            "Key versions", [Column("Version", 64), Column("Created", 164), Column("Used for", least_width=100)]
        )
        self.table.fit_rows(3)
        self.rotate_button = Button("Rotate the key…", self.ask_to_rotate, explanation="Start a new key version")
        self.backup_button = Button(
            "Back up…", self.ask_to_back_up, explanation="Save the workspace as one encrypted file"
        )
        restore = Button("Restore…", self.ask_to_restore, explanation="Turn a backup into a workspace in a new folder")
        advice = Label(
            "Without the keys and the ledger no clip can be traced. Back up after issuing clips or rotating the key.",
            "muted",
            wrap=True,
        )
        buttons = row(self.rotate_button, self.backup_button, restore, STRETCH)
        side = column(Label("Keys and backup", "heading"), advice, STRETCH, buttons, gap=4)
        self.setLayout(row((side, 1), (self.table, 1), gap=16, margin=12))

    def refresh(self) -> None:
        studio = self._page.studio
        self._queue.replace(lambda _: studio.workspace.keys.versions() if studio.has_workspace else [], self._show)

    def _show(self, versions: list[KeyVersion]) -> None:
        self.table.set_rows(
            [str(key.version), moment(key.created_at), "Tracing only" if older else "New clips"]
            for older, key in enumerate(reversed(versions))
        )

    def ask_to_rotate(self) -> None:
        page = self._page

        def work() -> str:
            return f"New clips now use key version {page.studio.workspace.keys.rotate()}. Make a new backup."

        question = (
            "Start a new key version? New clips will use it, and older clips still trace. "
            "Earlier backups cannot trace the new clips."
        )
        confirm(self, "Rotate", question, lambda: page.write("Rotating", work, page.context.workspace_changed.emit))

    def ask_to_back_up(self) -> None:
        page = self._page
        first, second = _passphrase_field(), _passphrase_field()

        def submit() -> str | None:
            passphrase = first.text()
            if len(passphrase) < MIN_PASSPHRASE_LENGTH:
                return f"Use {MIN_PASSPHRASE_LENGTH} characters or more."
            if passphrase != second.text():
                return "The two passphrases differ."

            def write(path: Path, overwrite: bool) -> None:
                write_backup(page.studio.workspace, path, passphrase, overwrite=overwrite)

            page.save("the backup", "trinimark-workspace", {BACKUP_SUFFIX: "Backup"}, write)
            return None

        advice = "The backup holds the keys, so it is encrypted. Without the passphrase it can never be restored."
        Form(page, "Back up", advice, {"Passphrase": first, "Once more": second}, submit)

    def ask_to_restore(self) -> None:
        kinds = [f"Backups (*{BACKUP_SUFFIX})", ALL_FILES]
        self._page.chooser.file("Open a backup", kinds, self._ask_where_to_restore)

    def _ask_where_to_restore(self, backup: Path) -> None:
        page = self._page
        home = page.studio.path
        passphrase = _passphrase_field()
        folder = line_edit("Folder")
        if not page.context.practice:
            folder.setText(str(home.with_name(f"{home.name}-restored") if Workspace.exists(home) else home))

        def submit() -> str | None:
            destination, secret = Path(folder.text().strip()).expanduser(), passphrase.text()
            if not destination.is_absolute():
                return "Give the folder's full path."

            def work() -> str:
                restore_backup(backup, destination, secret)
                return f"Restored the workspace to {destination}."

            def done() -> None:
                if destination == home:
                    page.context.workspace_changed.emit()
                else:
                    page.context.workspace_wanted.emit(destination)

            page.write("Restoring", work, done)
            return None

        def browse() -> None:
            FileChooser(form, page.context.settings).folder("Restore into", lambda path: folder.setText(str(path)))

        fields = {"Passphrase": passphrase, "Folder": Panel(row((folder, 1), Button("Choose…", browse)), "")}
        form = Form(
            page, "Restore", f"{backup.name} becomes a workspace in this folder. None is replaced.", fields, submit
        )


def _passphrase_field() -> QLineEdit:
    field = line_edit("Passphrase")
    field.setEchoMode(QLineEdit.EchoMode.Password)
    return field
