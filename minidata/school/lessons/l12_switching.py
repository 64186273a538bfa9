"""Lesson 12: placeholders, and the iterators that are initialised, switched and fed."""

from collections.abc import Iterator
from typing import Any
from unittest import mock

import numpy as np

from minidata.elements.structure import map_structure
from minidata.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    OutOfRangeError,
)
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import NO_RETURN, Slip, diagnosing, drain, expect, fail
from minidata.school.checks.scripts import lesson_names, script
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.tf1 import iterators
from minidata.tf1.placeholders import Placeholder

TITLE = "Switching"

SWITCH = "iterator = md.Iterator.from_structure(md.int64, [])"
FEEDABLE = (
    "handle = md.placeholder(md.string, [])",
    "feedable = md.Iterator.from_string_handle(handle, md.int64, [])",
)
# Datasets that are not of int64 scalars, and what `check_fits` raises for each.
MISFITS = {
    "md.Dataset.from_tensors(0.5)": "TypeError",
    "md.Dataset.range(4).batch(2)": "TypeError",
    "md.Dataset.range(4).map(lambda x: (x, x))": "ValueError",
}

feed_checks = Checks(
    Placeholder.read_feed,
    hints=(
        "`self` is the placeholder, and it is also the key. The key is there: what can still be "
        "wrong with its value?",
        "Convert before you look at the shape, since a plain list has none.",
        "Convert `feed_dict[self]` with `to_tensor(..., self.dtype)`. If `shapes_agree` gives "
        "False, raise `ValueError`. Return the tensor.",
    ),
)


@feed_checks.add("returns its own value, as a tensor of its dtype")
def converts(read_feed: Answer, rng: Rng) -> None:
    numbers = rng.integers(100, size=3).tolist()
    promise = "Look up `self`, and convert its value with `to_tensor(value, self.dtype)`."
    for dtype, value in ("float32", 2), ("int64", numbers), ("uint8", 0), ("float64", 0.1):
        z, due = f"z = md.placeholder('{dtype}', {list(np.shape(value))})", np.array(value, dtype)
        for feed in f"z: {value}", f"other: 101, z: {value}", f"z: {value}, other: 101":
            bench = script(read_feed, z, f"other = md.placeholder('{dtype}')")
            others = np.array(101, dtype), "That is the value of `other`. Look up `self`."
            expect(bench.value(f"read_feed(z, {{{feed}}})"), due[()], others, promise=promise)
        bench = script(read_feed, z, f"tensor = np.array({value}, '{dtype}')")
        expect(bench.value("read_feed(z, {z: tensor})"), due[()], promise=promise)
    for text in "a.csv", "":
        bench = script(read_feed, "name = md.placeholder(md.string, [])")
        expect(bench.value(f"read_feed(name, {{name: {text!r}}})"), text.encode(), promise=promise)


@feed_checks.add("raises InvalidArgumentError when it is not fed")
def needs_a_value(read_feed: Answer, rng: Rng) -> None:
    for feed in "{}", "{md.placeholder(md.float32, []): 1.0}":
        bench = script(read_feed, "z = md.placeholder(md.float32, [])")
        cause = "`z` is not a key of this feed, so there is no value to return."
        bench.raises(f"read_feed(z, {feed})", "InvalidArgumentError", cause)


@feed_checks.add("takes exactly the shapes that agree with its own")
def checks_the_shape(read_feed: Answer, rng: Rng) -> None:
    n = int(rng.integers(3, 9))
    for declared, fed in ([], [2]), ([2], [3]), ([2], []), ([None, 2], [n, 3]), ([None], [n, 1]):
        bench = script(read_feed, f"z = md.placeholder(md.int32, {declared})")
        cause = "The value has another shape than the placeholder. `shapes_agree` tests that."
        bench.raises(f"read_feed(z, {{z: np.zeros({fed}, 'int32')}})", "ValueError", cause)
    for open_shape, fed in ([None], [n]), ([None, 2], [n, 2]), ([None], [0]), (None, [2, n]):
        bench = script(read_feed, f"z = md.placeholder(md.int32, {open_shape})")
        cause = "This value fits, because `None` stands for any size. `shapes_agree` knows that."
        with diagnosing(ValueError, cause=cause):
            got = bench.value(f"read_feed(z, {{z: np.zeros({fed}, 'int32')}})")
        expect(got, np.zeros(fed, "int32"), promise="Return the whole tensor.")


