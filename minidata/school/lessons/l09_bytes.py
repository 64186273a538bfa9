"""Lesson 09: numbers as bytes."""

import struct
from functools import partial

import numpy as np

from minidata.io import wire
from minidata.school.checks.expectations import diagnosing, expect, expect_raises, fail, same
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
@diagnosing(struct.error, cause="The format must say how many floats there are: put `count` in it.")
def reads_floats(decode_floats: Answer, rng: Rng) -> None:
    drawn = rng.normal(size=rng.integers(5, 40)).astype(np.float32).tolist()
    for values in [1.0], [1.0, -2.5], [], drawn, [float("inf"), 0.0]:
        got = decode_floats(Hex(np.array(values, "<f4").tobytes()))
        if not isinstance(got, list):
            fail("Return a list. `struct.unpack` gives a tuple.", expected=values, got=got)
        if len(got) != len(values):
            fail("Every four bytes are one float. Is the count right?", expected=values, got=got)
        cause = "In the format, `<` means little-endian and `f` means float32. Do you use both?"
        expect(got, equals=values, cause=cause)


@floats_checks.add("refuses a length that is not a multiple of four")
def refuses_odd_lengths(decode_floats: Answer, rng: Rng) -> None:
    for size in 5, 1, 2, 3, 4 * int(rng.integers(2, 9)) + 2:
        data = Hex(bytes(size))
        cause = "Bytes are left over, and would be lost without a word."
        expect_raises(ValueError, partial(decode_floats, data), cause=cause)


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
    for value in 5, 0, 1, 2**31, 2**32 + 1, 2**62, 2**63 - 1, int(rng.integers(2**63)):
        cause = "The top bit of 64 is clear here, so the number stands for itself, as an `int`."
        expect(to_int64(value), equals=value, cause=cause)


@int64_checks.add("makes numbers from 2**63 up negative")
def makes_negatives(to_int64: Answer, rng: Rng) -> None:
    for value in -1, -2, -(2**63), 1 - 2**63, -1 - int(rng.integers(2**63)):
        cause = "The top bit of 64 is set here, from 2**63 on. The result is exactly 2**64 less."
        expect(to_int64(value + 2**64), equals=value, cause=cause)


@int64_checks.add("ignores bits above the lowest 64")
def ignores_high_bits(to_int64: Answer, rng: Rng) -> None:
    for value, high in (5, 1), (-1, 2), (0, 63), (int(rng.integers(-(2**63), 2**63)), 2**20):
        cause = "Mask away the higher bits first, and only then look at the sign."
        expect(to_int64(value % 2**64 + high * 2**64), equals=value, cause=cause)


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
        "Do 300 on paper. What are its lowest seven bits, and what is left without them?",
        "`value & 0x7F` is the lowest seven bits, and `value >> 7` is the rest. `| 0x80` sets "
        "the top bit. A negative number never shifts down to zero, so add 2**64 to it first.",
        "Make the value unsigned. While it is above 127: append its low seven bits with the top "
        "bit set, and shift it right by seven. Append what is left. Return the list as `bytes`.",
    ),
)


@encode_checks.add("writes 0 to 127 as one byte")
def writes_one_byte(encode_varint: Answer, rng: Rng) -> None:
    for value in 1, 127, int(rng.integers(2, 127)):
        cause = "The number fits in seven bits, and no byte follows, so the top bit stays clear."
        expect_bytes(encode_varint(value), bytes([value]), cause=cause)
    expect_bytes(encode_varint(0), b"\0", cause="Zero takes one byte too. Does your loop skip it?")


@encode_checks.add("writes seven bits a byte, lowest first")
def writes_groups(encode_varint: Answer, rng: Rng) -> None:
    for value, due in _long_varints(rng):
        got = as_bytes(encode_varint(value))
        groups, due_groups = [byte & 0x7F for byte in got], [byte & 0x7F for byte in due]
        if groups == due_groups:
            cause = "The top bit must be set in every byte but the last."
        elif groups == due_groups[::-1]:
            cause = "The groups are in the wrong order. The lowest seven bits come first."
        elif len(got) != len(due):
            cause = "Go on for as long as more than seven bits are left, and no longer."
        else:
            cause = "Each byte takes seven bits. Do you mask with 0x7F, and shift by 7?"
        expect_bytes(got, due, cause=cause)


