import numpy as np

from minidata.elements.structure import flatten, pack, rebuild
from minidata.elements.tensors import float32, int32, int64
from tests.school.lessons.designs import right_text, wrong_edit
from tests.school.lessons.samples import equivalent, right, wrong

TUPLES = "fills tuples from left to right, to any depth"
KINDS = "keeps a namedtuple's kind, and takes a list as one leaf"


def fill(nest, take, keys=sorted, make=rebuild, sequences=tuple):
    if isinstance(nest, dict):
        return {key: fill(nest[key], take, keys, make, sequences) for key in keys(nest)}
    if isinstance(nest, sequences):
        return make(nest, [fill(child, take, keys, make, sequences) for child in nest])
    return take()


@right("pack")
def pops_from_a_copy(nest, leaves):
    return fill(nest, list(leaves)[::-1].pop)


@right("pack")
def deals_out_slices(nest, leaves):
    leaves = list(leaves)
    if not isinstance(nest, tuple | dict):
        return leaves[0]
    children = []
    for child in [nest[key] for key in sorted(nest)] if isinstance(nest, dict) else nest:
        size = len(flatten(child))
        children.append(deals_out_slices(child, leaves[:size]))
        leaves = leaves[size:]
    return rebuild(nest, children)


@wrong("pack", fails="puts the value in place of a single leaf", says="the old leaf")
def keeps_the_old_leaf(nest, leaves):
    return nest


@wrong("pack", fails=TUPLES, says="used again")
def passes_the_list_on(nest, leaves):
    if isinstance(nest, tuple):
        return rebuild(nest, [passes_the_list_on(child, leaves) for child in nest])
    return next(iter(leaves))


@wrong("pack", fails=TUPLES, says="Call `pack` on each child")
def goes_one_level_deep(nest, leaves):
    remaining = iter(leaves)
    return tuple(next(remaining) for _ in nest) if isinstance(nest, tuple) else next(remaining)


@wrong("pack", fails=TUPLES, says="come back as a tuple")
def forgets_to_rebuild(nest, leaves):
    return fill(nest, iter(leaves).__next__, make=lambda nest, children: children)


@wrong("pack", fails="fills a dict by sorted key", says="written order")
def goes_by_written_order(nest, leaves):
    return fill(nest, iter(leaves).__next__, keys=list)


@wrong("pack", fails=KINDS, says="keep its names")
def loses_the_names(nest, leaves):
    return fill(nest, iter(leaves).__next__, make=lambda nest, children: tuple(children))


@wrong("pack", fails=KINDS, says="no value left")
def opens_lists(nest, leaves):
    return fill(nest, iter(leaves).__next__, sequences=tuple | list)


@wrong(
    "pack",
    fails="takes any values from a list or an iterator, and changes nothing",
    says="list was changed",
)
def pops_from_the_list(nest, leaves):
    return fill(nest, lambda: leaves.pop(0))


ONE = "applies the function to each leaf of one nest"

equivalent("map_structure", "0 -> -1", "True -> False", because="All the nests have one structure.")


@right("map_structure")
def uses_map(function, *nests):
    return pack(nests[0], map(function, *map(flatten, nests)))


@right("map_structure")
def recurses(function, *nests):
    first = nests[0]
    if isinstance(first, dict):
        return {key: recurses(function, *(nest[key] for nest in nests)) for key in first}
    if isinstance(first, tuple):
        return rebuild(first, [recurses(function, *group) for group in zip(*nests, strict=True)])
    return function(*nests)


@wrong("map_structure", fails=ONE, says="flat list")
def forgets_to_pack(function, *nests):
    return list(map(function, *map(flatten, nests)))


@wrong("map_structure", fails=ONE, says="`nests[0]`")
def takes_the_nests_for_one(function, *nests):
    return pack(nests, map(function, flatten(nests)))


@wrong("map_structure", fails=ONE, says="`zip(*lists)`")
def zips_without_a_star(function, *nests):
    flat = [flatten(nest) for nest in nests]
    return pack(nests[0], [function(*leaves) for leaves in zip(flat)])


@wrong("map_structure", fails=ONE, says="Unpack the group")
def forgets_the_star(function, *nests):
    return pack(nests[0], [function(leaves) for leaves in zip(*map(flatten, nests), strict=True)])


@wrong(
    "map_structure", fails="takes one argument from each of several nests", says="Unpack the group"
)
def uses_only_the_first(function, *nests):
    return pack(nests[0], map(function, flatten(nests[0])))


@wrong(
    "map_structure",
    fails="calls the function once for each place, and changes no nest",
    says="was changed",
)
def writes_into_a_dict(function, *nests):
    result = uses_map(function, *nests)
    if isinstance(result, dict):
        nests[0].update(result)
    return result


PLAIN = "gives int32 for small ints and float32 for floats"
MIXED = "gives float32 if any value is a float"
LARGE = "gives int64 only when a value does not fit in int32"