def _expect_unchanged_by(bench: Bench, call: str) -> None:
    bench.run("z = md.placeholder(md.float32)", "feed = {z: [1, 2]}")
    z, feed = bench.names["z"], bench.names["feed"]
    value = feed[z]
    bench.run(call)
    if len(feed) != 1 or feed.get(z) is not value:
        fail("`feed_dict` was changed. The caller may use it again, so only read from it.")


@feed_checks.add("leaves feed_dict unchanged")
def keeps_the_feed(read_feed: Answer, rng: Rng) -> None:
    _expect_unchanged_by(script(read_feed), "read_feed(z, feed)")


restart_checks = Checks(
    iterators.RestartableIterator.restart,
    may_return_none=True,
    hints=(
        "Which placeholders does the new pass need values for? And when is it safe to replace "
        "the old pass?",
        "Build the whole feed in a new dict first. `read_feed` raises if a value is missing or "
        "wrong, so assign to `self.elements` only on the last line.",
        "Start with an empty dict. For each placeholder of `find_placeholders(dataset)`, and for "
        "each key of `feed_dict`, store its `read_feed(feed_dict)` under it. Then set "
        "`self.elements` to `start_pass` of the dataset and that dict.",
    ),
)
STARTED = "iterator.make_initializer(md.Dataset.range(50, 53))()"


def _rest(bench: Bench, name: str = "iterator") -> list[Any]:
    elements = bench.names[name].elements
    if elements is None:
        fail("The iterator has no pass. Store the new one in `self.elements`.")
    if not hasattr(elements, "get_next"):
        fail("`self.elements` must be what `start_pass` returns.", got=elements)
    bench.note(f"list({name})")
    return drain(elements)


def _started(answer: Answer, *lines: str) -> Bench:
    """Begin with an `iterator` that has 50, 51 and 52 left, whatever `restart` does."""
    bench = script(answer, SWITCH)
    bench.note(STARTED)
    bench.names["iterator"].elements = iterators.start_pass([50, 51, 52], {})
    bench.run(*lines)
    return bench


@restart_checks.add("starts the dataset from its beginning, every time")
def starts_over(restart: Answer, rng: Rng) -> None:
    old = [50, 51, 52], "That is the old pass. Store a new one in `self.elements` at every call."
    for is_new, count in (True, 2), (False, int(rng.integers(3, 9))), (False, 0):
        bench = script(restart, SWITCH) if is_new else _started(restart)
        bench.run(f"dataset = md.Dataset.range({count})")
        for _ in range(2):
            bench.run("restart(iterator, dataset, {})")
            promise = "Each call starts a new pass over `dataset`."
            expect(_rest(bench), list(range(count)), old, promise=promise)


@restart_checks.add("feeds each placeholder its converted value")
def feeds(restart: Answer, rng: Rng) -> None:
    bench = script(
        restart,
        SWITCH,
        "n, data = md.placeholder(md.int64), md.placeholder(md.uint8)",
        "dataset = md.Dataset.from_tensor_slices(data).take(n)",
    )
    for count in 2, int(rng.integers(3, 7)):
        values = rng.integers(100, size=8).tolist()
        bench.run(f"restart(iterator, dataset, {{n: {count}, data: np.array({values})}})")
        promise = "Each value in the new feed is what `read_feed` returns."
        expect(_rest(bench), list(np.array(values[:count], "uint8")), promise=promise)


@restart_checks.add("also feeds the keys that find_placeholders misses")
def feeds_the_rest(restart: Answer, rng: Rng) -> None:
    bench = script(
        restart,
        SWITCH,
        "settings = {'z': md.placeholder(md.float32, [])}",
        "dataset = md.Dataset.from_tensors(1.0).map(lambda x: x + settings['z'])",
        "restart(iterator, dataset, {settings['z']: np.float64(2)})",
    )
    cause = "`find_placeholders` does not look inside a dict. Read every key of `feed_dict` too."
    with diagnosing(InvalidArgumentError, "has no value", cause=cause):
        promise = "Every key of `feed_dict` goes through `read_feed`."
        expect(_rest(bench), [np.float32(3)], promise=promise)


class _MissingFile:
    def __iter__(self) -> Iterator[int]:
        raise NotFoundError("no such file")


