import itertools
import subprocess
import sys

import numpy as np
import pytest

import minidata as md
from minidata.analysis import Sample, least_buffer, order_of, orders, run_shuffle

SHUFFLED = [0, 3, 4, 2, 1, 5, 8, 6, 7, 9]  # TensorFlow's, for a buffer of 3 and seed 42.


def test_an_order_is_read_from_positions_batches_and_enumerated_elements():
    numbers = md.Dataset.range(10)
    pairs = numbers.map(lambda x: x / 2).enumerate()
    for data in (
        SHUFFLED,
        iter(SHUFFLED),
        np.array(SHUFFLED, np.uint8),
        numbers.shuffle(3, seed=42),
        numbers.shuffle(3, seed=42).batch(4),
        pairs.shuffle(3, seed=42),
        pairs.shuffle(3, seed=42).batch(4),
    ):
        assert order_of(data).tolist() == SHUFFLED
    assert order_of([]).tolist() == []


def test_any_elements_are_found_in_their_source():
    rows = {"x": np.arange(20.0).reshape(10, 2), "name": list("aabbccddee"), "gap": [np.nan] * 10}
    source = md.Dataset.from_tensor_slices(rows)
    assert order_of(source.shuffle(3, seed=42), source).tolist() == SHUFFLED
    assert order_of("baab", source="aab").tolist() == [2, 0, 1, 2]


@pytest.mark.parametrize("data", [[0.5, 1.0], ["a"], [-1, 0], [None], [np.zeros((2, 2), int)]])
def test_what_is_no_position_is_refused(data):
    with pytest.raises(ValueError, match="enumerate"):
        order_of(data)


def test_endless_data_and_strangers_are_refused(monkeypatch):
    monkeypatch.setattr(orders, "MAX_ELEMENTS", 100)
    for data in md.Dataset.range(3).repeat(), itertools.count():
        with pytest.raises(ValueError, match="endless"):
            order_of(data)
    with pytest.raises(ValueError, match="Element 1 of the data is not in the source"):
        order_of("az", source="ab")


def test_the_least_buffer_is_the_first_that_allows_the_order():
    for order in itertools.permutations(range(5)):
        allowing = (b for b in range(1, 6) if all(i < j + b for j, i in enumerate(order)))
        assert least_buffer(np.array(order)) == next(allowing)


def test_a_run_is_the_first_pass_of_the_dataset():
    dataset = md.Dataset.range(200).shuffle(30, seed=5)
    assert run_shuffle(200, 30, seed=5).tolist() == [int(x) for x in dataset]


def test_a_sample_of_every_possible_order_equals_the_law():
    possible = [p for p in itertools.permutations(range(6)) if least_buffer(np.array(p)) <= 3]
    sample = Sample.of(map(list, possible))
    assert (sample.n, sample.buffer_size) == (6, 3)
    for _, measured, exact in sample.positions(4), sample.displacements(), sample.displacements(3):
        assert measured == pytest.approx(exact)
    assert sample.displacements(3).edges.tolist() == [-2, 1, 4, 7]
    assert sample.displacements(3).measured.sum() == pytest.approx(1)
    assert sample.position_of(5) == pytest.approx([0, 0, 0, 1 / 3, 1 / 3, 1 / 3])


def test_an_order_that_loses_or_repeats_has_no_score():
    assert Sample.of([[0, 2, 2]], 3).score() is None
    assert Sample.of([[2, 1, 0]], 2).score() == pytest.approx(2)
    assert str(Sample.of([[2, 1, 0]], 2).faults()) == "1 too early"


def test_analysis_needs_no_matplotlib():
    code = "import sys, minidata.analysis; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_bins_reach_the_laws_late_tail_though_no_element_came_late():
    assert Sample.of([range(1000)], buffer_size=200).displacements().exact.sum() >= 0.99
