"""One user's tag and issued clips."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import Slot

from studio.gui.dialogs import confirm
from studio.gui.jobs import Job
from studio.gui.tabs.page import Page
from studio.gui.widgets.basics import STRETCH, Button, ElidedLabel, Label, Panel, column, row
from studio.gui.widgets.bit_grid import BitGrid
from studio.gui.widgets.pager import PAGE_SIZE, Pager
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
        self._queue = page.context.queue(page.banner.error, needs_model=False)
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
        self.pager = Pager("issued clip")
        self.pager.turned.connect(self._load)
        who = column(self.heading, self.standing, STRETCH, row(self.revoke_button, STRETCH), gap=2)
        top = row((who, 1), column(self._tag_caption, self.tag, gap=3), gap=16)
        self.setLayout(column(top, (self.clips, 1), self.pager, margin=12))

    def show_user(self, user: User | None) -> None:
        self._user = user
        self._queue.cancel()
        self.heading.setText(user.id if user else "No user chosen")
        revoked = f"revoked {moment(user.revoked_at)}" if user and user.revoked_at else ""
        self.standing.setText(", ".join(filter(None, [user.name, revoked])) if user else "")
        self.revoke_button.setEnabled(user is not None and not revoked)
        self._tag_caption.clear()
        self.tag.show_reading(None)
        self.clips.set_rows(())
        self.pager.show_page(0, 0)
        self._load()

    @Slot()
    def _load(self) -> None:
        if self._user is None:
            return
        user_id, offset = self._user.id, self.pager.offset

        def work(job: Job) -> tuple[int, NDArray[np.bool_], int, list[ClipRecord]]:
            workspace = self._page.studio.workspace
            version, ledger = workspace.keys.current, workspace.ledger
            tag = workspace.tags.of(user_id, version, TAG_BITS)
            return version, tag, ledger.count(user_id), ledger.clips(user_id, offset, PAGE_SIZE)

        def show(version: int, tag: NDArray[np.bool_], total: int, clips: list[ClipRecord]) -> None:
            self._tag_caption.setText(f"Tag: its first {TAG_BITS} bits under key version {version}")
            self.tag.show_bits(tag)
            self.clips.set_rows(map(_cells, clips))
            self.pager.show_page(offset, total)

        self._queue.replace(work, lambda found: show(*found))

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
