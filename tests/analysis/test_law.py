"""The law, against every order that a small buffer can give."""

import functools
import itertools
import math
from decimal import Decimal

import numpy as np
import pytest

from minidata import analysis
from minidata.analysis import law
from minidata.analysis.measures import shuffle_score
from minidata.ops.shuffling import shuffle

SIZES = [(n, size) for n in range(1, 7) for size in range(1, n + 2)]


class Script:
    def __init__(self, draws):
        self.draws = iter(draws)

    def integers(self, n):
        return next(self.draws)


@functools.cache
def every_order(n, size):
    """Run the real shuffle on each possible sequence of draws; all are equally likely."""
    draws = itertools.product(*(range(min(size, n - step)) for step in range(n)))
    return np.array([list(shuffle(range(n), size, Script(one))) for one in draws])


@pytest.mark.parametrize(("n", "size"), SIZES)
def test_the_law_equals_full_enumeration(n, size):
    orders = every_order(n, size)
    table = np.array([(orders == i).mean(axis=0) for i in range(n)])
    late = [np.trace(table, offset) / n for offset in range(1 - n, n)]
    assert law.position_probabilities(n, size) == pytest.approx(table)
    assert np.array([law.position_law(n, size, i) for i in range(n)]) == pytest.approx(table)
    assert law.displacement_probabilities(n, size) == pytest.approx(late)
    assert law.reachable_orders(n, size) == len(set(map(tuple, orders))) == len(orders)
    mean = np.mean([shuffle_score(order) for order in orders])
    assert law.expected_score(n, size) == pytest.approx(mean, abs=1e-12)


@pytest.mark.parametrize("size", [1, 2, 17, 50, 99, 100])
def test_the_summaries_agree_with_the_whole_table(size):
    table = np.array([law.position_law(100, size, i) for i in range(100)])
    edges = np.array([0, 1, 30, 64, 100])
    bands = [slice(*pair) for pair in itertools.pairwise(edges)]
    coarse = np.array([[table[a, b].sum(axis=1).mean() for b in bands] for a in bands])
    assert law.band_probabilities(100, size, edges) == pytest.approx(coarse)
    late = [np.trace(table, offset) / 100 for offset in range(-99, 100)]
    assert law.displacement_probabilities(100, size) == pytest.approx(late)
    centred = np.arange(100) - 49.5
    rho = centred @ table @ centred / (centred @ centred)
    assert law.expected_score(100, size) == pytest.approx(1 - rho, abs=1e-12)


def test_a_billion_elements():
    n = 10**9
    assert law.expected_score(n, n // 10) == pytest.approx(0.052, abs=5e-4)
    # Far from the ends, an element's wait is geometric, with variance B(B - 1).
    assert law.expected_score(n, 1000) == pytest.approx(6 * 1000 * 999 / n**2, rel=1e-4, abs=0)
    size = law.smallest_buffer(n, 0.5)
    assert law.expected_score(n, size - 1) < 0.5 <= law.expected_score(n, size)
    assert law.smallest_buffer(n, 1) == n
    assert law.reachable_orders(n, 1) == 1
    assert law.reachable_orders(n, n) == Decimal("9.90E+8565705522")  # A billion factorial.


@pytest.mark.parametrize("size", [3, 20, 21, 1000])
def test_a_huge_count_has_three_right_digits(size):
    exact = Decimal(math.factorial(size) * size ** (9000 - size))
    assert law.reachable_orders(9000, size) == Decimal(f"{exact:.2e}")


@pytest.mark.parametrize("score", [-1, 0, 0.01, 0.3, 0.99, 1])
def test_the_smallest_buffer_is_the_first_that_reaches_the_score(score):
    first = next(size for size in range(1, 41) if law.expected_score(40, size) >= score)
    assert law.smallest_buffer(40, score) == first


def test_no_elements():
    assert law.position_probabilities(0, 3).shape == (0, 0)
    assert law.displacement_probabilities(0, 3).size == 0
    assert law.reachable_orders(0, 3) == law.smallest_buffer(0, 0) == 1
    assert law.expected_score(0, 3) == 0


def test_numpy_integers_do_not_overflow():
    assert law.expected_score(np.int32(10**9), np.int32(10**8)) == law.expected_score(10**9, 10**8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: law.expected_score(10, 0), "buffer_size must be at least 1, not 0"),
        (lambda: law.reachable_orders(-1, 2), "n must be at least 0, not -1"),
        (lambda: law.position_probabilities(2.5, 2), "n must be an integer, not 2.5"),
        (lambda: law.smallest_buffer(10, 1.5), "the most is 1"),
        (lambda: law.smallest_buffer(10, math.nan), "No buffer reaches"),
        (lambda: law.smallest_buffer(1, 0.5), "the most is 0"),
    ],
)
def test_impossible_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()


@pytest.mark.parametrize(("n", "size"), [(2, 2), (5, 2), (6, 3), (7, 4), (6, 6)])
def test_the_spread_is_that_of_all_the_orders_that_can_come_out(n, size):
    orders = np.array(list(itertools.permutations(range(n))))
    moves = (orders - np.arange(n))[(orders - np.arange(n)).max(axis=1) < size]
    scores = 6 * (moves**2).sum(axis=1) / (n**3 - n)
    assert analysis.score_spread(n, size) == pytest.approx(scores.std())


def test_about_19_runs_in_20_fall_in_the_band():
    orders = analysis.Sample.run(100, 30, runs=1000).orders
    gaps = [analysis.shuffle_score(order) - analysis.expected_score(100, 30) for order in orders]
    assert 0.93 < np.mean(np.abs(gaps) < 2 * analysis.score_spread(100, 30)) < 0.98
