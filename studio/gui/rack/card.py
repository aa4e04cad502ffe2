"""One attack in the rack, with a control for each of its settings."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QWidget

from studio.attacks.catalogue import ATTACKS, Parameter
from studio.gui.file_chooser import ALL_FILES, AUDIO_FILES
from studio.gui.rack import slider_scale
from studio.gui.rack.state import Unit
from studio.gui.widgets.controls import Button, ElidedLabel, Label, describe
from studio.gui.widgets.layout import STRETCH, Panel, column, row

if TYPE_CHECKING:
    from studio.gui.rack.panel import RackPanel

MOST_POSITIONS = 200
LABEL_WIDTH = 86


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the rack, and never changes a setting that it happens to pass."""
        event.ignore()


class _Number(QDoubleSpinBox):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class NumberControl(QWidget):
    def __init__(self, panel: RackPanel, unit: Unit, parameter: Parameter) -> None:
        super().__init__()
        self._parameter = parameter
        name = f"{ATTACKS[unit.step.name].title}: {parameter.label}"
        positions = min(MOST_POSITIONS, round((parameter.high - parameter.low) / parameter.step))
        self.slider = _Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(positions)
        self.number = _Number(decimals=slider_scale.decimals(parameter))
        self.number.setKeyboardTracking(False)
        self.number.setRange(parameter.low, parameter.high)
        self.number.setSingleStep(parameter.step)
        self.number.setSuffix(f" {parameter.unit.replace('semitones', 'st')}".rstrip())
        self.number.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
        self.number.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.number.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.number.setFixedWidth(72)
        for widget in (self.slider, self.number):
            describe(widget, name, f"{parameter.label}: {parameter.allowed}")
        change = partial(panel.set_value, unit.key, parameter.name)
        self.slider.valueChanged.connect(
            lambda position: change(slider_scale.value_at(parameter, position / positions))
        )
        self.slider.sliderPressed.connect(panel.end_gesture)
        self.slider.sliderReleased.connect(panel.end_gesture)
        self.number.valueChanged.connect(change)
        self.number.editingFinished.connect(panel.end_gesture)
        self.sweep_button = Button(
            f"Sweep {name}",
            partial(panel.sweep_wanted.emit, unit.key, parameter),
            icon="sweep",
            role="small",
            explanation="Sweep: plot ACC over this slider's whole range",
        )
        caption = ElidedLabel(parameter.label, "caption")
        caption.setFixedWidth(LABEL_WIDTH)
        layout = row(caption, (self.slider, 1), self.number, self.sweep_button, gap=4)
        self.setLayout(layout)
        self.sweep_button.setVisible(panel.sweeps)

    def show_value(self, value: float | str) -> None:
        number, positions = float(value), self.slider.maximum()
        with QSignalBlocker(self.slider), QSignalBlocker(self.number):
            self.number.setValue(number)
            # Several positions can share one value, and snapping back to the first would trap the arrow keys.
            if slider_scale.value_at(self._parameter, self.slider.value() / positions) != number:
                self.slider.setValue(round(slider_scale.share_of(self._parameter, number) * positions))


class FileControl(QWidget):
    def __init__(self, panel: RackPanel, unit: Unit, parameter: Parameter) -> None:
        super().__init__()

        def change(path: Path | str) -> None:
            panel.set_value(unit.key, parameter.name, str(path))
            panel.end_gesture()

        def browse() -> None:
            panel.chooser.file(f"Open: {parameter.label}", [AUDIO_FILES, ALL_FILES], change)

        self._name = ElidedLabel()
        self._reset = Button("Use the built-in sound", lambda: change(""), icon="close", role="small")
        choose = Button(f"Choose a file: {parameter.label}", browse, icon="folder", role="small")
        self.setLayout(row(Label(f"{parameter.label}:", "caption"), (self._name, 1), self._reset, choose, gap=4))

    def show_value(self, value: float | str) -> None:
        self._name.setText(Path(str(value)).name or "Built-in")
        self._reset.setVisible(bool(value))


class Card(Panel):
    def __init__(self, panel: RackPanel, unit: Unit) -> None:
        super().__init__(role="card")
        attack = ATTACKS[unit.step.name]
        self.switch = QCheckBox(attack.title)
        self.switch.setProperty("role", "heading")
        self.switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        describe(self.switch, attack.title, f"{attack.description}\nUntick to bypass it.")
        self.switch.clicked.connect(lambda active: panel.set_active(unit.key, active))
        self.up = Button(
            f"Move {attack.title} earlier", partial(panel.move_unit, unit.key, -1), icon="up", role="small"
        )
        self.down = Button(
            f"Move {attack.title} later", partial(panel.move_unit, unit.key, 1), icon="down", role="small"
        )
        self.remove = Button(f"Remove {attack.title}", partial(panel.remove, unit.key), icon="close", role="small")
        self.controls: dict[str, NumberControl | FileControl] = {
            parameter.name: (FileControl if parameter.kind == "file" else NumberControl)(panel, unit, parameter)
            for parameter in attack.parameters
        }
        head = row(self.switch, STRETCH, self.up, self.down, self.remove, gap=0)
        self.setLayout(column(head, *self.controls.values(), gap=3, margin=6))

    def show_unit(self, unit: Unit, first: bool, last: bool) -> None:
        self.switch.setChecked(unit.active)
        self.up.setEnabled(not first)
        self.down.setEnabled(not last)
        for name, control in self.controls.items():
            control.show_value(unit.step.values[name])
            control.setEnabled(unit.active)
