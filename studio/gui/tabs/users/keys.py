"""Key versions, with the buttons that rotate, save and audit the workspace."""

from studio.gui.dialogs import confirm
from studio.gui.tabs.page import Page
from studio.gui.tabs.users.audit import AuditDialog
from studio.gui.tabs.users.transfer import ask_to_back_up, ask_to_export, ask_to_restore
from studio.gui.widgets.controls import Button, Label
from studio.gui.widgets.layout import STRETCH, Panel, column, row
from studio.gui.widgets.table import Column, Table
from studio.gui.wording import moment
from studio.workspace.keys import KeyVersion

ADVICE = "Without the keys and the ledger no clip can be traced. Back up after issuing clips or rotating the key."
ADVICE_IN_EXPORT = "This is a verify-only export of {}. It traces the clips issued until then, and issues none."


class KeysPanel(Panel):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._queue = page.queue(needs_model=False)
        self.table = Table(
            "Key versions", [Column("Version", 64), Column("Created", 164), Column("Used for", least_width=100)]
        )
        self.table.fit_rows(3)
        self.rotate_button = Button("Rotate the key…", self.ask_to_rotate, explanation="Start a new key version")
        self.backup_button = Button(
            "Back up…", lambda: ask_to_back_up(page), explanation="Save the workspace as one encrypted file"
        )
        self.export_button = Button(
            "Export for an analyst…", lambda: ask_to_export(page), explanation="Save a copy that can only verify"
        )
        self.restore_button = Button(
            "Restore or update…", lambda: ask_to_restore(page), explanation="Open a backup, or a verify-only export"
        )
        self.audit_button = Button("Audit log…", lambda: AuditDialog(page), explanation="Read and check the log")
        self.advice = Label(ADVICE, "muted", wrap=True)
        side = column(Label("Keys and backup", "heading"), self.advice, STRETCH, gap=4)
        buttons = row(
            self.rotate_button, self.backup_button, self.export_button, self.restore_button, STRETCH, self.audit_button
        )
        self.setLayout(column(row((side, 1), (self.table, 1), gap=16), buttons, margin=12))

    def refresh(self) -> None:
        studio = self._page.studio
        self._queue.replace(lambda _: studio.workspace.keys.versions() if studio.has_workspace else [], self._show)

    def _show(self, versions: list[KeyVersion]) -> None:
        exported_at = self._page.context.exported_at
        self.table.set_rows(
            [str(key.version), moment(key.created_at), "Tracing only" if older or exported_at else "New clips"]
            for older, key in enumerate(reversed(versions))
        )
        self.advice.setText(ADVICE_IN_EXPORT.format(moment(exported_at)) if exported_at else ADVICE)
        for button in (self.rotate_button, self.export_button):
            button.setVisible(not exported_at)

    def ask_to_rotate(self) -> None:
        page = self._page

        def work() -> str:
            return f"New clips now use key version {page.studio.workspace.keys.rotate()}. Make a new backup."

        question = (
            "Start a new key version? New clips will use it, and older clips still trace. "
            "Earlier backups cannot trace the new clips."
        )
        confirm(self, "Rotate", question, lambda: page.write("Rotating", work, page.context.workspace_changed.emit))
