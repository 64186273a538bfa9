"""Drawing from several datasets, and evening out classes, with TensorFlow's random numbers."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.conversion import to_tensor
from minidata.errors import InvalidArgumentError
from minidata.pipeline.philox import Philox, philox_rounds
from minidata.pipeline.stage import Elements

_DRAWS_AT_ONCE = 256
_ESTIMATE_EVERY = 32  # Elements, when the share of each class is not given.
_ESTIMATE_PRIOR = 10  # Elements of each class, counted before any is seen.


def choose(sources: list[Elements], choices: Iterable[Any], stop_on_empty: bool) -> Elements:
    """Yield the next element of each chosen source. One that has ended is passed over.

    >>> "".join(choose([iter("a"), iter("BC")], [0, 1, 0, 1], stop_on_empty=False))
    'aBC'
    """
    ended, end = set(), object()
    for choice in choices:
        if not isinstance(choice, int | np.integer) or not 0 <= choice < len(sources):
            raise InvalidArgumentError(
                f"a choice must be a whole number from 0 to {len(sources) - 1}, got {choice!r:.80}"
            )
        if (element := next(sources[choice], end)) is not end:
            yield element
        else:
            ended.add(choice)
            if stop_on_empty or len(ended) == len(sources):
                return


def draws(weights: Iterable[Any], rng: Philox) -> Iterator[int]:
    """Yield an index into each vector of weights, as likely as its weight."""
    for row, uniform in zip(weights, _uniforms(rng), strict=False):
        totals = np.cumsum(row, dtype=np.float64)
        yield int(totals.searchsorted(uniform * totals[-1], side="right"))


def _uniforms(rng: Philox) -> Iterator[float]:
    """Yield numbers from 0 to 1. TensorFlow makes each in a new generator, seeded by two words."""
    zeros = np.zeros(_DRAWS_AT_ONCE, np.uint64)
    while True:
        a, b = np.fromiter(rng.words, np.uint64, 2 * _DRAWS_AT_ONCE).reshape(-1, 2).T
        k0, k1, c2, c3 = philox_rounds((a, zeros, b, zeros), (0x3EC8F720, 0x02461E29))
        high, low, _, _ = philox_rounds((zeros, zeros, c2, c3), (k0, k1))
        yield from (((high & 0xFFFFF) << 32 | low) / 2**52).tolist()


def with_class(class_func: Callable[..., Any], count: int, *parts: Any) -> tuple[Any, Any]:
    """Pair an element, which `map` has unpacked, with its class."""
    label = to_tensor(class_func(*parts))
    if not isinstance(label, np.integer) or not 0 <= label < count:
        raise InvalidArgumentError(
            f"class_func must return a whole number from 0 to {count - 1}, got {label!r:.80}"
        )
    return label, parts[0] if len(parts) == 1 else parts


def resample(
    pairs: Iterable[Any],
    target: NDArray[Any],
    initial: NDArray[Any] | None,
    mixing_rng: Philox,
    rejecting_rng: Philox,
) -> Elements:
    """Yield `(class, element)` pairs, in which the classes have about the shares of `target`.

    One pass over the dataset `pairs` is taken as it comes, and mixed with another
    from which the common classes are mostly rejected.
    """
    if initial is None:
        shares = (rates[0] for rates, _ in _rated(iter(pairs), target, None, fill=True))
    else:
        share = _rates(initial, target)[0]
        if share >= 1:
            return iter(pairs)
        if share == 0:
            return _accepted(iter(pairs), target, initial, rejecting_rng)
        shares = (share for _ in itertools.count())
    sources = [iter(pairs), _accepted(iter(pairs), target, initial, rejecting_rng)]
    return choose(sources, draws(([p, 1 - p] for p in shares), mixing_rng), stop_on_empty=True)


def _accepted(pairs: Elements, target: NDArray[Any], initial: Any, rng: Philox) -> Elements:
    words = itertools.islice(rng.words, 0, None, 1024)  # TensorFlow skips as many at each call.
    for ((_, chances), pair), word in zip(_rated(pairs, target, initial), words, strict=False):
        if (word & 0x7FFFFF) / 2**23 < chances[pair[0]]:
            yield pair


def _rated(pairs: Elements, target: NDArray[Any], initial: Any, fill: bool = False) -> Elements:
    """Yield each pair after the rates for it, which without `initial` follow the classes so far.

    With `fill`, only the rates count, and a short last group has as many as any other.
    """
    if initial is not None:
        yield from zip(itertools.repeat(_rates(initial, target)), pairs)
        return
    counts = np.full(len(target), _ESTIMATE_PRIOR)
    while group := list(itertools.islice(pairs, _ESTIMATE_EVERY)):
        counts += np.bincount([label for label, _ in group], minlength=len(target))
        rates = _rates(np.float32(counts / counts.sum()), target)
        yield from ((rates, pair) for pair in (range(_ESTIMATE_EVERY) if fill else group))


def _rates(initial: Any, target: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    """Return the share to take as it comes, and for the rest each class's chance to be kept."""
    ratios = target / (initial + np.finfo(np.float32).tiny)
    with np.errstate(invalid="ignore"):
        return ratios.min(), (ratios - ratios.min()) / (ratios.max() - ratios.min())
