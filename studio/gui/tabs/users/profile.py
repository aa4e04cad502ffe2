"""One user's tag and issued clips."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Slot

from studio.gui.dialogs import confirm
from studio.gui.jobs import Job
from studio.gui.tabs.page import Page
from studio.gui.widgets.bit_grid import BitGrid
from studio.gui.widgets.controls import Button, ElidedLabel, Label
from studio.gui.widgets.layout import STRETCH, Panel, column, row
from studio.gui.widgets.long_table import LongTable
from studio.gui.widgets.table import Cell, Column, Table
from studio.gui.wording import BPS_TIP, clock, moment
from studio.workspace.ledger import ClipRecord
from studio.workspace.users import User

TAG_BITS = 100
TAG_TIP = (
    "The bits that stand for this user in a watermark. They come from the ID and the key, and are masked per model."
)
COLUMNS = (
    Column("Issued", 160),
    Column("Clip", least_width=110),
    Column("Origin", 96),
    Column("Model", 124),
    Column("bps", 52, numeric=True, explanation=BPS_TIP),
    Column("Key", 44, numeric=True, explanation="The key version that the clip was issued under"),
    Column("Length", 62, numeric=True),
)


class Profile(Panel):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._page = page
        self._queue = page.queue(needs_model=False)
        self._user: User | None = None
        self.heading = ElidedLabel(role="title")
        self.standing = ElidedLabel(role="muted")
        self.revoke_button = Button(
            "Revoke…", self._ask_to_revoke, explanation="Issue no more clips to this user. Their clips still trace."
        )
        self._tag_caption = Label(role="caption", explanation=TAG_TIP)
        self.tag = BitGrid("Tag")
        self.tag.setFixedSize(375, 60)
        self.clips = Table("Issued clips", COLUMNS)
        self._list = LongTable(self.clips, "issued clip")
        self._list.moved.connect(self.refresh)
        who = column(self.heading, self.standing, STRETCH, row(self.revoke_button, STRETCH), gap=2)
        top = row((who, 1), column(self._tag_caption, self.tag, gap=3), gap=16)
        self.setLayout(column(top, (self._list, 1), margin=12))

    def show_user(self, user: User | None) -> None:
        self._user = user
        self._queue.cancel()
        self.heading.setText(user.id if user else "No user chosen")
        revoked = f"revoked {moment(user.revoked_at)}" if user and user.revoked_at else ""
        self.standing.setText(", ".join(filter(None, [user.name, revoked])) if user else "")
        self.revoke_button.setEnabled(user is not None and not revoked)
        for part in (self.revoke_button, self._tag_caption, self.tag):
            part.setVisible(not self._page.context.exported_at)
        self._tag_caption.clear()
        self.tag.show_reading(None)
        self._list.show_rows(0, 0, ())
        self.refresh()

    @Slot()
    def refresh(self) -> None:
        if self._user is None:
            return
        user_id, offset, room = self._user.id, self._list.offset, self._list.room

        def work(job: Job) -> tuple[int, NDArray[np.bool_] | None, int, list[ClipRecord]]:
            workspace = self._page.studio.workspace
            version, ledger = workspace.keys.current, workspace.ledger
            tag = None if workspace.export else workspace.tags.of(user_id, version, TAG_BITS)
            return version, tag, ledger.count(user_id), ledger.clips(user_id, offset, room)

        def show(version: int, tag: NDArray[np.bool_] | None, total: int, clips: list[ClipRecord]) -> None:
            self._tag_caption.setText(f"Tag: its first {TAG_BITS} bits under key version {version}")
            if tag is not None:
                self.tag.show_bits(tag)
            self._list.show_rows(offset, total, map(_cells, clips))

        self._queue.follow(work, lambda found: show(*found))

    def _ask_to_revoke(self) -> None:
        if self._user is None:
            return
        page, user_id = self._page, self._user.id

        def work() -> str:
            page.studio.workspace.users.revoke(user_id)
            return f"Revoked {user_id}."

        question = f"Revoke {user_id}? No more clips can be issued to this ID, ever. Clips already issued still trace."
        confirm(self, "Revoke", question, lambda: page.write("Revoking", work, page.context.workspace_changed.emit))


def _cells(clip: ClipRecord) -> list[Cell | str]:
    origin = Cell(clip.origin, explanation=f"{clip.origin}, {'with' if clip.has_note else 'without'} a note")
    numbers = [str(clip.bps), str(clip.key_version), clock(clip.duration_s, 1)]
    return [moment(clip.issued_at), clip.clip_id, origin, clip.model, *numbers]
