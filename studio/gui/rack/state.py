"""The rack's attacks, with undo. Free of Qt."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

from studio.attacks.catalogue import ATTACKS
from studio.attacks.chain import Step


@dataclass(frozen=True)
class Unit:
    """One attack in the rack. Its key stays the same as it is changed or moved."""

    key: int
    step: Step
    active: bool = True


@dataclass(frozen=True)
class Setup:
    units: tuple[Unit, ...] = ()
    seed: int = 0

    @property
    def steps(self) -> list[Step]:
        return [unit.step for unit in self.units if unit.active]

    def unit(self, key: int) -> Unit | None:
        return next((unit for unit in self.units if unit.key == key), None)

    def with_unit(self, changed: Unit) -> Setup:
        return replace(self, units=tuple(changed if unit.key == changed.key else unit for unit in self.units))

    def with_value(self, key: int, name: str, value: float | str) -> Setup:
        unit = self.unit(key)
        if unit is None:
            return self
        return self.with_unit(replace(unit, step=Step(unit.step.name, {**unit.step.values, name: value})))


class Rack:
    def __init__(self) -> None:
        self.setup = Setup()
        self._past: list[Setup] = []
        self._future: list[Setup] = []
        self._gesture: tuple[int, str] | None = None
        self._keys = count()

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def add(self, name: str) -> None:
        self._change(replace(self.setup, units=(*self.setup.units, self._unit(Step(name, {})))))

    def load(self, steps: Iterable[Step]) -> None:
        self._change(replace(self.setup, units=tuple(map(self._unit, steps))))

    def remove(self, key: int) -> None:
        self._change(replace(self.setup, units=tuple(unit for unit in self.setup.units if unit.key != key)))

    def move(self, key: int, places: int) -> None:
        units = list(self.setup.units)
        index = [unit.key for unit in units].index(key)
        units.insert(max(0, index + places), units.pop(index))
        self._change(replace(self.setup, units=tuple(units)))

    def set_active(self, key: int, active: bool) -> None:
        if unit := self.setup.unit(key):
            self._change(self.setup.with_unit(replace(unit, active=active)))

    def set_value(self, key: int, name: str, value: float | str) -> None:
        """Changes to one value count as one step of undo, until `end_gesture` or any other change."""
        self._change(self.setup.with_value(key, name, value), (key, name))

    def end_gesture(self) -> None:
        self._gesture = None

    def reseed(self) -> None:
        self._change(replace(self.setup, seed=self.setup.seed + 1))

    def undo(self) -> None:
        self._travel(self._past, self._future)

    def redo(self) -> None:
        self._travel(self._future, self._past)

    def _unit(self, step: Step) -> Unit:
        return Unit(next(self._keys), Step(step.name, {**ATTACKS[step.name].defaults, **step.values}))

    def _change(self, setup: Setup, gesture: tuple[int, str] | None = None) -> None:
        if setup == self.setup:
            return
        if gesture is None or gesture != self._gesture:
            self._past.append(self.setup)
        self.setup, self._gesture = setup, gesture
        self._future.clear()

    def _travel(self, source: list[Setup], destination: list[Setup]) -> None:
        if source:
            destination.append(self.setup)
            self.setup, self._gesture = source.pop(), None
