"""TensorFlow 1's four kinds of iterator. What it runs in a `Session`, minidata calls."""

import itertools
from collections.abc import Callable
from typing import Any, Self

from minidata.elements.signatures import check_fits, signature
from minidata.elements.specs import UNKNOWN_SPEC, shapes_of, types_of
from minidata.elements.tensors import string
from minidata.errors import FailedPreconditionError, InvalidArgumentError
from minidata.exercise import exercise
from minidata.runtime.iteration import Pass
from minidata.tf1.feed_context import fed_context
from minidata.tf1.placeholder_search import find_placeholders
from minidata.tf1.placeholders import Placeholder, placeholder

_serial_numbers = itertools.count()
# Strong references, since a handle is often all that a program keeps of an iterator.
_by_handle: dict[bytes, "Iterator"] = {}


class Iterator:
    """A position in a dataset. `elements` is the running pass, or `None` before one starts."""

    def __init__(self, dataset: Any = None, spec: Any = UNKNOWN_SPEC) -> None:
        self.dataset = dataset
        self.elements: Any = None
        self._spec = spec
        self._handle = b"iterator-%d" % next(_serial_numbers)

    @staticmethod
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None
    ) -> "ReinitializableIterator":
        """Make an iterator that can be pointed at any dataset of these types and shapes."""
        return ReinitializableIterator(spec=signature(output_types, output_shapes))

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None
    ) -> "FeedableIterator":
        """Make an iterator that reads from whichever other iterator's handle it is fed."""
        return FeedableIterator(string_handle, signature(output_types, output_shapes))

    @property
    def element_spec(self) -> Any:
        if self.dataset is None:
            return self._spec
        if isinstance(self.elements, Pass):
            return self.elements.run(lambda: self.dataset.element_spec)
        return self.dataset.element_spec

    @property
    def output_types(self) -> Any:
        return types_of(self.element_spec)

    @property
    def output_shapes(self) -> Any:
        return shapes_of(self.element_spec)

    @property
    def initializer(self) -> Callable[..., None]:
        raise ValueError(
            "this iterator has no initializer. Use dataset.make_initializable_iterator(), "
            "or make_initializer(dataset) on an iterator from Iterator.from_structure."
        )

    def get_next(self, feed_dict: dict[Any, Any] | None = None, name: str | None = None) -> Any:
        """Return the next element, or raise `OutOfRangeError`. Only a handle is fed here."""
        return self.current(feed_dict or {}).get_next()

    def current(self, feed_dict: dict[Any, Any]) -> Any:
        """Return the pass that `get_next` reads from."""
        if self.elements is None:
            raise FailedPreconditionError(
                "this iterator has not been initialised. Call its initializer first: "
                "iterator.initializer(), or iterator.make_initializer(dataset)()."
            )
        return self.elements

    def string_handle(self, name: str | None = None) -> bytes:
        """Return the name by which a feedable iterator finds this one."""
        _by_handle[self._handle] = self
        return self._handle

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return next(self.current({}))


class OneShotIterator(Iterator):
    """Goes through one dataset once, and needs no initialising."""

    def current(self, feed_dict: dict[Any, Any]) -> Any:
        return self.start_once()

    def get_state(self) -> Any:
        return self.start_once().get_state()

    def set_state(self, state: Any) -> None:
        self.start_once().set_state(state)

    @exercise
    def start_once(self) -> Any:
        """Return this iterator's one pass over `self.dataset`. The first call starts it.

        `self.elements` is `None` at first. Start the pass with `iter`, and keep it there. Every
        later call returns that same pass, even when it is exhausted. Read no element.

        >>> iterator = OneShotIterator([1, 2])
        >>> next(iterator.start_once()), next(iterator.start_once())
        (1, 2)
        """
        if self.elements is None:
            self.elements = iter(self.dataset)
        return self.elements


class RestartableIterator(Iterator):
    """What the initializable and the reinitializable iterator share."""

    @exercise
    def restart(self, dataset: Any, feed_dict: dict[Any, Any]) -> None:
        """Set `self.elements` to a new pass over `dataset`, made by `start_pass(dataset, feed)`.

        `feed` is a new dict that holds `p.read_feed(feed_dict)` under each placeholder `p`: those
        in the list `find_placeholders(dataset)`, and all keys of `feed_dict`. If anything raises,
        the old pass stays. Read no element, and do not change `feed_dict`.

        >>> iterator = RestartableIterator()
        >>> iterator.restart([1, 2], {})
        >>> iterator.get_next()
        1
        """
        feed = {}
        for p in [*find_placeholders(dataset), *feed_dict]:
            feed[p] = p.read_feed(feed_dict)
        self.elements = start_pass(dataset, feed)


