"""Lesson 04: an iterator is a position."""

from collections.abc import Iterable, Iterator
from functools import partial
from types import GeneratorType
from typing import Any

from minidata.errors import OutOfRangeError
from minidata.runtime.iteration import Cursor, Pass
from minidata.school.checks.bench import Bench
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
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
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


backwards = Contract(
    "backwards",
    subjects=("Backwards",),
    asks="Write the class `Backwards`, with `__init__` and `__iter__`.",
    hints=(
        "Look at `Doubled`. What does it keep in `self`, and what does it make anew for each pass?",
        "`__init__` only keeps the list. `__iter__` yields its items from the end: `items[-1]` is "
        "the last, and `items[-2]` the one before it.",
        "Write `class Backwards:` with two methods, each with `self` first. In `__iter__`, count "
        "from 1 up to and including the list's length, and yield the item that far from the end.",
    ),
    points=2,
)

LETTERS = 'letters = Backwards(["a", "b", "c"])'


@backwards.add("gives the items from the last to the first")
def goes_backwards(bench: Bench, rng: Rng) -> None:
    bench.begin(LETTERS)
    from_zero = "The first item came first. `items[-0]` is `items[0]`, and the last is `items[-1]`."
    bench.expect("list(letters)", ["c", "b", "a"], (["a", "c", "b"], from_zero))
    for items in [], [0, None, 0], rng.permutation(50)[:7].tolist():
        bench.begin()
        bench.expect(f"list(Backwards({items}))", items[::-1])


@backwards.add("starts a new pass for each loop")
def goes_backwards_again(bench: Bench, rng: Rng) -> None:
    bench.begin(LETTERS, "list(letters)")
    spent = (
        "The first pass used something up. Start from the end in `__iter__`, not in `__init__`, "
        "and take nothing out of the list."
    )
    turned = "Each pass turns the list round again. Read it without changing it."
    bench.expect("list(letters)", ["c", "b", "a"], ([], spent), (["a", "b", "c"], turned))


@backwards.add("gives each pass its own position")
def keeps_passes_apart(bench: Bench, rng: Rng) -> None:
    bench.begin(LETTERS, "one, other = iter(letters), iter(letters)")
    shared = "The two passes share a position. Keep it in a plain variable, not in `self`."
    bench.expect("[next(one), next(other)]", ["c", "c"], (["c", "b"], shared))
    bench.expect("[next(one), next(other)]", ["b", "b"], (["b", "a"], shared))


@backwards.add("leaves the list as it was")
def leaves_the_list(bench: Bench, rng: Rng) -> None:
    bench.begin("items = [1, 2, 3]", "list(Backwards(items))")
    turned = "`items.reverse()` changes the caller's list. Read it from the end instead."
    bench.expect("items", [1, 2, 3], ([3, 2, 1], turned), promise="The list is the caller's.")


numbered = Contract(
    "numbered",
    subjects=("Numbered",),
    asks="Write the class `Numbered`, which keeps a way to start an iterator.",
    hints=(
        "Each call of the function gives one pass. So in which of your two methods must it be "
        "called?",
        "`__init__` keeps the function, without brackets. `__iter__` calls it, with brackets, and "
        "numbers what comes. `enumerate` (lesson 01) counts from 0.",
        "In `__init__`, set `self.start`. In `__iter__`, loop over `enumerate` of what "
        "`self.start` returns, and yield each pair.",
    ),
    points=2,
)

START = 'def start():\n    yield from ["a", "b"]'
NOTING = "def start():\n    for n in range(1000):\n        read.append(n)\n        yield n"
NOT_CALLED = "A function is no iterator. Call it, with brackets, to get one."


@numbered.add("yields each element with its number")
def numbers(bench: Bench, rng: Rng) -> None:
    bench.begin(START)
    slips = [
        ([(1, "a"), (2, "b")], "Count from 0."),
        ([("a", 0), ("b", 1)], "The number comes first in each pair."),
    ]
    with diagnosing(TypeError, "'function' object is not", cause=NOT_CALLED):
        bench.expect("list(Numbered(start))", [(0, "a"), (1, "b")], *slips)
    for items in [], [None, 0, None], rng.permutation(50)[:5].tolist():
        bench.begin(f"def start():\n    return iter({items})")
        bench.expect("list(Numbered(start))", list(enumerate(items)))


@numbered.add("starts a new pass for each loop")
def numbers_again(bench: Bench, rng: Rng) -> None:
    spent = "It kept an iterator, which is now spent. Keep the function, and call it in `__iter__`."
    went_on = "The count went on from the last pass. Keep it in a plain variable, not in `self`."
    bench.begin(START, "numbered = Numbered(start)", "list(numbered)")
    slips = [([], spent), ([(2, "a"), (3, "b")], went_on)]
    bench.expect("list(numbered)", [(0, "a"), (1, "b")], *slips)
    bench.begin(START, "numbered = Numbered(start)", "one, other = iter(numbered), iter(numbered)")
    promise = "Each pass has an iterator and a count of its own, so neither belongs in `self`."
    bench.expect("[next(one), next(other)]", [(0, "a"), (0, "a")], promise=promise)
    bench.expect("list(one)", [(1, "b")], promise=promise)


@numbered.add("reads only what is asked for, and keeps none of it")
def numbers_lazily(bench: Bench, rng: Rng) -> None:
    whole = "All of it was read. Make no list: the data may not fit in memory."
    bench.begin("read = []", NOTING, "numbered = Numbered(start)")
    bench.expect("len(read)", 0, (1000, whole), promise="Only a pass reads anything.")
    bench.run("list(islice(numbered, 2))")
    bench.expect("len(read)", 2, (1000, whole), promise="Read one element for each pair.")
    bench.run("list(islice(numbered, 2))")
    bench.expect("len(read)", 4, promise="Each pass calls the function, and reads afresh.")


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
