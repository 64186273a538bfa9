"""Lesson 09: numbers as bytes."""

import struct
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from minidata.io import wire
from minidata.school.checks.expectations import (
    Endless,
    Slip,
    diagnosing,
    expect,
    expect_raises,
    fail,
    same,
)
from minidata.school.checks.probes.hexadecimal import Hex, as_bytes, expect_bytes
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Bytes"

floats_checks = Checks(
    wire.decode_floats,
    hints=(
        '`struct.unpack("<2f", data)` reads two floats. How many are there in `data`?',
        "Put the count into the format with an f-string. `unpack` gives a tuple, not a list.",
        'Unpack `data` with the format `f"<{count}f"`, and return the result as a list.',
    ),
)


@floats_checks.add("reads little-endian float32 numbers into a list")
@diagnosing(
    struct.error,
    "requires a buffer",
    cause="The format asks for another number of bytes than it was given. For all of `data`, it "
    "must be `count` floats, with the letter `f`.",
)
@diagnosing(
    struct.error,
    "bad char",
    cause='`struct` cannot read this format. To put a number into it, write `f"<{count}f"`, with '
    "an `f` before the quotes, and with `count` an `int`.",
)
def reads_floats(decode_floats: Answer, rng: Rng) -> None:
    drawn = rng.normal(size=rng.integers(5, 40)).astype(np.float32).tolist()
    for values in [1.0], [1.0, -2.5], [], drawn, [float("inf"), 0.0]:
        data = np.array(values, "<f4").tobytes()
        expect(
            decode_floats(Hex(data)),
            values,
            (tuple(values), "`struct.unpack` gives a tuple. Pass it to `list`."),
            (
                [tuple(values)],
                "`struct.unpack` gives a tuple, even of one value, and that tuple is inside your "
                "list. `list(x)` converts a whole tuple, and `x[0]` takes out its first value.",
            ),
            ([(v,) for v in values], "`struct.unpack` gives a tuple, even of one value."),
            (np.frombuffer(data, ">f4").tolist(), "That is big-endian. `<` means little-endian."),
            (np.frombuffer(data, "<u4").tolist(), "They were read as integers. `f` means float32."),
            (values[:1], "Only the first float was read. There are `count` of them."),
            promise="Every four bytes are one float.",
        )


@floats_checks.add("refuses a length that is not a multiple of four")
@diagnosing(struct.error, cause="Test the length first, and raise `ValueError` yourself.")
def refuses_odd_lengths(decode_floats: Answer, rng: Rng) -> None:
    for size in 5, 1, 2, 3, 4 * int(rng.integers(2, 9)) + 2:
        cause = f"The length, {size}, is not a multiple of four: bytes are left over."
        expect_raises(ValueError, partial(decode_floats, Hex(bytes(size))), cause=cause)


int64_checks = Checks(
    wire.to_int64,
    hints=(
        "There are two steps: drop the bits above the lowest 64, then look at the top one left.",
        "`2**64 - 1` is a mask of 64 ones. A number below 2**64 has its top bit set exactly "
        "when it is at least 2**63.",
        "Mask `unsigned` with `&`. If the result is 2**63 or more, subtract 2**64. Return it.",
    ),
)


@int64_checks.add("leaves numbers below 2**63 as they are")
def keeps_positives(to_int64: Answer, rng: Rng) -> None:
    caret = "That is the result with `2^64`. In Python, `^` is not a power: write `2**64`."
    slips = [(low, caret) for low in (1000 & (2 ^ 64 - 1), 1000 & (2 ^ 64) - 1, 1000 % (2 ^ 64))]
    if any(same(to_int64(1000), low) for low, _ in slips):
        expect(to_int64(1000), 1000, *slips)
    for value in 5, 0, 1, 2**31, 2**32 + 1, 2**62, 2**63 - 1, int(rng.integers(2**63)):
        expect(
            to_int64(value),
            value,
            (value - 2**64, "2**64 was subtracted. Do that only if the number is 2**63 or more."),
            ((value + 2**31) % 2**32 - 2**31, "That is the result for 32 bits. An int64 has 64."),
            (value % 2**32, "Only 32 bits were kept. The mask for 64 bits is `2**64 - 1`."),
            promise="Bit 63 is 0 here, so the result is the number itself, as an `int`.",
        )