def _expect_old_pass(bench: Bench) -> None:
    lost = "The old pass was lost. Assign to `self.elements` last, when nothing can fail."
    rest = list(bench.names["iterator"].elements or ())
    expect(rest, [50, 51, 52], of="what the iterator had left after the error", promise=lost)


@restart_checks.add("refuses a bad feed at once, and keeps the old pass")
def keeps_its_place(restart: Answer, rng: Rng) -> None:
    cause = "Call `read_feed` for all of `find_placeholders(dataset)`, and do not catch its error."
    for feed, error in ("{}", "InvalidArgumentError"), ("{n: [1, 2]}", "ValueError"):
        bench = _started(restart, "n = md.placeholder(md.int64, [])")
        bench.run("dataset = md.Dataset.range(3).map(lambda x: x + n)")
        bench.raises(f"restart(iterator, dataset, {feed})", error, cause)
        _expect_old_pass(bench)
    bench = _started(restart)
    bench.names["missing"] = _MissingFile()
    bench.note("missing = ...  # A dataset for which `start_pass` raises NotFoundError.")
    bench.raises("restart(iterator, missing, {})", "NotFoundError", "Do not catch its error.")
    _expect_old_pass(bench)


@restart_checks.add("reads no element, and leaves feed_dict unchanged")
def touches_nothing(restart: Answer, rng: Rng) -> None:
    bench = script(restart, SWITCH, "source = tutor.stream(range(5))")
    _expect_unchanged_by(bench, "restart(iterator, source, feed)")
    of = "the number of elements read"
    expect(bench.names["source"].pulled, 0, of=of, promise="Only start the pass.")


initializer_checks = Checks(
    iterators.ReinitializableIterator.make_initializer,
    may_return_none=True,  # So that `_make` can say why.
    hints=(
        "There are two moments: when the initializer is made, and when it is called. Which work "
        "belongs to which?",
        "Define a function inside this one, and return it without calling it. It is a closure: it "
        "can use `self` and `dataset` later, as the inner function of `make_counter` uses `start`.",
        "Call `check_fits`. Then define `initialize(feed_dict=None)`, whose one line is "
        "`self.restart(dataset, checked_feed(feed_dict))`. Return `initialize`, with no "
        "parentheses after it.",
    ),
)


def _make(bench: Bench, name: str, dataset: str) -> None:
    bench.run(f"{name} = make_initializer(iterator, {dataset})")
    if not callable(result := bench.names[name]):
        cause = (
            "The result must be the inner function itself. That takes a `return`, and no "
            "parentheses after its name."
        )
        fail(cause, expected=Words("a function"), got=result)


def _call(bench: Bench, line: str) -> None:
    """Call an initializer, and explain a `TypeError` that is about its own parameters."""
    bench.note(line)
    cause = "The inner function must have one optional parameter: `feed_dict=None`."
    name, _, _ = line.partition("(")
    own = getattr(bench.names[name], "__qualname__", name)
    try:
        exec(line, bench.names)
    except TypeError as error:
        if not str(error).startswith(f"{own}() "):
            raise
        fail(cause, got=Words(f"TypeError: {str(error).replace(own, name)}"))


@initializer_checks.add("returns a function that starts its own dataset, at every call")
def switches(make_initializer: Answer, rng: Rng) -> None:
    spans = {"use_a": range(0, 3), "use_b": range(10, int(rng.integers(12, 20)))}
    bench = script(make_initializer, SWITCH)
    for name, span in spans.items():
        _make(bench, name, f"md.Dataset.{span}")
    other = (
        "That is the dataset of the other initializer. Each must keep its own `dataset`, so do not "
        "keep that on `self`."
    )
    for name in "use_a", "use_a", "use_b", "use_a", "use_b":
        _call(bench, f"{name}()")
        promise = "Each call of the inner function calls `self.restart` with its `dataset`."
        if bench.names["iterator"].elements is None:
            fail(f"The iterator was not started. {promise}")
        slips = [(list(span), other) for span in spans.values()]
        expect(_rest(bench), list(spans[name]), *slips, promise=promise)


@initializer_checks.add("does not move the iterator until that function is called")
def waits(make_initializer: Answer, rng: Rng) -> None:
    call = "make_initializer(iterator, md.Dataset.range(3))"
    bench = script(make_initializer, SWITCH, call)
    cause = "The iterator was started already. Call `self.restart` only in the inner function."
    bench.raises("iterator.get_next()", "FailedPreconditionError", cause)
    bench = script(make_initializer, SWITCH, "iterator.restart([7, 8], {})", call)
    rest = list(bench.names["iterator"].elements or ())
    of = "what the iterator had left"
    expect(rest, [7, 8], of=of, promise="Making an initializer leaves the running pass as it is.")


