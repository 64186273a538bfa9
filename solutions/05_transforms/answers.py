import itertools
from functools import partial

from minidata.ops.mapping import call_with
from tests.school.lessons.designs import right_text, wrong_cell, wrong_edit
from tests.school.lessons.samples import right, wrong

MAPS = "yields the function's result for each element"
UNPACKS = "unpacks a plain tuple, and nothing else"
MAPS_LAZILY = "reads and calls only when a result is asked for"


@right("map_elements")
def uses_map(elements, function):
    return map(partial(call_with, function), elements)


@right("map_elements")
def unpacks_by_itself(elements, function):
    for element in elements:
        arguments = element if type(element) is tuple else [element]
        yield function(*arguments)


@wrong("map_elements", fails=MAPS, says="as they went in")
def drops_the_result(elements, function):
    for element in elements:
        call_with(function, element)
        yield element


@wrong("map_elements", fails=MAPS, says="function first")
def swaps_the_arguments(elements, function):
    return (call_with(element, function) for element in elements)


@wrong("map_elements", fails=UNPACKS, says="`call_with` does that")
def never_unpacks(elements, function):
    return map(function, elements)


@wrong("map_elements", fails=UNPACKS, says="and nothing else")
def unpacks_namedtuples(elements, function):
    return (function(*x) if isinstance(x, tuple) else function(x) for x in elements)


@wrong(
    "map_elements",
    fails="takes and gives any values, and leaves the input unchanged",
    says="may be `None`",
)
def drops_none(elements, function):
    return (result for result in uses_map(elements, function) if result is not None)


@wrong("map_elements", fails=MAPS_LAZILY, says="turned into a list")
def maps_everything_first(elements, function):
    yield from [call_with(function, element) for element in elements]


@wrong("map_elements", fails=MAPS_LAZILY, says="ran twice")
def calls_twice(elements, function):
    for element in elements:
        call_with(function, element)
        yield call_with(function, element)


FILTERS = "yields the elements that pass the test"


@right("filter_elements")
def uses_filter(elements, predicate):
    return filter(partial(call_with, predicate), elements)


@right("filter_elements")
def continues(elements, predicate):
    for element in elements:
        if not call_with(predicate, element):
            continue
        yield element


@wrong("filter_elements", fails=FILTERS, says="They only decide")
def yields_the_verdict(elements, predicate):
    return filter(None, uses_map(elements, predicate))


@wrong("filter_elements", fails=FILTERS, says="Do you call the predicate")
def never_calls(elements, predicate):
    return (element for element in elements if predicate)


@wrong("filter_elements", fails=FILTERS, says="the ones to drop")
def filters_out(elements, predicate):
    return itertools.filterfalse(predicate, elements)


@wrong("filter_elements", fails=FILTERS, says="go on to the next")
def stops_at_a_failure(elements, predicate):
    return itertools.takewhile(predicate, elements)


@wrong(
    "filter_elements",
    fails="unpacks a plain tuple for the test, and yields it whole",
    says="`call_with`",
)
def tests_the_tuple(elements, predicate):
    return filter(predicate, elements)


@wrong(
    "filter_elements",
    fails="takes any true result, and any values, and leaves the input unchanged",
    says="A plain `if`",
)
def demands_true_itself(elements, predicate):
    return (element for element in elements if call_with(predicate, element) is True)


CHAINS = "yields all of one result, then all of the next"
CHAINS_LAZILY = "reads the input and each result only as far as is asked for"


@right("flat_map")
def chains(elements, function):
    return itertools.chain.from_iterable(uses_map(elements, function))


@right("flat_map")
def is_one_expression(elements, function):
    return (inner for element in elements for inner in call_with(function, element))


@wrong("flat_map", fails=CHAINS, says="`yield from`")
def only_maps(elements, function):
    return uses_map(elements, function)


@wrong("flat_map", fails=CHAINS, says="do not take turns")
def takes_turns(elements, function):
    for group in zip(*uses_map(elements, function), strict=False):
        yield from group


@wrong("flat_map", fails=CHAINS, says="too soon")
def returns_the_first_result(elements, function):
    for element in elements:
        return iter(call_with(function, element))


@wrong("flat_map", fails=CHAINS, says="Yield that thing")
def yields_the_outer_element(elements, function):
    return (element for element in elements for _ in call_with(function, element))


@wrong("flat_map", fails=CHAINS, says="function first, without parentheses")
def calls_too_soon(elements, function):
    for element in elements:
        yield from call_with(function(element), element)


