from operator import itemgetter

import numpy as np

from minidata.elements.specs import TensorSpec
from minidata.elements.structure import flatten, map_structure, pack
from minidata.elements.tensors import copy_element, copy_tensor, shape_of
from minidata.ops.slicing import count_slices
from tests.school.lessons.samples import right, wrong

UNEQUAL = "refuses lengths that differ"
NO_AXIS = "refuses a scalar, and a nest with no tensor"


def only(values):
    if len(set(values)) != 1:
        raise ValueError("they differ")
    return values[0]


@right("count_slices")
def compares_with_the_first(tensors):
    length = None
    for tensor in flatten(tensors):
        if not shape_of(tensor) or length not in (None, len(tensor)):
            raise ValueError("cannot slice")
        length = len(tensor)
    if length is None:
        raise ValueError("no tensor")
    return length


@right("count_slices")
def lets_unpacking_refuse(tensors):
    [[length]] = {np.shape(tensor)[:1] for tensor in flatten(tensors)}
    return length


@wrong("count_slices", fails="gives the length of the first axis", says="That is the set")
def returns_the_set(tensors):
    return {len(tensor) for tensor in flatten(tensors)}


@wrong(
    "count_slices",
    fails="takes any nest whose tensors agree in their first axis",
    says="Only the first axis",
)
def compares_whole_shapes(tensors):
    return only([tensor.shape for tensor in flatten(tensors)])[0]


@wrong("count_slices", fails="gives 0 for tensors with no rows", says="no error")
def refuses_zero(tensors):
    return only([len(tensor) for tensor in flatten(tensors) if len(tensor)])


@wrong("count_slices", fails=UNEQUAL, says="no partner")
def takes_the_shortest(tensors):
    return min(map(len, flatten(tensors)))


@wrong("count_slices", fails=UNEQUAL, says="`raise` the error")
def returns_the_error(tensors):
    lengths = set(map(len, flatten(tensors)))
    return lengths.pop() if len(lengths) == 1 else ValueError("they differ")


@wrong("count_slices", fails=NO_AXIS, says="A scalar has no first axis")
def forgets_scalars(tensors):
    return only([shape_of(tensor)[0] for tensor in flatten(tensors)])


PAIRS = "cuts a pair of arrays into pairs"
COPIES = "yields copies, of strings too"


@right("slices")
def maps_an_index(tensors):
    for i in range(count_slices(tensors)):
        yield copy_element(map_structure(itemgetter(i), tensors))


@right("slices")
def zips_the_leaves(tensors):
    return (pack(tensors, map(copy_tensor, rows)) for rows in zip(*flatten(tensors), strict=True))


@wrong("slices", fails=PAIRS, says="counts the rows")
def counts_the_children(tensors):
    for i in range(len(tensors)):
        yield map_structure(itemgetter(i), tensors)


@wrong("slices", fails=PAIRS, says="`pack` gives it that")
def forgets_to_pack(tensors):
    for i in range(count_slices(tensors)):
        yield [copy_tensor(tensor[i]) for tensor in flatten(tensors)]


@wrong("slices", fails=PAIRS, says="`tensor[i]`")
def keeps_the_axis(tensors):
    for i in range(count_slices(tensors)):
        yield map_structure(itemgetter(slice(i, i + 1)), tensors)


@wrong("slices", fails="cuts a single array of any rank, or none of its rows", says="structure")
def always_makes_tuples(tensors):
    yield from zip(*flatten(tensors), strict=True)


@wrong("slices", fails=COPIES, says="is a view")
def shares_memory(tensors):
    for i in range(count_slices(tensors)):
        yield map_structure(itemgetter(i), tensors)


@wrong("slices", fails=COPIES, says="no `.copy()`")
def calls_copy(tensors):
    for i in range(count_slices(tensors)):
        yield pack(tensors, [tensor[i].copy() for tensor in flatten(tensors)])


@wrong("slices", fails="cuts each row only when it is asked for", says="one row at a time")
def cuts_everything_first(tensors):
    yield from list(maps_an_index(tensors))


ONE = "describes a row of one array"


@right("slice_spec")
def flattens_and_packs(tensors):
    specs = []
    for tensor in flatten(tensors):
        _, *row = tensor.shape
        specs.append(TensorSpec(row, tensor.dtype))
    return pack(tensors, specs)


@right("slice_spec")
def maps_over_two_nests(tensors):
    shapes = map_structure(lambda tensor: list(tensor.shape)[1:], tensors)
    return map_structure(TensorSpec, shapes, map_structure(lambda tensor: tensor.dtype, tensors))


@wrong("slice_spec", fails=ONE, says="without the first number")
def describes_the_whole(tensors):
    return map_structure(lambda tensor: TensorSpec(tensor.shape, tensor.dtype), tensors)


@wrong("slice_spec", fails=ONE, says="its array's dtype")
def forgets_the_dtype(tensors):
    return map_structure(lambda tensor: TensorSpec(tensor.shape[1:]), tensors)


@wrong("slice_spec", fails=ONE, says="in place of each array")
def returns_a_list(tensors):
    return flatten(flattens_and_packs(tensors))


@wrong("slice_spec", fails="keeps the structure of any nest", says="Work on its leaves")
def expects_one_array(tensors):
    return TensorSpec(tensors.shape[1:], tensors.dtype)


@wrong("slice_spec", fails="needs no row to look at", says="no row 0")
def looks_at_a_row(tensors):
    return map_structure(lambda tensor: TensorSpec(tensor[0].shape, tensor.dtype), tensors)
