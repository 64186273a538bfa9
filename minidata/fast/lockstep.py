"""Reading protobuf's wire format at many places at once, with one NumPy call for them all.

A `Spans` is many stretches of one buffer. Each step here does to all of them what the plain
code does to one, and raises `UnusualError` unless every one is laid out as writers lay it out.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from minidata.twins import UnusualError

Integers = NDArray[Any]

FIELD_1, FIELD_2 = 0x0A, 0x12  # The tags of fields 1 and 2, of wire type 2.
_FEW_SPANS, _MANY_STEPS = 8, 64  # Past these, a step costs more than the plain code would.
_LONG_SPAN = 64


class Spans(NamedTuple):
    """The stretches `buffer[starts[i]:ends[i]]`."""

    starts: Integers
    ends: Integers

    def pick(self, which: Any) -> "Spans":
        """Keep the stretches that an index or a mask chooses."""
        return Spans(self.starts[which], self.ends[which])


def require(conditions: Any) -> None:
    """Leave the batch to the plain code, unless all of an array of conditions hold."""
    if np.count_nonzero(conditions) < conditions.size:
        raise UnusualError


class Buffer:
    """Records joined end to end. `records` says where each one lies.

    >>> buffer = Buffer([bytes.fromhex("0a 03 01 ac02"), bytes.fromhex("0a 01 07")])
    >>> buffer.varints(buffer.only_field(buffer.records, FIELD_1))
    (array([  1, 300,   7]), array([2, 1]))
    """

    def __init__(self, records: list[bytes]) -> None:
        self.text = b"".join([*records, bytes(8)])  # So that a word can be read at any byte.
        self.octets = np.frombuffer(self.text, np.uint8)
        self.words = np.ndarray(len(self.text) - 7, "<u8", self.text, strides=1)
        sizes = np.fromiter(map(len, records), np.int64, len(records))
        ends = sizes.cumsum()
        self.records = Spans(ends - sizes, ends)

    def at(self, positions: Integers) -> Integers:
        """Return the byte at each position, or 0 past the end."""
        return self.octets.take(positions, mode="clip")

    def payloads(self, tags: Integers) -> Spans:
        """Find the payloads of the sized fields whose one-byte tags are at these positions."""
        last = tags + 1
        sizes = self.at(last).astype(np.int64)
        for shift in range(7, 42, 7):
            goes_on = sizes >> shift  # 1 where the byte just read had its top bit set.
            if not np.count_nonzero(goes_on):
                last += 1
                return Spans(last, last + sizes)
            last += goes_on
            sizes += (self.at(last) - goes_on) * goes_on << shift  # The 1 takes that bit off.
        raise UnusualError

    def first_field(self, messages: Spans, tag: Any) -> Spans:
        """Find the payload of the field that each message begins with."""
        found = self.payloads(messages.starts)
        require((self.at(messages.starts) == tag) & (found.ends <= messages.ends))
        return found

    def only_field(self, messages: Spans, tag: Any) -> Spans:
        """Find the payload of each message's one field. An empty message gives an empty one."""
        found, is_empty = self.payloads(messages.starts), messages.starts == messages.ends
        require((self.at(messages.starts) == tag) & (found.ends == messages.ends) | is_empty)
        return Spans(np.minimum(found.starts, messages.ends), messages.ends)

    def repeated_field(self, messages: Spans) -> tuple[Spans, Integers]:
        """Find the payloads of messages that repeat field 1, and the message that each is in.

        They come step by step: every message's first, then every message's second, and so on.
        """
        tags, ends = messages
        owners = np.arange(len(tags))
        steps = [(tags[:0], tags[:0], tags[:0], owners[:0])]
        while left := np.count_nonzero(is_open := tags < ends):
            if left < len(tags):
                tags, ends, owners = tags[is_open], ends[is_open], owners[is_open]
            if left < _FEW_SPANS and len(steps) > _MANY_STEPS:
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
        values = octets.take(lasts).astype(np.int64)
        # Go back from each last byte. Before the very first comes index -1, a last byte too.
        longer = (octets.take(lasts - 1) >= 0x80).nonzero()[0]
        positions = lasts.take(longer) - 1
        for _ in range(10):
            if not len(longer):
                return values, before[1:] - before[:-1]
            values[longer] = values.take(longer) << 7 | octets.take(positions) & 0x7F
            positions -= 1
            goes_on = (octets.take(positions) >= 0x80).nonzero()[0]
            longer, positions = longer.take(goes_on), positions.take(goes_on)
        raise UnusualError
