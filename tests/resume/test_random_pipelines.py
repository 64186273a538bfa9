"""A new pipeline, given a state, goes on as the first did: for any pipeline, at every position."""

from itertools import islice

import pytest

from minidata.pipeline import seeds
from minidata.runtime import marks
from tests.resume import pipelines
from tests.resume.pipelines import built, through_json

LONGEST = 24
pytestmark = pytest.mark.filterwarnings("ignore:take and skip")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pipelines.write_files(folder := tmp_path_factory.mktemp("files"))
    return folder


@pytest.fixture(autouse=True)
def close_marks(monkeypatch):
    """These passes are short, and would never reach a second mark of `filter`, or a thinning."""
    monkeypatch.setattr(marks, "FILTER_STRIDE", 2)
    monkeypatch.setattr(marks, "MAX_MARKS", 6)


def first_run(dataset):
    """Return a pass's elements, the state before each and after the last, and the next pass."""
    elements, values = iter(dataset), []
    states = [elements.get_state()]
    for value in islice(elements, LONGEST):
        values.append(value)
        states.append(elements.get_state())
    # The next pass is settled only if this one left nothing unread, and it draws no new seed.
    is_open = len(values) == LONGEST or any(w in repr(dataset) for w in ("take", "zip", "inner"))
    return values, states, None if is_open else list(islice(dataset, 8))


def resumed(dataset, state):
    elements = iter(dataset)
    elements.set_state(through_json(state))
    return elements


def check(seed, folder):
    global_seed = 5 if seed % 4 == 0 else None
    with seeds.seeded(global_seed):
        dataset = built(seed, folder)
        if seed % 3 == 0 and dataset.cardinality() != -1:
            list(dataset)  # So that caches are full, and epochs spent.
        values, states, next_pass = first_run(dataset)
    for position, state in enumerate(states):
        where, middle = (seed, position, dataset), min(position + seed % 5, len(values))
        with seeds.seeded(global_seed):
            elements = resumed(again := built(seed, folder), state)
            assert list(islice(elements, middle - position)) == values[position:middle], where
            second_state = elements.get_state()
            assert list(islice(elements, LONGEST - middle)) == values[middle:], where
            assert next_pass is None or list(islice(again, 8)) == next_pass, where
        if position % 3 == 1:  # A resumed pass is saved and resumed in its turn.
            with seeds.seeded(global_seed):
                elements = resumed(built(seed, folder), second_state)
                assert list(islice(elements, LONGEST - middle)) == values[middle:], where


@pytest.mark.parametrize("first", range(0, 40, 20))
def test_a_few(first, folder):
    for seed in range(first, first + 20):
        check(seed, folder)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(100, 500, 100))
def test_many(first, folder):
    for seed in range(first, first + 100):
        check(seed, folder)
