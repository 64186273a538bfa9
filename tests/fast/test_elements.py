"""Shuffling, slicing, mapping and batching give what the plain generators give."""

from collections import OrderedDict, namedtuple
from itertools import chain

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import minidata as md
from minidata.elements.sparse import SparseTensor
from minidata.fast.rows import gathered
from minidata.fast.shuffling import _shuffle as shuffle
from minidata.ops import shuffling
from minidata.pipeline.philox import Philox
from minidata.runtime.fast_path import UnusualError
from minidata.runtime.iteration import Runner
from tests.fast.comparing import assert_alike, fuzz

Pair = namedtuple("Pair", "left right")


def nests(leaves):
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            st.lists(inner, max_size=3).map(tuple),
            st.dictionaries(st.sampled_from("zab"), inner, max_size=3),
            st.builds(Pair, inner, inner),
        ),
        max_leaves=4,
    )


@pytest.mark.parametrize("length", [0, 1, 2, 7, 8, 9, 300])
@pytest.mark.parametrize("buffer_size", [1, 2, 8, 100, 2**62])
def test_the_ring_yields_and_reads_as_the_deque_does(length, buffer_size):
    def trace(function):
        events = []
        source = (events.append(("read", n)) or n for n in range(length))
        for element in function(source, buffer_size, Philox(length, 5)):
            events.append(("yield", element))
        return events

    assert trace(shuffle) == trace(shuffling.shuffle)


def column(rows, dtype, shape):
    numbers = np.arange(rows * int(np.prod(shape))).reshape(rows, *shape)
    return numbers.astype(bytes).astype(object) + b"\0" if dtype == "O" else numbers.astype(dtype)


@st.composite
def data(draw):
    rows = st.just(draw(st.integers(0, 12)))
    dtypes = st.sampled_from(["f4", "i8", "u1", "?", "O", ">i4", "c8"])
    return draw(nests(st.builds(column, rows, dtypes, st.sampled_from([(), (2,), (0,), (2, 1)]))))


steps = st.one_of(
    st.tuples(st.just("shuffle"), st.integers(1, 15), st.integers(0, 9), st.booleans()),
    st.tuples(st.just("repeat"), st.integers(0, 3)),
    st.tuples(st.sampled_from(["take", "skip"]), st.integers(-1, 15)),
    st.tuples(st.just("shard"), st.just(2), st.integers(0, 1)),
    st.tuples(st.just("batch"), st.integers(1, 5), st.booleans()),
    st.just(("map", lambda *parts: parts)),
)


@fuzz
@given(data(), st.lists(steps, max_size=4), st.integers(1, 5), st.booleans())
def test_pipelines_and_their_epochs(tensors, chosen, size, drop):
    def run():
        dataset = md.Dataset.from_tensor_slices(tensors)
        for name, *arguments in chosen:
            dataset = getattr(dataset, name)(*arguments)
        batches = dataset.batch(size, drop)
        iter(batches)  # A pass that is never read takes an epoch too.
        return chain(batches, dataset, batches.repeat(2))

    assert_alike(run)


LEAVES = [
    *(1, 2.5, True, "é", b"a\0", None, [1, 2], [[1], [2, 3]], object, OrderedDict(b=1, a=2)),
    *(np.int64(3), np.float32(-0.0), np.bool_(True), np.bytes_(b"a"), np.datetime64("2020")),
    *(np.array(4), np.zeros(2), np.zeros(2, int), np.zeros(3), np.zeros((2, 0)), np.array(["a"])),
    np.array([b"a", b"b"], object),
    {1: 1, "a": 2},
    SparseTensor.from_vector(np.arange(2)),
]


@fuzz
@given(st.lists(nests(st.sampled_from(LEAVES)), min_size=1, max_size=3), st.integers(1, 4))
def test_whatever_a_function_returns(results, size):
    assert_alike(lambda: iter(md.Dataset.range(6).map(lambda n: results[n // 2]).batch(size)))


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: (0, {"b": x, "a": 1})])
def test_every_pair_of_leaves_in_one_batch(wrap):
    for first in LEAVES:
        for second in [*LEAVES, (1,), (1, 2), {"a": 1}, {"b": 1}]:
            pair = [wrap(first), wrap(second)]
            assert_alike(lambda pair=pair: iter(md.Dataset.range(2).map(pair.__getitem__).batch(2)))


def test_changing_an_element_changes_nothing_else():
    shared = {"n": np.int64(0)}
    rows = md.Dataset.from_tensor_slices(np.zeros((4, 2)))
    for dataset in (rows, rows.batch(2), rows.shuffle(2).batch(4)):
        for element in dataset:
            element += 1
    next(iter(rows.map(lambda _: shared)))["n"] = 1
    assert not np.any(list(rows)) and shared == {"n": 0}


def test_fed_data_and_fed_sizes():
    rows, size = md.placeholder(md.int32, [None, 2]), md.placeholder(md.int64, [])

    def run(tensors):
        dataset = md.Dataset.from_tensor_slices(tensors).shuffle(size, 1).batch(size)
        iterator = dataset.make_initializable_iterator()
        iterator.initializer({rows: np.arange(10).reshape(5, 2), size: 3})
        return [iterator.get_next(), iterator.get_next()]

    assert assert_alike(lambda: run(rows)) == assert_alike(
        lambda: run(np.arange(10, dtype=np.int32).reshape(5, 2))
    )


def test_rows_are_gathered_only_through_stages_that_order_them():
    rows = md.Dataset.from_tensor_slices(np.arange(9))
    ordered = rows.skip(1).shard(2, 0).shuffle(3).repeat().take(7)
    assert [len(batch) for batch in gathered(Runner(ordered.stage), 2, False)] == [2, 2, 2, 1]
    with pytest.raises(UnusualError):
        gathered(Runner(rows.map(abs).stage), 2, False)
