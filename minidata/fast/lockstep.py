"""Reading protobuf's wire format at many places at once, with one NumPy call for them all.

A `Spans` is many stretches of one buffer. Each step here does to all of them what the plain
code does to one, and raises `UnusualError` unless every one is laid out as writers lay it out.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.fast import allocator, varints
from minidata.io.wire import decode_varint
from minidata.runtime.fast_path import UnusualError

Integers = NDArray[Any]

FIELD_1, FIELD_2 = 0x0A, 0x12  # The tags of fields 1 and 2, of wire type 2.
MAX_WORDS = 31  # In a row of `Buffer.words`.
_FEW_SPANS = 16  # Python deals with fewer than this sooner one by one.
_SHORT_SPAN = 32  # Python copies a longer one sooner.
_LONG_MESSAGE = 1 << 14  # In a shorter one, every size takes one byte or two.


class Spans(NamedTuple):
    """The stretches `buffer[starts[i]:ends[i]]`."""

    starts: Integers
    ends: Integers

    def pick(self, which: Any) -> "Spans":
        """Keep the stretches that an index or a mask chooses."""
        return Spans(self.starts[which], self.ends[which])


def all_of(conditions: Any) -> bool:
    """Do `conditions.all()` for an array of bools, without the microseconds that it takes."""
    return 0 not in conditions.tobytes()


def require(conditions: Any) -> None:
    """Leave the batch to the plain code, unless all of an array of conditions hold."""
    if not all_of(conditions):
        raise UnusualError


def field(message: bytes, position: int, tag: int) -> tuple[int, int]:
    """Return where the payload of a single field, the one at `position`, starts and ends."""
    try:
        size, start = message[position + 1], position + 2
        if size >= 0x80:
            size, start = decode_varint(message, position + 1)
    except (IndexError, ValueError):
        raise UnusualError from None
    if message[position] != tag:
        raise UnusualError
    return start, start + size


@cache
def _field_lengths() -> Integers:
    """Return a sized field's whole length for each pair of bytes that may follow its tag."""
    second, first = np.ogrid[:256, :256]
    sizes = np.where(second < 0x80, first - 0x80 + (second << 7), _LONG_MESSAGE)
    return np.where(first < 0x80, 2 + first, 3 + sizes).ravel()


@cache
def _masks(words: int) -> Integers:
    """Return rows of so many 64-bit words. Row n keeps the first n bytes."""
    return (np.tri(8 * words + 1, 8 * words, k=-1, dtype=np.uint8) * 0xFF).view("<u8")


