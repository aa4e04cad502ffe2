"""Carrying out a manifest: every row is checked before any work, and what an earlier run did is not done again."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from studio.audio.write import file_format
from studio.errors import AudioError, IssueError, StudioError, UsageError
from studio.issuing.clip import Receipt
from studio.issuing.crew import Crew, crew_size
from studio.issuing.issue import Issuer
from studio.issuing.manifest import Order
from studio.issuing.source import open_speech
from studio.models.parallel import side_by_side
from studio.models.shelf import Shelf
from studio.outputs import check_output, comparable_name
from studio.progress import Progress, part
from studio.sameness import identity, sha256_of
from studio.vocoders.table import MelFormat
from studio.workspace.workspace import Workspace

_MISTAKES_SHOWN = 20


@dataclass(frozen=True)
class Delivery:
    """What became of an order: a `receipt`, or else an `error`."""

    order: Order
    receipt: Receipt | None = None
    error: str | None = None
    repeated: bool = False
    """The output was there already, from an earlier run, and was left as it is."""

    def to_json(self) -> dict[str, Any]:
        order = self.order
        fields = {"line": order.line, "input": str(order.input), "user": order.user}
        if self.receipt is None:
            return fields | {"error": self.error}
        return fields | {"output": str(order.output), "repeated": self.repeated} | self.receipt.to_json()


class Deliverer:
    """Synthesizes the orders' clips, or with `mark` marks their recordings."""

    def __init__(self, workspace: Workspace, shelf: Shelf, mark: bool, overwrite: bool) -> None:
        self._workspace, self._shelf, self._mark, self._overwrite = workspace, shelf, mark, overwrite
        self._digests: dict[tuple[Path, MelFormat], str] = {}

    def deliver(
        self, orders: Sequence[Order], on_delivery: Callable[[Delivery], object], progress: Progress
    ) -> list[Delivery]:
        """A mistake in any order is a UsageError, and nothing is issued. A bad input fails only its own orders."""
        earlier = self._check(orders, part(progress, 0, 0.02))
        deliveries: list[Delivery] = []
        with self._under_way([order for order in orders if order not in earlier]) as next_delivery:
            for number, order in enumerate(orders):
                step = part(part(progress, 0.02, 1), number / len(orders), (number + 1) / len(orders))
                deliveries.append(earlier.get(order) or next_delivery(step))
                on_delivery(deliveries[-1])
                step(1)
        return deliveries

    def issue(self, order: Order, progress: Progress) -> Delivery:
        """One order that has been checked."""
        try:
            issuer = self._issuer(order)
            if self._mark:
                clip = issuer.mark(order.input, progress)
            else:
                clip = issuer.synthesize(order.input, order.seed, progress)
            clip.save(order.output, self._overwrite)
        except StudioError as error:
            return Delivery(order, error=str(error))
        return Delivery(order, Receipt(clip.record, clip.bits, clip.note))

    @contextmanager
    def _under_way(self, orders: Sequence[Order]) -> Iterator[Callable[[Progress], Delivery]]:
        if not (size := crew_size(self._shelf.device, len(orders))):
            with side_by_side([partial(self.issue, order) for order in orders]) as next_delivery:
                yield next_delivery
            return
        path, device = str(self._workspace.path), str(self._shelf.device)
        crew = Crew(workspace=path, device=device, mark=self._mark, overwrite=self._overwrite)
        # The crew ends first, since the threads wait for its answers.
        with side_by_side([partial(self._ask, crew, order) for order in orders], size) as next_delivery, closing(crew):
            yield next_delivery

    def _ask(self, crew: Crew, order: Order, progress: Progress) -> Delivery:
        try:
            answer = crew.ask(order)
        except IssueError as error:
            return Delivery(order, error=str(error))
        if "error" in answer:
            return Delivery(order, error=answer["error"])
        record, bits = self._workspace.ledger.get(answer["clip_id"]), np.array(list(answer["bits"])) == "1"
        return Delivery(order, Receipt(record, bits, answer["note"]))

    def _check(self, orders: Sequence[Order], progress: Progress) -> dict[Order, Delivery]:
        """The orders that need no work."""
        inputs = {identity(file) for file in {order.input for order in orders}}
        lines: dict[str, int] = {}
        earlier, mistakes = {}, []
        for number, order in enumerate(orders):
            progress(number / len(orders))
            try:
                if (name := comparable_name(os.path.realpath(order.output))) in lines:
                    raise UsageError(f'Line {lines[name]} is also saved as {order.output}. Give each its own "output".')
                lines[name] = order.line
                file_format(order.output.suffix)
                if delivery := self._earlier(order):
                    earlier[order] = delivery
                check_output(order.output, inputs, self._overwrite or order in earlier)
            except StudioError as error:
                mistakes.append(f"Line {order.line}: {error}")
        if mistakes:
            more = [f"And {len(mistakes) - _MISTAKES_SHOWN:,} more."] * (len(mistakes) > _MISTAKES_SHOWN)
            raise UsageError(" ".join(["Nothing was issued.", *mistakes[:_MISTAKES_SHOWN], *more]))
        return earlier

    def _earlier(self, order: Order) -> Delivery | None:
        """Set if the order's output is there, and either is its clip or has lost the input to compare it with."""
        issuer = self._issuer(order)
        if self._mark:
            issuer.model.check_can_mark()
        with suppress(OSError):  # Then it is just a file in the way.
            if order.output.is_file():
                try:
                    digest = self._digest(order.input, issuer.model.card.mel)
                except AudioError as error:
                    return Delivery(order, error=str(error))
                receipt = issuer.saved_as(sha256_of(order.output), digest, None if self._mark else order.seed)
                return Delivery(order, receipt, repeated=True) if receipt else None
        return None

    def _digest(self, source: Path, form: MelFormat) -> str:
        if (source, form) not in self._digests:
            self._digests[source, form] = open_speech(source, form).digest
        return self._digests[source, form]

    def _issuer(self, order: Order) -> Issuer:
        return Issuer(self._workspace, self._shelf, order.model, order.user, order.bps, order.note)
