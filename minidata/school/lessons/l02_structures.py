"""Lesson 02: nests, and the types of tensors."""

from typing import Any

import numpy as np

from minidata.elements import conversion, structure
from minidata.elements.tensors import float32, int32, int64
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import diagnosing, expect, fail, same
from minidata.school.checks.probes import awkward_elements
from minidata.school.checks.probes.nests import Pair, numbered_nest, seeds
from minidata.school.checks.showing import Words, shown_as
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng

TITLE = "Structures"

CHANGED = "It was changed. Build a new one, and leave this one as it is."
UNPACK = "`function` got a whole group as one argument. Unpack the group: `function(*group)`."

sum_leaves = Contract(
    "sum_leaves",
    ("sum_leaves",),
    asks="Return the sum of all the numbers in a nest of tuples.",
    points=2,
    hints=(
        "Look at `count_leaves`. What does it return for a leaf, and what should yours?",
        "A leaf is a number, and is its own sum. A tuple's sum is the sum of its children's sums.",
        "If `nest` is not a tuple, return it. Else start a total at 0, add `sum_leaves(child)` "
        "for each child, and return the total after the loop.",
    ),
)


@sum_leaves.add("gives the number itself for a leaf")
def sums_a_leaf(bench: Bench, rng: Rng) -> None:
    for leaf in 7, 0, 2.5:
        bench.begin()
        slips = (1, "That counts the leaf. Return its value."), (None, "Is a `return` missing?")
        bench.expect(f"sum_leaves({leaf})", leaf, *slips)


@sum_leaves.add("adds up the children of a tuple")
def sums_a_tuple(bench: Bench, rng: Rng) -> None:
    bench.expect(
        "sum_leaves((10, 20, 40))",
        70,
        (10, "Only the first child counted. Is the `return` inside the loop?"),
        (40, "Only the last child counted. Add each one to the total, with `+=`."),
        (None, "Is the `return` after the loop missing?"),
    )
    bench.begin()
    bench.expect("sum_leaves(())", 0, promise="An empty tuple has no leaves, so its sum is 0.")


@sum_leaves.add("goes down to any depth")
@diagnosing(
    TypeError, "'int' and 'tuple'", cause="A child is a tuple here. Call `sum_leaves` on it."
)
def sums_any_depth(bench: Bench, rng: Rng) -> None:
    a, b, c = rng.integers(10, 99, size=3).tolist()
    for nest, total in ((1, (2, 4)), 7), (((a, ((), (b,))), (((c,),),)), a + b + c):
        bench.begin()
        bench.expect(f"sum_leaves({nest})", total)


leaf_count = Question(
    "leaf_count", digest="934acd75e576e3de", form="a whole number", hints=(), retired=True
)

flat_leaves = Question(
    "flat_leaves",
    digest="ce0f68e20d25586e",
    form="the list of leaves",
    hints=(
        "Open every tuple and every dict. Open nothing else.",
        "A dict is read by sorted key, at every depth. A list is a leaf. An empty tuple has none.",
    ),
    mistakes={
        "[4, [1, 2], 9, 5, 6]": "That is the written order. A dict is read by sorted key.",
        "[4, [1, 2], 5, 9, 6]": "The keys of the outer dict are sorted too.",
        "[9, 5, 4, [1, 2], 6]": "The keys of the inner dict are sorted too.",
        "[5, 9, 4, 1, 2, 6]": "A list is one leaf, so `flatten` does not open it.",
        "[5, 9, 4, [1, 2], [], 6]": "An empty tuple is structure with no children: no leaf.",
    },
)

cut_into = Contract(
    "cut_into",
    ("cut_into",),
    asks="Return one list for each size, filled with the values in order.",
    points=2,
    hints=(
        "Each list must go on where the one before it stopped. What remembers a place in `values`?",
        "Call `iter(values)` once, before all loops. Each `next` of it gives one more value.",
        "Make the iterator, and an empty list of groups. For each size, make a list with that many "
        "calls of `next`, and append it. Return the groups.",
    ),
)


@cut_into.add("goes on where the list before stopped")
def cuts_in_order(bench: Bench, rng: Rng) -> None:
    again = "The values start again. Call `iter` once, before all loops, and use that iterator."
    bench.expect(
        "cut_into([2, 1], [7, 8, 9])",
        [[7, 8], [9]],
        ([[7, 8], [7]], again),
        ([[7, 7], [7]], again),
        ([[7, 8]], "Only the first list came. Is the `return` inside the loop?"),
        ([7, 8, 9], "The values are all in one list. Make a list of its own for each size."),
        ([[7, 8, 9]] * 2, "One list was used for both sizes. Make a new one for each."),
    )
    a, b, c = rng.integers(1, 4, size=3).tolist()
    values = rng.permutation(a + b + c).tolist()
    bench.begin()
    due: list[list[int]] = [values[:a], [], values[a : a + b], values[a + b :]]
    bench.expect(f"cut_into({[a, 0, b, c]}, {values})", due)


