"""An error is explained by what it and its frames say, and a difference by the two values."""

import numpy as np
import pytest

from minidata import given, tutor
from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import Failure, expect
from minidata.school.checks.showing import show
from minidata.school.judge.diagnosis import cause_of, values_at
from tests.school.lessons.designs import run


@pytest.mark.parametrize(
    "body, says, values",
    [
        ("return given.masked_crc(x)", "Your line called `masked_crc(3)`", "x = 3"),
        ("return given.encode_varint([x])", "Your line called `encode_varint([3])`", "x = 3"),
        ("raise ValueError(x)", "your own `raise`", "x = 3"),
        ("y = [x].sort(); return y[0]", "is `None`", "x = 3; y = None"),
        ("return tuple([1])[x,]", "here it is a `tuple`", "x = 3"),
        ("return [y for y in x]", "a single `int`", "x = 3"),
        ("return len(tutor.stream([x]))", "which has no `len`", "x = 3"),
        ("return range(x / 2)", "`//` an integer", "x = 3"),
        ("return given.to_tensor(object)", "Your line called `to_tensor(object)`", ""),
        ("d = {x: 1}\n    for a, b in d: pass", "loop over `d.items()`", "d = {3: 1}"),
        ("return g(x)\ndef g(y): return y[0]", "Your `f` called it as `g(3)`", "y = 3"),
        ("return g(x)\ndef g(y): y += 1; y[0]", "called it as `g(...)`", "y = 4"),
        ("return z", "Nothing is called `z`", ""),
    ],
)
def test_an_error_is_explained(body, says, values):
    answer = run(f"from minidata import given, tutor\ndef f(x):\n    {body}")["f"]
    with pytest.raises(Exception) as raised:
        answer(3)
    assert says in cause_of(raised.value, "f")
    assert values_at(raised.value) == values


@pytest.mark.parametrize(
    "got, due, says",
    [
        (
            np.array([1], object),
            np.array([1]),
            "the right values, with the dtype object, not int64",
        ),
        (np.array([1, 5]), np.array([1, 2]), "The first is at [1]: 5, where 2 is expected"),
        (b"\x01", b"\x01\x02", "only the first 1 of 2 bytes"),
        (b"\x02\x01", b"\x01\x02", "backwards"),
        ([b"abc"], [b"x"], "The value at `[0]` has 3 bytes, not 1."),
        (b"ab", b"ac", "The result first differs at byte 1"),
        ([], [0], "It has no elements."),
        ([].copy, [], "the function `copy` itself"),
        ([1, 0], [0, 1], "in another order"),
        ((1, 2), tutor.Pair(1, 2), "a tuple, where a namedtuple `Pair` is expected"),
        (1.0, 1, "a float, where an integer is expected"),
    ],
)
def test_a_difference_is_described(got, due, says):
    assert says in difference(got, due, exact=True)


def test_a_cause_is_named_only_for_the_result_of_its_slip():
    for got, is_named in ([1], True), ([7], False):
        with pytest.raises(Failure) as raised:
            expect(got, [1, 2], ([1], "The slip."), promise="Keep all.")
        assert raised.value.cause.endswith("The slip." if is_named else " The rule: Keep all.")


@pytest.mark.parametrize(
    "value",
    [
        np.arange(60, dtype=np.uint8).reshape(3, 20),
        np.array([b"a\0"], object),
        np.zeros((0, 2), np.float32),
        np.array([0.1], np.float32),
        {"a": tutor.Pair(np.int32(1), [given.float32.type(0.5)])},
    ],
    ids=show,
)
def test_what_is_shown_can_be_pasted(value):
    assert not difference(eval(show(value)), value, exact=True)
