"""Every stage starts in one place, where the runtime applies what no algorithm knows of."""

from collections import Counter

import minidata as md
from minidata.pipeline import seeds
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