@cut_into.add("takes the values from a list or an iterator, and changes no list")
def cuts_any_iterable(bench: Bench, rng: Rng) -> None:
    bench.begin("values = [7, 8, 9]", "cut_into([1, 2], values)")
    bench.expect("values", [7, 8, 9], promise="The list was changed. An iterator only reads it.")
    bench.begin()
    bench.expect("cut_into([1, 2], iter([7, 8, 9]))", [[7], [8, 9]])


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

RAN_OUT = "`next` found no value left. Only a leaf takes one, and only tuples and dicts are opened."


@pack_checks.add("puts the value in place of a single leaf")
def packs_a_leaf(pack: Answer, rng: Rng) -> None:
    expect(
        pack(0, ["x"]),
        "x",
        (0, "That is the old leaf. Return the next of the new values."),
        (["x"], "That is all the values. A leaf takes one of them, with `next`."),
        promise="This nest is one leaf, so the result is the one new value.",
    )


@pack_checks.add("fills tuples from left to right, to any depth")
@diagnosing(StopIteration, cause=RAN_OUT)
def packs_tuples(pack: Answer, rng: Rng) -> None:
    again = (
        "The first value was used again. A list starts again in each call: pass on `remaining`, "
        "which remembers its place."
    )
    as_list = "A tuple must come back as a tuple. `rebuild(nest, children)` makes it."
    expect(pack((0, 0), ["x", "y"]), ("x", "y"), (("x", "x"), again), (["x", "y"], as_list))
    flat = "The inner tuple was taken for a leaf. Call `pack` on each child."
    got = pack((0, (0, 0)), list("xyz"))
    expect(got, ("x", ("y", "z")), (("x", "y"), flat), (("x", "y", "z"), flat))
    expect(pack(((0, (0,)), (), 0), list("xyz")), (("x", ("y",)), (), "z"))


@pack_checks.add("fills a dict by sorted key")
def packs_dicts(pack: Answer, rng: Rng) -> None:
    written = "That is the written order. `flatten` goes by sorted key, and so must `pack`."
    expect(pack({"b": 0, "a": 0}, [1, 2]), {"b": 2, "a": 1}, ({"b": 1, "a": 2}, written))
    expect(pack({"c": 0, "a": (0, 0), "b": {}}, [1, 2, 3]), {"c": 3, "a": (1, 2), "b": {}})


@pack_checks.add("keeps a namedtuple's kind, and takes a list as one leaf")
@diagnosing(StopIteration, cause=RAN_OUT)
def packs_kinds(pack: Answer, rng: Rng) -> None:
    expect(
        pack(Pair(0, 0), [1, 2]),
        Pair(1, 2),
        ((1, 2), "A namedtuple must keep its names. `rebuild(nest, children)` does that."),
        (1, "The namedtuple was taken for a leaf. `isinstance` counts it as a tuple."),
    )
    got = pack(([0, 0], "ab", np.zeros(2), None), [1, 2, 3, 4])
    expect(got, (1, 2, 3, 4), promise="A list, a string, an array and `None` are one leaf each.")


@pack_checks.add("takes any values from a list or an iterator, and changes nothing")
def packs_anything(pack: Answer, rng: Rng) -> None:
    nest, values = {"a": 0, "b": (0, 0)}, [1, 2, 3]
    pack(nest, values)
    promise = "The list was changed. `pop` takes from it; an iterator over it only reads."
    expect(values, [1, 2, 3], of="`leaves` after the call", promise=promise)
    expect(nest, {"a": 0, "b": (0, 0)}, of="`nest` after the call", promise=CHANGED)
    awkward = [*awkward_elements(), (1, 2)]
    for given in list(awkward), iter(awkward):
        promise = "A value may be anything, even `None` or a tuple. It goes in as it is."
        expect(pack((0,) * len(awkward), given), tuple(awkward), promise=promise)


@pack_checks.add("reverses flatten for any nest")
def packs_any_nest(pack: Answer, rng: Rng) -> None:
    for seed in seeds(rng):
        due = numbered_nest(seed, lambda i: i + 1)
        got = pack(numbered_nest(seed, lambda i: 0), structure.flatten(due))
        expect(got, due, promise="Tuples, namedtuples and dicts may each hold the others.")