@encode_checks.add("writes a negative number as ten bytes")
def writes_negatives(encode_varint: Answer, rng: Rng) -> None:
    for low in ["1111111"] * 9, ["0000000"] * 9, _random_groups(rng, 9):
        unsigned, due = _spelled(["0000001", *low])
        cause = "A negative value is written as the positive number `value + 2**64`."
        with diagnosing(ValueError, cause=cause):
            expect_bytes(encode_varint(unsigned - 2**64), due, cause=cause)


varint_bytes = Question(
    "varint_bytes",
    digest="a8fbe9893683c901",
    form="a whole number",
    hints=(
        "Work out each of the four sizes, then add them.",
        "One byte reaches 2**7 - 1, two reach 2**14 - 1, and three 2**21 - 1. What about a sign?",
    ),
    mistakes={
        "7": "A negative number is written as 64 bits, however small it is.",
        "14": "A byte of a varint holds seven bits, not eight.",
        "15": "Two bytes hold 14 bits, so they reach only 16,383.",
        "32": "That is eight bytes each. A varint's size depends on its value.",
    },
)

decode_checks = Checks(
    wire.decode_varint,
    hints=(
        "Each byte gives seven bits of the value, and one bit that says whether to go on.",
        "The seven bits of byte number `i` of the varint belong `7 * i` places to the left. A "
        "byte below 0x80 is the last.",
        "For `i` from 0 to 9: raise if `position + i` is past the end; add the byte's low seven "
        "bits, shifted, to the value; return if its top bit is clear. After the loop, raise.",
    ),
)


def _expect_decoded(decode_varint: Answer, data: bytes, start: int, value: int, end: int) -> None:
    got = decode_varint(Hex(data), start)
    if not isinstance(got, tuple) or len(got) != 2:
        fail("Return a tuple: the value, and the next position.", expected=(value, end), got=got)
    cause = (
        "The value is wrong. Start at `position`, drop each byte's top bit, shift each group "
        "seven places further left than the one before, and keep the result unsigned."
    )
    if same(got[0], value):
        cause = "The next position is that of the first byte after the varint, counted in `data`."
    expect(tuple(got), equals=(value, end), cause=cause)


@decode_checks.add("reads a varint of one to ten bytes")
def reads_varints(decode_varint: Answer, rng: Rng) -> None:
    short = [(value, bytes([value])) for value in (1, 0, 127)]
    ten_bytes = _spelled(["0000001", *_random_groups(rng, 9)])
    for value, data in *short, *_long_varints(rng), ten_bytes:
        _expect_decoded(decode_varint, data, 0, value, len(data))


@decode_checks.add("starts at position, and stops at the varint's end")
def reads_in_place(decode_varint: Answer, rng: Rng) -> None:
    _expect_decoded(decode_varint, bytes.fromhex("07 ac02 09"), 1, 300, 3)
    for value, data in *_long_varints(rng)[-4:], _spelled(["0000001"] * 10):
        before = rng.bytes(int(rng.integers(11, 30)))
        whole = before + data + b"\xff\x01"
        _expect_decoded(decode_varint, whole, len(before), value, len(before + data))


@decode_checks.add("accepts a varint that is longer than it need be")
def accepts_padding(decode_varint: Answer, rng: Rng) -> None:
    for groups in ["0000000"] * 2, ["0000000"] * 8 + _random_groups(rng, 2):
        value, data = _spelled(groups)
        _expect_decoded(decode_varint, data, 0, value, len(data))


@decode_checks.add("raises ValueError if the data ends first")
@diagnosing(IndexError, cause="Test for the end before each byte, and raise `ValueError` yourself.")
def refuses_an_early_end(decode_varint: Answer, rng: Rng) -> None:
    cut = _spelled(_random_groups(rng, 9))[1][:-1]
    for data, start in (b"\xac", 0), (b"", 0), (b"\x01", 1), (b"\x01" + cut, 1), (b"\x01", 5):
        cause = "The data ends before a byte with a clear top bit, so the value is not known."
        expect_raises(ValueError, partial(decode_varint, Hex(data), start), cause=cause)


@decode_checks.add("raises ValueError past ten bytes")
def refuses_eleven_bytes(decode_varint: Answer, rng: Rng) -> None:
    for data in b"\x80" * 10 + b"\0", _spelled(_random_groups(rng, int(rng.integers(12, 30))))[1]:
        cause = "Ten bytes hold 64 bits, so a longer varint is damage. Count the bytes you read."
        expect_raises(ValueError, partial(decode_varint, Hex(data), 0), cause=cause)
