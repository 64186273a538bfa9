import itertools
from itertools import islice

import numpy as np

from minidata.errors import DataLossError, InvalidArgumentError
from tests.school.lessons.samples import equivalent, right, wrong

PASSES = "yields count passes, one after another"
ANEW = "starts each pass anew, with one iter(dataset)"
EMPTY = "ends at an empty pass, but only when count is None"
LAZY = "reads only what it yields, and keeps nothing"


def rounds(count):
    return itertools.count() if count is None else range(count)


@right("repeat")
def peeks_with_a_sentinel(dataset, count):
    end = object()
    for _ in rounds(count):
        source = iter(dataset)
        if (head := next(source, end)) is not end:
            yield head
            yield from source
        elif count is None:
            break


@right("repeat")
class Repeater:
    def __init__(self, dataset, count):
        self.dataset, self.left, self.source = dataset, count, iter(())

    def __iter__(self):
        return self

    def __next__(self):
        for element in self.source:
            return element
        while self.left != 0:
            self.source = iter(self.dataset)
            if self.left is None:
                return next(self.source)
            self.left -= 1
            for element in self.source:
                return element
        raise StopIteration


@wrong("repeat", fails=PASSES, says="each element by itself")
def yields_the_dataset(dataset, count):
    return (dataset for _ in rounds(count))


@wrong("repeat", fails=PASSES, says="count is None")
def takes_zero_for_none(dataset, count):
    return peeks_with_a_sentinel(dataset, count or None)


@wrong("repeat", fails="goes on for ever when count is None", says="no limit")
def keeps_a_limit(dataset, count):
    return peeks_with_a_sentinel(dataset, 10_000 if count is None else count)


@wrong("repeat", fails=ANEW, says="replay")
def replays_the_first_pass(dataset, count):
    return peeks_with_a_sentinel(list(dataset), count)


@wrong("repeat", fails=ANEW, says="extra pass")
def looks_before_each_pass(dataset, count):
    for _ in rounds(count):
        if count is None and not any(True for _ in dataset):
            return
        yield from dataset


@wrong("repeat", fails=EMPTY, says="one empty pass after another")
def never_gives_up(dataset, count):
    for _ in rounds(count):
        yield from dataset


@wrong("repeat", fails=EMPTY, says="set again before each pass")
def sets_the_flag_once(dataset, count):
    empty = True
    for _ in rounds(count):
        for element in dataset:
            empty = False
            yield element
        if empty and count is None:
            return


@wrong("repeat", fails=EMPTY, says="With a count")
def always_gives_up(dataset, count):
    for _ in rounds(count):
        empty = True
        for element in dataset:
            empty = False
            yield element
        if empty:
            return


@wrong("repeat", fails=LAZY, says="as you read it")
def lists_each_pass(dataset, count):
    for _ in rounds(count):
        elements = list(dataset)
        if not elements and count is None:
            return
        yield from elements


@wrong("repeat", fails=LAZY, says="keep no list")
def uses_a_list_as_its_flag(dataset, count):
    for _ in rounds(count):
        seen = []
        for element in dataset:
            seen.append(element)
            yield element
        if not seen and count is None:
            return


@wrong("repeat", fails="takes any values", says="may be `None`")
def uses_the_element_as_its_flag(dataset, count):
    for _ in rounds(count):
        element = None
        for element in dataset:
            yield element
        if element is None and count is None:
            return


LISTS = "yields lists of size elements, and never an empty one"
READS = "reads only what each list needs, and keeps nothing"


@right("chunk")
def appends(elements, size, drop_remainder):
    group = []
    for element in elements:
        group.append(element)
        if len(group) == size:
            yield group
            group = []
    if group and not drop_remainder:
        yield group


@right("chunk")
def calls_until_empty(elements, size, drop_remainder):
    source = iter(elements)
    groups = iter(lambda: list(islice(source, size)), [])
    return filter(lambda group: len(group) == size or not drop_remainder, groups)


@wrong("chunk", fails=LISTS, says="call `iter` once")
def starts_again_each_time(elements, size, drop_remainder):
    while group := list(islice(elements, size)):
        yield group