@int64_checks.add("makes numbers from 2**63 up negative")
def makes_negatives(to_int64: Answer, rng: Rng) -> None:
    for value in -1, -2, -(2**63), 1 - 2**63, -1 - int(rng.integers(2**63)):
        expect(
            to_int64(value + 2**64),
            value,
            (value + 2**64, "Nothing was subtracted. A number is negative from 2**63 on."),
            (-value, "The sign is missing. Subtract 2**64 from the number, not the reverse."),
            promise="Bit 63 is 1 here, so the result is exactly 2**64 less than the number.",
        )


@int64_checks.add("ignores bits above the lowest 64")
def ignores_high_bits(to_int64: Answer, rng: Rng) -> None:
    for value, high in (5, 1), (-1, 2), (0, 63), (int(rng.integers(-(2**63), 2**63)), 2**20):
        unsigned = value % 2**64 + high * 2**64
        kept = "The high bits are still there. Remove them first, with `& (2**64 - 1)`."
        expect(
            to_int64(unsigned),
            value,
            (unsigned, kept),
            (unsigned - 2**64, kept),
            (value - 2**64, "Bit 63 is 0 here. Test the number after the mask, not before it."),
            promise="Only the lowest 64 bits count, for the value and for its sign.",
        )


def _spelled(groups: list[str]) -> tuple[int, bytes]:
    """Return the number that has these groups of seven bits, highest first, and its varint."""
    flagged = ["0" + groups[0]] + ["1" + group for group in groups[1:]]
    return int("".join(groups), 2), bytes(int(bits, 2) for bits in reversed(flagged))


def _random_groups(rng: Rng, count: int) -> list[str]:
    return [f"{rng.integers(1 if place == 0 else 0, 128):07b}" for place in range(count)]


def _long_varints(rng: Rng) -> list[tuple[int, bytes]]:
    """Return numbers of two to nine groups: the least, the greatest and any of each size."""
    cases = [(300, bytes.fromhex("ac02"))]
    for count in range(2, 10):
        least, greatest = ["0000001"] + ["0000000"] * (count - 1), ["1111111"] * count
        cases += map(_spelled, (least, greatest, _random_groups(rng, count)))
    return cases


encode_checks = Checks(
    wire.encode_varint,
    hints=(
        "Work out 300 on paper. What are its lowest seven bits, and what is left without them?",
        "`value & 0x7F` is the lowest seven bits, and `value >> 7` is the rest. `| 0x80` sets "
        "the top bit. A negative number never shifts down to zero, so add 2**64 to it first.",
        "Make the value unsigned. While it is above 127: append its low seven bits with the top "
        "bit set, and shift it right by seven. Append what is left. Return the list as `bytes`.",
    ),
)


_in_range = partial(diagnosing, ValueError, "must be in range")


@encode_checks.add("writes 0 to 127 as one byte")
def writes_one_byte(encode_varint: Answer, rng: Rng) -> None:
    for value in 5, 1, 127, int(rng.integers(2, 127)):
        extra = "One byte too many came. When seven bits or fewer are left, write the last byte."
        expect_bytes(
            encode_varint(value),
            bytes([value]),
            (b"", "The last group, which fits in seven bits, must be written too."),
            (
                bytes([value | 0x80]),
                "The top bit is set, but no byte follows. In the last it is 0.",
            ),
            (bytes([value | 0x80, 0]), extra),
            (bytes([value, 0]), extra),
            (bytes(value), "`bytes(n)` makes n zeros. `bytes([n])` makes one byte of the value n."),
            promise="A number from 0 to 127 is one byte, with that value.",
        )
    expect_bytes(encode_varint(0), b"\0", promise="Zero takes one byte too.")


