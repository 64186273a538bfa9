"""Running the user's function on each element: `map`, `filter`, `flat_map` and `reduce`."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata.elements.conversion import to_element
from minidata.elements.tensors import copy_element
from minidata.exercise import exercise
from minidata.tf1.placeholders import resolve


def call_with(function: Callable[..., Any], element: Any) -> Any:
    """Call `function` on an element. A plain tuple is unpacked into arguments; nothing else is.

    >>> call_with(pow, (2, 3)), call_with(len, {"a": 1})
    (8, 1)
    """
    if type(element) is tuple:
        return function(*element)
    return function(element)


@exercise
def map_elements(elements: Iterable[Any], function: Callable[..., Any]) -> Iterator[Any]:
    """Yield what `function` returns for each element, in order.

    Call it as `call_with(function, element)`, once for each element, when that result is needed.
    `elements` is any iterable, perhaps endless. Do not change it, store it or read ahead in it.

    >>> list(map_elements([(2, 3), (10, 2)], pow))
    [8, 100]
    """
    for element in elements:
        yield call_with(function, element)


@exercise
def filter_elements(elements: Iterable[Any], predicate: Callable[..., Any]) -> Iterator[Any]:
    """Yield the elements for which `predicate` returns a true value, in order.

    Call it as `call_with(predicate, element)`, once for each element. `elements` is any iterable,
    perhaps endless. Do not change it, store it or read ahead in it.

    >>> list(filter_elements([(1, 2), (4, 3)], lambda a, b: a < b))
    [(1, 2)]
    """
    for element in elements:
        if call_with(predicate, element):
            yield element


@exercise
def flat_map(elements: Iterable[Any], function: Callable[..., Any]) -> Iterator[Any]:
    """Yield everything in `function`'s result for the first element, then for the second, ...

    Call it as `call_with(function, element)`, once for each element. `elements` and each result are
    iterables, perhaps empty or endless. Do not change them, store them or read ahead in them.

    >>> list(flat_map([2, 0, 3], range))
    [0, 1, 0, 1, 2]
    """
    for element in elements:
        yield from call_with(function, element)


def giving_element(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `map`'s function so that it returns tensors. A list at the top becomes a tuple."""

    def converted(*arguments: Any) -> Any:
        result = function(*arguments)
        return to_element(tuple(result) if isinstance(result, list) else result)

    return converted


def giving_bool(predicate: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `filter`'s function so that anything but one bool is refused."""

    def checked(*arguments: Any) -> Any:
        result = predicate(*arguments)
        if isinstance(result, (bool, np.bool_)):
            return result
        array = np.asarray(resolve(result))
        if array.shape or array.dtype != bool:
            raise ValueError(
                f"filter's predicate must return one bool, got {result!r:.80}. "
                "Write a comparison, and reduce an array with .all() or .any()."
            )
        return array

    return checked


def fold(elements: Iterable[Any], initial_state: Any, function: Callable[..., Any]) -> Any:
    """Return the last `state = function(state, element)`. The element is not unpacked."""
    state = copy_element(to_element(initial_state))
    step = giving_element(function)
    for element in elements:
        state = step(state, element)
    return state
