"""Lesson 02: nests, and the types of tensors."""

from typing import Any

import numpy as np

from minidata.elements import conversion, structure
from minidata.elements.tensors import float32, int32, int64
from minidata.school.checks.expectations import diagnosing, expect, fail
from minidata.school.checks.probes import awkward_elements
from minidata.school.checks.probes.nests import Pair, numbered_nest, seeds
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Structures"

leaf_count = Question(
    "leaf_count",
    digest="934acd75e576e3de",
    form="a whole number",
    hints=(
        "Open every tuple and every dict. Open nothing else.",
        "A list is one leaf, whatever it holds. So is a string. An empty tuple holds no leaf.",
    ),
    mistakes={
        "3": "That is the number of children at the top. Open those that are tuples or dicts.",
        "6": "One too many. An empty tuple holds no leaf, and a list is one leaf.",
        "7": "A list is one leaf, however long it is.",
        "8": "A list is one leaf, however long it is, and an empty tuple holds none.",
    },
)

pack_checks = Checks(
    structure.pack,
    hints=(
        "The dict case is given. A tuple differs only in how you get at its children. And what "
        "should stand where `nest` is a leaf?",
        "Trust `pack` to fill each child. Hand it `remaining`, not `leaves`, so that it goes on "
        "where the child before it stopped. A leaf uses up exactly one value.",
        "If `nest` is a tuple: make a list of `pack(child, remaining)` for each child, and return "
        "what `rebuild` makes of it. Otherwise it is a leaf: return the `next` of `remaining`.",
    ),
)

RAN_OUT = "The values ran out. Only a leaf uses one up, and only tuples and dicts are opened."


@pack_checks.add("puts the value in place of a single leaf")
def packs_a_leaf(pack: Answer, rng: Rng) -> None:
    cause = (
        "This nest is one leaf, so the result is the one new value: not a list, not the old one."
    )
    expect(pack(0, ["x"]), equals="x", cause=cause)


@pack_checks.add("fills tuples from left to right, to any depth")
@diagnosing(StopIteration, cause=RAN_OUT)
def packs_tuples(pack: Answer, rng: Rng) -> None:
    cases: list[tuple[Any, str, Any]] = [
        ((0, 0), "xy", ("x", "y")),
        ((0, (0, 0)), "xyz", ("x", ("y", "z"))),
        (((0, (0,)), (), 0), "xyz", (("x", ("y",)), (), "z")),
    ]
    for nest, values, due in cases:
        got = pack(nest, list(values))
        if not isinstance(got, tuple):
            cause = "A tuple must come back as a tuple. `rebuild(nest, children)` makes it."
        elif structure.flatten(got).count("x") > 1:
            cause = (
                "The first value was used again. A list starts afresh in each call: pass on one "
                "iterator over it, which remembers how far it has got."
            )
        else:
            cause = "A child may be a nest itself. Call `pack` on each child, in order."
        expect(got, equals=due, cause=cause)


@pack_checks.add("fills a dict by sorted key")
def packs_dicts(pack: Answer, rng: Rng) -> None:
    cause = "`flatten` goes by sorted key, whatever order the dict was written in. So must `pack`."
    expect(pack({"b": 0, "a": 0}, [1, 2]), equals={"b": 2, "a": 1}, cause=cause)
    got = pack({"c": 0, "a": (0, 0), "b": {}}, [1, 2, 3])
    expect(got, equals={"c": 3, "a": (1, 2), "b": {}}, cause=cause)


@pack_checks.add("keeps a namedtuple's kind, and takes a list as one leaf")
@diagnosing(StopIteration, cause=RAN_OUT)
def packs_kinds(pack: Answer, rng: Rng) -> None:
    cause = "A namedtuple is a tuple, and must keep its names. Use `isinstance`, and `rebuild`."
    expect(pack(Pair(0, 0), [1, 2]), equals=Pair(1, 2), cause=cause)
    cause = "A list, a string, an array and `None` are one leaf each."
    expect(pack(([0, 0], "ab", np.zeros(2), None), [1, 2, 3, 4]), equals=(1, 2, 3, 4), cause=cause)


