"""Lesson 04: an iterator is a position."""

from collections.abc import Iterator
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
from minidata.school.checks.showing import Words, show, shown_as
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.tf1.iterators import OneShotIterator

TITLE = "Iterators"


def _shown(cursor: Cursor) -> Cursor:
    """Have the next report show a cursor as it stands now."""
    return shown_as(f"Cursor({show(cursor.items)}, position={cursor.position})", cursor)


def _pass_over(values: list[Any], elements: Pass) -> Pass:
    """Have the next report show a pass as a new one over the values that it has left."""
    return shown_as(f"Pass({show(values)})", elements)


def _one_shot(dataset: Any) -> OneShotIterator:
    return shown_as(f"OneShotIterator({show(dataset)})", OneShotIterator(dataset))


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

TOO_SOON = "It stopped, but an item was left. The last one is at `len(self.items) - 1`."
NO_SELF = "An attribute is reached through `self`. Write `self.items` and `self.position`."


@advance_checks.add("returns the item at the position, and moves on by one")
@diagnosing(NameError, "'items'", "'position'", cause=NO_SELF)
@diagnosing(StopIteration, cause=TOO_SOON)
def advances(advance: Answer, rng: Rng) -> None:
    for items, start in (list("abc"), 0), ((10 + rng.permutation(50)[:9]).tolist(), 4):
        cursor = Cursor(list(items), start)
        for position in range(start, len(items)):
            late = "That is the next item. Take the item before you move on."
            expect(
                _one(advance(_shown(cursor))),
                items[position],
                *((item, late) for item in items[position + 1 : position + 2]),
                (None, "Is a `return` missing?"),
                *((n, "That is a position. Return the item.") for n in (position, position + 1)),
                promise="Return the item that is at `self.position` when the call begins.",
            )
            promise = "The list was changed, and other cursors share it. Change only the position."
            expect(cursor.items, items, of="`self.items` after the call", promise=promise)
            stayed = "It did not move. Assign the new position to it, before the `return`."
            expect(
                cursor.position,
                position + 1,
                (position, stayed),
                of="`self.position` after the call",
                promise="Each call adds exactly 1 to it.",
            )


@advance_checks.add("raises StopIteration at the end, every time")
@diagnosing(
    IndexError,
    cause="No item is at `len(self.items)`. The position must still be below that, just "
    "before you index.",
)
def stops(advance: Answer, rng: Rng) -> None:
    for cursor in Cursor(["a", "b"], 2), Cursor([]):
        end = cursor.position
        for _ in range(3):
            cause = (
                "No item is left, so `StopIteration` must come out. An error comes out with "
                "`raise`, not with `return`."
            )
            expect_raises(StopIteration, partial(advance, _shown(cursor)), cause=cause)
            promise = "At the end it must stay where it is."
            expect(cursor.position, end, of="`self.position` after the call", promise=promise)


@advance_checks.add("returns any item, and keeps two cursors apart")
@diagnosing(StopIteration, cause="It stopped, but an item was left. An item may be `None` or 0.")
def advances_over_anything(advance: Answer, rng: Rng) -> None:
    items = awkward_elements()
    cursors = Cursor(items), Cursor(items)
    for item in list(items):
        for cursor in cursors:
            promise = "An item may be any value, and each cursor has its own position."
            expect(advance(_shown(cursor)), item, promise=promise)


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
    empty = (
        "The second pass is empty. Start from the end in `__iter__`, not in `__init__`, and take "
        "nothing out of the list."
    )
    turned = "Each pass reverses the list again. Read it without changing it."
    bench.expect("list(letters)", ["c", "b", "a"], ([], empty), (["a", "b", "c"], turned))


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
        "`__init__` keeps the function, without `()`. `__iter__` calls it, with `()`, and "
        "numbers what comes. `enumerate` (lesson 01) counts from 0.",
        "In `__init__`, set `self.start`. In `__iter__`, loop over `enumerate` of what "
        "`self.start` returns, and yield each pair.",
    ),
    points=2,
)

START = 'def start():\n    yield from ["a", "b"]'
NOTING = "def start():\n    for n in range(1000):\n        read.append(n)\n        yield n"
NOT_CALLED = "A function is not an iterator. Call it, with parentheses, to get one."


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
    empty = "It kept an iterator, now exhausted. Keep the function, and call it in `__iter__`."
    went_on = "The count went on from the last pass. Keep it in a plain variable, not in `self`."
    bench.begin(START, "numbered = Numbered(start)", "list(numbered)")
    slips = [([], empty), ([(2, "a"), (3, "b")], went_on)]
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
    bench.expect("len(read)", 4, promise="Each pass calls the function, and reads again.")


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


NO_ATTRIBUTE = "`self` is itself the iterator, and you need no attribute of it. Call `next(self)`."
NOT_THE_END = "It raised `OutOfRangeError`, but an element was left."


