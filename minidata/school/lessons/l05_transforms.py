"""Lesson 05: running a function on each element."""

import inspect
from collections.abc import Callable
from typing import Any

from minidata.ops import mapping
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import diagnosing, drain, expect, fail, iterator, same
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.probes.nests import Pair
from minidata.school.checks.probes.streams import (
    expect_forgetting,
    expect_pulls,
    expect_untouched,
)
from minidata.school.checks.showing import Words, show_call
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.wording import counted

TITLE = "Transforms"

UNPACKS = "A plain tuple is unpacked into arguments, and nothing else is. `call_with` does that."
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


def _noting(calls: list[Any], result: Any) -> Callable[..., Any]:
    def function(*arguments: Any) -> Any:
        calls.append(arguments)
        return result

    return function


def _expect_arguments(answer: Answer, result: Any) -> None:
    for element, due in ARGUMENTS:
        calls: list[Any] = []
        drain(answer([element], _noting(calls, result)))
        if not same(calls[0], due):
            expected, got = (Words(show_call("function", a, {})) for a in (due, calls[0]))
            fail(UNPACKS, expected=expected, got=got)


def _expect_one_call_each(answer: Answer, result: Any) -> None:
    calls: list[Any] = []
    output = iterator(answer([7, 7, 8, 9], _noting(calls, result)))
    for count in range(4):
        cause = (
            f"That many calls came before output {count + 1} was asked for. Call once for "
            "each element, when its turn comes, and keep the result in a variable if need be."
        )
        expect(len(calls), equals=count, cause=cause)
        next(output)


map_checks = Checks(
    mapping.map_elements,
    hints=(
        "Look at `doubled`. Which part of it is the work, and which part stays the same?",
        "`call_with(function, element)` runs the function on one element and returns its result. "
        "That result is what you hand on.",
        "For each element, yield `call_with` of the function and the element.",
    ),
)


@map_checks.add("yields the function's result for each element")
@diagnosing(TypeError, "not callable", cause="`call_with` takes the function first, uncalled.")
def maps(map_elements: Answer, rng: Rng) -> None:
    for values in [2, 3, 4], [], rng.integers(2, 30, size=6).tolist():
        got = drain(map_elements(list(values), square))
        if got == values:
            cause = "The elements came out as they went in. Yield what the function returns."
        else:
            cause = "Yield one result for each element, in order."
        expect(got, equals=[value**2 for value in values], cause=cause)


@map_checks.add("unpacks a plain tuple, and nothing else")
def maps_tuples(map_elements: Answer, rng: Rng) -> None:
    _expect_arguments(map_elements, 0)


@map_checks.add("takes and gives any values, and leaves the input unchanged")
def maps_anything(map_elements: Answer, rng: Rng) -> None:
    expect_untouched(lambda elements: map_elements(elements, unchanged))
    drain(map_elements(values := [2, 3], square))
    expect(values, equals=[2, 3], cause="The input list was changed. Only read from it.")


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
def filters(filter_elements: Answer, rng: Rng) -> None:
    drawn = rng.integers(2, 99, size=9).tolist()
    for values in [3, 4, 5, 6], [2, 7, 7], [2, 4], [], drawn:
        got, due = drain(filter_elements(list(values), is_odd)), [v for v in values if v % 2]
        if any(isinstance(element, bool) for element in got):
            cause = "Those are the predicate's results. They only decide: yield the element."
        elif got == values:
            cause = "Everything came out. Do you call the predicate? A function itself is true."
        elif got == [value for value in values if value not in due]:
            cause = "That is the wrong way round. A true result means keep."
        else:
            cause = "When an element fails, yield nothing for it, and go on to the next."
        expect(got, equals=due, cause=cause)


@filter_checks.add("unpacks a plain tuple for the test, and yields it whole")
def filters_tuples(filter_elements: Answer, rng: Rng) -> None:
    _expect_arguments(filter_elements, True)
    got = drain(filter_elements([(1, 2)], _noting([], True)))
    expect(got, equals=[(1, 2)], cause="Yield the element as it came.")


@filter_checks.add("takes any true result, and any values, and leaves the input unchanged")
def filters_anything(filter_elements: Answer, rng: Rng) -> None:
    cause = "A true value need not be `True` itself: NumPy has its own. Write a plain `if`."
    expect(drain(filter_elements([0, 2, "", "a"], unchanged)), equals=[2, "a"], cause=cause)
    expect_untouched(lambda elements: filter_elements(elements, always))
    drain(filter_elements(values := [2, 3], is_odd))
    expect(values, equals=[2, 3], cause="The input list was changed. Only read from it.")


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
def chains(flat_map: Answer, rng: Rng) -> None:
    for values in [1, 2], rng.integers(1, 99, size=4).tolist():
        got = drain(flat_map(list(values), with_its_negative))
        due = [sign * value for value in values for sign in (1, -1)]
        if any(isinstance(element, list) for element in got):
            cause = "A whole result came out as one element. Loop over it, or use `yield from`."
        elif len(got) == len(due):
            cause = "Finish one result before you begin the next. They do not take turns."
        else:
            cause = "Everything in every result must come out. Does a loop end too soon?"
        expect(got, equals=due, cause=cause)


@flat_checks.add("allows empty results, and opens only one level")
def chains_anything(flat_map: Answer, rng: Rng) -> None:
    cause = "An empty result adds nothing, and the next element still has its turn."
    expect(drain(flat_map([2, 0, 1], range)), equals=[0, 1, 0], cause=cause)
    expect(drain(flat_map([], range)), equals=[], cause="With no elements there are no results.")
    cause = "What a result holds is yielded as it is, even if that is a list."
    expect(drain(flat_map([[[1, 2], [3]]], unchanged)), equals=[[1, 2], [3]], cause=cause)
    expect_untouched(lambda elements: flat_map([elements], unchanged))
    expect_untouched(lambda elements: flat_map(elements, lambda x: [x]))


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
    expect_forgetting(lambda elements: flat_map(elements, lambda x: [x]))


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
        "6": "`noted` stands before the filter, so it also runs for the numbers that are dropped.",
        "9": "That is one pass. `map` keeps nothing for the second.",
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
        cause = "`return` a list, with one function for each wanted label. Do not call them."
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
