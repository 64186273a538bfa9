"""Workers' shares, with no PyTorch: each worker is a copy of the dataset, as after a fork."""

import copy
from collections import Counter
from itertools import islice

import numpy as np
import pytest

import minidata as md
from minidata.bridges import sharing
from minidata.bridges.for_torch import epoch_number
from tests.resume import pipelines

D = md.Dataset


def shares(dataset, workers):
    return [sharing.share_of(copy.deepcopy(dataset).stage, workers, n, "k") for n in range(workers)]


def epoch(stages, number=0):
    return [list(sharing.epoch_of(stage, "k", number)) for stage in stages]


def rows(parts):
    return [int(row) for part in parts for element in part for row in np.ravel(element)]


@pytest.fixture
def names(tmp_path):
    for number in range(4):
        lines = range(15 * number, 15 * number + 15)
        (tmp_path / f"{number}.txt").write_text("".join(f"{line}\n" for line in lines))
    return sorted(map(str, tmp_path.iterdir()))


def files(names):
    return D.list_files(names)


def is_any(x):
    return x >= 0


PIPELINES = {
    "arrays": lambda f, _: D.from_tensor_slices(np.arange(60)).map(f).shuffle(60).batch(7),
    "whole batches": lambda f, _: D.range(60).map(f, 2).shuffle(60).batch(6, True).prefetch(1),
    "a filter": lambda f, _: D.range(60).map(f).filter(is_any).shuffle(60).batch(7),
    "a cache": lambda f, _: D.range(60).map(f).cache().shuffle(60).batch(7),
    "a generator": lambda f, _: D.from_generator(lambda: range(60), md.int64).map(f).shuffle(9),
    "take": lambda f, _: D.range(99).map(f).take(60).shuffle(60, seed=1),
    "parts": lambda f, _: D.range(9).map(f).concatenate(D.range(9, 60).map(f)).shuffle(60),
    "names": lambda f, names: md.TextLineDataset(names).map(f).cache().shuffle(9).batch(7),
    "a pattern": lambda f, names: md.TextLineDataset(files(names)).map(f).shuffle(9).batch(7),
    "interleave": lambda f, names: files(names).interleave(
        lambda name: md.TextLineDataset(name).map(f).shuffle(9), 2, num_parallel_calls=2
    ),
    "errors": lambda f, names: md.TextLineDataset(names).map(f).ignore_errors().shuffle(9),
    "a given length": lambda f, names: (
        md.TextLineDataset(names).map(f).apply(md.assert_cardinality(60)).shuffle(9)
    ),
    "a mix": lambda f, _: D.sample_from_datasets(
        [D.range(30).map(f), D.range(30, 60).map(f)], rerandomize_each_iteration=True
    ),
    "one input": lambda f, _: D.range(1).flat_map(lambda _: D.range(60).map(f).shuffle(60)),
}


@pytest.mark.parametrize("workers", [1, 3, 5])
@pytest.mark.parametrize("name", PIPELINES)
def test_each_row_is_made_once_and_given_once_in_a_new_order(name, workers, names):
    def make(x):
        calls.append(int(x))
        return np.int64(int(x))

    calls = []
    stages = shares(PIPELINES[name](make, names), workers)
    first = epoch(stages)
    assert sorted(calls) == sorted(rows(first)) == list(range(60)) and all(first)
    second = rows(epoch(stages, 1))
    assert sorted(second) == list(range(60)) and second != rows(first)


def test_a_known_length_keeps_its_batches_and_their_order():
    dataset = D.range(50).shuffle(50, seed=2).batch(4).map(abs)
    parts = epoch(shares(dataset, 3))
    for number, batch in enumerate(dataset):
        assert parts[number % 3][number // 3].tolist() == batch.tolist()


@pytest.mark.parametrize("build", [md.TextLineDataset, lambda n: md.TextLineDataset(files(n))])
def test_each_file_is_opened_by_one_worker(build, names, monkeypatch):
    opened, real = [], open
    stages = shares(build(names).map(int).batch(4), 2)
    monkeypatch.setattr("builtins.open", lambda name, *a: opened.append(name) or real(name, *a))
    assert len(rows(epoch(stages))) == 60 and sorted(opened) == names


def test_an_endless_dataset_favours_no_row():
    stages = shares(D.range(3).repeat().batch(1), 2)
    parts = [islice(sharing.epoch_of(stage, "k", 0), 30) for stage in stages]
    assert Counter(rows(parts)) == {0: 20, 1: 20, 2: 20}


@pytest.mark.parametrize("is_full", [False, True])
@pytest.mark.parametrize("tail", [lambda d: d, lambda d: d.filter(is_any)])
def test_a_cached_sample_is_the_same_in_every_epoch_with_new_workers(is_full, tail):
    dataset = tail(D.range(99).shuffle(99).take(10)).cache().shuffle(10)
    if is_full:
        list(dataset)
    samples = [sorted(rows(epoch(shares(dataset, 2), number))) for number in range(3)]
    assert samples == [sorted(dataset)] * 3


def test_a_worker_that_lasts_makes_a_cached_row_only_once():
    calls = []
    [stage] = shares(D.range(9).map(lambda x: calls.append(x) or x).cache().shuffle(9), 1)
    assert len(rows(epoch([stage], 0) + epoch([stage], 1))) == 18 and len(calls) == 9


@pytest.mark.filterwarnings("ignore:take and skip")
def test_the_shares_of_random_pipelines_add_up(tmp_path):
    pipelines.write_files(tmp_path)
    tried = 0
    for seed in range(150):
        dataset = pipelines.built(seed, tmp_path)
        # Rows that are summed over a batch depend on how the batches fall.
        if dataset.cardinality() != -1 and not any(
            w in repr(dataset) for w in ("batch", "<lambda>): ")
        ):
            whole = rows(epoch(shares(dataset, 1)))
            assert sorted(rows(epoch(shares(dataset, 3)))) == sorted(whole), (seed, dataset)
            tried += 1
    assert tried > 30


def test_epochs_past_the_table_still_differ_and_agree():
    tokens = np.zeros(1, np.int64)
    first, second, again, third = (epoch_number(tokens, seed) for seed in (4, 9, 9, 7))
    assert second == again and len({first, second, third}) == 3