@next_checks.add("returns one element a call")
@diagnosing(AttributeError, "'Pass' object has no attribute", cause=NO_ATTRIBUTE)
@diagnosing(OutOfRangeError, cause=f"{NOT_THE_END} Raise it only after a `StopIteration`.")
def gets_each(get_next: Answer, rng: Rng) -> None:
    values = [7, 8, *rng.integers(10, 99, size=3).tolist()]
    source = CountingSource(values)
    elements = Pass(source)
    for done, value in enumerate(values):
        twice = "That is the second element. Call `next(self)` once, and keep what it gives."
        expect(
            _one(get_next(_pass_over(values[done:], elements))),
            value,
            (None, "Is a `return` missing?"),
            *((second, twice) for second in values[done + 1 : done + 2]),
            promise="Return what `next(self)` gives.",
        )
        of = "the number of elements that this call read"
        expect(source.pulled - done, 1, of=of, promise="Each call reads exactly one.")


@next_checks.add("raises OutOfRangeError at the end, every time")
@diagnosing(StopIteration, cause="`StopIteration` came out. Catch it, and raise `OutOfRangeError`.")
def runs_out(get_next: Answer, rng: Rng) -> None:
    for elements in Pass([]), Pass([7]):
        list(elements)
        for _ in range(3):
            cause = (
                "The pass is exhausted, so `OutOfRangeError` must come out. An error comes "
                "out with `raise`, not with `return`."
            )
            expect_raises(OutOfRangeError, partial(get_next, _pass_over([], elements)), cause=cause)


@next_checks.add("returns any element")
@diagnosing(OutOfRangeError, cause=f"{NOT_THE_END} An element may be `None` or 0.")
def gets_anything(get_next: Answer, rng: Rng) -> None:
    values = awkward_elements()
    elements = Pass(values)
    for done, value in enumerate(values):
        got = get_next(_pass_over(values[done:], elements))
        expect(got, value, promise="Return the element, whatever it is.")


@next_checks.add("lets other errors through")
def hides_no_error(get_next: Answer, rng: Rng) -> None:
    elements = shown_as("Pass(map(int, ['damaged']))", Pass(map(int, ["damaged"])))
    cause = "The data raised a `ValueError`, and it did not come out. Catch only `StopIteration`."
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
        fail("The first call gave `None`. Start the pass, and then `return` it.", got=None)
    if not isinstance(result, Iterator):
        cause = "That is not an iterator. Return the pass itself: what `iter(self.dataset)` gives."
        fail(cause, expected=Words("an iterator"), got=result)
    return result


@start_checks.add("starts a pass, and keeps it in self.elements")
@diagnosing(NameError, "'elements'", "'dataset'", cause="An attribute is reached through `self`.")
def starts(start_once: Answer, rng: Rng) -> None:
    values = rng.integers(99, size=3).tolist()
    iterator = _one_shot(list(values))
    result = _a_pass(start_once(iterator))
    if iterator.elements is not result:
        if iterator.elements is None:
            cause = "`self.elements` is still `None` after the call. Store the pass there."
        else:
            cause = "It stored one object in `self.elements`, and returned another one."
        fail(cause, expected=Words("the pass that is in self.elements"), got=result)
    expect(drain(result), values, promise="The pass must still have all its elements.")


@start_checks.add("returns the same pass every time, even when it is exhausted")
def starts_only_once(start_once: Answer, rng: Rng) -> None:
    for values in [7, 8], []:
        iterator = _one_shot(source := CountingSource(values))
        result = _a_pass(start_once(iterator))
        for call in range(2, 6):
            first(result, 1)
            again, due = start_once(iterator), Words("the pass that call 1 returned")
            this = f"Call {call} on the same iterator"
            if again is None:
                fail(f"{this} gave `None`. Is `return` inside the `if`?", expected=due, got=None)
            if source.passes > 1:
                cause = f"{this} began again. Start a pass only if `self.elements` is `None`."
                fail(cause, expected=due, got=Words("a new pass"))
            if again is not result or source.passes != 1:
                fail(f"{this} returned something else.", expected=due, got=again)


@start_checks.add("reads no element, and gives each iterator its own pass")
def starts_lazily(start_once: Answer, rng: Rng) -> None:
    source = CountingSource([7, 8, 9])
    passes = [start_once(_one_shot(source)) for _ in range(2)]
    of = "the number of elements that were read by starting two iterators"
    expect(source.pulled, 0, of=of, promise="`iter` alone reads none.")
    of = "the first element of each of two iterators over this dataset"
    promise = "Each must begin at the start."
    expect([first(elements, 1) for elements in passes], [[7], [7]], of=of, promise=promise)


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
        "[12, 10, 12]": "The calls in the list run one after another, and each moves its iterator.",
        "[11, 10, 13]": "`a` and `c` are one iterator, so a call by either name moves both.",
        "[10, 10, 10]": "`get_next` does not start again. An iterator keeps its position.",
        "[2, 0, 3]": "Those are positions. The first element of this dataset is 10.",
        "[13, 11, 14]": "The first call of `get_next` returns the first element, which is 10.",
    },
)
