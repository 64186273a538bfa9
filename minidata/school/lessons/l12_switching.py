"""Lesson 12: placeholders, and the iterators that are initialised, switched and fed."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from minidata.school.checks.expectations import diagnosing, drain, expect, expect_raises, fail
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.tf1 import iterators
from minidata.tf1.placeholders import Placeholder, placeholder

TITLE = "Switching"

feed_checks = Checks(
    Placeholder.read_feed,
    hints=(
        "`self` is the placeholder, and it is also the key. The key is there: what can still be "
        "wrong with its value?",
        "Convert before you look at the shape, since a plain list has none.",
        "Convert the value with `to_tensor`. If `shapes_agree` says no, raise `ValueError`. Return "
        "the tensor.",
    ),
)


@feed_checks.add("returns its own value, as a tensor of its dtype")
def converts(read_feed: Answer, rng: Rng) -> None:
    numbers = rng.integers(100, size=3).tolist()
    for dtype, value in ("float32", 2), ("int64", numbers), ("uint8", 0), ("float64", 0.1):
        z, other = placeholder(dtype, np.shape(value)), placeholder(dtype, name="other")
        cause = "Look up `self`, and convert what you find with `to_tensor(value, self.dtype)`."
        for feed in {z: value}, {other: 1, z: value}, {z: np.array(value, dtype), other: 1}:
            expect(read_feed(z, feed), equals=np.array(value, dtype)[()], cause=cause)
    name = placeholder("string", [])
    for text in "a.csv", "":
        cause = "`to_tensor` turns text into bytes. Do you convert in some other way?"
        expect(read_feed(name, {name: text}), equals=text.encode(), cause=cause)


@feed_checks.add("raises InvalidArgumentError when it is not fed")
def needs_a_value(read_feed: Answer, rng: Rng) -> None:
    z, twin = placeholder("float32", []), placeholder("float32", [])
    for feed in {}, {twin: 1.0}:
        cause = (
            "This placeholder is not a key of the feed. Another that looks alike does not count."
        )
        expect_raises(InvalidArgumentError, partial(read_feed, z, feed), cause=cause)


@feed_checks.add("takes exactly the shapes that agree with its own")
def checks_the_shape(read_feed: Answer, rng: Rng) -> None:
    n = int(rng.integers(3, 9))
    for declared, fed in ([], [2]), ([2], [3]), ([2], []), ([None, 2], [n, 3]), ([None], [n, 1]):
        z = placeholder("int32", declared)
        cause = "The value has another shape than the placeholder. Ask `shapes_agree`."
        expect_raises(ValueError, partial(read_feed, z, {z: np.zeros(fed, "int32")}), cause=cause)
    for open_shape, fed in ([None], [n]), ([None, 2], [n, 2]), ([None], [0]), (None, [2, n]):
        z, value = placeholder("int32", open_shape), np.zeros(fed, "int32")
        try:
            got = read_feed(z, {z: value})
        except ValueError:
            fail("`None` stands for any size, so `==` is too strict. Ask `shapes_agree`.")
        expect(got, equals=value, cause="Return the whole tensor.")


def _expect_unchanged(feed: dict[Any, Any], key: Placeholder, value: object) -> None:
    if len(feed) != 1 or feed.get(key) is not value:
        fail("`feed_dict` was changed. It is the caller's, who may use it again.", got=feed)


@feed_checks.add("leaves feed_dict unchanged")
def keeps_the_feed(read_feed: Answer, rng: Rng) -> None:
    z, value = placeholder("float32"), [1, 2]
    read_feed(z, feed := {z: value})
    _expect_unchanged(feed, z, value)


restart_checks = Checks(
    iterators.RestartableIterator.restart,
    may_return_none=True,
    hints=(
        "Whose values does the new pass need? And at what moment is it safe to let go of the old "
        "pass?",
        "Build the whole feed in a new dict first. `read_feed` raises if a value is missing or "
        "wrong, so assign to `self.elements` only on the last line.",
        "Start with an empty dict. For each placeholder of `find_placeholders(dataset)`, and for "
        "each key of `feed_dict`, store its `read_feed(feed_dict)` under it. Then set "
        "`self.elements` to `start_pass` of the dataset and that dict.",
    ),
)


def _rest(iterator: iterators.Iterator) -> list[Any]:
    if iterator.elements is None:
        fail("The iterator has no pass. Store the new one in `self.elements`.", got=None)
    if not hasattr(iterator.elements, "get_next"):
        fail("`self.elements` must be what `start_pass` returns.", got=iterator.elements)
    return drain(iterator.elements)


def _started(values: list[int]) -> iterators.RestartableIterator:
    """Return an iterator that has given the first of these values."""
    iterator = iterators.RestartableIterator(values)
    iterator.elements = iterators.start_pass(values, {})
    iterator.get_next()
    return iterator


@restart_checks.add("starts the dataset from its beginning, every time")
def starts_over(restart: Answer, rng: Rng) -> None:
    values = rng.integers(100, size=4).tolist()
    fresh = iterators.RestartableIterator()
    for iterator, dataset in (fresh, [1, 2]), (_started(values), values), (_started([8, 9]), []):
        for _ in range(2):
            restart(iterator, dataset, {})
            cause = (
                "This is what the iterator then gave. Start a new pass over the given `dataset`."
            )
            expect(_rest(iterator), equals=dataset, cause=cause)


@restart_checks.add("feeds each placeholder its converted value")
def feeds(restart: Answer, rng: Rng) -> None:
    iterator, n, data = iterators.RestartableIterator(), placeholder("int64"), placeholder("uint8")
    numbers = Dataset.from_tensor_slices(data).take(n)
    for count in 2, int(rng.integers(3, 7)):
        values = rng.integers(100, size=8)
        restart(iterator, numbers, {n: count, data: values})
        cause = "This is what the iterator then gave. Is every value put through `read_feed`?"
        expect(_rest(iterator), equals=list(np.array(values[:count], "uint8")), cause=cause)


@restart_checks.add("also feeds the keys that find_placeholders misses")
def feeds_the_rest(restart: Answer, rng: Rng) -> None:
    iterator, settings = iterators.RestartableIterator(), {"z": placeholder("float32", [])}
    dataset = Dataset.from_tensors(np.float32(1)).map(lambda x: x + settings["z"])
    restart(iterator, dataset, {settings["z"]: np.float64(2)})
    cause = "This function keeps its placeholder in a dict. Read every key of `feed_dict` too."
    try:
        expect(_rest(iterator), equals=[np.float32(3)], cause=cause)
    except InvalidArgumentError:
        fail(cause, expected=[3.0], got=Words("a pass in which the placeholder has no value"))


class _Missing:
    def __iter__(self) -> Iterator[int]:
        raise NotFoundError("no such file")

    def __repr__(self) -> str:
        return "<a dataset that cannot be opened>"


@restart_checks.add("refuses a bad feed at once, and keeps the old pass")
def keeps_its_place(restart: Answer, rng: Rng) -> None:
    z = placeholder("int64", [])
    numbers = Dataset.range(3).map(partial(np.add, z))
    cases: list[tuple[type[Exception], Any, dict[Any, Any]]] = [
        (InvalidArgumentError, numbers, {}),
        (ValueError, numbers, {z: [1, 2]}),
        (NotFoundError, _Missing(), {}),
    ]
    for error, dataset, feed in cases:
        iterator = _started([1, 2, 3])
        cause = (
            "Call `read_feed` for all of `find_placeholders(dataset)`, and let its error through."
        )
        expect_raises(error, partial(restart, iterator, dataset, feed), cause=cause)
        cause = "The old pass was lost. Assign to `self.elements` last, when nothing can fail."
        expect(list(iterator.elements or ()), equals=[2, 3], cause=cause)


@restart_checks.add("reads no element, and leaves feed_dict unchanged")
def touches_nothing(restart: Answer, rng: Rng) -> None:
    source, z, value = CountingSource(range(5)), placeholder("float32"), [1, 2]
    restart(iterators.RestartableIterator(), source, feed := {z: value})
    expect(source.pulled, equals=0, cause="That many elements were read. Only start the pass.")
    _expect_unchanged(feed, z, value)


initializer_checks = Checks(
    iterators.ReinitializableIterator.make_initializer,
    may_return_none=True,  # So that `_function` can say why.
    hints=(
        "There are two moments: when the initializer is made, and when it is called. Which work "
        "belongs to which?",
        "Define a function inside this one, and return it without calling it. It can use `self` "
        "and `dataset` later, as the inner function of `make_counter` uses `start`.",
        "Call `check_fits`. Then define `initialize(feed_dict=None)`, whose one line calls "
        "`self.restart`. Return `initialize`, with no brackets after it.",
    ),
)


def _switchable() -> iterators.ReinitializableIterator:
    return iterators.Iterator.from_structure("int64", [])


def _function(result: Any) -> Callable[..., Any]:
    if not callable(result):
        cause = "Return the inner function itself, with no brackets after its name."
        fail(cause, expected=Words("a function"), got=result)
    return result  # type: ignore[no-any-return]


@initializer_checks.add("returns a function that starts its own dataset, at every call")
def switches(make_initializer: Answer, rng: Rng) -> None:
    iterator, spans = _switchable(), [(0, 3), (10, int(rng.integers(12, 20)))]
    uses = [_function(make_initializer(iterator, Dataset.range(*span))) for span in spans]
    for turn in 0, 0, 1, 0, 1, 1:
        cause = "Give `feed_dict` the default `None`."
        with diagnosing(TypeError, "required positional", cause=cause):
            uses[turn]()
        cause = (
            f"Two initializers were made, and the {('first', 'second')[turn]} was called. Each "
            "must call `self.restart` with its own `dataset`: do not keep that on `self`."
        )
        expect(_rest(iterator), equals=list(range(*spans[turn])), cause=cause)


@initializer_checks.add("does not move the iterator until that function is called")
def waits(make_initializer: Answer, rng: Rng) -> None:
    iterator = _switchable()
    make_initializer(iterator, Dataset.range(3))
    cause = "The iterator was started already. Call `self.restart` only in the inner function."
    expect_raises(FailedPreconditionError, iterator.get_next, cause=cause)
    iterator.restart([1, 2], {})
    make_initializer(iterator, Dataset.range(3))
    expect(list(iterator.elements or ()), equals=[1, 2], cause="The running pass was disturbed.")


@initializer_checks.add("passes on the feed_dict that the function is given")
def passes_the_feed(make_initializer: Answer, rng: Rng) -> None:
    iterator, n, count = _switchable(), placeholder("int64", []), int(rng.integers(3, 9))
    use = _function(make_initializer(iterator, Dataset.range(n)))
    cause = "The inner function takes `feed_dict=None`, and passes on `checked_feed(feed_dict)`."
    with diagnosing((TypeError, InvalidArgumentError), cause=cause):
        use({n: 2})
        expect(_rest(iterator), equals=[0, 1], cause=cause)
        use(feed_dict={n: count})
        expect(_rest(iterator), equals=list(range(count)), cause=cause)
    expect_raises(TypeError, partial(use, {n: 2, "n": 2}), cause=cause)


def _misfits() -> list[tuple[type[Exception], Dataset]]:
    floats, pairs = Dataset.from_tensors(0.5), Dataset.from_tensors((np.int64(1), np.int64(2)))
    return [(TypeError, floats), (TypeError, Dataset.range(4).batch(2)), (ValueError, pairs)]


@initializer_checks.add("refuses a dataset of another kind at once")
def refuses_a_misfit(make_initializer: Answer, rng: Rng) -> None:
    for kind, dataset in _misfits():
        cause = "The iterator is for int64 scalars. Call `check_fits` outside the inner function."
        error = expect_raises(kind, partial(make_initializer, _switchable(), dataset), cause=cause)
        if "got int64[]." in f"{error}.":
            cause = "The message is backwards. Give `check_fits` the iterator's spec first."
            fail(cause, got=Words(str(error)))


choose_checks = Checks(
    iterators.FeedableIterator.choose_iterator,
    hints=(
        "Follow the chain: feed, handle, iterator. At which links can something be wrong?",
        "To turn one error into another, catch it and raise the other inside the `except`. "
        "`except (TypeError, ValueError) as error` catches both kinds.",
        "Read the handle, and find its iterator. If that is `None`, raise. Call `check_fits` in a "
        "`try`, and raise `InvalidArgumentError(str(error))` if it fails. Return the iterator.",
    ),
)


def _feedable() -> iterators.FeedableIterator:
    return iterators.Iterator.from_string_handle(placeholder("string", []), "int64", [])


@choose_checks.add("returns the very iterator whose handle is fed")
def chooses(choose_iterator: Answer, rng: Rng) -> None:
    feedable, other = _feedable(), placeholder("string", [], name="other")
    both = [Dataset.range(3).make_one_shot_iterator() for _ in range(2)]
    for turn in 0, 1, *rng.integers(2, size=4).tolist():
        feed = {other: both[1 - turn].string_handle(), feedable.handle: both[turn].string_handle()}
        if (got := choose_iterator(feedable, feed)) is not both[turn]:
            cause = "Read `self.handle` anew at each call, and return what `find_iterator` gives."
            fail(cause, expected=Words(f"the iterator of {both[turn].string_handle()!r}"), got=got)


@choose_checks.add("neither moves nor restarts it")
def leaves_it_alone(choose_iterator: Answer, rng: Rng) -> None:
    feedable, numbers = _feedable(), Dataset.range(4).make_initializable_iterator()
    numbers.initializer()
    numbers.get_next()
    choose_iterator(feedable, {feedable.handle: numbers.string_handle()})
    cause = "This was left in an iterator that had given only its 0. Do not read or initialise it."
    expect(_rest(numbers), equals=[1, 2, 3], cause=cause)


@choose_checks.add("raises InvalidArgumentError when no iterator is named")
def needs_a_handle(choose_iterator: Answer, rng: Rng) -> None:
    feedable = _feedable()
    for feed in {feedable.handle: b"junk"}, {}:
        cause = "No iterator has this handle. What do you do when `find_iterator` gives `None`?"
        expect_raises(InvalidArgumentError, partial(choose_iterator, feedable, feed), cause=cause)


@choose_checks.add("raises InvalidArgumentError for an iterator of another kind")
def refuses_another_kind(choose_iterator: Answer, rng: Rng) -> None:
    feedable = _feedable()
    for _, dataset in _misfits():
        feed = {feedable.handle: dataset.make_one_shot_iterator().string_handle()}
        cause = "This handle's elements are not int64 scalars. Call `check_fits`."
        try:
            call = partial(choose_iterator, feedable, feed)
            expect_raises(InvalidArgumentError, call, cause=cause)
        except (TypeError, ValueError) as error:
            cause = (
                "Catch both errors of `check_fits`, with `except (TypeError, ValueError):`, and "
                "raise the other in their place."
            )
            fail(cause, expected=Words("InvalidArgumentError"), got=Words(type(error).__name__))


batches_seen = Question(
    "batches_seen",
    digest="86bf377cf12ad639",
    form="a list of two whole numbers",
    hints=(
        "Write down the numbers of the batches that the first two rounds read, for each kind.",
        "An initializer always goes back to batch 0. A handle leaves the iterator where it was, "
        "and `repeat` brings it back to batch 0 only after the last batch.",
    ),
    mistakes={
        "[25, 150]": "The handle makes 150 reads, but how many different batches are there?",
        "[100, 100]": "Where is the iterator after each call of its initializer?",
        "[100, 25]": "Give the reinitializable iterator's number first.",
    },
)
