"""What project 1's checks take for the truth is what the library gives, and the law says."""

import random
from collections import Counter

import numpy as np
import pytest

import minidata as md
from minidata.ops.shuffling import shuffle
from minidata.school.checks import chains, shuffle_law
from minidata.school.checks.chance import exact_law
from minidata.school.checks.differences import difference
from tests.school.lessons.designs import designs
from tests.school.lessons.judging import judge_here


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_chains_elements_are_the_librarys(shuffled):
    rng = np.random.default_rng(0)
    for _ in range(300):
        chain = chains.random_chain(rng, shuffled)
        got = list(eval(chains.text(chain), {"Dataset": md.Dataset, "np": np}))
        due = chains.due(chain)
        if shuffled:
            got, due = (sorted(each, key=chains.values) for each in (got, due))
        assert not difference(got, due), chain


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_possible_orders_are_those_of_lesson_07_and_equally_likely(size):
    law = exact_law(lambda rng: tuple(shuffle(range(4), size, rng)))
    assert sorted(law) == list(shuffle_law.possible_orders(4, size))
    assert len(set(law.values())) == 1


def test_swapping_with_any_position_is_found_out():
    rng = random.Random(0)

    def naive():
        order = [0, 1, 2, 3]
        for i in range(4):
            j = rng.randrange(4)
            order[i], order[j] = order[j], order[i]
        return tuple(order)

    counts = shuffle_law.uneven_counts(naive, list(shuffle_law.possible_orders(4, 4)), 2000)
    assert isinstance(counts, Counter) and counts.total() == shuffle_law.CONFIRMING_RUNS


@pytest.mark.parametrize("seed", range(5))
def test_a_failure_is_shown_in_its_shortest_chain(seed):
    [design] = [design for design in designs() if design.name == "batches rows flat"]
    call = judge_here("own_pipelines", design.load(), seed).failures[0].call
    assert call.count(".batch(1)") >= 2 and call.splitlines()[0].count(").") <= 4, call
