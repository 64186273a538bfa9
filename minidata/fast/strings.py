"""Finding the strings of many bytes lists, and cutting them out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.fast.lockstep import FIELD_1, Buffer, Integers, Spans, all_of

_SHORT_STRING = 64  # NumPy cuts out a shorter one sooner than Python.


def find(buffer: Buffer, lists: Spans) -> tuple[Spans, Integers]:
    """Find the strings of all the lists, in order, and count those of each list.

    >>> buffer = Buffer([bytes.fromhex("0a 01 61  0a 00"), b"", bytes.fromhex("0a 01 62")])
    >>> found, counts = find(buffer, buffer.records)
    >>> cut(buffer, found).tolist(), counts.tolist()
    ([b'a', b'', b'b'], [2, 0, 1])
    """
    firsts = buffer.payloads(lists.starts)
    has_one = (buffer.at(lists.starts) == FIELD_1) & (firsts.ends == lists.ends)
    counts = has_one.astype(np.int64)
    if all_of(is_done := has_one | (lists.starts == lists.ends)):
        return firsts.pick(has_one), counts
    longer = lists.pick(has_more := ~is_done)
    inner, counts[has_more] = _in_text(buffer, longer) or _in_turn(buffer, longer)
    found, places = Spans(*(part.repeat(counts) for part in firsts)), has_more.repeat(counts)
    found.starts[places], found.ends[places] = inner
    return found, counts


def _in_text(buffer: Buffer, lists: Spans) -> tuple[Spans, Integers] | None:
    """Find all the strings at once. Their tag is the byte of a line feed, which few words hold."""
    octets, bounds = buffer.joined(lists)
    is_tag = np.append(octets == FIELD_1, True)  # One more stands for the end.
    is_tag[1:-1] &= ~is_tag[:-2]  # That byte is also the size of a string of ten.
    if not all_of(is_tag[bounds]):
        return None
    places = is_tag.nonzero()[0]
    before = places.searchsorted(bounds)
    counts = before[1:] - before[:-1]
    offsets = (lists.starts - bounds[:-1]).repeat(counts)
    found = buffer.payloads(places[:-1] + offsets)
    return (found, counts) if all_of(found.ends == places[1:] + offsets) else None


def _in_turn(buffer: Buffer, lists: Spans) -> tuple[Spans, Integers]:
    found, owners = buffer.repeated_field(lists)
    return found.pick(owners.argsort(kind="stable")), np.bincount(owners)


def cut(buffer: Buffer, spans: Spans) -> NDArray[Any]:
    """Cut out each stretch, into an array of `bytes`."""
    sizes = spans.ends - spans.starts
    if (longest := sizes.max(initial=0)) < _SHORT_STRING:
        strings, is_whole = buffer.short_strings(spans.starts, sizes, longest // 8 + 1)
        if all_of(is_whole):
            return strings.astype(object)
    return np.fromiter(buffer.strings(spans), object, len(sizes))
