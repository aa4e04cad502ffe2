"""Backups and verify-only exports: saving them, and making or updating a workspace from one."""

from collections.abc import Callable
from pathlib import Path

from studio.api import Studio
from studio.errors import StudioError
from studio.gui.dialogs import Form
from studio.gui.file_chooser import ALL_FILES, FileChooser
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, line_edit
from studio.gui.widgets.layout import with_button
from studio.gui.widgets.passphrase import NewPassphrase, passphrase_field
from studio.gui.wording import moment
from studio.workspace.export_signature import signer_of
from studio.workspace.sealed import BACKUP, EXPORT, read_sealed

SUFFIXES = (f".{BACKUP}", f".{EXPORT}")


def ask_to_back_up(page: Page) -> None:
    advice = "The backup holds the keys, so it is encrypted. Without the passphrase it can never be restored."
    _ask_to_save(page, "Back up", BACKUP, advice, page.studio.backup)


def ask_to_export(page: Page) -> None:
    advice = (
        "An export traces the clips issued so far, and cannot issue. It lists every user and clip. Its keys read "
        "marks, and a programmer could also forge marks with them, so give it only to someone you trust."
    )
    remark = f"Send the passphrase and this signer by another route than the file: {signer_of(page.studio.workspace)}"
    _ask_to_save(page, "Export", EXPORT, advice, page.studio.export, remark)


def _ask_to_save(
    page: Page, action: str, kind: str, advice: str, save: Callable[..., object], remark: str = ""
) -> None:
    passphrase = NewPassphrase()

    def submit() -> str | None:
        if problem := passphrase.problem():
            return problem
        text = passphrase.first.text()

        def write(path: Path, overwrite: bool) -> None:
            save(path, text, overwrite=overwrite)

        page.save(f"the {kind}", "trinimark-workspace", {f".{kind}": kind.capitalize()}, write, remark=remark)
        return None

    Form(page, action, advice, passphrase.fields, submit)


def ask_to_restore(page: Page) -> None:
    kinds = [f"Backups and exports (*{' *'.join(SUFFIXES)})", ALL_FILES]
    page.chooser.file("Open a backup or an export", kinds, lambda path: ask_where_to_restore(page, path))


def ask_where_to_restore(page: Page, path: Path) -> None:
    try:
        is_export = read_sealed(path).kind == EXPORT
    except StudioError as error:
        page.banner.error(str(error))
        return
    home, updates = page.studio.path, is_export and page.context.exported_at
    passphrase, folder, signer = passphrase_field(), line_edit("Folder"), line_edit("Signer", "optional")
    if not page.context.practice:
        taken = page.studio.has_workspace and not updates
        folder.setText(str(home.with_name(f"{home.name}-restored") if taken else home))

    def submit() -> str | None:
        destination, secret = Path(folder.text().strip()).expanduser(), passphrase.text()
        wanted_signer = signer.text().strip() or None
        if not destination.is_absolute():
            return "Give the folder's full path."

        def work() -> str:
            with Studio.open(destination) as studio:
                summary = studio.restore(path, secret, signer=wanted_signer)
            signed = f" Its signer is {summary.export_signer}." if is_export else ""
            return f"The workspace in {destination} has the ledger of {moment(summary.ledger_date)}.{signed}"

        def done() -> None:
            if destination == home:
                page.context.workspace_changed.emit()
            else:
                page.context.workspace_wanted.emit(destination)

        page.write("Restoring", work, done)
        return None

    def browse() -> None:
        FileChooser(form, page.context.settings).folder("Restore into", lambda chosen: folder.setText(str(chosen)))

    fields = {"Passphrase": passphrase, "Folder": with_button(folder, Button("Choose…", browse))}
    advice = f"{path.name} becomes a workspace in this folder. None is replaced."
    if is_export:
        fields["Signer"] = signer
        advice = (
            f"{path.name} becomes a verify-only workspace in this folder, or updates an older export there and keeps "
            "its audit log. Give the signer that its maker told you, to be sure whose it is."
        )
    form = Form(page, "Restore", advice, fields, submit)
