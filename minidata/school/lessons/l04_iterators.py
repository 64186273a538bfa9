"""Lesson 04: an iterator is a position."""

from collections.abc import Iterable, Iterator
from functools import partial
from types import GeneratorType
from typing import Any

from minidata.errors import OutOfRangeError
from minidata.runtime.iteration import Cursor, Pass
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
)
from minidata.school.checks.probes import CountingSource, awkward_elements
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.tf1.iterators import OneShotIterator

TITLE = "Iterators"


class _Cursor(Cursor):
    def __repr__(self) -> str:
        return f"<a cursor at position {self.position} of {show(self.items)}>"


class _Pass(Pass):
    def __init__(self, elements: Iterable[Any], text: str = "") -> None:
        super().__init__(elements)
        self._text = text or show(elements)

    def __repr__(self) -> str:
        return f"<a pass over {self._text}>"


class _OneShot(OneShotIterator):
    def __repr__(self) -> str:
        state = "not started" if self.elements is None else "started"
        return f"<a one-shot iterator over {show(self.dataset)}, {state}>"


def _one(result: Any) -> Any:
    if isinstance(result, GeneratorType):
        fail("Use `return`, not `yield`: each call gives back one element.", got=result)
    return result


advance_checks = Checks(
    Cursor.advance,
    may_return_none=True,
    hints=(
        "Look at `Countdown.__next__`. What does it test first, and what does it change before it "
        "returns?",
        "Nothing after a `return` runs. So put the item in a variable, then add 1 to "
        "`self.position`, and only then return it.",
        "Keep `self.items[self.position]` in a variable, add 1 to `self.position`, and return the "
        "item.",
    ),
)

TOO_SOON = "An item was still left. The last one is at position `len(self.items) - 1`."


@advance_checks.add("returns the item at the position, and moves on by one")
@diagnosing(
    NameError, "'items'", "'position'", cause="Reach an attribute through `self`: `self.items`."
)
@diagnosing(StopIteration, cause=TOO_SOON)
def advances(advance: Answer, rng: Rng) -> None:
    for items, start in (list("abc"), 0), (rng.permutation(50)[:9].tolist(), 4):
        cursor = _Cursor(list(items))
        cursor.position = start
        for position in range(start, len(items)):
            cause = "Take the item at `self.position` before you move on, and return it."
            expect(_one(advance(cursor)), equals=items[position], cause=cause)
            cause = "The list was changed, and other cursors share it. Move only the position."
            expect(cursor.items, equals=items, cause=cause)
            cause = "That is `self.position` afterwards. Add 1 to it, before the `return`."
            expect(cursor.position, equals=position + 1, cause=cause)


@advance_checks.add("raises StopIteration at the end, every time")
@diagnosing(IndexError, cause="No item is at `len(self.items)`. Test for the end before you index.")
def stops(advance: Answer, rng: Rng) -> None:
    for cursor in _Cursor(["a", "b"]), _Cursor([]):
        cursor.position = end = len(cursor.items)
        for _ in range(3):
            cause = "No item is left. Say so with `raise`, not with `return`."
            expect_raises(StopIteration, partial(advance, cursor), cause=cause)
            cause = "That is `self.position` afterwards. At the end it must stay where it is."
            expect(cursor.position, equals=end, cause=cause)


@advance_checks.add("returns any item, and keeps two cursors apart")
@diagnosing(StopIteration, cause="An item may be `None` or 0. Only the position tells the end.")
def advances_over_anything(advance: Answer, rng: Rng) -> None:
    items = awkward_elements()
    cursors = _Cursor(items), _Cursor(items)
    for item in list(items):
        for cursor in cursors:
            cause = "Each cursor has its own position. Keep it in `self`, and nowhere else."
            expect(advance(cursor), equals=item, cause=cause)


next_checks = Checks(
    Pass.get_next,
    may_return_none=True,
    hints=(
        "`next(self)` does nearly all of it. What does it do at the end, and how did `by_hand` "
        "notice that?",
        "Call `next(self)` inside a `try`. Catch only `StopIteration`, and raise the other error "
        "in its place.",
        "Under `try`, return `next(self)`. Under `except StopIteration`, raise `OutOfRangeError` "
        "with a short message.",
    ),
)


@next_checks.add("returns one element a call")
@diagnosing(AttributeError, cause="`self` is itself the iterator. Call `next(self)`.")
def gets_each(get_next: Answer, rng: Rng) -> None:
    values = [7, 8, *rng.integers(10, 99, size=3).tolist()]
    source = CountingSource(values)
    elements = _Pass(source, show(values))
    for count, value in enumerate(values, start=1):
        cause = f"This was call {count}. Call `next(self)` once, and return what it gives."
        expect(_one(get_next(elements)), equals=value, cause=cause)
        cause = f"That many elements had been read after call {count}. Do not read ahead."
        expect(source.pulled, equals=count, cause=cause)