@initializer_checks.add("passes on the feed_dict that the function is given")
def passes_the_feed(make_initializer: Answer, rng: Rng) -> None:
    bench = script(make_initializer, SWITCH, "n = md.placeholder(md.int64, [])")
    _make(bench, "use", "md.Dataset.range(n)")
    cause = "The feed did not reach `self.restart`. Give it `checked_feed(feed_dict)`."
    for keyword, count in ("", 2), ("feed_dict=", int(rng.integers(3, 9))):
        with diagnosing(InvalidArgumentError, "needs a value", "has no value", cause=cause):
            _call(bench, f"use({keyword}{{n: {count}}})")
            expect(_rest(bench), list(range(count)), promise="Each call has its own feed.")
    bench.note("use({n: 2, 'n': 2})")
    cause = "A key of this feed is no placeholder. `checked_feed(feed_dict)` tests for that."
    with diagnosing(AttributeError, "read_feed", cause=cause):
        try:
            bench.names["use"]({bench.names["n"]: 2, "n": 2})
        except TypeError:
            return
    fail(cause, expected=Words("TypeError"), got=Words("no error"))


@initializer_checks.add("refuses a dataset of another kind at once")
def refuses_a_misfit(make_initializer: Answer, rng: Rng) -> None:
    cause = "This dataset does not fit the iterator. Call `check_fits` outside the inner function."
    for dataset, kind in MISFITS.items():
        bench = script(make_initializer, SWITCH)
        error = bench.raises(f"make_initializer(iterator, {dataset})", kind, cause)
        if "got int64[]." in f"{error}.":
            cause = "The message is backwards. Give `check_fits` the iterator's spec first."
            fail(cause, got=Words(str(error)))


switch_rounds = Contract(
    "switch_rounds",
    ("switch_rounds",),
    asks="In each round, read `steps` training batches and then all validation batches.",
    points=2,
    may_import=("numpy", "minidata"),
    hints=(
        "There is one iterator. What must you call before it gives the batches of another dataset?",
        "A round has four parts: `use_train()`, `steps` reads, `use_validation()`, and reads until "
        "the end. A `for` loop over the iterator reads until the end.",
        "Make an empty list. In each round: call `use_train()`; `steps` times, append "
        "`('train', iterator.get_next())`; call `use_validation()`; for each batch of `iterator`, "
        "append `('validation', batch)`. Return the list.",
    ),
)


def _log(starts: list[int], steps: int, validation: list[int]) -> list[tuple[str, int]]:
    """List the reads of rounds that start at these training batches, with validation sizes."""
    reads = []
    for start, size in zip(starts, validation, strict=True):
        reads += [("train", start + step) for step in range(steps)]
        reads += [("validation", 1000 + n) for n in range(size)]
    return reads


def _set_up(bench: Bench, size: int, *lines: str) -> None:
    bench.max_steps = None
    datasets = f"md.Dataset.range(999), md.Dataset.range(1000, {1000 + size})"
    bench.begin(f"train, validation = {datasets}", *lines, **lesson_names())


def _reads(bench: Bench, call: str) -> Any:
    """Return the call's result with Python's integers, which are shorter to read."""
    if not isinstance(reads := bench.value(call), list):
        return reads
    return [map_structure(lambda x: int(x) if isinstance(x, np.integer) else x, r) for r in reads]


def _common_slips(starts: list[int], steps: int, size: int) -> list[Slip]:
    due = _log(starts, steps, [size] * len(starts))
    return [
        (None, NO_RETURN),
        (due[: steps + size], "Only one round came. Is the `return` inside the loop?"),
        ([batch for _, batch in due], "Each item is a pair, such as `('train', batch)`."),
    ]