@pack_checks.add("takes any values from a list or an iterator, and changes nothing")
def packs_anything(pack: Answer, rng: Rng) -> None:
    nest, values = {"a": 0, "b": (0, 0)}, [1, 2, 3]
    pack(nest, values)
    cause = "The list was changed. `pop` takes from it; an iterator over it only reads."
    expect(values, equals=[1, 2, 3], cause=cause)
    expect(nest, equals={"a": 0, "b": (0, 0)}, cause="`nest` was changed. Build a new one.")
    awkward = [*awkward_elements(), (1, 2)]
    for given in list(awkward), iter(awkward):
        cause = "A value may be anything, even `None` or a tuple. Put it in without looking at it."
        expect(pack((0,) * len(awkward), given), equals=tuple(awkward), cause=cause)


@pack_checks.add("reverses flatten for any nest")
def packs_any_nest(pack: Answer, rng: Rng) -> None:
    for seed in seeds(rng):
        due = numbered_nest(seed, lambda i: i + 1)
        got = pack(numbered_nest(seed, lambda i: 0), structure.flatten(due))
        expect(got, equals=due, cause="Tuples, namedtuples and dicts may each hold the others.")


map_checks = Checks(
    structure.map_structure,
    hints=(
        "You need no recursion here. Which function takes a nest apart, and which puts one "
        "together? Solve it for one nest first: that is `nests[0]`.",
        "Flatten every nest. `zip(*flat_nests)` then gives one tuple for each place, with a leaf "
        "from each nest, and `function(*leaves)` spreads that tuple into arguments.",
        "Make a list of `flatten(nest)` for each nest. Loop over `zip` of those lists, and collect "
        "what `function` returns for each group of leaves. `pack` the results like `nests[0]`.",
    ),
)

SPREAD = (
    "`function` takes one argument from each nest. Spread a group of leaves with a star: "
    "`function(*leaves)`."
)


def times_ten(x: Any) -> Any:
    return x * 10


def subtract(x: Any, y: Any) -> Any:
    return x - y


def join(x: Any, y: Any, z: Any) -> str:
    return f"{x} {y} {z}"


@map_checks.add("applies the function to each leaf of one nest")
def maps_one(map_structure: Answer, rng: Rng) -> None:
    for nest, due in ((1, 2), (10, 20)), ({"b": 1, "a": (2, 3)}, {"b": 10, "a": (20, 30)}), (4, 40):
        got = map_structure(times_ten, nest)
        if isinstance(got, list):
            cause = "This is a flat list. `pack` puts the results back into the structure."
        elif got == (due,):
            cause = "`nests` is a tuple of all the nests. The result is like `nests[0]`."
        elif isinstance(got, tuple) and any(isinstance(x, tuple) and len(x) == 10 for x in got):
            cause = SPREAD
        else:
            cause = "Call `function` on each leaf, and put each result where its leaf was."
        expect(got, equals=due, cause=cause)


@map_checks.add("takes one argument from each of several nests")
@diagnosing(TypeError, "subtract()", "join()", cause=SPREAD)
def maps_several(map_structure: Answer, rng: Rng) -> None:
    cause = "Leaves at the same place go together, in the order of their nests."
    expect(map_structure(subtract, (10, 20, 30), (1, 2, 3)), equals=(9, 18, 27), cause=cause)
    got = map_structure(subtract, {"a": 10, "b": 20}, {"b": 2, "a": 1})
    expect(got, equals={"a": 9, "b": 18}, cause="Dicts are matched by key, not by written order.")
    for seed in seeds(rng, 3):
        got = map_structure(join, *(numbered_nest(seed, leaf) for leaf in (int, float, hex)))
        due = numbered_nest(seed, lambda i: join(i, float(i), hex(i)))
        expect(got, equals=due, cause=cause)