@wrong("chunk", fails=LISTS, says="Make a new list")
def clears_its_list(elements, size, drop_remainder):
    group = []
    for element in elements:
        group.append(element)
        if len(group) == size:
            yield group
            group.clear()


@wrong("chunk", fails=LISTS, says="An empty list")
def yields_an_empty_tail(elements, size, drop_remainder):
    yield from appends(elements, size, drop_remainder)
    yield []


@wrong("chunk", fails="keeps the short last list", says="short list did not come")
def always_drops(elements, size, drop_remainder):
    return appends(elements, size, True)


@wrong("chunk", fails="drops the short last list when asked to", says="exactly `size`")
def never_drops(elements, size, drop_remainder):
    return appends(elements, size, False)


@wrong("chunk", fails=LISTS, says="put in no list")
def loses_the_next_element(elements, size, drop_remainder):
    group = []
    for element in elements:
        if len(group) == size:
            yield group
            group = []
        else:
            group.append(element)


@wrong("chunk", fails=LISTS, says="goes on with empty lists")
def never_looks_for_the_end(elements, size, drop_remainder):
    source = iter(elements)
    while True:
        yield list(islice(source, size))


@wrong("chunk", fails=READS, says="may be a stream, which has no `len`")
def slices_the_input(elements, size, drop_remainder):
    groups = (list(elements[k : k + size]) for k in range(0, len(elements), size))
    return (group for group in groups if len(group) == size or not drop_remainder)


@wrong("chunk", fails=READS, says="turned into a list")
def lists_the_input(elements, size, drop_remainder):
    return appends(list(elements), size, drop_remainder)


@wrong("chunk", fails=READS, says="as soon as it is full")
def yields_one_element_late(elements, size, drop_remainder):
    group = []
    for element in elements:
        if len(group) == size:
            yield group
            group = []
        group.append(element)
    yield from appends(group, size, drop_remainder)


@wrong("chunk", fails="takes any values from any iterable, and leaves it unchanged", says="`None`")
def fills_with_none(elements, size, drop_remainder):
    return appends((x for x in elements if x is not None), size, drop_remainder)


STRINGS = "keeps strings whole, in an array of objects"
SHAPES = "refuses different shapes, and names both"


def joined(tensors):
    return np.array(tensors, dtype=object if isinstance(tensors[0], bytes) else None)


@right("stack")
def fills_row_by_row(tensors):
    head = tensors[0]
    dtype = object if isinstance(head, bytes) else head.dtype
    batch = np.empty((len(tensors), *np.shape(head)), dtype)
    for row, tensor in enumerate(tensors):
        if np.shape(tensor) != batch.shape[1:]:
            raise InvalidArgumentError(f"{list(np.shape(tensor))} is not {list(batch.shape[1:])}")
        batch[row] = tensor
    return batch


@right("stack")
def collects_the_shapes(tensors):
    if len(shapes := {np.shape(tensor) for tensor in tensors}) > 1:
        raise InvalidArgumentError(f"cannot stack {shapes}")
    return np.stack([np.array(t, dtype=object) if type(t) is bytes else t for t in tensors])


@wrong("stack", fails="joins tensors along a new first axis", says="one axis more")
def concatenates(tensors):
    return np.concatenate(tensors)


@wrong("stack", fails="keeps the type, in a new array", says="Python numbers")
def goes_through_lists(tensors):
    return np.array([t.tolist() for t in tensors], dtype=np.int64)


@wrong("stack", fails="joins tensors along a new first axis", says="Only `bytes` need")
def makes_objects_of_everything(tensors):
    return fills_row_by_row(tensors).astype(object)


@wrong("stack", fails=STRINGS, says="was not given")
def asks_whether_the_list_is_bytes(tensors):
    return np.array(tensors, dtype=object if isinstance(tensors, bytes) else None)


@wrong("stack", fails=SHAPES, says="one of this class")
def raises_another_error(tensors):
    if len({np.shape(tensor) for tensor in tensors}) > 1:
        raise ValueError("they differ")
    return joined(tensors)