class Buffer:
    """Records joined end to end. `records` says where each one lies.

    >>> buffer = Buffer([bytes.fromhex("0a 03 01 ac02"), bytes.fromhex("0a 01 07")])
    >>> buffer.varints(buffer.only_field(buffer.records, FIELD_1))
    (array([  1, 300,   7]), array([2, 1]))
    """

    def __init__(self, records: Sequence[bytes]) -> None:
        self.text = b"".join([*records, bytes(8 * MAX_WORDS)])
        allocator.make_room(len(self.text))
        self.octets = np.frombuffer(self.text, np.uint8)
        self._following = self.octets[1:]
        sizes = np.fromiter(map(len, records), np.int64, len(records))
        ends = sizes.cumsum()
        self.records = Spans(ends - sizes, ends)

    def at(self, positions: Integers) -> Integers:
        """Return the byte at each position, or 0 past the end."""
        return self.octets.take(positions, mode="clip")

    def words(self, positions: Integers, count: int) -> Integers:
        """Return a row of `count` 64-bit words for each position."""
        rows = np.ndarray(len(self.text) - 8 * count + 1, f"V{8 * count}", self.text, strides=1)
        return rows[positions].view("<u8").reshape(-1, count)

    def padded(self, starts: Integers, sizes: Integers, count: int) -> Integers:
        """Return each stretch as a row of `count` words: cut to that, or filled up with zeros."""
        rows = self.words(starts, count)
        rows &= _masks(count).take(sizes, axis=0, mode="clip")
        return rows

    def payloads(self, tags: Integers) -> Spans:
        """Find the payloads of the sized fields whose one-byte tags are at these positions."""
        sizes = octets = self._following.take(tags, mode="clip")
        starts, shift = tags + 2, 7
        while not octets.tobytes().isascii():  # Some size goes on into another byte.
            if shift > 35:
                raise UnusualError
            goes_on = octets >> 7
            octets = self.at(starts) * goes_on
            sizes = sizes + ((octets.astype(np.int64) - goes_on) << shift)  # Less the top bit.
            starts, shift = starts + goes_on, shift + 7
        return Spans(starts, starts + sizes)

    def only_field(self, messages: Spans, tag: Any) -> Spans:
        """Find the payload of each message's one field. An empty message gives an empty one."""
        found = self.payloads(messages.starts)
        if all_of(fits := (self.at(messages.starts) == tag) & (found.ends == messages.ends)):
            return found
        require(fits | (messages.starts == messages.ends))
        return Spans(np.minimum(found.starts, messages.ends), messages.ends)

    def repeated_field(self, messages: Spans) -> tuple[Spans, Integers]:
        """Find the payloads of messages that repeat field 1, and the message that each is in.

        The messages' payloads are mixed, but those of any one message are in order.
        """
        tags, ends = messages
        owners, steps = np.arange(len(tags)), []
        if not all_of(is_short := ends - tags < _LONG_MESSAGE):
            steps.append(self._one_by_one(messages.pick(~is_short), owners[~is_short]))
        lengths, is_open = _field_lengths(), is_short & (tags < ends)
        pairs = np.ndarray(len(self.text) - 2, "<u2", self.text, offset=1, strides=1)
        while True:
            if not all_of(is_open):
                tags, ends, owners = tags[is_open], ends[is_open], owners[is_open]
            if len(tags) < _FEW_SPANS:
                break
            steps.append((tags, owners))
            tags = tags + lengths.take(pairs[tags])
            is_open = tags < ends
        if len(tags) or not steps:
            steps.append(self._one_by_one(Spans(tags, ends), owners))
        tags, owners = map(np.concatenate, zip(*steps, strict=True))
        found = self.payloads(tags)
        require((self.at(tags) == FIELD_1) & (found.ends <= messages.ends.take(owners)))
        if (found.ends - tags).sum() != (messages.ends - messages.starts).sum():
            raise UnusualError  # A size was padded to three bytes, which ended the walk.
        return found, owners

    def _one_by_one(self, messages: Spans, owners: Integers) -> tuple[Integers, Integers]:
        """Find all the tags in a few messages, and the owner of each."""
        tags: list[int] = []
        counts = []
        for position, end in zip(messages.starts.tolist(), messages.ends.tolist(), strict=True):
            before = len(tags)
            while position < end:
                tags.append(position)
                _, position = field(self.text, position, FIELD_1)
            counts.append(len(tags) - before)
        return np.array(tags, np.int64), owners.repeat(counts)

    def entries(self, maps: Spans) -> tuple[Spans, Spans, Integers]:
        """Find the keys and the values of maps, and the map that each is in."""
        entries, owners = self.repeated_field(maps)
        keys = self.payloads(entries.starts)
        require((self.at(entries.starts) == FIELD_1) & (keys.ends <= entries.ends))
        return keys, self.only_field(Spans(keys.ends, entries.ends), FIELD_2), owners

    def strings(self, spans: Spans) -> list[bytes]:
        """Cut out each stretch."""
        text, starts, ends = self.text, spans.starts.tolist(), spans.ends.tolist()
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def short_strings(
        self, starts: Integers, sizes: Integers, count: int
    ) -> tuple[NDArray[Any], NDArray[Any]]:
        """Cut out `count` words at most, in NumPy's own string type. Also say which are whole."""
        strings = self.padded(starts, sizes, count).view(f"S{8 * count}").ravel()
        return strings, np.strings.str_len(strings) == sizes  # It drops zero bytes at the end.

    def joined(self, spans: Spans) -> tuple[Integers, Integers]:
        """Return the stretches' bytes end to end, and the bounds of each among them."""
        sizes = spans.ends - spans.starts
        bounds = np.zeros(len(sizes) + 1, np.int64)
        sizes.cumsum(out=bounds[1:])
        if bounds[-1] > _SHORT_SPAN * len(sizes):
            return np.frombuffer(b"".join(self.strings(spans)), np.uint8), bounds
        positions = (spans.starts - bounds[:-1]).repeat(sizes)
        positions += np.arange(len(positions))
        return self.at(positions), bounds

    def floats(self, spans: Spans) -> tuple[NDArray[Any], Integers]:
        """Decode packed float32 numbers; return them all, and how many each stretch holds."""
        octets, bounds = self.joined(spans)
        require(bounds & 3 == 0)
        return octets.view("<f4").astype(np.float32, copy=False), (bounds[1:] - bounds[:-1]) >> 2

    def varints(self, spans: Spans) -> tuple[Integers, Integers]:
        """Decode packed int64 numbers; return them all, and how many each stretch holds."""
        require((self.at(spans.ends - 1) < 0x80) | (spans.starts == spans.ends))
        octets, bounds = self.joined(spans)
        numbers, firsts = varints.decode(octets)
        before = firsts.searchsorted(bounds)
        return numbers, before[1:] - before[:-1]