@next_checks.add("raises OutOfRangeError at the end, every time")
@diagnosing(StopIteration, cause="`StopIteration` got out. Catch it, and raise `OutOfRangeError`.")
def runs_out(get_next: Answer, rng: Rng) -> None:
    for elements in _Pass([7], "[7], read to its end"), _Pass([]):
        list(elements)
        for _ in range(3):
            cause = "The pass is spent. Say so with `raise`, not with `return` or `print`."
            expect_raises(OutOfRangeError, partial(get_next, elements), cause=cause)


@next_checks.add("returns any element")
@diagnosing(OutOfRangeError, cause="An element may be `None` or 0. Only `StopIteration` ends it.")
def gets_anything(get_next: Answer, rng: Rng) -> None:
    values = awkward_elements()
    elements = _Pass(values)
    for value in values:
        expect(get_next(elements), equals=value, cause="Return the element, whatever it is.")


@next_checks.add("lets other errors through")
def hides_no_error(get_next: Answer, rng: Rng) -> None:
    elements = _Pass(map(int, ["damaged"]), "data that raises ValueError")
    cause = "Damaged data must not look like the end of the data. Catch only `StopIteration`."
    with diagnosing(OutOfRangeError, cause=cause):
        expect_raises(ValueError, lambda: get_next(elements), cause=cause)


start_checks = Checks(
    OneShotIterator.start_once,
    may_return_none=True,
    hints=(
        "The first call and the later calls must do different things. How can the method tell "
        "which this is?",
        "`self.elements is None` only until the pass has started. A plain variable is forgotten "
        "when the method returns; an attribute of `self` is not.",
        "If `self.elements` is `None`, set it to `iter` of `self.dataset`. Then, in either case, "
        "return `self.elements`.",
    ),
)


def _a_pass(result: Any) -> Any:
    if result is None:
        fail("This call gave nothing back. Is `return` missing, or inside the `if`?", got=None)
    if not isinstance(result, Iterator):
        cause = "Return the pass itself: what `iter(self.dataset)` gives."
        fail(cause, expected=Words("an iterator"), got=result)
    return result


@start_checks.add("starts a pass, and keeps it in self.elements")
def starts(start_once: Answer, rng: Rng) -> None:
    values = rng.integers(99, size=3).tolist()
    iterator = _OneShot(list(values))
    result = _a_pass(start_once(iterator))
    if iterator.elements is not result:
        cause = "That is `self.elements` afterwards. Store the pass there, and `return` that one."
        fail(cause, expected=Words("the pass that you returned"), got=iterator.elements)
    expect(drain(result), equals=values, cause="The pass must still have all its elements.")


@start_checks.add("returns the same pass every time, even when it is spent")
def starts_only_once(start_once: Answer, rng: Rng) -> None:
    for values in [7, 8], []:
        iterator = _OneShot(source := CountingSource(values))
        result = _a_pass(start_once(iterator))
        for _ in range(4):
            first(result, 1)
            if _a_pass(start_once(iterator)) is not result or source.passes != 1:
                cause = "A later call began again. Start a pass only if `self.elements` is `None`."
                fail(cause, expected=Words("the same pass"), got=Words("a new pass"))


@start_checks.add("reads no element, and gives each iterator its own pass")
def starts_lazily(start_once: Answer, rng: Rng) -> None:
    source = CountingSource([7, 8, 9])
    passes = [start_once(_OneShot(source)) for _ in range(2)]
    expect(source.pulled, equals=0, cause="That many elements were read. `iter` alone reads none.")
    cause = "Two iterators over one dataset must each begin at its start."
    expect([first(elements, 1) for elements in passes], equals=[[7], [7]], cause=cause)


three_readers = Question(
    "three_readers",
    digest="32c417b2dd5c1b24",
    form="a list of three numbers",
    hints=(
        "How many positions are there? Each `make_one_shot_iterator()` makes one, and `=` none.",
        "`a` and `c` are two names for one iterator. `b` is another, and has not moved yet.",
    ),
    mistakes={
        "[12, 10, 10]": "`c = a` makes no new iterator. It is a second name for the same one.",
        "[11, 10, 11]": "`c = a` copies nothing. A call by either name moves the one position.",
        "[11, 10, 12]": "`c` is `a`, so `c.get_next()` has moved `a` too.",
        "[12, 13, 14]": "`b` has a position of its own, and has not moved yet.",
        "[12, 10, 12]": "The list's first call moves `a`, and so `c`, once more.",
    },
)
