from PySide6.QtCore import QRectF

from studio.gui.lanes.content import Span
from studio.gui.lanes.plot import _label_places


def test_a_points_label_ends_at_the_next_point_and_is_left_out_without_room():
    lefts = [10, 200, 205, 300]
    spans = [Span(left, left, f"cut at {left}", "warn") for left in lefts]
    bands = {index: QRectF(left, 0, 1, 80) for index, left in enumerate(lefts)}
    places = {text: (place.left(), place.right()) for place, text in _label_places(spans, bands, QRectF(0, 0, 400, 80))}
    assert places == {"cut at 10": (10, 200), "cut at 205": (205, 300), "cut at 300": (300, 400)}