class InitializableIterator(RestartableIterator):
    """Goes through one dataset, from the start and with a new feed at each `initializer()`."""

    @property
    def initializer(self) -> Callable[..., None]:
        def initialize(feed_dict: dict[Any, Any] | None = None) -> None:
            self.restart(self.dataset, checked_feed(feed_dict))

        return initialize


class ReinitializableIterator(RestartableIterator):
    """Goes through whichever dataset's initializer was called last."""

    @exercise
    def make_initializer(self, dataset: Any) -> Any:
        """Return a function that starts this iterator at the beginning of `dataset`.

        That function has one optional parameter, `feed_dict`. It calls `self.restart` with the
        dataset and `checked_feed(feed_dict)`, which turns `None` into an empty dict.

        Before you return it, call `check_fits(self.element_spec, dataset.element_spec)`, which
        raises if the dataset is of another kind.

        >>> import minidata as md
        >>> iterator = md.Iterator.from_structure(md.int64)
        >>> use_tens = iterator.make_initializer(md.Dataset.range(10, 20))
        >>> use_tens()
        >>> iterator.get_next()
        np.int64(10)
        """
        check_fits(self.element_spec, dataset.element_spec)

        def initialize(feed_dict: Any = None) -> None:
            self.restart(dataset, checked_feed(feed_dict))

        return initialize


class FeedableIterator(Iterator):
    """Has no position of its own: each `get_next` is fed the handle of the iterator to read."""

    def __init__(self, handle: Any, spec: Any) -> None:
        super().__init__(spec=spec)
        if not isinstance(handle, Placeholder | bytes):
            raise TypeError(f"string_handle must be a placeholder or a handle, got {handle!r:.80}")
        self._fixed = {}
        if isinstance(handle, bytes):
            self.handle = placeholder(string, shape=[])
            self._fixed[self.handle] = handle
        else:
            self.handle = handle

    def current(self, feed_dict: dict[Any, Any]) -> Any:
        return self.choose_iterator({**feed_dict, **self._fixed}).current({})

    @exercise
    def choose_iterator(self, feed_dict: dict[Any, Any]) -> Any:
        """Return the iterator whose handle is in the feed. Do not read or restart it.

        `self.handle.read_feed(feed_dict)` gives the handle, and `find_iterator(handle)` gives its
        iterator or `None`. Raise `InvalidArgumentError` if it is `None`, or if
        `check_fits(self.element_spec, iterator.element_spec)` raises `TypeError` or `ValueError`.

        >>> import minidata as md
        >>> numbers = md.Dataset.range(3).make_one_shot_iterator()
        >>> handle = md.placeholder(md.string, shape=[])
        >>> feedable = md.Iterator.from_string_handle(handle, md.int64)
        >>> feedable.choose_iterator({handle: numbers.string_handle()}) is numbers
        True
        """
        handle = self.handle.read_feed(feed_dict)
        iterator = find_iterator(handle)
        if iterator is None:
            raise InvalidArgumentError(
                f"{handle!r} is no handle: feed an iterator.string_handle()."
            )
        try:
            check_fits(self.element_spec, iterator.element_spec)
        except (TypeError, ValueError) as error:
            raise InvalidArgumentError(f"the handle's iterator does not fit: {error}") from None
        return iterator


def start_pass(dataset: Any, feed: dict[Any, Any]) -> Pass:
    """Start a pass that keeps its own copy of a feed."""
    return Pass(dataset, fed_context(feed))


def find_iterator(handle: Any) -> Iterator | None:
    """Return the iterator that gave out this handle, if one did."""
    return _by_handle.get(handle) if isinstance(handle, bytes) else None


def checked_feed(feed_dict: Any) -> dict[Any, Any]:
    """Return `feed_dict`, or an empty dict for `None`. Its keys must be placeholders."""
    if feed_dict is None:
        return {}
    if not isinstance(feed_dict, dict) or not all(isinstance(k, Placeholder) for k in feed_dict):
        raise TypeError(f"feed_dict must be a dict with placeholders as keys: {feed_dict!r:.80}")
    return feed_dict


def one_shot(dataset: Any) -> OneShotIterator:
    """Make and start a one-shot iterator, which has no way to be fed."""
    if needed := find_placeholders(dataset):
        raise ValueError(
            f"a one-shot iterator cannot feed {needed[0]}. Use make_initializable_iterator()."
        )
    iterator = OneShotIterator(dataset)
    iterator.start_once()
    return iterator
