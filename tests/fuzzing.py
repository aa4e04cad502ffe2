"""Strategies that spoil a good document a little, which reaches further into a parser than random bytes do."""

import copy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

quick = settings(
    derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
scalars = st.booleans() | st.integers() | st.sampled_from([10**30, 10**400, 8192]) | st.floats() | st.text(max_size=6)
values = st.recursive(
    st.none() | scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=4,
)


@st.composite
def with_one_value_changed(draw, document):
    """`document` with one value, at any depth, replaced or removed."""
    holder, key = (root := [copy.deepcopy(document)]), 0
    while (inner := holder[key]) and isinstance(inner, dict | list) and draw(st.integers(0, 5)):
        holder, key = inner, draw(st.sampled_from(list(inner if isinstance(inner, dict) else range(len(inner)))))
    if holder is root or draw(st.integers(0, 5)):
        holder[key] = draw(values)
    else:
        del holder[key]
    return root[0]


@st.composite
def with_bytes_changed(draw, data):
    start = draw(st.integers(0, len(data)))
    return data[:start] + draw(st.binary(max_size=3)) + data[start + draw(st.sampled_from([0, 1, 3, len(data)])) :]
