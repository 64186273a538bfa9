"""Nests: tuples, namedtuples and dicts, to any depth. Anything else, a list too, is a leaf."""

from collections.abc import Callable, Iterable
from typing import Any

from minidata.exercise import exercise


def flatten(nest: Any) -> list[Any]:
    """List the leaves of a nest: a tuple's from left to right, a dict's by sorted key.

    >>> flatten((1, {"b": 2, "a": [3, 4]}))
    [1, [3, 4], 2]
    """
    if isinstance(nest, dict):
        children = [nest[key] for key in sorted(nest)]
    elif isinstance(nest, tuple):
        children = list(nest)
    else:
        return [nest]
    leaves = []
    for child in children:
        leaves.extend(flatten(child))
    return leaves


def rebuild(nest: Any, children: Iterable[Any]) -> Any:
    """Make a tuple, namedtuple or dict like `nest`. A dict's children come by sorted key.

    >>> rebuild({"b": 0, "a": 0}, ["first", "second"])
    {'b': 'second', 'a': 'first'}
    """
    if isinstance(nest, dict):
        by_key = dict(zip(sorted(nest), children, strict=True))
        return {key: by_key[key] for key in nest}
    return type(nest)(*children) if hasattr(nest, "_fields") else tuple(children)


@exercise
def pack(nest: Any, leaves: Iterable[Any]) -> Any:
    """Return a new nest like `nest`, with the values of `leaves` in place of its leaves.

    They go in in the order of `flatten`. `leaves` is a list or an iterator. Change neither
    argument. `rebuild(nest, children)` makes one tuple, namedtuple or dict like `nest`.

    >>> pack((0, {"b": 0, "a": 0}), ["x", "y", "z"])
    ('x', {'b': 'z', 'a': 'y'})
    """
    remaining = iter(leaves)
    if isinstance(nest, dict):
        return rebuild(nest, [pack(nest[key], remaining) for key in sorted(nest)])
    if isinstance(nest, tuple):
        return rebuild(nest, [pack(child, remaining) for child in nest])
    return next(remaining)


@exercise
def map_structure(function: Callable[..., Any], *nests: Any) -> Any:
    """Return a nest like the first, with `function` applied to the leaves at each place.

    All the nests have one structure. Call `function` once for each place, with one argument from
    each nest, and change no nest. You may use `flatten` and `pack`.

    >>> map_structure(abs, (-1, {"a": -2}))
    (1, {'a': 2})
    >>> map_structure(max, (1, 5), (3, 4))
    (3, 5)
    """
    flat_nests = [flatten(nest) for nest in nests]
    results = [function(*leaves) for leaves in zip(*flat_nests, strict=True)]
    return pack(nests[0], results)


def paths(nest: Any, prefix: str = "element") -> list[str]:
    """Name each leaf's place, in the order of `flatten`.

    >>> paths((0, {"x": 0}))
    ['element[0]', "element[1]['x']"]
    """
    if isinstance(nest, dict):
        steps = [(f"[{key!r}]", nest[key]) for key in sorted(nest)]
    elif isinstance(nest, tuple):
        names = [f".{field}" for field in getattr(nest, "_fields", ())]
        steps = [(names[i] if names else f"[{i}]", child) for i, child in enumerate(nest)]
    else:
        return [prefix]
    return [path for step, child in steps for path in paths(child, prefix + step)]


def flatten_like(nest: Any, other: Any) -> list[Any]:
    """List what `other` holds where `nest` has its leaves, or raise `ValueError`.

    >>> flatten_like((0, 0), ((2, 3), ()))
    [(2, 3), ()]
    """
    if isinstance(nest, dict):
        if not isinstance(other, dict) or nest.keys() != other.keys():
            raise ValueError(f"expected a dict with the keys {sorted(nest)}, got {other!r:.80}")
        pairs = [(nest[key], other[key]) for key in sorted(nest)]
    elif isinstance(nest, tuple):
        if not isinstance(other, tuple | list) or len(nest) != len(other):
            raise ValueError(f"expected a tuple of {len(nest)}, got {other!r:.80}")
        pairs = list(zip(nest, other, strict=True))
    else:
        return [other]
    return [part for pair in pairs for part in flatten_like(*pair)]


def outline(nest: Any, show: Callable[[Any], str] = lambda leaf: "_") -> str:
    """Write a nest as text. Two nests have the same structure if their outlines are equal.

    >>> outline((1, {"b": 2, "a": 3}))
    "(_, {'a': _, 'b': _})"
    """
    if isinstance(nest, dict):
        return "{" + ", ".join(f"{k!r}: {outline(nest[k], show)}" for k in sorted(nest)) + "}"
    if not isinstance(nest, tuple):
        return show(nest)
    parts = [outline(child, show) for child in nest]
    if hasattr(nest, "_fields"):
        named = ", ".join(f"{k}={part}" for k, part in zip(nest._fields, parts, strict=True))
        return f"{type(nest).__name__}({named})"
    return f"({', '.join(parts)}{',' if len(parts) == 1 else ''})"
