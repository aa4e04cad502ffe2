"""The forms that sign a report and check one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from studio.errors import StudioError
from studio.files import write_whole
from studio.gui.dialogs import Form
from studio.gui.file_chooser import ALL_FILES, FileChooser
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, line_edit
from studio.gui.widgets.layout import with_button
from studio.gui.widgets.passphrase import NewPassphrase
from studio.reporting.signing import public_pem
from studio.tracing.result import Verification
from studio.workspace.examiners import Examiners

Writer = Callable[[Sequence[Verification], Path, bool], object]


def ask_for_report(page: Page, export: Callable[[Writer], object]) -> None:
    case, examiner, passphrase = line_edit("Case"), line_edit("Examiner"), NewPassphrase()
    examiner.setText(str(page.context.settings.value("examiner", "")))

    def is_new() -> bool:
        try:
            kept = Examiners(page.studio.workspace).find(examiner.text())
        except StudioError:
            return True
        return not (kept and kept.has_passphrase)

    def submit() -> str | None:
        case_name, name, secret = case.text().strip(), examiner.text().strip(), passphrase.first.text()
        if not (case_name and name):
            return "Give both the case and the examiner."
        if is_new() and (problem := passphrase.problem()):
            return problem
        page.context.settings.setValue("examiner", name)

        def write(results: Sequence[Verification], path: Path, overwrite: bool) -> None:
            studio = page.studio
            studio.write_report(results, path, case=case_name, examiner=name, passphrase=secret, overwrite=overwrite)

        export(write)
        return None

    def follow_name() -> None:
        form.rows.setRowVisible(passphrase.second, new := is_new())
        passphrase.first.setPlaceholderText(f"{'a new one, for' if new else 'of'} the examiner's signing key")

    advice = (
        "The report gives each shown row's verdict, hash and spans, with the method's limits. A JSON file of the same "
        "name is saved beside the PDF, signed with the examiner's own key."
    )
    form = Form(page, "Save the report", advice, {"Case": case, "Examiner": examiner} | passphrase.fields, submit)
    examiner.textChanged.connect(follow_name)
    follow_name()


def ask_for_public_key(page: Page) -> None:
    examiner = line_edit("Examiner")
    examiner.setText(str(page.context.settings.value("examiner", "")))

    def submit() -> str | None:
        try:
            kept = Examiners(page.studio.workspace).find(examiner.text())
        except StudioError as error:
            return str(error)
        if kept is None:
            return "This examiner has no key yet. Their first report makes one."

        def write(path: Path, overwrite: bool) -> None:
            write_whole(path, public_pem(kept.public_key).encode(), overwrite=overwrite)

        page.save("the public key", kept.name, {".pem": "Public key"}, write)
        return None

    advice = "Hand this key to whoever will check the examiner's reports, by a route that they trust."
    Form(page, "Save the public key", advice, {"Examiner": examiner}, submit)


def ask_to_check(page: Page) -> None:
    page.chooser.file("Check a report", ["Reports (*.pdf *.json)", ALL_FILES], lambda path: _ask_for_key(page, path))


def _ask_for_key(page: Page, report: Path) -> None:
    key = line_edit("Key file", "optional")

    def submit() -> None:
        key_file = Path(key.text().strip()).expanduser() if key.text().strip() else None

        def work() -> str:
            checked = page.studio.check_report(report, key_file)
            signer = "with the key given" if key_file else "but its signer is NOT confirmed, as no key was given"
            return (
                f"{report.name} is unchanged since it was signed, {signer}. "
                f"Case: {checked.case}. Examiner: {checked.examiner}. Written: {checked.created_at}."
            )

        page.write("Checking the report", work)

    def browse() -> None:
        chooser = FileChooser(form, page.context.settings)
        chooser.file("Open a public key", ["Public keys (*.pem)", ALL_FILES], lambda path: key.setText(str(path)))

    advice = "Anyone can sign a report with a key of their own. Only the examiner's public key shows who did."
    form = Form(page, "Check", advice, {"Public key": with_button(key, Button("Choose…", browse))}, submit)