@map_checks.add("takes a list as one leaf, and any result as the new leaf")
def maps_anything(map_structure: Answer, rng: Rng) -> None:
    cause = "A list is one leaf: `function` gets it whole."
    expect(map_structure(repr, Pair([1, 2], None)), equals=Pair("[1, 2]", "None"), cause=cause)

    def empty_or_pair(x: int) -> Any:
        return [None, 0, (), (x, x)][x]

    cause = "Whatever `function` returns is the new leaf, even `None`, 0 or a tuple."
    expect(map_structure(empty_or_pair, (0, 1, 2, 3)), equals=(None, 0, (), (3, 3)), cause=cause)


@map_checks.add("calls the function once for each place, and changes no nest")
def maps_once(map_structure: Answer, rng: Rng) -> None:
    calls: list[int] = []
    nest = {"a": 1, "b": {"c": 2}}

    def counted(x: int) -> int:
        calls.append(x)
        return -x

    map_structure(counted, nest)
    expect(len(calls), equals=2, cause="That many calls were made. Keep each result you get.")
    expect(nest, equals={"a": 1, "b": {"c": 2}}, cause="The nest was changed. Build a new one.")


dtype_checks = Checks(
    conversion.infer_dtype,
    hints=(
        "There are three outcomes. Which must be ruled out first, before sizes matter at all?",
        "`isinstance(value, float)` tells 2.0 from 2. One float anywhere decides it, and so does "
        "one int that is out of range. So `int32` is known only when you have seen every value.",
        "If the list is empty or any value is a float, return `float32`. Then, if any value is "
        "below `-2**31` or above `2**31 - 1`, return `int64`. Otherwise return `int32`.",
    ),
)


def _expect_dtype(infer_dtype: Answer, values: list[Any], due: Any, cause: str) -> None:
    got = infer_dtype(list(values))
    if not isinstance(got, np.dtype | type | str) or got is float or got is int:
        cause = "Return the type itself: one of the names `float32`, `int32` and `int64`."
        fail(cause, expected=Words(due.name), got=got)
    if due != got:
        fail(cause, expected=Words(due.name), got=Words(got) if isinstance(got, np.dtype) else got)


@dtype_checks.add("gives int32 for small ints and float32 for floats")
def infers_plain(infer_dtype: Answer, rng: Rng) -> None:
    cause = "NumPy would choose 64 bits, but TensorFlow chooses 32 when the values allow it."
    for values in [1, 2], [0], rng.integers(-(10**9), 10**9, 5).tolist():
        _expect_dtype(infer_dtype, values, int32, cause)
    for values in [0.5], rng.normal(size=3).tolist():
        _expect_dtype(infer_dtype, values, float32, cause)


@dtype_checks.add("gives float32 if any value is a float")
def infers_mixed(infer_dtype: Answer, rng: Rng) -> None:
    cause = "One float is enough, wherever it stands. Look for floats in the whole list first."
    for values in [1, 2.5], [2.5, 1], [1, 2.5, 3], [2**40, 0.5], [1e20]:
        _expect_dtype(infer_dtype, values, float32, cause)
    cause = "2.0 and 0.0 are floats, though whole. Ask `isinstance`, and do not compare values."
    for values in [2.0], [1, 0.0]:
        _expect_dtype(infer_dtype, values, float32, cause)


@dtype_checks.add("gives int64 only when a value does not fit in int32")
def infers_large(infer_dtype: Answer, rng: Rng) -> None:
    large = int(rng.integers(2**32, 2**62))
    cause = "One value out of range is enough, wherever it stands, and it may be negative."
    for values in [2**40], [1, large, 2], [-large, 1]:
        _expect_dtype(infer_dtype, values, int64, cause)
    cause = "Mind the ends. -2**31 and 2**31 - 1 both fit, and the next one on each side does not."
    for value, due in (2**31 - 1, int32), (2**31, int64), (-(2**31), int32), (-(2**31) - 1, int64):
        _expect_dtype(infer_dtype, [value], due, cause)


@dtype_checks.add("gives float32 for no values")
@diagnosing(ValueError, "empty", cause="`min` and `max` need a value. Deal with `[]` first.")
def infers_empty(infer_dtype: Answer, rng: Rng) -> None:
    _expect_dtype(infer_dtype, [], float32, "An empty list is a case of its own.")