combine = Contract(
    "combine",
    ("combine",),
    asks="Return a list of the function's results: one for each place in the lists.",
    points=2,
    hints=(
        "With two lists `a` and `b`, you would loop over `zip(a, b)`. How can `zip` get all the "
        "lists, when you do not know how many there are?",
        "Unpack twice: `lists` into the arguments of `zip`, and each group of values that `zip` "
        "gives into the arguments of `function`.",
        "For each `group` in `zip` of the unpacked lists, call `function` on the unpacked group. "
        "Return the list of results.",
    ),
)


@combine.add("calls the function on the values at each place")
def combines(bench: Bench, rng: Rng) -> None:
    bench.expect(
        "combine(max, [[1, 5, 2], [3, 4, 0]])",
        [3, 5, 2],
        ([5, 4], "The function got each list. `zip(*lists)` gives the values at each place."),
        ([[1, 5, 2], [3, 4, 0]], "`zip` got one argument, the list of lists. Unpack it with `*`."),
        ([(1, 3), (5, 4), (2, 0)], "These are the groups. Call `function` on each."),
        (3, "Only the first result came. Collect them all in a list."),
    )


@combine.add("passes one argument from each list, however many there are")
@diagnosing(TypeError, "missing required argument", cause=UNPACK)
def combines_any_number(bench: Bench, rng: Rng) -> None:
    a, b = rng.integers(3, 9, size=2).tolist()
    for line, due in {
        f"combine(pow, [[2, {a}], [5, 2]])": [32, a * a],
        f"combine(abs, [[-1, -{b}]])": [1, b],
        f"combine(max, [[1, 0], [0, 2], [{a}, 1]])": [a, 2],
        "combine(pow, [[], []])": [],
    }.items():
        bench.begin()
        bench.expect(line, due, promise="There may be any number of lists.")


map_checks = Checks(
    structure.map_structure,
    hints=(
        "You need no recursion here. Which function takes a nest apart, and which puts one "
        "together? Solve it for one nest first: that is `nests[0]`.",
        "Flatten every nest. Then you have a list of lists, as in `combine`, and the same line "
        "gives you the results.",
        "Make a list of `flatten(nest)` for each nest. Loop over `zip` of those lists, and collect "
        "what `function` returns for each group of leaves. `pack` the results like `nests[0]`.",
    ),
)


def times_ten(x: Any) -> Any:
    return x * 10


def subtract(x: Any, y: Any) -> Any:
    return x - y


def join(x: Any, y: Any, z: Any) -> str:
    return f"{x} {y} {z}"


def _times_ten_in(map_structure: Answer, nest: Any) -> Any:
    """Map over a nest. If that raises, see first whether the function got all leaves at once."""
    calls: list[tuple[Any, ...]] = []

    def noted(*args: Any, **kwargs: Any) -> Any:
        calls.append(args)
        return times_ten(*args, **kwargs)

    try:
        return map_structure(shown_as("lambda x: x * 10", noted), nest)
    except Exception:
        if not same(calls, [(structure.flatten(nest),)]):
            raise
    fail(
        "`function` got the whole list of leaves, not one leaf. If you use `zip`, give it each "
        "list as an argument of its own: `zip(*lists)`.",
        got=Words(f"an error, after the call function({structure.flatten(nest)})"),
    )


@map_checks.add("applies the function to each leaf of one nest")
def maps_one(map_structure: Answer, rng: Rng) -> None:
    for nest, due in ((1, 2), (10, 20)), ({"b": 1, "a": (2, 3)}, {"b": 10, "a": (20, 30)}), (4, 40):
        spread = structure.pack(nest, [(leaf,) * 10 for leaf in structure.flatten(nest)])
        expect(
            _times_ten_in(map_structure, nest),
            due,
            (structure.flatten(due), "This is a flat list. `pack` gives it the structure."),
            ((due,), "`nests` is a tuple of all the nests. The result is like `nests[0]`."),
            (spread, UNPACK),
            promise="Call `function` on each leaf, and put each result where its leaf was.",
        )


@map_checks.add("takes one argument from each of several nests")
@diagnosing(TypeError, "subtract() missing", "join() missing", cause=UNPACK)
def maps_several(map_structure: Answer, rng: Rng) -> None:
    promise = "Leaves at the same place go together, in the order of their nests."
    expect(map_structure(subtract, (10, 20, 30), (1, 2, 3)), (9, 18, 27), promise=promise)
    got = map_structure(subtract, {"a": 10, "b": 20}, {"b": 2, "a": 1})
    expect(got, {"a": 9, "b": 18}, promise="Dicts are matched by key, not by written order.")
    for seed in seeds(rng, 3):
        got = map_structure(join, *(numbered_nest(seed, leaf) for leaf in (int, float, hex)))
        expect(got, numbered_nest(seed, lambda i: join(i, float(i), hex(i))), promise=promise)