def _expect_switching(bench: Bench, rounds: int, steps: int, size: int) -> None:
    uses = "use_train, use_validation"
    _set_up(bench, size, SWITCH, f"{uses} = map(iterator.make_initializer, [train, validation])")
    starts, sizes = [0] * rounds, [size] * rounds
    with (
        diagnosing(FailedPreconditionError, cause="It read before any initializer was called."),
        diagnosing(
            OutOfRangeError,
            cause="`get_next` was called at the end of the validation set. Read that set with a "
            "`for` loop over the iterator, and call `use_train()` at the start of every round.",
        ),
    ):
        expect(
            _reads(bench, f"switch_rounds(iterator, {uses}, {rounds}, {steps})"),
            _log(starts, steps, sizes),
            *_common_slips(starts, steps, size),
            promise="Each round has `steps` training batches and then all validation batches, "
            "each read just after its initializer.",
        )


@switch_rounds.add("takes turns between the two datasets")
def switches_rounds(bench: Bench, rng: Rng) -> None:
    _expect_switching(bench, 2, 3, 2)


@switch_rounds.add("works for any number of rounds, steps and validation batches")
def switches_any_rounds(bench: Bench, rng: Rng) -> None:
    for numbers in (1, 1, 3), (0, 2, 2), rng.integers(4, 9, size=3).tolist():
        _expect_switching(bench, *numbers)


choose_checks = Checks(
    iterators.FeedableIterator.choose_iterator,
    hints=(
        "The feed gives a handle, and the handle gives an iterator. What can be wrong with each?",
        "To turn one error into another, catch it and raise the other inside the `except`. "
        "`except (TypeError, ValueError) as error` catches both kinds.",
        "Read the handle, and find its iterator. If that is `None`, raise `InvalidArgumentError`. "
        "Call `check_fits` in a `try`, and in the `except` raise "
        "`InvalidArgumentError(str(error))`. Return the iterator.",
    ),
)


@choose_checks.add("returns the iterator whose handle is fed")
@diagnosing(
    InvalidArgumentError,
    cause="This handle is valid and its iterator fits, so no error is expected. Note that "
    "`find_iterator` gives `None` only for an unknown handle, and that `check_fits` always "
    "returns `None`: it tells of a problem by raising.",
)
def chooses(choose_iterator: Answer, rng: Rng) -> None:
    both = "a, b = [md.Dataset.range(3).make_one_shot_iterator() for _ in range(2)]"
    bench = script(choose_iterator, *FEEDABLE, both, "other = md.placeholder(md.string, [])")
    for name, other in "ab", "ba", "ba", "ab":
        feed = f"{{other: {other}.string_handle(), handle: {name}.string_handle()}}"
        got = bench.value(f"choose_iterator(feedable, {feed})")
        if got is bench.names[other]:
            cause = "Read the value of `self.handle` from the feed, at every call."
            fail(cause, expected=Words(name), got=Words(other))
        if got is not bench.names[name]:
            fail("Return what `find_iterator` gives.", expected=Words(name), got=got)


@choose_checks.add("neither moves nor restarts it")
def leaves_it_alone(choose_iterator: Answer, rng: Rng) -> None:
    bench = script(
        choose_iterator,
        *FEEDABLE,
        "numbers = md.Dataset.range(4).make_initializable_iterator()",
        "numbers.initializer(), numbers.get_next()",
        "choose_iterator(feedable, {handle: numbers.string_handle()})",
    )
    expect(_rest(bench, "numbers"), [1, 2, 3], promise="Do not read or initialise the iterator.")


@choose_checks.add("raises InvalidArgumentError when no iterator is named")
def needs_a_handle(choose_iterator: Answer, rng: Rng) -> None:
    for feed, cause in {
        "{handle: b'junk'}": "No iterator has this handle, so `find_iterator` gives `None`.",
        "{}": "No handle was fed. `read_feed` raises the right error for that.",
    }.items():
        bench = script(choose_iterator, *FEEDABLE)
        _expect_invalid(bench, f"choose_iterator(feedable, {feed})", cause)


def _expect_invalid(bench: Bench, call: str, cause: str) -> None:
    """As `Bench.raises`, but another error goes on to whoever can explain it."""
    try:
        got = bench.value(call)
    except InvalidArgumentError:
        return
    fail(cause, expected=Words("InvalidArgumentError"), got=got)


@choose_checks.add("raises InvalidArgumentError for an iterator of another kind")
@diagnosing(
    (TypeError, ValueError),
    "int64[]",
    cause="This is the error of `check_fits`. Catch both kinds, with "
    "`except (TypeError, ValueError):`, and raise `InvalidArgumentError` in their place.",
)
def refuses_another_kind(choose_iterator: Answer, rng: Rng) -> None:
    for dataset in MISFITS:
        bench = script(choose_iterator, *FEEDABLE, f"other = {dataset}.make_one_shot_iterator()")
        call = "choose_iterator(feedable, {handle: other.string_handle()})"
        _expect_invalid(bench, call, "Its elements are not int64 scalars. `check_fits` tests that.")


