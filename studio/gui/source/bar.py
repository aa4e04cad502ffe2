"""The row of settings over the Studio and Compare tabs: source, user, model, rates and note."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal, Slot
from PySide6.QtWidgets import QComboBox, QCompleter

from studio.gui.dialogs import Form
from studio.gui.jobs import Job
from studio.gui.source.model_picker import ModelPicker
from studio.gui.source.picker import SourcePicker
from studio.gui.source.request import Request
from studio.gui.tabs.page import Page
from studio.gui.widgets.controls import Button, choice, line_edit, refill
from studio.gui.widgets.layout import Panel, captioned, row, settings_row
from studio.gui.wording import BPS_TIP, rate_options
from studio.models.card import Card
from studio.tracing.note import note_capacity_bytes

LISTED_USERS = 300
"""Any other user's ID can be typed."""


class RequestBar(Panel):
    changed = Signal()

    def __init__(self, page: Page, rates_bps: Mapping[str, int], *buttons: Button) -> None:
        """`rates_bps` gives each rate picker's caption and first value."""
        super().__init__()
        self._page, self._context = page, page.context
        self._first_rates = list(rates_bps.values())
        self._listing = page.queue(needs_model=False)
        self.picker = SourcePicker(page)
        self.user = choice("User", explanation="Whom the clip is issued to. Choose a user, or type an ID.")
        self.user.setEditable(True)
        self.user.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.user.setFixedWidth(136)
        if completer := self.user.completer():
            # Completing in line would turn "al" into "alice" unasked, and issue to the wrong person.
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
        self.add_user_button = Button("Add a user", self.ask_for_user, icon="add", role="flat")
        self.model = ModelPicker(self._context)
        self.rates = [choice(caption, explanation=BPS_TIP) for caption in rates_bps]
        for rate in self.rates:
            rate.setFixedWidth(92)
        self.note = line_edit("Note", explanation="Text to hide in the clip, encrypted. Higher rates have more room.")
        self.note.setMinimumWidth(72)
        layout = settings_row(
            captioned("Source", self.picker),
            captioned("User", row(self.user, self.add_user_button, gap=2)),
            captioned("Model", self.model),
            *(captioned(caption, rate) for caption, rate in zip(rates_bps, self.rates, strict=True)),
            (captioned("Hidden note", self.note), 1),
            captioned("", row(*buttons)),
        )
        self.setLayout(layout)

        self.model.currentIndexChanged.connect(self._list_rates)
        for rate in self.rates:
            rate.currentIndexChanged.connect(self._settings_changed)
        for signal in (self.picker.changed, self.user.currentTextChanged, self.note.textChanged):
            signal.connect(self._settings_changed)
        self._context.cards_listed.connect(self._list_users)
        self._context.workspace_changed.connect(self._list_users)

    @property
    def card(self) -> Card | None:
        return self.model.card

    @property
    def rates_bps(self) -> tuple[int, ...]:
        return tuple(box.currentData() or first for box, first in zip(self.rates, self._first_rates, strict=True))

    def current(self) -> Request | None:
        """The settings as they stand; None until there is a source."""
        if self.picker.source is None:
            return None
        model = self.card.name if self.card and not self.card.default else None
        return Request(
            self.picker.source, self.user.currentText().strip(), model, self.rates_bps, self.note.text() or None
        )

    def complete(self) -> Request | None:
        """The settings if nothing is missing. Otherwise the page says what is."""
        request = self.current()
        if request is None:
            self._page.banner.error("Choose some speech under Source first, or drop a file here.")
        elif not request.user:
            self._page.banner.error("Choose the user to issue the clip to, or add one with the + button.")
            self.user.setFocus()
        else:
            self._page.banner.hide()
            return request
        return None

    def take_files(self, paths: Sequence[Path]) -> None:
        """One file becomes the source. More than that can only be meant for Verify."""
        if len(paths) == 1 and not paths[0].is_dir():
            self.picker.choose_file(paths[0])
        else:
            self._context.files_to_verify.emit(list(paths))

    def choices(self) -> list[str]:
        """The model, the rates and the note: what holds in another workspace too."""
        return [*(box.currentText() for box in (self.model, *self.rates)), self.note.text()]

    def restore(self, choices: Sequence[str]) -> None:
        *picked, note = choices
        for box, text in zip((self.model, *self.rates), picked, strict=True):
            box.setCurrentText(text)
        self.note.setText(note)

    def use_sample(self, then: Callable[[], object]) -> None:
        """Fill in a sample and the first user enrolled, and call `then`."""

        def done(user: str) -> None:
            self._choose_user(user)
            self.picker.choose(self.picker.samples[0])
            then()

        self._listing.submit(lambda _: self._context.first_user(), done, cancellable=False)

    def ask_for_user(self) -> None:
        user_id, name = line_edit("ID", "such as alice or 00417"), line_edit("Name", "optional")

        def submit() -> str | None:
            typed = user_id.text(), name.text()
            if not typed[0].strip():
                return "Give the user an ID."
            self._page.banner.hide()
            self._listing.submit(
                lambda _: self._context.studio.add_user(*typed).id, self._choose_user, cancellable=False
            )
            return None

        advice = "Clips are issued to a user, and traced back to that user's ID. An ID cannot be changed later."
        Form(self, "Add the user", advice, {"ID": user_id, "Name": name}, submit)

    def _choose_user(self, user: str) -> None:
        self.user.setEditText(user)
        self._context.workspace_changed.emit()

    @Slot()
    def _list_users(self) -> None:
        studio = self._context.studio

        def work(job: Job) -> list[str]:
            users = studio.workspace.users.page(limit=LISTED_USERS) if studio.has_workspace else []
            return [user.id for user in users if user.revoked_at is None]

        def show(ids: list[str]) -> None:
            chosen = self.user.currentText() or (ids[0] if len(ids) == 1 else "")
            with QSignalBlocker(self.user):
                self.user.clear()
                self.user.addItems(ids)
                self.user.setCurrentIndex(ids.index(chosen) if chosen in ids else -1)
                self.user.setEditText(chosen)
            if field := self.user.lineEdit():
                field.setPlaceholderText("Choose a user" if ids else "Add one with +")

        self._listing.submit(work, show)

    @Slot()
    def _list_rates(self) -> None:
        offered = self.card.bps if self.card else ()
        for box, first in zip(self.rates, self._first_rates, strict=True):
            wanted = box.currentData() if box.count() > 1 else first  # A model's only rate was nobody's choice.
            refill(box, rate_options(offered), wanted)

    @Slot()
    def _settings_changed(self) -> None:
        bps = max(self.rates_bps)
        room = note_capacity_bytes(bps)
        self.note.setPlaceholderText(f"Optional, up to {room} bytes" if room else f"No room at {bps} bps")
        # A note that no longer fits stays editable and is refused when issuing, never dropped in silence.
        self.note.setEnabled(bool(room or self.note.text()))
        self.changed.emit()
