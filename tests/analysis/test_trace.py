import itertools

import numpy as np
import pytest

from minidata.analysis.runs import run_shuffle
from minidata.analysis.trace import trace_order, trace_shuffle
from tests.school.lessons.samples import answers_to

answers = answers_to("07_shuffle")


def test_the_trace_shows_what_the_shuffle_really_held():
    held = []

    def telling(elements, size, rng):
        buffer = []
        for element in itertools.chain(elements, [None] * (size - 1)):
            buffer += [element] * (element is not None)
            if len(buffer) == size or element is None:
                held.append(set(buffer))
                yield buffer.pop(rng.integers(len(buffer)))

    steps = trace_shuffle(12, 4, shuffle=telling)
    assert [set(step.slots) - {None} for step in steps] == [*held, set()]


def test_an_element_keeps_its_slot_and_the_newcomer_takes_the_free_one():
    steps = trace_shuffle(10, 3, seed=42)
    assert [step.slots for step in steps[:4]] == [(0, 1, 2), (3, 1, 2), (4, 1, 2), (5, 1, 2)]
    assert [step.read for step in steps] == [3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10]
    assert trace_order(np.array(steps[-1].before), 3) == steps


@pytest.mark.parametrize(
    "answer", [None, answers.replaces_the_slot, answers.DrawsAhead, answers.draws_until_it_fits]
)
def test_a_right_shuffle_shows_no_fault(answer):
    for n, size, seed in itertools.product([1, 4, 12], [1, 4, 20], range(3)):
        assert not any(step.fault for step in trace_shuffle(n, size, seed, answer))


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (answers.never_drains, "3 of 20 never came out"),
        (answers.samples_with_replacement, "has come out before"),
        (answers.reads_everything, "it holds 20, not 4"),
        (answers.holds_one_too_many, "too early for a buffer of 4"),
        (lambda elements, size, rng: [7], "7 has not been read"),
    ],
)
def test_a_wrong_shuffle_shows_its_fault(answer, fault):
    assert any(fault in step.fault for step in trace_shuffle(20, 4, shuffle=answer))


@pytest.mark.parametrize(
    ("output", "message"),
    [
        (None, "returned None"),
        ([[0, 1]], r"yielded \[0, 1\], which is not an input"),
        ([5], "yielded 5, which is not an input"),
        (itertools.repeat(0), "Does it ever end"),
    ],
)
def test_nonsense_is_named(output, message):
    with pytest.raises((TypeError, ValueError), match=message):
        run_shuffle(5, 2, shuffle=lambda *_: output)