@map_checks.add("takes a list as one leaf, and any result as the new leaf")
def maps_anything(map_structure: Answer, rng: Rng) -> None:
    promise = "A list is one leaf: `function` gets it whole."
    expect(map_structure(repr, Pair([1, 2], None)), Pair("[1, 2]", "None"), promise=promise)

    def empty_or_pair(x: int) -> Any:
        return [None, 0, (), (x, x)][x]

    promise = "Whatever `function` returns is the new leaf, even `None`, 0 or a tuple."
    expect(map_structure(empty_or_pair, (0, 1, 2, 3)), (None, 0, (), (3, 3)), promise=promise)


@map_checks.add("calls the function once for each place, and changes no nest")
def maps_once(map_structure: Answer, rng: Rng) -> None:
    calls: list[int] = []
    nest = {"a": 1, "b": {"c": 2}}

    def counted(x: int) -> int:
        calls.append(x)
        return -x

    map_structure(shown_as("lambda x: -x", counted), nest)
    expect(
        len(calls), 2, of="the number of calls of `function`", promise="Call once for each leaf."
    )
    expect(nest, {"a": 1, "b": {"c": 2}}, of="the nest after the call", promise=CHANGED)


dtype_checks = Checks(
    conversion.infer_dtype,
    hints=(
        "There are three outcomes. Which must you test for first, before sizes matter at all?",
        "`isinstance(value, float)` finds a float. One float anywhere decides it, and so does "
        "one int that is out of range. So `int32` is known only when you have seen every value.",
        "If the list is empty or any value is a float, return `float32`. Then, if any value is "
        "below `-2**31` or above `2**31 - 1`, return `int64`. Otherwise return `int32`.",
    ),
)


def _expect_dtype(infer_dtype: Answer, values: list[Any], due: Any, promise: str) -> None:
    got = infer_dtype(list(values))
    if not isinstance(got, np.dtype | type | str) or got is float or got is int:
        cause = "Return the type itself: one of the names `float32`, `int32` and `int64`."
        fail(cause, expected=Words(due.name), got=got)
    if due != got:
        fail(
            promise, expected=Words(due.name), got=Words(got) if isinstance(got, np.dtype) else got
        )


@dtype_checks.add("gives int32 for small ints and float32 for floats")
def infers_plain(infer_dtype: Answer, rng: Rng) -> None:
    promise = "Ints that all lie from -2**31 to 2**31 - 1 give `int32`."
    for values in [1, 2], [0], rng.integers(-(10**9), 10**9, 5).tolist():
        _expect_dtype(infer_dtype, values, int32, promise)
    for values in [0.5], rng.normal(size=3).tolist():
        _expect_dtype(infer_dtype, values, float32, "Floats give `float32`, never 64 bits.")


@dtype_checks.add("gives float32 if any value is a float")
def infers_mixed(infer_dtype: Answer, rng: Rng) -> None:
    promise = "One float is enough, wherever it stands, and however large any value is."
    for values in [1, 2.5], [2.5, 1], [1, 2.5, 3], [2**40, 0.5], [1e20]:
        _expect_dtype(infer_dtype, values, float32, promise)
    promise = "2.0 and 0.0 are floats, though they are whole. `isinstance` tells 2.0 from 2."
    for values in [2.0], [1, 0.0]:
        _expect_dtype(infer_dtype, values, float32, promise)


@dtype_checks.add("gives int64 only when a value does not fit in int32")
def infers_large(infer_dtype: Answer, rng: Rng) -> None:
    large = int(rng.integers(2**32, 2**62))
    promise = "One value out of range is enough, wherever it stands, and it may be negative."
    for values in [2**40], [1, large, 2], [-large, 1]:
        _expect_dtype(infer_dtype, values, int64, promise)
    promise = "At the ends, -2**31 and 2**31 - 1 both fit, and the next one on each side does not."
    for value, due in (2**31 - 1, int32), (2**31, int64), (-(2**31), int32), (-(2**31) - 1, int64):
        _expect_dtype(infer_dtype, [value], due, promise)


@dtype_checks.add("gives float32 for no values")
@diagnosing(ValueError, "empty", cause="`min` and `max` need a value. Test for `[]` first.")
def infers_empty(infer_dtype: Answer, rng: Rng) -> None:
    _expect_dtype(infer_dtype, [], float32, "An empty list is a case of its own.")
