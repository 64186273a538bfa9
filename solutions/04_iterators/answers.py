from minidata.errors import OutOfRangeError
from tests.school.lessons.designs import right_text, wrong_cell, wrong_edit
from tests.school.lessons.samples import right, wrong

MOVES = "returns the item at the position, and moves on by one"
STOPS = "raises StopIteration at the end, every time"


@right("advance")
def moves_then_looks_back(self):
    if self.position == len(self.items):
        raise StopIteration()
    self.position += 1
    return self.items[self.position - 1]


@right("advance")
def asks_forgiveness(self):
    try:
        item = self.items[self.position]
    except IndexError:
        raise StopIteration from None
    self.position += 1
    return item


@wrong("advance", fails=MOVES, says="before the `return`")
def never_moves(self):
    return self.items[self.position]


@wrong("advance", fails=MOVES, says="That is a position")
def returns_the_position(self):
    self.position += 1
    return self.position


@wrong("advance", fails=MOVES, says="`return` missing")
def only_moves(self):
    self.position += 1


@wrong("advance", fails=MOVES, says="before you move on")
def moves_first(self):
    self.position += 1
    return self.items[self.position]


@wrong("advance", fails=MOVES, says="other cursors share it")
def pops(self):
    return self.items.pop(0)


@wrong("advance", fails=MOVES, says="not `yield`")
def yields(self):
    yield self.items[self.position]
    self.position += 1


@wrong("advance", fails=MOVES, says="an item was left")
def stops_early(self):
    if self.position >= len(self.items) - 1:
        raise StopIteration
    return asks_forgiveness(self)


@wrong("advance", fails=STOPS, says="before you index")
def stops_late(self):
    item = self.items[self.position]
    self.position += 1
    return item


@wrong("advance", fails=STOPS, says="not with `return`")
def returns_the_error(self):
    return StopIteration if self.position == len(self.items) else asks_forgiveness(self)


@wrong("advance", fails=STOPS, says="stay where it is")
def rewinds(self):
    if self.position == len(self.items):
        self.position = 0
        raise StopIteration
    return asks_forgiveness(self)


RUNS_OUT = "raises OutOfRangeError at the end, every time"


@right("get_next")
def loops_once(self):
    for element in self:
        return element
    raise OutOfRangeError("the end")


@right("get_next")
def uses_a_sentinel(self):
    end = object()
    if (element := next(self, end)) is end:
        raise OutOfRangeError
    return element


@wrong("get_next", fails="returns one element a call", says="`next(self)` once")
def pulls_twice(self):
    loops_once(self)
    return next(self)


@wrong("get_next", fails="returns one element a call", says="an element was left")
def raises_in_any_case(self):
    try:
        return next(self)
    finally:
        raise OutOfRangeError("the end")


@wrong("get_next", fails=RUNS_OUT, says="came out")
def only_pulls(self):
    return next(self)


@wrong("get_next", fails=RUNS_OUT, says="not with `return`")
def returns_its_error(self):
    return next(self, OutOfRangeError("the end"))


@wrong("get_next", fails="returns any element", says="may be `None`")
def takes_none_for_the_end(self):
    if (element := next(self, None)) is None:
        raise OutOfRangeError("the end")
    return element


@wrong("get_next", fails="lets other errors through", says="Catch only")
def catches_everything(self):
    try:
        return next(self)
    except Exception:
        raise OutOfRangeError("the end") from None


STARTS = "starts a pass, and keeps it in self.elements"
SAME = "returns the same pass every time, even when it is exhausted"


@right("start_once")
def returns_early(self):
    if self.elements is not None:
        return self.elements
    self.elements = self.dataset.__iter__()
    return self.elements


@right("start_once")
def uses_or(self):
    self.elements = self.elements or iter(self.dataset)
    return self.elements


@wrong("start_once", fails=STARTS, says="Store the pass")
def forgets_the_pass(self):
    return iter(self.dataset)


@wrong("start_once", fails=STARTS, says="returned another one")
def starts_two_passes(self):
    self.elements = self.elements or iter(self.dataset)
    return iter(self.dataset)


@wrong("start_once", fails=STARTS, says="the pass itself")
def keeps_the_dataset(self):
    self.elements = self.dataset
    return self.elements


@wrong("start_once", fails=SAME, says="began again")
def always_starts(self):
    self.elements = iter(self.dataset)
    return self.elements


@wrong("start_once", fails=SAME, says="inside the `if`")
def returns_inside_the_if(self):
    if self.elements is None:
        self.elements = iter(self.dataset)
        return self.elements


