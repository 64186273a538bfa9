"""The slots behind `@exercise`."""

import pytest

from minidata import exercise


@pytest.mark.parametrize("codes", [{}, {"skip": min}, {"skip": min, "shard": max}])
def test_a_swap_leaves_every_slot_as_it_was(codes):
    exercise.plug("skip", abs)
    with exercise.swapped(codes):
        assert exercise.answers() == {"skip": abs} | codes
    assert exercise.answers() == {"skip": abs}
