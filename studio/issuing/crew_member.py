"""One process of a crew; crew.py starts it. It ends when its input does."""

import json
import sys
from contextlib import closing, suppress
from pathlib import Path

from studio.issuing.delivery import Deliverer
from studio.issuing.manifest import Order
from studio.models.shelf import Shelf
from studio.progress import no_progress
from studio.workspace.workspace import Workspace


def serve(workspace: str, device: str, mark: bool, overwrite: bool) -> None:
    with closing(Workspace.open(Path(workspace))) as opened, suppress(BrokenPipeError):
        deliverer = Deliverer(opened, Shelf(device), mark, overwrite)
        for fields in map(json.loads, sys.stdin):
            order = Order(**fields | {name: Path(fields[name]) for name in ("input", "output")})
            print(json.dumps(deliverer.issue(order, no_progress).to_json()), flush=True)


if __name__ == "__main__":
    serve(**json.loads(sys.argv[1]))