@encode_checks.add("writes seven bits a byte, lowest first")
@_in_range(cause="A byte holds 0 to 255, and got another number. `& 0x7F` keeps seven bits.")
def writes_groups(encode_varint: Answer, rng: Rng) -> None:
    for value, due in _long_varints(rng):
        got = as_bytes(encode_varint(value))
        groups, due_groups = [byte & 0x7F for byte in got], [byte & 0x7F for byte in due]
        advice = "Each byte takes the lowest seven bits that are left: mask 0x7F, shift 7."
        if groups == due_groups:
            advice = "The groups are right. The top bit must be set in every byte but the last."
        elif groups == due_groups[::-1]:
            advice = "The groups are in the wrong order. The lowest seven bits come first."
        elif groups == due_groups[: len(groups)]:
            advice = "Go on while more than seven bits are left, and then write the last group."
        expect_bytes(got, due, promise=advice)


class _Negative(int):
    """A negative number that ends a loop which shifts or divides it for ever."""

    steps = 0

    def _then(self, result: int) -> "_Negative":
        if self.steps > 1_000:
            raise Endless(
                "Your loop does not end, because a negative number never shifts down to 0: "
                "`-1 >> 7` is -1 again. Start from the positive number `value + 2**64`."
            )
        following = _Negative(result)
        following.steps = self.steps + 1
        return following

    def __rshift__(self, places: int) -> int:
        return self._then(int(self) >> places)

    def __floordiv__(self, divisor: int) -> int:
        return self._then(int(self) // divisor)

    def __divmod__(self, divisor: int) -> tuple[int, int]:
        return self // divisor, self % divisor


@encode_checks.add("writes a negative number as ten bytes")
@_in_range(cause="A byte holds 0 to 255. Write a negative value as the positive `value + 2**64`.")
def writes_negatives(encode_varint: Answer, rng: Rng) -> None:
    with suppress(Exception):  # Only an endless loop counts here. Plain numbers follow.
        encode_varint(_Negative(-1))
    for low in ["1111111"] * 9, ["0000000"] * 9, _random_groups(rng, 9):
        unsigned, due = _spelled(["0000001", *low])
        promise = "A negative value is written as the positive number `value + 2**64`."
        expect_bytes(encode_varint(unsigned - 2**64), due, promise=promise)


varint_bytes = Question(
    "varint_bytes",
    digest="a8fbe9893683c901",
    form="a whole number",
    hints=(
        "Work out each of the four sizes, then add them.",
        "One byte reaches 2**7 - 1, two reach 2**14 - 1, and three 2**21 - 1. What about a sign?",
    ),
    mistakes={
        "4": "A varint takes one byte only for the numbers from 0 to 127.",
        "7": "A negative number is written as 64 bits, however small it is.",
        "12": "A byte of a varint holds seven bits of the number, not eight.",
        "14": "A byte of a varint holds seven bits, not eight. That is true of all four numbers.",
        "15": "Count the groups of seven bits in each number. A part of a group needs a byte too.",
        "32": "That is eight bytes each. A varint's size depends on its value.",
    },
)

decode_checks = Checks(
    wire.decode_varint,
    hints=(
        "Each byte gives seven bits of the value, and one bit that says whether to go on.",
        "The seven bits of byte number `i` of the varint belong `7 * i` places to the left. A "
        "byte below 0x80 is the last.",
        "For `i` from 0 to 9: raise if `position + i >= len(data)`; add the byte's low seven "
        "bits, shifted, to the value; if the byte is below 0x80, return the value and "
        "`position + i + 1`. After the loop, raise.",
    ),
)


def _misread(part: bytes, value: int) -> list[Slip]:
    """List what the usual slips make of the varint `part`."""

    def summed(groups: Any, places: int = 7) -> int:
        return sum(group << places * i for i, group in enumerate(groups))

    groups = [byte & 0x7F for byte in part]
    flags = "The top bits are in the value. Remove each one with `& 0x7F`."
    return [
        (value - 2**64, "The value must stay unsigned. `to_int64` is a later step."),
        (summed(groups[::-1]), "The first byte was taken as the highest group. It is the lowest."),
        (summed(groups, 8), "Each group moved 8 places. A group has 7 bits."),
        (summed(groups, 1), "Each group moved 1 place. Group `i` moves `7 * i` places."),
        (sum(groups), "No group was shifted. Group `i` moves `7 * i` places to the left."),
        (value << 7, "Every group moved 7 places too far. The first group does not move."),
        (summed(part), flags),
        (value | summed([byte & 0x80 for byte in part]), flags),
        (groups[-1] << 7 * (len(part) - 1), "Only the last group is there. Add each, with `|=`."),
        (value % 2 ** (7 * len(part) - 7), "The last byte's seven bits belong to the value too."),
    ]


def _expect_decoded(decode_varint: Answer, data: bytes, start: int, value: int, end: int) -> None:
    got = decode_varint(Hex(data), start)
    if not isinstance(got, tuple) or len(got) != 2:
        fail("Return a tuple: the value, and the next position.", expected=(value, end), got=got)
    stopped = (
        "It stopped after one byte, but that byte's top bit is set. `byte & 0x80` is 0x80 or 0, "
        "never 1."
    )
    expect(
        tuple(got),
        (value, end),
        ((end, value), "The value comes first, and the position second."),
        ((value, end - 1), "That is the position of the varint's last byte. Give the next one."),
        ((value, end - start), "That is the varint's length. The position is counted in `data`."),
        ((data[start] & 0x7F, start + 1), stopped),
        ((data[start], start + 1), stopped),
        ((data[0], 1), "It read from index 0. Start at `position`."),
        *(((wrong, end), why) for wrong, why in _misread(data[start:end], value)),
        promise="A varint ends with its first byte below 0x80. The next position is after that.",
    )


@decode_checks.add("reads a varint of one to ten bytes")
def reads_varints(decode_varint: Answer, rng: Rng) -> None:
    short = [(value, bytes([value])) for value in (1, 0, 127)]
    ten_bytes = _spelled(["0000001", *_random_groups(rng, 9)])
    for value, data in *short, *_long_varints(rng), ten_bytes:
        _expect_decoded(decode_varint, data, 0, value, len(data))


@decode_checks.add("starts at position, and stops at the varint's end")
def reads_in_place(decode_varint: Answer, rng: Rng) -> None:
    _expect_decoded(decode_varint, bytes.fromhex("07 08 ac02 09"), 2, 300, 4)
    for value, data in *_long_varints(rng)[-4:], _spelled(["0000001"] * 10):
        before = rng.bytes(int(rng.integers(11, 30)))
        whole = before + data + b"\xff\x01"
        _expect_decoded(decode_varint, whole, len(before), value, len(before + data))


@decode_checks.add("accepts a varint that is longer than necessary")
def accepts_padding(decode_varint: Answer, rng: Rng) -> None:
    for groups in ["0000000"] * 2, ["0000000"] * 8 + _random_groups(rng, 2):
        value, data = _spelled(groups)
        _expect_decoded(decode_varint, data, 0, value, len(data))


@decode_checks.add("raises ValueError if the data ends first")
@diagnosing(
    IndexError,
    cause="An index was past the end. The last byte is at `len(data) - 1`: where "
    "another is needed, raise `ValueError` yourself.",
)
def refuses_an_early_end(decode_varint: Answer, rng: Rng) -> None:
    cut = _spelled(_random_groups(rng, 9))[1][:-1]
    for data, start in (b"\xac", 0), (b"", 0), (b"\x01", 1), (b"\x01" + cut, 1), (b"\x01", 5):
        cause = "The data ends before a byte below 0x80 comes, so the value is not known."
        expect_raises(ValueError, partial(decode_varint, Hex(data), start), cause=cause)


@decode_checks.add("raises ValueError past ten bytes")
def refuses_eleven_bytes(decode_varint: Answer, rng: Rng) -> None:
    for data in b"\x80" * 10 + b"\0", _spelled(_random_groups(rng, int(rng.integers(12, 30))))[1]:
        cause = (
            "This varint has more than ten bytes, so it is damaged. Count the bytes that "
            "your code accepts: it must refuse an eleventh."
        )
        expect_raises(ValueError, partial(decode_varint, Hex(data), 0), cause=cause)
