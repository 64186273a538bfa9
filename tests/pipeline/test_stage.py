"""A pipeline is plain data: it can be copied, and may be deeper than Python's stack."""

import copy
import dataclasses
import functools
import operator
import pickle
import sys
from collections import namedtuple

import numpy as np
import pytest

import minidata as md
from minidata.datasets import digit_record_files, penguins_csv
from tests.fast.comparing import exactly

D = md.Dataset
Pair = namedtuple("Pair", "left right")
each_copier = pytest.mark.parametrize(
    "copied",
    [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))],
    ids=["copy", "pickle"],
)


def three():
    yield from range(3)


def in_one_batch(window):
    return window.batch(9)


PIPELINES = {
    "range": lambda: D.range(9, 0, -2, output_type=md.int32),
    "from_tensors": lambda: D.from_tensors({"a": [1, 2]}),
    "from_tensor_slices": lambda: D.from_tensor_slices(Pair([1, 2], ["a", "b"])),
    "from_generator": lambda: D.from_generator(three, md.int32, []),
    "zip": lambda: D.zip({"a": D.range(3), "b": Pair(D.range(4), D.range(5))}),
    "list_files": lambda: D.list_files(__file__),
    "map": lambda: D.range(5).map(abs).map(operator.neg, 2).filter(bool),
    "flat_map": lambda: D.range(4).flat_map(D.range).interleave(D.range, 2, 1, 2),
    "batch": lambda: D.range(9).batch(4).padded_batch(2).unbatch(),
    "window": lambda: D.range(5).window(2).flat_map(in_one_batch),
    "one window": lambda: next(iter(D.range(5).map(abs).window(2))),
    "order": lambda: D.range(20).shuffle(9).repeat(2).skip(1).shard(2, 0).enumerate(),
    "fixed order": lambda: D.range(20).shuffle(9, reshuffle_each_iteration=False).take(9),
    "speed": lambda: D.range(3).concatenate(D.range(2)).cache().prefetch(1),
    "records": lambda: md.TFRecordDataset(digit_record_files()[0], "GZIP", None, 2).take(2),
    "lines": lambda: md.TextLineDataset(D.from_tensors(penguins_csv())).take(2),
    "csv": lambda: md.CsvDataset(penguins_csv(), [""], header=True, select_cols=[0]).take(2),
    "fixed length": lambda: md.FixedLengthRecordDataset(penguins_csv(), 1, 8).take(2),
}


@each_copier
@pytest.mark.parametrize("build", PIPELINES.values(), ids=PIPELINES)
def test_a_copy_gives_what_its_original_gives(build, copied):
    dataset = build()
    for _ in "before a first pass", "after it":
        twin = copied(dataset)
        assert (type(twin), repr(twin)) == (type(dataset), repr(dataset))
        assert twin.element_spec == dataset.element_spec
        assert exactly(list(twin)) == exactly(list(dataset)) != exactly([])


@each_copier
def test_a_copy_has_its_own_count_of_epochs(copied):
    def build():
        return D.range(30).shuffle(30, seed=1)

    reference, dataset = build(), build()
    epochs = [list(reference) for _ in range(3)]
    assert list(dataset) == epochs[0]
    twin = copied(dataset)
    assert [list(twin), list(twin)] == epochs[1:]
    assert list(dataset) == epochs[1] != epochs[2]


@each_copier
def test_a_shared_stage_stays_shared(copied):
    shuffled = D.range(30).shuffle(30, seed=1)
    pairs = D.zip((shuffled, shuffled))
    twin = copied(pairs)
    assert len(twin.stage.walk()) == 3
    assert list(twin) == list(pairs)


@each_copier
def test_a_copy_can_be_fed(copied):
    n = md.placeholder(md.int64, [])
    rows = D.from_tensor_slices([n, n + 1, 2 * n]).shuffle(n, seed=1).batch(n - 1)
    key, twin = copied((n, rows))
    found = []
    for placeholder, dataset in (n, rows), (key, twin):
        iterator = dataset.make_initializable_iterator()
        iterator.initializer({placeholder: 3})
        found.append([batch.tolist() for batch in iterator])
    assert found[0] == found[1] and sorted(np.concatenate(found[0])) == [3, 4, 6]
    assert copy.deepcopy(n) is n


def test_a_lambda_can_be_deep_copied_but_not_pickled():
    dataset = D.range(3).map(lambda x: x + 1)
    assert list(copy.deepcopy(dataset)) == [1, 2, 3]
    with pytest.raises((pickle.PicklingError, AttributeError), match="lambda"):
        pickle.dumps(dataset)


@pytest.mark.filterwarnings("ignore:take and skip")
def test_building_on_a_stage_leaves_it_as_it_was():
    shuffled = D.range(9).shuffle(9, seed=1).map(abs)
    before = pickle.dumps(shuffled)
    assert len(shuffled.take(2).concatenate(shuffled.skip(2))) == 9
    assert shuffled.batch(2).element_spec == md.TensorSpec([None], md.int64)
    assert pickle.dumps(shuffled) == before
    with pytest.raises(dataclasses.FrozenInstanceError):
        shuffled.stage.cardinality = 1


@pytest.mark.parametrize("part", [D.range, lambda *bounds: D.range(*bounds).map(abs)])
@pytest.mark.parametrize("side", ["left", "right"])
def test_a_thousand_datasets_can_be_concatenated(part, side):
    parts = [part(n, n + 1) for n in range(1000)]
    if side == "left":
        dataset = functools.reduce(D.concatenate, parts)
    else:
        dataset = functools.reduce(lambda rest, first: first.concatenate(rest), parts[::-1])
    assert list(dataset) == list(range(1000)) and len(dataset) == 1000
    assert repr(dataset).count(".concatenate(") == 999
    assert dataset.element_spec == md.TensorSpec([], md.int64)
    assert md.explain(dataset).advice == []
    for twin in copy.deepcopy(dataset), pickle.loads(pickle.dumps(dataset)):
        assert np.concatenate(list(twin.batch(64).prefetch(1))).tolist() == list(range(1000))


def test_a_dataset_that_is_doubled_many_times_starts_at_once():
    dataset = D.range(2)
    for _ in range(50):
        dataset = dataset.concatenate(dataset)
    assert list(dataset.take(3)) == [0, 1, 0] and len(dataset) == 2**51


def test_any_long_chain_has_a_repr_and_a_spec():
    dataset = D.range(3)
    for _ in range(2 * sys.getrecursionlimit()):
        dataset = dataset.repeat(1)
    assert repr(copy.deepcopy(dataset)).endswith(".repeat(1): int64[]>")
