"""Stacked lanes with one zoom, selection and playhead, and the transport that plays them."""

import math
from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QBoxLayout, QScrollBar

from studio.audio.playback import Player
from studio.gui.lanes.content import MOST_LANES, Lane
from studio.gui.lanes.lane_row import HEADER_WIDTH, LaneRow
from studio.gui.lanes.scales import AXIS_WIDTH, ColourKey, Ruler
from studio.gui.lanes.viewport import Viewport
from studio.gui.widgets.controls import Button, ElidedLabel, Label, choice, set_role, tip
from studio.gui.widgets.layout import Panel, column, row
from studio.gui.wording import clock

SCROLL_STEPS = 1_000_000_000
ZOOM_STEP = 2.0
GESTURES = "Click to place the playhead, drag to select, wheel to pan, Ctrl+wheel to zoom."


class Deck(Panel):
    failed = Signal(str)
    changed = Signal()
    """The lanes, the selection or the ability to play has changed."""

    def __init__(self, *, spectral: bool = False) -> None:
        super().__init__()
        self.view = Viewport()
        self.player = Player()
        self.lanes: Sequence[Lane] = ()
        self.sound_problem: str | None = "Looking for a sound device…"
        self.hint = GESTURES
        self._blind = False
        self._ticker = QTimer(self, interval=30)
        self._ticker.timeout.connect(self._follow_playback)

        transport = self._build_transport(spectral)
        self.rows = [LaneRow(index + 1, self.view) for index in range(MOST_LANES)]
        for index, lane_row in enumerate(self.rows):
            lane_row.button.clicked.connect(partial(self.hear, index))
            lane_row.plot.view_moved.connect(self.redraw)
            lane_row.plot.selecting.connect(self._show_selection)
            lane_row.plot.cursor_placed.connect(self._cursor_placed)
        self._ruler = Ruler()
        self._scroll = QScrollBar(Qt.Orientation.Horizontal)
        self._scroll.valueChanged.connect(self._scrolled)
        self._level_key, self._difference_key = ColourKey(False), ColourKey(True)
        self.status = ElidedLabel(role="caption")

        scroll = row(self._scroll)
        scroll.setContentsMargins(AXIS_WIDTH, 0, 0, 0)
        stack = column(*((lane_row, 1) for lane_row in self.rows), gap=3)
        footer = row((self.status, 1), self._level_key, self._difference_key)
        self._under_lanes = column(self._ruler, scroll, gap=0)
        body = column((stack, 1), self._under_lanes, footer, gap=0)
        self.setLayout(column(transport, (body, 1), gap=6, margin=8))
        self.show_lanes(())

    def _build_transport(self, spectral: bool) -> QBoxLayout:
        self.play_button = Button("Play", self.toggle_play, icon="play", role="flat")
        self.loop_button = Button("Loop (L)", icon="loop", role="flat")
        self.loop_button.setCheckable(True)
        self.loop_button.toggled.connect(self._set_looping)
        self._clock = Label(role="heading")
        self._clock.setMinimumWidth(74)
        self.title = ElidedLabel(role="muted")
        self.tools = row()
        self.picture = choice("Picture", [("Waveform", False), ("Spectrogram", True)], "How the lanes are drawn")
        self.picture.setMinimumWidth(96)
        self.picture.setCurrentIndex(int(spectral))
        self.picture.currentIndexChanged.connect(self._show_pictures)
        rewind = Button("Go to the start (Home)", self.jump_to_start, icon="start", role="flat")
        zooms = row(
            Button("Zoom out (Ctrl+−)", self.zoom_out, icon="zoom-out", role="flat"),
            Button("Zoom in (Ctrl++)", self.zoom_in, icon="zoom-in", role="flat"),
            Button("Show all (Ctrl+0)", self.zoom_to_fit, icon="fit", role="flat"),
            gap=0,
        )
        buttons = row(rewind, self.play_button, self.loop_button, gap=2)
        return row(buttons, self._clock, (self.title, 1), self.tools, zooms, self.picture)

    def show_lanes(self, lanes: Sequence[Lane]) -> None:
        """Swap in new lanes, which share one rate. The zoom is kept, and playback goes on."""
        self.lanes = lanes
        self.player.load([lane.waveform.samples for lane in lanes], lanes[0].waveform.rate if lanes else 1)
        if lanes:
            self.view.set_duration(max(lane.waveform.duration_s for lane in lanes))
        self._show_pictures()
        self.hear(self.player.heard if self.player.heard < len(lanes) else 0)
        self.redraw()
        self.set_sound_problem(self.sound_problem)

    def go_to(self, start_s: float, end_s: float) -> None:
        """Select a span, or with no length place the playhead, and bring its start into view."""
        self.view.selection = (start_s, end_s) if end_s > start_s else None
        self.view.playhead_s = start_s
        self._cursor_placed()

    def clear(self) -> None:
        """Forget the sound, and with it the zoom and the selection."""
        self.view.selection, self.view.playhead_s = None, 0.0
        self.view.show(0, self.view.duration_s)
        self.show_lanes(())

    @property
    def can_play(self) -> bool:
        return bool(self.lanes) and self.sound_problem is None

    def set_sound_problem(self, problem: str | None) -> None:
        self.sound_problem = problem
        self.play_button.setEnabled(self.can_play)
        self.play_button.setToolTip(tip(problem or "Play or pause (Space)"))
        self._show_selection()

    def show_title(self, text: str, *, outdated: bool) -> None:
        self.title.setText("Settings changed since this was made" if outdated else text)
        self.title.setToolTip(tip(f"Showing: {text}"))
        role = "warning" if outdated else "muted"
        if self.title.property("role") != role:
            set_role(self.title, role)

    def mark_updating(self, indices: Iterable[int]) -> None:
        """Say that these lanes are behind the settings, until they are next shown."""
        for index in indices:
            self.rows[index].caption.setText("updating…")

    def hear(self, index: int) -> None:
        """Switch lanes without a gap."""
        if index < len(self.lanes) and not self._blind:
            self.player.heard = index
        for at, lane_row in enumerate(self.rows):
            shown = at == self.player.heard and not self._blind
            lane_row.button.setChecked(shown)
            lane_row.plot.set_heard(shown)

    def set_blind(self, blind: bool) -> None:
        """While blind, nothing shows which lane is heard, and only setting `player.heard` changes it."""
        self._blind = blind
        for lane_row in self.rows:
            lane_row.button.setEnabled(not blind)
        self.hear(self.player.heard)

    def toggle_play(self) -> None:
        if self.player.playing:
            self.pause()
        else:
            self.play()

    def play(self, *, from_start: bool = False) -> None:
        if self.can_play:
            self.player.play(*self.view.play_span, None if from_start else self.view.playhead_s)
            self.play_button.show_icon("pause")
            self._ticker.start()

    def pause(self) -> None:
        self.player.stop()
        self._ticker.stop()
        self.play_button.show_icon("play")

    def jump_to_start(self) -> None:
        self._jump(0.0)

    def jump_to_end(self) -> None:
        self.pause()
        self._jump(self.view.duration_s)

    def clear_selection(self) -> None:
        if self.view.selection:
            self._jump(self.view.playhead_s)

    def zoom_in(self) -> None:
        self._zoom(ZOOM_STEP)

    def zoom_out(self) -> None:
        self._zoom(1 / ZOOM_STEP)

    def zoom_to_fit(self) -> None:
        self._zoom(1e-12)

    def zoom_to_selection(self) -> None:
        start_s, end_s = self.view.play_span
        self.view.show(start_s, end_s - start_s)
        self.redraw()

    def take_focus(self) -> None:
        """Take the keyboard from any field or button, so that Space plays."""
        (self.rows[0].plot if self.lanes else self).setFocus()

    @Slot()
    def redraw(self) -> None:
        view = self.view
        for lane_row in self.rows:
            lane_row.plot.redraw()
        self._ruler.axis.setRange(view.start_s, view.end_s)
        page = round(view.width_s / view.duration_s * SCROLL_STEPS)
        with QSignalBlocker(self._scroll):
            self._scroll.setRange(0, SCROLL_STEPS - page)
            self._scroll.setPageStep(page)
            self._scroll.setSingleStep(page // 10)
            self._scroll.setValue(round(view.start_s / view.duration_s * SCROLL_STEPS))
        self._scroll.setEnabled(not view.shows_all)
        self._clock.setText(clock(view.playhead_s))

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.pause()

    def _zoom(self, factor: float) -> None:
        view = self.view
        in_view = view.start_s <= view.playhead_s <= view.end_s
        view.zoom(factor, view.playhead_s if in_view else view.start_s + view.width_s / 2)
        self.redraw()

    def _jump(self, time_s: float) -> None:
        self.view.selection, self.view.playhead_s = None, time_s
        self._cursor_placed()

    @Slot()
    def _show_pictures(self) -> None:
        spectral = bool(self.picture.currentData())
        # One scale for all lanes, in steps of two, so that levels can be compared and a slider does not rescale them.
        peak = 2.0 ** math.ceil(math.log2(max([1e-3, *(lane.waveform.peak for lane in self.lanes)])))
        for index, lane_row in enumerate(self.rows):
            if index < len(self.lanes):
                lane_row.show_lane(self.lanes[index], spectral, min(peak, 2.0))
            else:
                lane_row.plot.show_lane(None, spectral, peak)
            lane_row.setVisible(index < len(self.lanes))
            lane_row.side.setVisible(len(self.lanes) > 1)
        self._under_lanes.setContentsMargins(HEADER_WIDTH if len(self.lanes) > 1 else 0, 0, 0, 0)
        self._level_key.setVisible(spectral)
        self._difference_key.setVisible(spectral and any(lane.difference for lane in self.lanes))

    @Slot()
    def _show_selection(self) -> None:
        if self.view.selection:
            start_s, end_s = self.view.selection
            self.status.setText(f"Selected {clock(start_s)} to {clock(end_s)} ({end_s - start_s:.2f} s). Esc clears.")
        else:
            self.status.setText(f"Play is off. {self.sound_problem}" if self.sound_problem else self.hint)
        for lane_row in self.rows:
            lane_row.plot.viewport().update()
        self.changed.emit()

    @Slot()
    def _cursor_placed(self) -> None:
        self.view.reveal(self.view.playhead_s)
        self.redraw()
        self._show_selection()
        if self.player.playing:
            self.play()

    @Slot(int)
    def _scrolled(self, value: int) -> None:
        self.view.show(value / SCROLL_STEPS * self.view.duration_s, self.view.width_s)
        self.redraw()

    @Slot(bool)
    def _set_looping(self, looping: bool) -> None:
        self.player.looping = looping

    @Slot()
    def _follow_playback(self) -> None:
        view = self.view
        # The page turns only if the playhead was on it: someone who has scrolled away is left there.
        was_in_view = view.start_s <= view.playhead_s <= view.end_s
        if self.player.playing:
            view.playhead_s = self.player.position_s
        else:
            self.pause()
            view.playhead_s = view.play_span[0]
            if self.player.error:
                self.failed.emit(str(self.player.error))
        if was_in_view and view.reveal(view.playhead_s):
            self.redraw()
        self._clock.setText(clock(view.playhead_s))
        for lane_row in self.rows:
            lane_row.plot.move_playhead()