feed_rounds = Contract(
    "feed_rounds",
    ("feed_rounds",),
    asks="The same rounds through `feedable`, but training goes on from where it stopped.",
    points=2,
    may_import=("numpy", "minidata"),
    hints=(
        "One of the two datasets must keep its position from round to round. Where must its "
        "iterator be made: before the loop, or inside it?",
        "Make one training iterator before the loop. In each round, start the validation set "
        "again: make a new iterator, or call an initializer. A feed is "
        "`{feedable.handle: some_iterator.string_handle()}`.",
        "Make the training feed. In each round: `steps` times, append "
        "`('train', feedable.get_next(feed))`; make the feed of a new validation iterator; in "
        "`while True`, append its batches, and `break` at `md.errors.OutOfRangeError`. Return "
        "the list.",
    ),
)


def _expect_feeding(bench: Bench, rounds: int, steps: int, size: int) -> None:
    _set_up(bench, size, *FEEDABLE)
    feedable = bench.names["feedable"]
    starts, sizes = [n * steps for n in range(rounds)], [size] * rounds
    again = "Training started again in each round. Start its iterator once, before the loop."
    once = "Validation ran only in the first round. Its iterator is exhausted then: start it again."
    with (
        mock.patch.object(feedable, "current", wraps=feedable.current) as reads,
        diagnosing(
            FailedPreconditionError, cause="An iterator was read before its initializer was called."
        ),
        diagnosing(
            OutOfRangeError,
            cause="`get_next` raises this at the end of the validation set. Catch it, and leave "
            "the loop that reads that set.",
        ),
        diagnosing(
            ValueError,
            "cannot convert",
            cause="The value in the feed must be a handle. `iterator.string_handle()` gives one.",
        ),
        diagnosing(
            InvalidArgumentError,
            "needs a value",
            cause="`feedable` was read with no handle. Each read is `feedable.get_next(feed)`, "
            "where the key in `feed` is `feedable.handle`. A `for` loop cannot give a feed.",
        ),
    ):
        expect(
            _reads(bench, f"feed_rounds(feedable, train, validation, {rounds}, {steps})"),
            due := _log(starts, steps, sizes),
            (_log([0] * rounds, steps, sizes), again),
            (_log(starts, steps, [0 if start else size for start in starts]), once),
            *_common_slips(starts, steps, size),
        )
    of, promise = "the number of reads of `feedable`", "The model reads every batch through it."
    expect(reads.call_count, at_least=len(due), of=of, promise=promise)


@feed_rounds.add("keeps the training position, and starts validation again")
def feeds_rounds(bench: Bench, rng: Rng) -> None:
    _expect_feeding(bench, 2, 3, 2)


@feed_rounds.add("works for any number of rounds, steps and validation batches")
def feeds_any_rounds(bench: Bench, rng: Rng) -> None:
    for numbers in (1, 1, 3), (0, 2, 2), rng.integers(4, 9, size=3).tolist():
        _expect_feeding(bench, *numbers)


batches_seen = Question(
    "batches_seen",
    digest="86bf377cf12ad639",
    form="a list of two whole numbers",
    hints=(),
    retired=True,
)

last_batches = Question(
    "last_batches",
    digest="290d083df127f627",
    form="a list of two whole numbers",
    hints=(
        "Write down the numbers of the batches that the first three rounds read, for each kind.",
        "An initializer always goes back to batch 0. A handle leaves the iterator where it was, "
        "and `repeat` goes on with batch 0 after batch 39.",
    ),
    mistakes={
        "[14, 89]": "There is no batch 89. What does `repeat` give after batch 39?",
        "[15, 10]": "Those count the batches from 1. The first batch has the number 0.",
        "[15, 90]": "Those are numbers of reads. The question asks for the number of a batch.",
        "[9, 9]": "`use_train()` does not keep the position. Where does each round start?",
        "[14, 14]": "With a handle, training does not start again in each round.",
        "[14, 39]": "Training does not stop at the end of an epoch. `repeat` starts the next.",
        "[9, 14]": "Give the reinitializable iterator's number first.",
    },
)
