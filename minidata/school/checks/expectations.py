"""What a property says to an answer: what was due, what came, and the likely cause."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NoReturn, TypeAlias, TypeVar

import numpy as np

from minidata.school.checks.differences import difference
from minidata.school.checks.showing import Words, show
from minidata.wording import error_text

E = TypeVar("E", bound=BaseException)
ErrorKinds: TypeAlias = type[Exception] | tuple[type[Exception], ...]  # As `except` takes them.
Slip: TypeAlias = tuple[Any, str]  # What a known wrong answer gives, and its cause.
UNSET: Any = object()
NO_RETURN = "Is a `return` missing, or inside a loop or an `if` that this input does not enter?"


class Failure(BaseException):
    """A property does not hold. Not an `Exception`, so that an answer does not swallow it."""

    def __init__(self, cause: str, expected: str = "", got: str = "") -> None:
        super().__init__(cause)
        self.cause, self.expected, self.got = cause, expected, got


class Endless(Failure):
    """The answer would not have ended by itself, so it is not safe to plug in."""


def fail(cause: str, *, expected: Any = UNSET, got: Any = UNSET) -> NoReturn:
    """End the property. `cause` says what is wrong and where to look."""
    raise Failure(cause, *("" if value is UNSET else show(value) for value in (expected, got)))


def expect(
    got: Any,
    equals: Any = UNSET,
    *slips: Slip,
    at_most: Any = UNSET,
    at_least: Any = UNSET,
    near: Any = UNSET,
    within: float = 1e-6,
    promise: str = "",
    of: str = "",
    cause: str = "",
) -> None:
    """Fail unless `got` is the `same` as `equals`, inside the bounds, or `near` a number.

    The report describes the difference. It names a cause only if `got` is what one of the `slips`
    gives, and else adds the `promise`: a rule that is true whatever the answer looks like.
    Where `got` is not the result but a fact about it, `of` says which, as in "the number of calls".
    A `cause` is printed whatever happened. It serves checks that were written for 0.1.0.
    """
    if equals is at_most is at_least is near is UNSET:
        raise TypeError("expect needs something to compare with")

    def differs(expected: Any, description: str = "") -> NoReturn:
        known = (why for wrong, why in slips if same(got, wrong))
        words = [f"This is {of}." if of else description, next(known, cause or as_rule(promise))]
        fail(" ".join(filter(None, words)) or "That is not it.", expected=expected, got=got)

    if equals is not UNSET and not same(got, equals):
        differs(equals, difference(got, equals, exact=True))
    if at_most is not UNSET and not got <= at_most:
        differs(Words(f"at most {show(at_most)}"))
    if at_least is not UNSET and not got >= at_least:
        differs(Words(f"at least {show(at_least)}"))
    if near is not UNSET and not (
        np.shape(got) == np.shape(near) and np.allclose(got, near, rtol=0, atol=within)
    ):
        differs(near)


def as_rule(promise: str) -> str:
    """Mark a promise, so that nobody takes it for a finding about their code."""
    return promise and f"The rule: {promise}"


def expect_raises(kind: type[E], action: Callable[[], Any], *, cause: str) -> E:
    """Fail unless `action()` raises `kind`, and return the error.

    An error of another kind is reported with the learner's line, as anywhere else.
    """
    try:
        result = action()
    except kind as error:
        if isinstance(error, NotImplementedError):
            raise
        return error
    fail(cause, expected=Words(kind.__name__), got=Words(f"no error, but {show(result)}"))


def iterator(result: Any) -> Iterator[Any]:
    """Return what an answer gave, having made sure that it is a generator or other iterator."""
    if not isinstance(result, Iterator):
        fail(
            f"It returned a `{type(result).__name__}`. Hand the elements out one at a time, with "
            "`yield`; do not `return` them.",
            expected=Words("a generator or another iterator"),
            got=result,
        )
    return result


def first(result: Any, count: int) -> list[Any]:
    """Pull up to `count` elements, and no more, from an answer's iterator."""
    return list(islice(iterator(result), count))


def drain(result: Any, limit: int = 10_000) -> list[Any]:
    """Pull all the elements from an answer's iterator, which must end within `limit`."""
    elements = first(result, limit + 1)
    if len(elements) > limit:
        raise Endless(
            "The output never ends. What is meant to end it, and does that ever happen?",
            got=f"over {limit:,} elements, starting {show(elements[:6])}",
        )
    return elements


def same(got: Any, due: Any) -> bool:
    """Compare structure and values and, where a NumPy value is due, dtype and shape.

    A scalar and a 0-d array are alike, and a NumPy number will do for a Python one.

    >>> same([np.int64(1)], [1]), same((1,), [1]), same(np.int32(1), np.int64(1))
    (True, False, False)
    """
    if got is due:
        return True
    if isinstance(due, np.ndarray | np.generic):
        if isinstance(got, bytes) and due.dtype == object:
            got = np.array(got, dtype=object)
        if not isinstance(got, np.ndarray | np.generic):
            return False
        if (got.dtype, got.shape) != (due.dtype, due.shape):
            return False
        return bool(np.array_equal(got, due, equal_nan=due.dtype.kind == "f"))
    if isinstance(due, dict):
        same_keys = isinstance(got, dict) and got.keys() == due.keys()
        return same_keys and all(same(got[key], due[key]) for key in due)
    if isinstance(due, list | tuple):
        return type(got) is type(due) and len(got) == len(due) and all(map(same, got, due))
    if isinstance(got, np.ndarray | np.generic):
        return got.ndim == 0 and same(got.item(), due)
    if isinstance(due, int | bytes) and type(got) is not type(due):
        return False  # Python calls 1, 1.0 and True equal, and bytes and bytearray.
    return bool(got == due)


@contextlib.contextmanager
def diagnosing(kind: ErrorKinds, *phrases: str, cause: str) -> Iterator[None]:
    """Give a cause to a well-known error: one of this kind, with any of `phrases` if there are any.

    It also decorates a property.
    """
    try:
        yield
    except kind as error:
        if phrases and not any(phrase in str(error) for phrase in phrases):
            raise
        fail(cause, got=Words(error_text(error)))
