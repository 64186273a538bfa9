"""Every stage starts in one place, where the runtime applies what no algorithm knows of."""

import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import minidata as md
from minidata.pipeline import seeds
from minidata.runtime import iteration
from minidata.runtime.iteration import Runner

D = md.Dataset


def test_a_runner_of_another_class_sees_every_stage_even_inside_flat_map():
    counts = Counter()

    class Counting(Runner):
        def __iter__(self):
            for element in super().__iter__():
                counts[self.stage.name] += 1
                yield element

    dataset = D.from_tensor_slices([2, 3]).flat_map(D.range).batch(2).prefetch(1)
    assert len(list(Counting(dataset.stage))) == 3
    assert counts == {"from_tensor_slices": 2, "range": 5, "flat_map": 5, "batch": 3, "prefetch": 3}


def test_a_function_that_is_also_a_dict_is_called():
    class Table(dict):
        def __call__(self, key):
            return self[key]

    assert list(D.range(2).map(Table({0: 5, 1: 6}))) == [5, 6]


def test_a_probe_draws_no_seed_and_takes_no_epoch_inside_a_function():
    def orders(ask):
        with seeds.seeded(3):
            shared = D.range(9).shuffle(9)
            dataset = D.range(2).map(lambda _: next(iter(D.zip(shared, D.range(9).shuffle(9)))))
            if ask:
                assert dataset.output_types == (md.int64, md.int64)
            return list(dataset), list(D.range(9).shuffle(9))

    assert orders(ask=True) == orders(ask=False)


def test_threads_can_share_an_iterator():
    def slowly():
        for number in range(12):
            time.sleep(0.002)
            yield number

    elements = iter(D.from_generator(slowly, md.int64))
    with ThreadPoolExecutor(3) as pool:
        shares = list(pool.map(list, [elements] * 3))
    assert sorted(number for share in shares for number in share) == list(range(12))
    assert elements.get_state()["position"] == 12


def test_threads_that_change_all_the_time_never_meet_in_an_iterator():
    elements, interval = iter(D.range(30_000).filter(lambda x: True)), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert sum(map(len, pool.map(list, [elements] * 4))) == 30_000
    finally:
        sys.setswitchinterval(interval)


def test_an_iterator_has_tensorflows_other_methods():
    elements = D.from_tensor_slices([[1], [2]]).map(abs).as_numpy_iterator()
    assert elements.element_spec == md.TensorSpec([1], md.int32)
    assert elements.next() == [1]
    assert elements.get_next_as_optional().get_value() == [2]
    end = elements.get_next_as_optional()
    assert not end.has_value()
    with pytest.raises(md.errors.InvalidArgumentError, match="no value"):
        end.get_value()


@pytest.fixture
def usual_stack():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(limit)


DEEPER = {
    "map": lambda dataset: dataset.map(abs),
    "shuffle": lambda dataset: dataset.shuffle(1),
    "repeat": lambda dataset: dataset.repeat(1),
    "filter": lambda dataset: dataset.filter(lambda x: True),
    "cache": lambda dataset: dataset.cache(),
    "flat_map": lambda dataset: dataset.flat_map(D.from_tensors),
}


@pytest.mark.parametrize("name", DEEPER)
def test_the_deepest_pipeline_runs_and_resumes_and_one_stage_more_is_refused(name, usual_stack):
    dataset = D.range(3)
    for _ in range(iteration.MAX_DEPTH - 2):
        dataset = DEEPER[name](dataset)
    elements = iter(dataset := dataset.prefetch(1))
    assert next(elements) == 0
    elements.set_state(elements.get_state())
    assert list(elements) == [1, 2]
    with pytest.raises(md.errors.InvalidArgumentError, match="501 stages deep, and at most 500"):
        iter(dataset.take(1))


def test_a_long_chain_of_maps_has_a_spec(usual_stack):
    dataset = D.range(3)
    for _ in range(260):
        dataset = dataset.map(abs)
    assert dataset.element_spec == md.TensorSpec([], md.int64)
