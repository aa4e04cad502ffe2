"""The practice workspace. Users and clips can never be removed from a real one, so samples are issued here."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from studio.gui.widgets.controls import Button, Glyph, Label
from studio.gui.widgets.layout import Group, row
from studio.workspace.workspace import Workspace

SAMPLE_USER = "demo"
OFFER = "Samples open in a temporary practice workspace. Nothing is added to your own."
LIMITS = "It has a key of its own, and is deleted when you leave it."


def new_practice_folder() -> tempfile.TemporaryDirectory[str]:
    folder = tempfile.TemporaryDirectory(prefix="trinimark-practice-")
    with Workspace.open(Path(folder.name), create=True) as workspace:
        workspace.users.add([SAMPLE_USER])
    return folder


class PracticeSign(Group):
    """Stands beside the tabs for as long as the practice workspace is open."""

    def __init__(self, leave: Callable[[], object]) -> None:
        self.leave_button = Button("Leave practice", leave, role="slim", explanation="Go back to your own workspace")
        words = Label("Practice workspace: users and clips are not kept", "warning", explanation=LIMITS)
        layout = row(Glyph(16, "info", "warn"), words, self.leave_button)
        layout.setContentsMargins(0, 0, 10, 5)
        super().__init__(layout)