@right("infer_dtype")
def widens_as_it_goes(values):
    found = int32 if values else float32
    for value in values:
        if type(value) is float:
            return float32
        if value > 2147483647 or value < -2147483648:
            found = int64
    return found


@right("infer_dtype")
def asks_numpy(values):
    array = np.array(values)
    if array.dtype.kind == "f":
        return np.float32
    return np.int32 if (array.astype(np.int32) == array).all() else np.int64


@wrong("infer_dtype", fails=PLAIN, says="give `int32`")
def follows_numpy(values):
    return np.array(values).dtype


@wrong("infer_dtype", fails=PLAIN, says="the type itself")
def gives_a_python_type(values):
    return type(values[0])


@wrong("infer_dtype", fails=MIXED, says="wherever it stands")
def looks_at_the_first(values):
    return widens_as_it_goes(values[:1])


@wrong("infer_dtype", fails=MIXED, says="though they are whole")
def compares_values(values):
    return float32 if any(v != int(v) or v == 1e20 for v in values) else int32


@wrong("infer_dtype", fails=LARGE, says="At the ends")
def takes_the_absolute_value(values):
    if not values or float in map(type, values):
        return float32
    return int32 if max(map(abs, values)) < 2**31 else int64


@wrong("infer_dtype", fails="gives float32 for no values", says="Test for `[]` first")
def takes_the_least_of_nothing(values):
    if float in map(type, values):
        return float32
    return int32 if min(values) >= -(2**31) and max(values) < 2**31 else int64


right_text(
    ["sum_leaves"],
    "in one line",
    "def sum_leaves(n): return sum(map(sum_leaves, n)) if type(n) is tuple else n",
)
right_text(
    ["sum_leaves"],
    "with a stack",
    """
    def sum_leaves(nest):
        total, waiting = 0, [nest]
        while waiting:
            if isinstance(item := waiting.pop(), tuple):
                waiting += item
            else:
                total += item
        return total
    """,
)
LEAF, CHILDREN = "gives the number itself for a leaf", "adds up the children of a tuple"
wrong_edit("sum_leaves", "counts", ("return nest", "return 1"), fails=LEAF, says="counts the leaf")
wrong_edit(
    "sum_leaves",
    "returns early",
    ("    return total", "        return total"),
    fails=CHILDREN,
    says="inside the loop",
)
wrong_edit(
    "sum_leaves", "overwrites", ("total +=", "total ="), fails=CHILDREN, says="Only the last child"
)
wrong_edit(
    "sum_leaves",
    "same nest",
    ("sum_leaves(child)", "sum_leaves(nest)"),
    fails=CHILDREN,
    says="smaller piece",
)
wrong_edit(
    "sum_leaves",
    "one level",
    ("sum_leaves(child)", "child"),
    fails="goes down to any depth",
    says="A child is a tuple",
)

right_text(
    ["cut_into"],
    "with islice",
    """
    from itertools import islice
    def cut_into(sizes, values):
        values = iter(values)
        return [list(islice(values, size)) for size in sizes]
    """,
)
right_text(
    ["cut_into"],
    "from a copy",
    """
    def cut_into(sizes, values):
        rest = list(values)
        return [[rest.pop(0) for _ in range(size)] for size in sizes]
    """,
)
GOES_ON = "goes on where the list before stopped"
ANY_VALUES = "takes the values from a list or an iterator, and changes no list"
wrong_edit(
    "cut_into",
    "starts again",
    ("next(remaining)", "next(iter(values))"),
    fails=GOES_ON,
    says="start again",
)
wrong_edit(
    "cut_into",
    "no iterator",
    ("iter(values)", "values"),
    fails=GOES_ON,
    says="`next` needs an iterator",
)
wrong_edit(
    "cut_into",
    "one list",
    ("groups.append", "groups.extend"),
    fails=GOES_ON,
    says="all in one list",
)
wrong_edit(
    "cut_into",
    "pops",
    ("next(remaining)", "values.pop(0)"),
    fails=ANY_VALUES,
    says="The list was changed",
)

right_text(
    ["combine"], "with map", "def combine(function, lists): return list(map(function, *lists))"
)
right_text(
    ["combine"],
    "by index",
    """
    def combine(f, lists):
        return [f(*[each[i] for each in lists]) for i in range(len(lists[0]))]
    """,
)
PLACES = "calls the function on the values at each place"
ANY_NUMBER = "passes one argument from each list, however many there are"
wrong_edit("combine", "no zip", ("zip(*lists)", "lists"), fails=PLACES, says="got each list")
wrong_edit(
    "combine", "no call", ("function(*group)", "group"), fails=PLACES, says="These are the groups"
)
wrong_edit(
    "combine", "packed group", ("(*group)", "(group)"), fails=ANY_NUMBER, says="Unpack the group"
)
wrong_edit(
    "combine",
    "two lists",
    ("zip(*lists)", "zip(lists[0], lists[1])"),
    fails=ANY_NUMBER,
    says="past the end",
)