@wrong(
    "start_once",
    fails="reads no element, and gives each iterator its own pass",
    says="alone reads none",
)
def reads_it_all(self):
    self.elements = self.elements or iter(list(self.dataset))
    return self.elements


@wrong("advance", fails=MOVES, says="through `self`")
def forgets_self(self):
    return items[position]  # noqa: F821


@wrong("get_next", fails="returns one element a call", says="itself the iterator")
def looks_for_items(self):
    return next(self.items)


LAST_TO_FIRST = "gives the items from the last to the first"
AGAIN = "starts a new pass for each loop"

right_text(
    ["backwards", "numbered"],
    "the_other_way_round",
    """
    class Backwards:
        def __init__(self, items):
            self.items = items

        def __iter__(self):
            return reversed(self.items)

    class Numbered:
        def __init__(self, function):
            self.function = function

        def __iter__(self):
            number = 0
            for element in self.function():
                yield number, element
                number += 1
    """,
)
right_text(
    ["backwards", "numbered"],
    "with_a_class_for_the_position",
    """
    class Position:
        def __init__(self, elements):
            self.elements, self.count = elements, -1

        def __iter__(self):
            return self

        def __next__(self):
            self.count += 1
            return self.count, next(self.elements)

    class Numbered:
        def __init__(self, start):
            self.start = start

        def __iter__(self):
            return Position(self.start())

    class Backwards:
        def __init__(self, items):
            self.turned = items[::-1]

        def __iter__(self):
            return iter(self.turned)
    """,
)
wrong_edit(
    "backwards",
    "counts_from_zero",
    ("range(1, len(self.items) + 1)", "range(len(self.items))"),
    fails=LAST_TO_FIRST,
    says="`items[-0]` is `items[0]`",
)
wrong_edit(
    "backwards",
    "stops_one_short",
    ("len(self.items) + 1", "len(self.items)"),
    fails=LAST_TO_FIRST,
    says="It ends early",
)


def backwards(name, init, each_pass, **verdict):
    lines = ["class Backwards:", "def __init__(self, items):", "def __iter__(self):"]
    text = "{}\n    {}\n        {init}\n    {}\n        {each_pass}"
    each_pass = each_pass.replace("\n", "\n        ")
    wrong_cell("backwards", name, text.format(*lines, init=init, each_pass=each_pass), **verdict)


backwards(
    "returns_a_list",
    "self.items = items",
    "return self.items[::-1]",
    fails=LAST_TO_FIRST,
    says="`__iter__` must give an iterator",
)
backwards(
    "keeps_an_iterator",
    "self.items = reversed(items)",
    "return self.items",
    fails=AGAIN,
    says="second pass is empty",
)
backwards(
    "turns_at_each_pass",
    "self.items = items",
    "self.items.reverse()\nyield from self.items",
    fails=AGAIN,
    says="reverses the list again",
)
backwards(
    "keeps_the_position",
    "self.items = items",
    "self.n = len(self.items)\nwhile self.n:\n    self.n -= 1\n    yield self.items[self.n]",
    fails="gives each pass its own position",
    says="share a position",
)
backwards(
    "turns_the_callers_list",
    "self.items = items; items.reverse()",
    "yield from self.items",
    fails="leaves the list as it was",
    says="changes the caller's list",
)

NUMBERS = "yields each element with its number"
KEEPS_IT = "self.start = start"

wrong_edit(
    "numbered",
    "never_calls",
    ("self.start()", "self.start"),
    fails=NUMBERS,
    says="with parentheses",
)
wrong_edit(
    "numbered", "from_one", ("self.start()", "self.start(), 1"), fails=NUMBERS, says="Count from 0"
)
wrong_edit(
    "numbered",
    "keeps_an_iterator",
    (KEEPS_IT, "self.elements = start()"),
    ("self.start()", "self.elements"),
    fails=AGAIN,
    says="It kept an iterator",
)
wrong_edit(
    "numbered",
    "keeps_the_count",
    (KEEPS_IT, "self.start, self.count = start, -1"),
    (
        "return enumerate(self.start())",
        "for x in self.start():\n            self.count += 1\n            yield self.count, x",
    ),
    fails=AGAIN,
    says="The count went on",
)
wrong_edit(
    "numbered",
    "keeps_a_list",
    (KEEPS_IT, "self.elements = list(start())"),
    ("self.start()", "self.elements"),
    fails="reads only what is asked for, and keeps none of it",
    says="Make no list",
)


@wrong("get_next", fails="returns one element a call", says="`return` missing")
def only_names_the_element(self):
    try:
        element = next(self)
    except StopIteration:
        raise OutOfRangeError("the end") from None
    element  # noqa: B018
