"""Reading protobuf's wire format at many places at once, with one NumPy call for them all.

A `Spans` is many stretches of one buffer. Each step here does to all of them what the plain
code does to one, and raises `UnusualError` unless every one is laid out as writers lay it out.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.runtime.fast_path import UnusualError

Integers = NDArray[Any]

FIELD_1, FIELD_2 = 0x0A, 0x12  # The tags of fields 1 and 2, of wire type 2.
_FEW_SPANS, _MANY_STEPS = 8, 64  # Past these, a step costs more than the plain code would.
_LONG_SPAN = 64

# glibc hands free memory back to the system once there is twice as much as the largest block
# it has seen freed, and each batch's temporary arrays would then be paged in anew. Freeing one
# block, never touched, raises that mark above what a batch needs.
np.empty(4 * 2**20, np.uint8)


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


def byte_masks(width: int) -> Integers:
    """Return rows of 64-bit words, `width` bytes in all. Row n keeps the first n bytes."""
    return (np.tri(width + 1, width, k=-1, dtype=np.uint8) * 0xFF).view("<u8")


class Buffer:
    """Records joined end to end. `records` says where each one lies.

    >>> buffer = Buffer([bytes.fromhex("0a 03 01 ac02"), bytes.fromhex("0a 01 07")])
    >>> buffer.varints(buffer.only_field(buffer.records, FIELD_1))
    (array([  1, 300,   7]), array([2, 1]))
    """

    def __init__(self, records: list[bytes], padding: int = 2) -> None:
        self.text = b"".join([*records, bytes(padding)])
        self.octets = np.frombuffer(self.text, np.uint8)
        self._following = self.octets[1:]
        sizes = np.fromiter(map(len, records), np.int64, len(records))
        ends = sizes.cumsum()
        self.records = Spans(ends - sizes, ends)

    def at(self, positions: Integers) -> Integers:
        """Return the byte at each position, or 0 past the end."""
        return self.octets.take(positions, mode="clip")

    def words(self, positions: Integers, count: int) -> Integers:
        """Return a row of `count` 64-bit words for each position. The padding must be as long."""
        rows = np.ndarray(len(self.text) - 8 * count + 1, f"V{8 * count}", self.text, strides=1)
        return rows[positions].view("<u8").reshape(-1, count)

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

    def first_field(self, messages: Spans, tag: Any) -> Spans:
        """Find the payload of the field that each message begins with."""
        found = self.payloads(messages.starts)
        require((self.at(messages.starts) == tag) & (found.ends <= messages.ends))
        return found

    def only_field(self, messages: Spans, tag: Any) -> Spans:
        """Find the payload of each message's one field. An empty message gives an empty one."""
        found = self.payloads(messages.starts)
        if all_of(fits := (self.at(messages.starts) == tag) & (found.ends == messages.ends)):
            return found
        require(fits | (messages.starts == messages.ends))
        return Spans(np.minimum(found.starts, messages.ends), messages.ends)

    def repeated_field(self, messages: Spans) -> tuple[Spans, Integers]:
        """Find the payloads of messages that repeat field 1, and the message that each is in.

        They come step by step: every message's first, then every message's second, and so on.
        """
        tags, ends = messages
        owners = np.arange(len(tags))
        steps = [(tags[:0], tags[:0], tags[:0], owners[:0])]
        while True:
            if not all_of(is_open := tags < ends):
                tags, ends, owners = tags[is_open], ends[is_open], owners[is_open]
            if not len(tags):
                break
            if len(tags) < _FEW_SPANS and len(steps) > _MANY_STEPS:
                raise UnusualError
            found = self.payloads(tags)
            steps.append((tags, *found, owners))
            tags = found.ends
        tags, starts, ends, owners = map(np.concatenate, zip(*steps, strict=True))
        require((self.at(tags) == FIELD_1) & (ends <= messages.ends[owners]))
        return Spans(starts, ends), owners

    def strings(self, spans: Spans) -> list[bytes]:
        """Cut out each stretch."""
        text, starts, ends = self.text, spans.starts.tolist(), spans.ends.tolist()
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def joined(self, spans: Spans) -> tuple[Integers, Integers]:
        """Return the stretches' bytes end to end, and the bounds of each among them."""
        sizes = spans.ends - spans.starts
        bounds = np.zeros(len(sizes) + 1, np.int64)
        sizes.cumsum(out=bounds[1:])
        if bounds[-1] > _LONG_SPAN * len(sizes):
            return np.frombuffer(b"".join(self.strings(spans)), np.uint8), bounds
        positions = (spans.starts - bounds[:-1]).repeat(sizes)
        positions += np.arange(len(positions))
        return self.at(positions), bounds

    def floats(self, spans: Spans) -> tuple[NDArray[Any], Integers]:
        """Decode packed float32 numbers; return them all, and how many each stretch holds."""
        octets, bounds = self.joined(spans)
        require(bounds % 4 == 0)
        return octets.view("<f4").astype(np.float32, copy=False), (bounds[1:] - bounds[:-1]) // 4

    def varints(self, spans: Spans) -> tuple[Integers, Integers]:
        """Decode packed int64 numbers; return them all, and how many each stretch holds."""
        require((self.at(spans.ends - 1) < 0x80) | (spans.starts == spans.ends))
        octets, bounds = self.joined(spans)
        lasts = (octets < 0x80).nonzero()[0]
        before = lasts.searchsorted(bounds)
        # Go back from each last byte. Before the very first comes index -1, a last byte too.
        earlier = octets.take(lasts - 1)
        goes_on = earlier >> 7
        scales = goes_on * np.uint16(127) + 1  # Two bytes fit in 16 bits, which is quick.
        values = (octets.take(lasts) * scales + (earlier & 0x7F) * goes_on).astype(np.int64)
        positions = ((octets[:-1] & octets[1:]) >= 0x80).nonzero()[0]  # In longer varints.
        positions = positions[octets.take(positions + 2) < 0x80]
        longer = lasts.searchsorted(positions)
        for _ in range(9):
            if not len(longer):
                return values, before[1:] - before[:-1]
            values[longer] = values.take(longer) << 7 | octets.take(positions) & 0x7F
            still = octets.take(positions - 1) >= 0x80
            longer, positions = longer[still], positions[still] - 1
        raise UnusualError