@wrong("stack", fails=STRINGS, says="from the start")
def converts_too_late(tensors):
    batch = np.array(tensors)
    return batch.astype(object) if batch.dtype.kind == "S" else batch


@wrong("stack", fails=SHAPES, says="every tensor")
def leaves_it_to_numpy(tensors):
    return joined(tensors)


@wrong("stack", fails=SHAPES, says="every tensor")
def compares_only_two(tensors):
    fills_row_by_row(tensors[:2])
    return joined(tensors)


@wrong("stack", fails=SHAPES, says="both shapes")
def says_too_little(tensors):
    if len({np.shape(tensor) for tensor in tensors}) > 1:
        raise InvalidArgumentError("the shapes differ")
    return joined(tensors)


TYPES = "keeps the type, and strings whole"
TOO_LONG = "refuses a tensor that is too long on any axis"


def into(padded, tensor):
    for index, x in np.ndenumerate(tensor):
        padded[index] = x
    return padded


@right("pad")
def copies_cell_by_cell(tensor, shape, value):
    if (np.array(tensor.shape) > shape).any():
        raise DataLossError("too long")
    cells = [value] * int(np.prod(shape))
    return into(np.array(cells, tensor.dtype).reshape(shape), tensor)


@right("pad")
def grows_axis_by_axis(tensor, shape, value):
    for axis, room in enumerate(shape):
        sizes = list(tensor.shape)
        sizes[axis] = room - sizes[axis]
        if sizes[axis] < 0:
            raise DataLossError(f"axis {axis} is too long")
        filler = np.zeros(sizes, tensor.dtype)
        filler.fill(value)
        tensor = np.concatenate([tensor, filler], axis)
    return tensor


@wrong("pad", fails="puts the value after a row", says="The padding is 0")
def always_pads_with_zero(tensor, shape, value):
    return into(np.zeros(shape, tensor.dtype), tensor)


@wrong("pad", fails="puts the value after a row", says="exactly `tensor.shape`")
def slices_by_the_new_shape(tensor, shape, value):
    padded = np.full(shape, value, tensor.dtype)
    padded[tuple(map(slice, shape))] = tensor
    return padded


@wrong("pad", fails="pads every axis", says="in the corner")
def pads_the_flat_data(tensor, shape, value):
    return grows_axis_by_axis(tensor.ravel(), (np.prod(shape),), value).reshape(shape)


@wrong("pad", fails=TYPES, says="tensor.dtype")
def takes_the_values_type(tensor, shape, value):
    return into(np.full(shape, value), tensor)


@wrong("pad", fails=TYPES, says="array.fill")
def uses_full(tensor, shape, value):
    return into(np.full(shape, value, tensor.dtype), tensor)


@wrong("pad", fails="returns a new array, even if there is nothing to add", says="input itself")
def hands_back_a_tensor_that_fits(tensor, shape, value):
    return tensor if tensor.shape == shape else grows_axis_by_axis(tensor, shape, value)


@wrong("pad", fails=TOO_LONG, says="values would be lost")
def cuts_silently(tensor, shape, value):
    return grows_axis_by_axis(tensor[tuple(map(slice, shape))], shape, value)


@wrong("pad", fails=TOO_LONG, says="two tuples")
def compares_tuples(tensor, shape, value):
    if tensor.shape > shape:
        raise DataLossError("too long")
    padded = np.empty(shape, tensor.dtype)
    padded.fill(value)
    padded[tuple(map(slice, tensor.shape))] = tensor
    return padded


equivalent("stack", "0 -> -1", because="Any tensor's shape will do to compare the others with.")
equivalent("stack", "0 -> -1 (#2)", because="The tensors all have one type.")
equivalent("pad", "True -> False", because="The two shapes have the same number of axes.")


@wrong("pad", fails="puts the value after a row", says="must be a tuple")
def indexes_with_a_list(tensor, shape, value):
    padded = np.full(shape, value, tensor.dtype)
    padded[[slice(size) for size in tensor.shape]] = tensor
    return padded
