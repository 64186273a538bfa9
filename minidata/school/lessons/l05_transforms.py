"""Lesson 05: running a function on each element."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from minidata.ops import mapping
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import drain, expect, fail, iterator, same
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.probes.nests import Pair
from minidata.school.checks.probes.streams import (
    expect_forgetting,
    expect_pulls,
    expect_untouched,
)
from minidata.school.checks.showing import Words, show_call, shown_as
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.wording import counted, error_text

TITLE = "Transforms"

UNPACKS = (
    "The function was called with other arguments. A plain tuple must be unpacked, and nothing "
    "else. `call_with` does that."
)
CALLED_TOO_SOON = "`call_with` takes the function first, without parentheses, and then the element."
ARGUMENTS: list[tuple[Any, tuple[Any, ...]]] = [
    ((1, 2), (1, 2)),
    (((1, 2), 3), ((1, 2), 3)),
    ([1, 2], ([1, 2],)),
    ({"a": 1}, ({"a": 1},)),
    (Pair(1, 2), (Pair(1, 2),)),
]


def square(x: Any) -> Any:
    return x * x


def is_odd(x: Any) -> Any:
    return x % 2 == 1


def unchanged(x: Any) -> Any:
    return x


def always(x: Any) -> bool:
    return True


def with_its_negative(x: Any) -> list[Any]:
    return [x, -x]


def in_a_list(x: Any) -> list[Any]:
    return [x]


def _noting(calls: list[Any], result: Any) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        calls.append(arguments)
        return result

    return shown_as(f"lambda *args: {result!r}", function)


def _expect_arguments(answer: Answer, result: Any) -> None:
    for element, due in ARGUMENTS:
        calls: list[Any] = []
        drain(answer([element], _noting(calls, result)))
        if not calls:
            fail(
                "The function was never called. It must be called for each element, with "
                "`call_with`."
            )
        if not same(calls[0], due):
            expected, got = (Words(show_call("function", a, {})) for a in (due, calls[0]))
            fail(UNPACKS, expected=expected, got=got)


def _expect_one_call_each(answer: Answer, result: Any) -> None:
    calls: list[Any] = []
    output = iterator(answer([7, 7, 8, 9], _noting(calls, result)))
    for count in range(4):
        twice = "It ran twice for one element. Call it once, and keep the result in a variable."
        expect(
            len(calls),
            count,
            (2 * count, twice),
            of=f"the number of calls of the function after {counted(count, 'output')}",
            promise="Call it once for each element, when that element is needed.",
        )
        next(output)


def _expect_unchanged(answer: Answer, function: Callable[..., Any]) -> None:
    drain(answer(values := [2, 3], function))
    expect(values, [2, 3], of="the input list after the call", promise="Only read from it.")


@contextmanager
def _calling() -> Iterator[None]:
    """Explain the error of a `call_with` that was given something else in place of a function."""
    try:
        yield
    except TypeError as error:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        if frame.f_code is mapping.call_with.__code__ and "not callable" in str(error):
            fail(CALLED_TOO_SOON, got=Words(error_text(error)))
        raise


map_checks = Checks(
    mapping.map_elements,
    hints=(
        "Look at `doubled`. Which part of it is the work, and which part stays the same?",
        "`call_with(function, element)` runs the function on one element and returns its result. "
        "That result is what you yield.",
        "For each element, yield `call_with` of the function and the element.",
    ),
)


@map_checks.add("yields the function's result for each element")
@_calling()
def maps(map_elements: Answer, rng: Rng) -> None:
    for values in [2, 3, 4], [], rng.integers(2, 30, size=6).tolist():
        due = [value**2 for value in values]
        expect(
            drain(map_elements(list(values), square)),
            due,
            (values, "The elements came out as they went in. Yield what the function returns."),
            ([due], "All the results came as one list. Yield each one by itself."),
            (due[-1:], "Only the last result came. Is the `yield` inside the loop?"),
            ([square] * len(due), "That is the function itself. Call it, with `call_with`."),
            promise="Yield one result for each element, in order.",
        )


@map_checks.add("unpacks a plain tuple, and nothing else")
def maps_tuples(map_elements: Answer, rng: Rng) -> None:
    _expect_arguments(map_elements, 0)


@map_checks.add("takes and gives any values, and leaves the input unchanged")
def maps_anything(map_elements: Answer, rng: Rng) -> None:
    expect_untouched(lambda elements: map_elements(elements, unchanged))
    _expect_unchanged(map_elements, square)


@map_checks.add("reads and calls only when a result is asked for")
def maps_lazily(map_elements: Answer, rng: Rng) -> None:
    source = CountingSource()
    expect_pulls(map_elements(source, square), source, [1, 2, 3])
    _expect_one_call_each(map_elements, 0)


@map_checks.add("keeps no elements in memory")
def maps_and_forgets(map_elements: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: map_elements(elements, unchanged))


filter_checks = Checks(
    mapping.filter_elements,
    hints=(
        "It is `map_elements` with two changes: not every element comes out, and what comes out "
        "is not the function's result.",
        "The predicate's result only decides. If it is true, yield the element itself. If not, "
        "go on to the next element.",
        "For each element: if `call_with` of the predicate and the element is true, yield the "
        "element.",
    ),
)


@filter_checks.add("yields the elements that pass the test")
@_calling()
def filters(filter_elements: Answer, rng: Rng) -> None:
    drawn = rng.integers(2, 99, size=9).tolist()
    results = "Those are the predicate's results. They only decide: yield the element."
    stops = "It ended at the first element that failed. Skip that one, and go on to the next."
    for values in [3, 5, 6, 9], [2, 7, 7], [2, 4], [], drawn:
        due = [value for value in values if value % 2]
        expect(
            drain(filter_elements(list(values), is_odd)),
            due,
            ([True] * len(due), results),
            (list(map(is_odd, values)), results),
            (values, "Everything came out. Do you call the predicate, and `yield` under the `if`?"),
            ([v for v in values if v not in due], "Those are the ones to drop. True means keep."),
            ([v if v in due else None for v in values], "For a dropped element, yield nothing."),
            ([due], "All the elements came as one list. Yield each one by itself."),
            *([([3, 5], stops)] if values == [3, 5, 6, 9] else []),
            promise="Yield each element for which the predicate is true, and no other.",
        )


@filter_checks.add("unpacks a plain tuple for the test, and yields it whole")
def filters_tuples(filter_elements: Answer, rng: Rng) -> None:
    _expect_arguments(filter_elements, True)
    got = drain(filter_elements([(1, 2)], _noting([], True)))
    expect(got, [(1, 2)], promise="Yield the element as it came.")


@filter_checks.add("takes any true result, and any values, and leaves the input unchanged")
def filters_anything(filter_elements: Answer, rng: Rng) -> None:
    promise = "A true value need not be `True` itself: 2 is true too. A plain `if` accepts both."
    expect(drain(filter_elements([0, 2, "", "a"], unchanged)), [2, "a"], promise=promise)
    expect_untouched(lambda elements: filter_elements(elements, always))
    _expect_unchanged(filter_elements, is_odd)


@filter_checks.add("reads and calls only when an element is asked for")
def filters_lazily(filter_elements: Answer, rng: Rng) -> None:
    source = CountingSource()
    expect_pulls(filter_elements(source, is_odd), source, [2, 4, 6])
    _expect_one_call_each(filter_elements, True)


@filter_checks.add("keeps no elements in memory")
def filters_and_forgets(filter_elements: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: filter_elements(elements, always))


flat_checks = Checks(
    mapping.flat_map,
    hints=(
        "`map_elements` would yield each result whole. Here a result is an iterable. What do you "
        "want from it?",
        "You need a loop inside a loop: the outer one over the elements, and the inner one over "
        "the function's result. `yield from` is such an inner loop.",
        "For each element, get the result with `call_with`, and yield each thing in that result.",
    ),
)


@flat_checks.add("yields all of one result, then all of the next")
@_calling()
def chains(flat_map: Answer, rng: Rng) -> None:
    for values in [1, 2], rng.integers(1, 99, size=4).tolist():
        results = list(map(with_its_negative, values))
        negatives = [-value for value in values]
        whole = "Each whole result came out as one element. Loop over it, or use `yield from`."
        inner = "That is each element, once for each thing in its result. Yield that thing."
        expect(
            drain(flat_map(list(values), with_its_negative)),
            [sign * value for value in values for sign in (1, -1)],
            (results, whole),
            (values + negatives, "Finish one result before the next. They do not take turns."),
            (results[0], "Only the first result came. Does a `return` end the loop too soon?"),
            (results[-1], "Only the last result came. Is its `yield` inside the outer loop?"),
            (negatives, "Only the end of each result came. Is the `yield` in the inner loop?"),
            ([value for value in values for _ in range(2)], inner),
            promise="Everything in every result must come out, in order.",
        )


@flat_checks.add("allows empty results, and opens only one level")
def chains_anything(flat_map: Answer, rng: Rng) -> None:
    promise = "A result may be any iterable. An empty one adds nothing, and the loop goes on."
    expect(drain(flat_map([2, 0, 1], range)), [0, 1, 0], promise=promise)
    expect(drain(flat_map([], range)), [], promise="With no elements there are no results.")
    promise = "What a result holds is yielded as it is, even if that is a list."
    expect(drain(flat_map([[[1, 2], [3]]], unchanged)), [[1, 2], [3]], promise=promise)
    expect_untouched(lambda elements: flat_map([elements], unchanged))
    expect_untouched(lambda elements: flat_map(elements, in_a_list))


@flat_checks.add("unpacks a plain tuple, and nothing else")
def chains_tuples(flat_map: Answer, rng: Rng) -> None:
    _expect_arguments(flat_map, [0])


@flat_checks.add("reads the input and each result only as far as is asked for")
def chains_lazily(flat_map: Answer, rng: Rng) -> None:
    source = CountingSource()
    expect_pulls(flat_map(source, with_its_negative), source, [1, 1, 2, 2, 3])
    inner = CountingSource()
    expect_pulls(flat_map([inner], unchanged), inner, [1, 2, 3])
    _expect_one_call_each(flat_map, [0])


@flat_checks.add("keeps no elements in memory")
def chains_and_forgets(flat_map: Answer, rng: Rng) -> None:
    expect_forgetting(lambda elements: flat_map([elements], unchanged))
    expect_forgetting(lambda elements: flat_map(elements, in_a_list))


map_calls = Question(
    "map_calls",
    digest="2e73f137e705a3a7",
    form="a whole number",
    hints=(
        "Follow one pass first. How many numbers must go through `noted` before `take` has three?",
        "`noted` comes before the filter, so it also sees the numbers that are dropped. It sees "
        "none after the third that is kept. And the second pass does it all again.",
    ),
    mistakes={
        "3": "`noted` also runs for the numbers that the filter drops, and there are two passes.",
        "6": "`noted` comes before the filter, so it also runs for the numbers that are dropped.",
        "20": "`take` does not read ahead. When it has three, it pulls nothing more.",
        "9": "That is one pass. `map` keeps nothing for the second.",
        "16": "The numbers start at 0, and `noted` runs for 0 too.",
        "24": "0 passes the filter too. And `take` stops pulling as soon as it has three.",
        "26": "0 passes the filter too. And `take` stops pulling as soon as it has three.",
        "100": "`take` stops pulling when it has three, so most numbers are never made.",
        "200": "`take` stops pulling when it has three, so most numbers are never made.",
    },
)


label_tests = Contract(
    "label_tests",
    subjects=("label_tests",),
    asks="Write `label_tests(wanted)`, which returns a list of predicates.",
    hints=(
        "Each predicate must remember a label of its own. How did each `add` get its own `amount`?",
        "Write a second function, like `adder`. It takes one label, and returns the predicate for "
        "it. Each call of it makes a new variable.",
        "The helper returns a function of `image` and `label`, which compares `label` with the "
        "helper's parameter. `label_tests` calls the helper for each wanted label, into a list.",
    ),
    points=2,
)


def _begin_with_tests(bench: Bench, wanted: list[int]) -> None:
    bench.begin(f"tests = label_tests({wanted})")
    tests = bench.names["tests"]
    if not isinstance(tests, list) or not all(map(callable, tests)) or len(tests) != len(wanted):
        cause = "The result must be a list, with one function for each wanted label."
        if isinstance(tests, list) and any(test is None for test in tests):
            cause += " This one holds `None`. Does a function that makes a predicate `return` it?"
        fail(cause, expected=Words(f"a list of {counted(len(wanted), 'function')}"), got=tests)
    bench.run("image = np.zeros((8, 8))")


@label_tests.add("makes a predicate of an image and a label")
def makes_one_test(bench: Bench, rng: Rng) -> None:
    _begin_with_tests(bench, [3])
    two = "`filter` unpacks each element, so a predicate takes two arguments: `image, label`."
    always = "It says yes to every label. Do two of your variables have the same name?"
    if not _takes_two(bench.names["tests"][0]):
        fail(two)
    answers = "[tests[0](image, label) for label in (2, 3, 4)]"
    bench.expect(answers, [False, True, False], ([True, True, True], always))
    _begin_with_tests(bench, [])


def _takes_two(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind("image", "label")
    except TypeError:
        return False
    return True


@label_tests.add("gives each predicate a label of its own")
def makes_each_test(bench: Bench, rng: Rng) -> None:
    trap = (
        "Every predicate tests for the last label. They all read one variable, after the loop has "
        "ended. Make each of them in a call of its own, as `adder` does."
    )
    for wanted in [3, 7], rng.permutation(10)[:4].tolist():
        _begin_with_tests(bench, wanted)
        for label in wanted:
            due, last = [label == each for each in wanted], [label == wanted[-1]] * len(wanted)
            bench.expect(f"[test(image, {label}) for test in tests]", due, (last, trap))


@label_tests.add("keeps the predicates of two calls apart")
def makes_tests_twice(bench: Bench, rng: Rng) -> None:
    _begin_with_tests(bench, [3])
    bench.run("others = label_tests([7])")
    promise = "A later call must change nothing. Keep no list or label outside your functions."
    bench.expect("[test(image, 3) for test in tests + others]", [True, False], promise=promise)


formula = Contract(
    "formula",
    subjects=("Formula",),
    asks="Write the class `Formula`, with `start`, `plus`, `times` and `at`.",
    hints=(
        "What must a formula keep, so that `at` can do its work? And how do you make a longer one "
        "of those from the old one, without changing that?",
        "One way: a formula keeps a function of `x`, and `at` calls it. `plus` makes a closure "
        "that calls `self.at` and then adds, and returns a new `Formula` that keeps this closure.",
        "`__init__` keeps a function. `start`, under `@staticmethod`, returns a `Formula` of the "
        "function that gives `x` back. `plus` and `times` each return a `Formula` of a `lambda`. "
        "Only `__init__` sets an attribute.",
    ),
    points=2,
)


@formula.add("starts with no steps")
def starts_plain(bench: Bench, rng: Rng) -> None:
    for x in 5, int(rng.integers(6, 99)):
        bench.begin()
        bench.expect(f"Formula.start().at({x})", x, promise="With no steps, `at` returns its `x`.")


@formula.add("does its steps in order")
def does_steps(bench: Bench, rng: Rng) -> None:
    for line, due in ("Formula.start().plus(3).at(5)", 8), ("Formula.start().times(3).at(5)", 15):
        bench.begin()
        bench.expect(line, due)
    bench.begin()
    slips = [
        (21, "It multiplied first. The steps run in the order of the calls."),
        (20, "Only the last step ran. A new formula has all the steps of the old one too."),
    ]
    bench.expect("Formula.start().plus(1).times(10).at(2)", 30, *slips)
    line, due = "Formula.start()", 7
    for step in rng.permutation(["plus", "times"] * 3):
        number = int(rng.integers(2, 10))
        line, due = f"{line}.{step}({number})", due + number if step == "plus" else due * number
    bench.begin()
    bench.expect(f"{line}.at(7)", due)


@formula.add("leaves the old formula as it was")
def leaves_the_old(bench: Bench, rng: Rng) -> None:
    for step, changed in ("plus", 16), ("times", 60):
        cause = (
            f"`{step}` changed the formula that it was called on. Return a new one, and do not "
            "change a list that the old one holds."
        )
        bench.begin("short = Formula.start().plus(1)", f"long = short.{step}(10)")
        bench.expect("short.at(5)", 6, (changed, cause))
        bench.expect("long.at(5)", changed)


@formula.add("can be used again and again")
def works_again(bench: Bench, rng: Rng) -> None:
    bench.begin("formula = Formula.start().plus(1).times(10)")
    promise = "`at` must leave the formula as it was."
    bench.expect("[formula.at(2), formula.at(2), formula.at(0)]", [30, 30, 10], promise=promise)