@wrong("flat_map", fails=UNPACKS, says="`call_with`")
def passes_the_tuple(elements, function):
    return itertools.chain.from_iterable(map(function, elements))


@wrong("flat_map", fails=CHAINS_LAZILY, says="turned into a list")
def lists_each_result(elements, function):
    for element in elements:
        yield from list(call_with(function, element))


A_PREDICATE = "makes a predicate of an image and a label"
IN_ORDER = "does its steps in order"
AS_IT_WAS = "leaves the old formula as it was"
STEPS = """
class Formula:
    def __init__(self, steps):
        self.steps = steps

    @classmethod
    def start(cls):
        return cls([])

    def plus(self, number):
        return Formula(self.steps + [(1, number)])

    def times(self, number):
        return Formula(self.steps + [(number, 0)])

    def at(self, x):
        for factor, amount in self.steps:
            x = x * factor + amount
        return x
"""

right_text(
    ["label_tests"],
    "a_default_argument",
    """
    def label_tests(wanted):
        return [lambda image, label, own=own: label == own for own in wanted]
    """,
)
right_text(
    ["label_tests"],
    "a_partial",
    """
    from functools import partial

    def has_label(own, image, label):
        return np.equal(label, own)

    import numpy as np

    def label_tests(wanted):
        return [partial(has_label, own) for own in wanted]
    """,
)
wrong_cell(
    "label_tests",
    "the_trap",
    "def label_tests(wanted): return [lambda image, label: label == own for own in wanted]",
    fails="gives each predicate a label of its own",
    says="Every predicate tests for the last label",
)
wrong_cell(
    "label_tests",
    "one_name_for_two",
    "def label_tests(wanted): return [lambda image, label: label == label for label in wanted]",
    fails=A_PREDICATE,
    says="the same name",
)
wrong_edit(
    "label_tests",
    "takes_no_image",
    ("lambda image, label", "lambda label"),
    fails=A_PREDICATE,
    says="takes two arguments",
)
wrong_edit(
    "label_tests",
    "the_helper_returns_nothing",
    ("return lambda", "test = lambda"),
    fails=A_PREDICATE,
    says="one function for each wanted label",
)

right_text(["formula"], "a_list_of_steps", STEPS)
right_text(
    ["formula"],
    "two_numbers",
    """
    class Formula:
        def __init__(self, slope=1, offset=0):
            self.slope, self.offset = slope, offset

        def start():
            return Formula()

        def plus(self, n):
            return Formula(self.slope, self.offset + n)

        def times(self, n):
            return Formula(self.slope * n, self.offset * n)

        def at(self, x):
            return self.slope * x + self.offset
    """,
)
wrong_edit(
    "formula",
    "start_takes_self",
    ("    @staticmethod\n    def start():", "    def start(self):"),
    fails="starts with no steps",
    says="`@staticmethod`",
)
wrong_edit(
    "formula",
    "returns_the_closure",
    ("Formula(lambda x: self.at(x) + number)", "lambda x: self.at(x) + number"),
    fails=IN_ORDER,
    says="an object of your own class",
)
wrong_edit(
    "formula",
    "forgets_the_old_steps",
    ("self.at(x) * number", "x * number"),
    fails=IN_ORDER,
    says="Only the last step ran",
)
wrong_edit(
    "formula",
    "steps_in_reverse",
    ("self.at(x) * number", "self.at(x * number)"),
    fails=IN_ORDER,
    says="It multiplied first",
)
wrong_cell(
    "formula",
    "shares_the_list",
    STEPS.replace(
        "return Formula(self.steps + [(number, 0)])",
        "self.steps.append((number, 0))\n        return Formula(self.steps)",
    ),
    fails=AS_IT_WAS,
    says="`times` changed the formula",
)
wrong_cell(
    "formula",
    "uses_up_its_steps",
    STEPS.replace(
        "for factor, amount in self.steps:",
        "while self.steps:\n            factor, amount = self.steps.pop(0)",
    ),
    fails="can be used again and again",
    says="`at` must leave the formula as it was",
)


wrong_cell(
    "label_tests",
    "the_helper_returns_nothing",
    """
    def test_for(own):
        def test(image, label):
            return label == own

    def label_tests(wanted):
        return [test_for(own) for own in wanted]
    """,
    fails="makes a predicate of an image and a label",
    says="makes a predicate `return` it",
)
