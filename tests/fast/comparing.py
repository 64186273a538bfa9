"""Run a thing with fast paths and without, and compare. MINIDATA_FUZZ sets how many are tried."""

import operator
from collections.abc import Iterator

import numpy as np
from hypothesis import strategies as st

from minidata.elements.sparse import SparseTensor
from minidata.runtime import fast_path
from tests.fuzzing import fuzzing

fuzz = fuzzing(50)

of_any_width = st.builds(operator.rshift, st.integers(2**62, 2**63 - 1), st.integers(0, 63))
int64s = st.integers(0, 300) | of_any_width | st.integers(-(2**63), 2**63 - 1)
edits = st.lists(
    st.tuples(st.integers(0, 2000), st.integers(0, 2), st.binary(max_size=2)), max_size=2
)


def edited(data, changes):
    """Replace a few bytes at each of some places."""
    for place, length, replacement in changes:
        start = place % (len(data) + 1)
        data = data[:start] + replacement + data[start + length :]
    return data


def exactly(value):
    """Describe a value so that types, shapes, the order of keys and the sign of zero all count."""
    if isinstance(value, SparseTensor):
        return "sparse", exactly((value.indices, value.values, value.dense_shape))
    if isinstance(value, dict):
        return type(value), [(key, exactly(part)) for key, part in value.items()]
    if isinstance(value, tuple | list):
        return type(value), [exactly(part) for part in value]
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.flags.writeable, repr(value.tolist())
    return type(value), repr(value)


def outcome(run):
    """List the result, or the elements that it yields, and then any error."""
    found = []
    try:
        result = run()
        for element in result if isinstance(result, Iterator) else [result]:
            found.append(exactly(element))
    except Exception as error:
        found.append((type(error), str(error)))
    return found


def assert_alike(run):
    with fast_path.switched_off():
        plain = outcome(run)
    assert outcome(run) == plain
    return plain
