"""Lesson 11: reading and writing an Example."""

import re
import struct
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io import example, wire
from minidata.io.features import DTYPES, FixedLenFeature
from minidata.io.wire import encode_field, encode_varint
from minidata.school.checks.bench import Bench
from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import (
    NO_RETURN,
    Slip,
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
    same,
)
from minidata.school.checks.probes.hexadecimal import Hex, as_bytes, expect_bytes
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Contract, Question, Rng
from minidata.wording import error_text

TITLE = "Example"

_hex = Hex.fromhex


def _random_values(kind: str, size: int, rng: Rng) -> list[Any]:
    if kind == "bytes_list":
        return [rng.bytes(int(rng.integers(8))) + b"\0" for _ in range(size)]
    if kind == "float_list":
        return list(rng.normal(size=size).astype(np.float32).tolist())
    return list((rng.integers(-(2**63), 2**63, size) >> rng.integers(64, size=size)).tolist())


def _step(name: str, asks: str, *, hints: tuple[str, str, str]) -> Contract:
    """Declare a small function that prepares the next exercise."""
    return Contract(name, (name,), asks, hints, may_import=("minidata", "numpy"), points=2)


read_sized = _step(
    "read_sized",
    "Return the payload whose size is at data[position], and the position after that payload.",
    hints=(
        "`decode_varint(data, position)` gives two things. What does each of them mean here?",
        "It gives the size, and the position at which the payload starts. The payload ends `size` "
        "bytes later. A slice past the end is no error in Python, so test for that yourself.",
        "Decode `size` and `start`. Set `end` to `start + size`. If `end > len(data)`, raise "
        "`ValueError`. Return `data[start:end]` and `end`.",
    ),
)


@read_sized.add("gives the payload, and the position after it")
def reads_a_payload(bench: Bench, rng: Rng) -> None:
    for before, payload in (b"\x12", b"hey"), (b"", b""), (rng.bytes(4), rng.bytes(5)):
        data = before + bytes([len(payload)]) + payload + b"\x08\x01"
        start, end = len(before) + 1, len(data) - 2
        bench.begin()
        bench.expect(
            f"read_sized({Hex(data)!r}, {len(before)})",
            (payload, end),
            (None, NO_RETURN),
            ((end, payload), "The payload comes first, and the position second."),
            ((payload, start), "That is where the payload starts. Give the position after it."),
            ((payload, len(payload)), "That is the size. Add it to where the payload starts."),
            ((data[start : len(payload)], end), "A slice needs an end, and got the size."),
            ((data[start - 1 : end - 1], end - 1), "The payload starts after its size."),
            ((data[start:], end), "That is all the rest. The payload has only `size` bytes."),
            promise="Return a tuple: the `size` bytes after the size, and the position after them.",
        )


@read_sized.add("reads a size of several bytes, and a payload that ends the data")
def reads_a_long_payload(bench: Bench, rng: Rng) -> None:
    line = "read_sized(bytes.fromhex('02 68 69'), 0)"
    with diagnosing(ValueError, cause="This payload ends exactly with the data, which is valid."):
        bench.expect(line, (b"hi", 3))
    size = int(rng.integers(300, 20_000))
    head = Hex(encode_varint(size))
    bench.begin()
    line = f"read_sized({head!r} + b'x' * {size} + b'more', 0)"
    promise = "The size is a varint, which can be longer than a byte."
    bench.expect(line, (b"x" * size, len(head) + size), promise=promise)


@read_sized.add("raises ValueError if the data ends inside the payload")
def refuses_a_cut_payload(bench: Bench, rng: Rng) -> None:
    for text, position in ("05 6869", 0), ("03 6869", 0), ("0801 12 02 68", 3):
        bench.begin()
        cause = "The payload is cut. A slice past the end is no error, so test for it."
        bench.raises(f"read_sized({_hex(text)!r}, {position})", "ValueError", cause)


fields_checks = Checks(
    wire.read_fields,
    hints=(
        "The first gap cuts one number in two, as lesson 09 cut 300. In the second, `position` is "
        "just past the tag. How many bytes is the value, and where does it start?",
        "`tag & 7` is the wire type and `tag >> 3` the number. Wire type 2 is your `read_sized`. "
        "Types 1 and 5 differ from it only in where the size comes from.",
        "In the second gap, set `size` to 8 or 4. For type 2, `decode_varint` gives `size` and a "
        "new `position`. Raise if `position + size > len(data)`. Yield the field, and add `size` "
        "to `position`.",
    ),
)


def _walk(read_fields: Answer, text: str) -> list[Any]:
    return drain(read_fields(_hex(text)))


def _expect_fields(answer: Answer, data: bytes, due: list[Any], *slips: Slip, promise: str) -> None:
    """Compare the fields that come. After one false step the rest looks like damage."""
    got = []
    try:
        for field in islice(iterator(answer(Hex(data))), len(due) + 1):
            got.append(field)
    except ValueError as error:
        if "unpack" in str(error):
            raise
        if same(got, due[: len(got)]):
            moved = "After a field, `position` must be just past its value. " if got else ""
            cause = f"This message is valid, but an error came. {moved}{promise}"
            fail(cause, expected=due, got=Words(f"{show(got)}, then {error_text(error)}"))
    if len(got) > len(due) and same(got[:-1], due):
        promise = "The value was read again as a field. Move `position` past it."
    expect(got, due, *slips, promise=promise)


@fields_checks.add("splits a tag, and reads a varint or a sized value")
def reads_common_fields(read_fields: Answer, rng: Rng) -> None:
    for text, due in ("08 05", [(1, 0, 5)]), ("10 ac02", [(2, 0, 300)]), ("", []):
        promise = "The number is `tag >> 3`, and the wire type is `tag & 7`."
        _expect_fields(read_fields, _hex(text), due, promise=promise)
    for text, value in ("12 02 6869", b"hi"), ("12 00", b""), ("12 03 686579", b"hey"):
        data = _hex(text)
        _expect_fields(
            read_fields,
            data,
            [(2, 2, value)],
            ([(2, 2, data[2 : len(value)])], "A slice needs an end: `position + size`."),
            ([(2, 2, len(value))], "That is the size. The value is the bytes after it."),
            promise="After a tag of wire type 2 comes a size, and then that many bytes, which may "
            "end exactly with the data.",
        )


@fields_checks.add("reads values of eight and of four bytes")
def reads_fixed_fields(read_fields: Answer, rng: Rng) -> None:
    data = _hex("0d 01020304 0801 0802")  # Long enough to be misread as wire type 1.
    with suppress(ValueError):
        if same(fields := first(read_fields(data), 1), [(1, 1, data[1:9])]):
            cause = "The tag `0d` has wire type 5, not 1. That is its lowest three bits: `tag & 7`."
            fail(cause, expected=(1, 5, data[1:5]), got=fields[0])
    for tag, wire_type, size in (b"\x0d", 5, 4), (b"\x09", 1, 8):
        value = rng.bytes(size)
        promise = f"Wire type {wire_type} is followed by {size} bytes, with no size before them."
        _expect_fields(read_fields, tag + value, [(1, wire_type, value)], promise=promise)


@fields_checks.add("walks many fields, with tags and sizes of several bytes")
def walks(read_fields: Answer, rng: Rng) -> None:
    pieces = [
        (_hex("08 01"), (1, 0, 1)),
        (_hex("1a 01 00"), (3, 2, b"\0")),
        (_hex("15 61626364"), (2, 5, b"abcd")),
        (_hex("11 6162636465666768"), (2, 1, b"abcdefgh")),
    ]
    for piece, field in pieces:
        promise = "The next tag is just past each value."
        _expect_fields(read_fields, piece + _hex("08 00"), [field, (1, 0, 0)], promise=promise)
    promise = "Varint values stay unsigned here. Only a Feature knows that they have a sign."
    data: bytes = _hex("08 ffffffffffffffffff01")
    _expect_fields(read_fields, data, [(1, 0, 2**64 - 1)], promise=promise)
    promise = "Tags and sizes are varints, which can be longer than a byte."
    for number, size in (int(rng.integers(16, 2**20)), 1), (1, int(rng.integers(128, 200))):
        data = encode_field(number, b"x" * size) + _hex("08 00")
        _expect_fields(read_fields, data, [(number, 2, b"x" * size), (1, 0, 0)], promise=promise)
    mixed = [pieces[index] for index in rng.integers(len(pieces), size=12)]
    data, due = b"".join(piece for piece, _ in mixed), [field for _, field in mixed]
    promise = "Yield every field, in order, even if its number has come before."
    _expect_fields(read_fields, data, due, promise=promise)


@fields_checks.add("raises ValueError if the data ends inside a field")
def refuses_cuts(read_fields: Answer, rng: Rng) -> None:
    for text in "12 02 68", "08", "12", "0d 616263", "09 61626364656667", "08 01 0a 01", "08 01 80":
        cause = (
            "The data ends inside the last field. A slice past the end is no error: test for it."
        )
        expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)


@fields_checks.add("raises ValueError for an invalid tag")
def refuses_bad_tags(read_fields: Answer, rng: Rng) -> None:
    for wire_type in 3, 4, 6, 7:
        for tail in "", "00", "08010801", "0801080108010801":
            text = f"{8 + wire_type:02x}{tail}"
            cause = f"This tag has wire type {wire_type}. Only 0, 1, 2 and 5 are allowed."
            expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)
    for text in "00 00", "02 00":
        cause = "This tag has field number 0, which no field can have."
        expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)


ints_in_field = _step(
    "ints_in_field",
    "Return the list of the signed ints that one field of an int64 list holds.",
    hints=(
        "There are three cases. What is `value` in each of them: bytes, or one number?",
        "`decode_int64s` turns packed bytes into a list. `to_int64` makes one number signed, and "
        "you must put that into a list yourself.",
        "For wire type 2, return `decode_int64s(value)`. For wire type 0, return a list with "
        "`to_int64(value)` in it. For any other, return an empty list.",
    ),
)


@ints_in_field.add("gives all the numbers of a packed field")
def reads_packed_ints(bench: Bench, rng: Rng) -> None:
    for numbers in [1, 300], [], _random_values("int64_list", 3, rng):
        packed = Hex(b"".join(map(encode_varint, numbers)))
        bench.begin()
        bench.expect(
            f"ints_in_field(2, {packed!r})",
            numbers,
            (None, NO_RETURN),
            ([numbers], "`decode_int64s` gives a list already. Return that list itself."),
            (list(packed), "These are the bytes. `decode_int64s` reads them as varints."),
            promise="With wire type 2, `value` is the bytes of any number of varints.",
        )


@ints_in_field.add("gives a list of one signed number for wire type 0")
def reads_a_single_int(bench: Bench, rng: Rng) -> None:
    for number in int(rng.integers(1, 999)), 0, -1:
        bench.begin()
        bench.expect(
            f"ints_in_field(0, {number % 2**64})",
            [number],
            (number, "Put the number into a list, so that every case gives a list."),
            ([number % 2**64], "The number is still unsigned. Pass it to `to_int64`."),
            promise="With wire type 0, `value` is one unsigned number.",
        )


@ints_in_field.add("gives an empty list for any other wire type")
def skips_other_types(bench: Bench, rng: Rng) -> None:
    for line in "ints_in_field(5, b'abcd')", "ints_in_field(1, b'abcdefgh')":
        bench.begin()
        promise = "Only wire types 0 and 2 hold ints. For any other, return `[]`."
        bench.expect(line, [], promise=promise)


feature_checks = Checks(
    example.decode_feature,
    hints=(
        "The docstring lists three kinds. The loop gives you `kind`, `inner_type` and `value`.",
        "A case that gives one value needs `append`, and one that gives a list needs `extend`. A "
        "field that fits no case is skipped, so there is no `else`.",
        "Bytes with type 2: append `value`. Floats with type 2 or 5: extend by "
        "`decode_floats(value)`. Ints: extend by `ints_in_field(inner_type, value)`.",
    ),
)


def _expect_features(decode_feature: Answer, cases: dict[str, Any], promise: str) -> None:
    for text, (kind, values) in cases.items():
        slips = [
            ([values], "A whole list became one value. Add its items with `extend`, not `append`."),
            ([], f"No value was added. {promise}"),
            (values[-1:], f"Only the last value is there. Add to `values`. {promise}"),
        ]
        if kind == "bytes_list":
            slips += [(list(b"".join(values)), "`extend` added single bytes. Use `append` here.")]
        if kind == "int64_list":
            slips += [([v % 2**64 for v in values], "It is unsigned. Pass it to `to_int64`.")]
        got = decode_feature(_hex(text))
        expect(got, (kind, values), *(((kind, v), why) for v, why in slips), promise=promise)


@feature_checks.add("reads a list of each kind")
def reads_each_kind(decode_feature: Answer, rng: Rng) -> None:
    cases = {
        "0a 07 0a026869 0a0100": ("bytes_list", [b"hi", b"\0"]),
        "0a 02 0a00": ("bytes_list", [b""]),
        "12 0a 0a08 0000803f 000020c0": ("float_list", [1.0, -2.5]),
        "1a 05 0a03 01 ac02": ("int64_list", [1, 300]),
    }
    numbers = _random_values("int64_list", 6, rng)
    packed = encode_field(1, b"".join(map(encode_varint, numbers)))
    cases[encode_field(3, packed).hex()] = ("int64_list", numbers)
    promise = (
        "With `inner_type` 2, `value` is one whole value of a 'bytes_list', or the packed numbers "
        "of a 'float_list' or an 'int64_list'."
    )
    _expect_features(decode_feature, cases, promise)


@feature_checks.add("tells an empty list from no list")
def tells_empty_from_absent(decode_feature: Answer, rng: Rng) -> None:
    cases: dict[str, Any] = {"": (None, []), "1a00": ("int64_list", []), "0a00": ("bytes_list", [])}
    _expect_features(decode_feature, cases, "The kind is None only if there is no list at all.")


@feature_checks.add("reads numbers that are not packed")
def reads_unpacked(decode_feature: Answer, rng: Rng) -> None:
    cases = {
        "1a 05 0801 08ac02": ("int64_list", [1, 300]),
        "1a 0b 08ffffffffffffffffff01": ("int64_list", [-1]),
        "1a 08 0a0101 0802 0a0103": ("int64_list", [1, 2, 3]),
        "12 0b 0d0000803f 0a0400000040": ("float_list", [1.0, 2.0]),
    }
    promise = "Wire type 5 is one float, and wire type 0 is one int."
    _expect_features(decode_feature, cases, promise)


@feature_checks.add("skips fields that it does not know")
def skips(decode_feature: Answer, rng: Rng) -> None:
    cases = {
        "1a 08 1007 120109 0a0101": ("int64_list", [1]),
        "22 02 0805 1a 02 0801": ("int64_list", [1]),
        "08 05 1a 02 0801 10 05": ("int64_list", [1]),
        "0a 0a 0807 0d61626364 0a0161": ("bytes_list", [b"a"]),
        "12 10 0807 090000803f0000803f 0d0000803f": ("float_list", [1.0]),
        "1a 10 0d01010101 090101010101010101 0802": ("int64_list", [2]),
    }
    promise = "A field counts only if both its number and its wire type fit. Skip all others."
    with diagnosing(
        TypeError,
        "'int'",
        "'bytes' and 'int'",
        cause=f"This Feature has a field that must be skipped. {promise}",
    ):
        _expect_features(decode_feature, cases, promise)


@feature_checks.add("joins lists of one kind, and lets another kind replace them")
def merges(decode_feature: Answer, rng: Rng) -> None:
    cases = {
        "1a020801 1a020802": ("int64_list", [1, 2]),
        "1a020801 0a030a0161": ("bytes_list", [b"a"]),
        "1a020801 1200 1a020803": ("int64_list", [3]),
    }
    _expect_features(
        decode_feature, cases, "A new list starts when the kind changes, and only then."
    )


@feature_checks.add("lets ValueError pass")
def refuses_damage(decode_feature: Answer, rng: Rng) -> None:
    for text in "1a 05 0a03 01", "1a 03 0a01 ac", "12 05 0a03 000080":
        cause = (
            "This Feature is damaged. The helpers raise this error for it, and it must come out."
        )
        expect_raises(ValueError, partial(decode_feature, _hex(text)), cause=cause)


int64_feature = _step(
    "int64_feature",
    "Return the bytes of a Feature that holds these ints, packed. There is at least one.",
    hints=(
        "Look at the three lines above, for the label 7. Which one changes for several numbers?",
        'Only the first. `b"".join(...)` joins the varints of all the numbers into one payload.',
        "Join `encode_varint(value)` for all the values. Wrap the result in a field 1, and wrap "
        "that in a field 3.",
    ),
)


def _number_slips(number: int, pieces: list[bytes]) -> list[Slip]:
    """List the usual wrong Features for numbers, each of which is encoded as one of `pieces`."""
    packed, apart = b"".join(pieces), b"".join(encode_field(1, piece) for piece in pieces)
    message = encode_field(1, packed)
    return [
        (
            packed,
            f"These are only the numbers. Wrap them in a field 1, and that in a field {number}.",
        ),
        (message, f"That is only the list. Wrap it in a field {number}."),
        (encode_field(number, packed), "The numbers need a field 1 inside the field for the kind."),
        (encode_field(1, encode_field(number, packed)), f"Field 1 goes inside field {number}."),
        (encode_field(number, apart), "Each number has its own field. They must share one field."),
        (encode_field(number, encode_field(1, pieces[0])), "Only the first number was written."),
        (encode_field(number, encode_field(1, pieces[-1])), "Only the last number was written."),
        *(
            (encode_field(other, message), f"The outer field is {other}. This kind is {number}.")
            for other in range(4)
        ),
    ]


def _expect_int64_feature(bench: Bench, values: list[int], due: bytes) -> None:
    bench.begin()
    got = bench.value(f"int64_feature({values})")
    slips = _number_slips(3, [encode_varint(value) for value in values])
    promise = "A field 3 holds a field 1, which holds all the varints."
    expect_bytes(got, due, *slips, promise=promise)


@int64_feature.add("wraps a varint in a list, and the list in a Feature")
def writes_one_int(bench: Bench, rng: Rng) -> None:
    for value in 7, 0, int(rng.integers(8, 128)):
        _expect_int64_feature(bench, [value], _hex("1a03 0a01") + bytes([value]))


@int64_feature.add("packs several numbers into one field")
def writes_packed_ints(bench: Bench, rng: Rng) -> None:
    _expect_int64_feature(bench, [1, 2], _hex("1a04 0a02 01 02"))
    _expect_int64_feature(bench, [300, -1], _hex("1a0e 0a0c ac02 ffffffffffffffffff01"))


writing_checks = Checks(
    example.encode_feature,
    hints=(
        "Start from `int64_feature`. Which parts change for floats, and which for bytes?",
        '`struct.pack(f"<{len(values)}f", *values)` packs floats. Bytes are not packed: each '
        "value gets its own `encode_field(1, value)`, and those are joined.",
        'Make the list\'s message for the kind. With no values it is `b""`. Return `encode_field` '
        "of the kind's number and that message.",
    ),
)


@writing_checks.add("writes each kind as TensorFlow does")
def writes_each_kind(encode_feature: Answer, rng: Rng) -> None:
    expect_bytes(
        encode_feature("bytes_list", [b"hi", b""]),
        _hex("0a 06 0a026869 0a00"),
        (_hex("0a026869 0a00"), "That is only the list. Wrap it in another field 1."),
        (_hex("0a04 0a026869"), "One field came for two values. Each has a field of its own."),
        promise="Each value has a field of its own, numbered 1. Another field 1 holds them all.",
    )
    for values, text in ([1, 300], "1a 05 0a03 01ac02"), ([0], "1a 03 0a01 00"):
        slips = _number_slips(3, [encode_varint(value) for value in values])
        promise = "A field 3 holds a field 1, which holds all the varints. Zero is a value too."
        expect_bytes(encode_feature("int64_list", values), _hex(text), *slips, promise=promise)

    def packed_as(form: str) -> bytes:
        return encode_field(2, encode_field(1, struct.pack(form, 1.0, -2.5)))

    cause = 'Give `pack` the count, and one argument for each float: `f"<{count}f", *values`.'
    with diagnosing(struct.error, cause=cause):
        got = encode_feature("float_list", [1.0, -2.5])
    expect_bytes(
        got,
        _hex("12 0a 0a08 0000803f 000020c0"),
        (packed_as("<2d"), "These floats have eight bytes each. `<f` gives float32."),
        (packed_as(">2f"), "These floats are big-endian. `<f` gives little-endian."),
        *_number_slips(2, [_hex("0000803f"), _hex("000020c0")]),
        promise="A field 2 holds a field 1, which holds all the floats, each packed as `<f`.",
    )


@writing_checks.add("writes an empty list as a field with nothing in it")
def writes_empty_lists(encode_feature: Answer, rng: Rng) -> None:
    for kind, tag in ("int64_list", "1a"), ("float_list", "12"), ("bytes_list", "0a"):
        expect_bytes(
            encode_feature(kind, []),
            _hex(f"{tag} 00"),
            (_hex(f"{tag} 02 0a00"), "With no values, leave out the inner field 1."),
            promise='Keep the field for the kind, with the payload `b""`.',
        )


@writing_checks.add("writes long lists that read back the same")
def round_trips(encode_feature: Answer, rng: Rng) -> None:
    for kind in example.KINDS.values():
        values = _random_values(kind, int(rng.integers(70, 90)), rng)
        data = as_bytes(encode_feature(kind, list(values)))
        promise = "A size over 127 takes two bytes, and a negative int ten. The helpers know that."
        with diagnosing(ValueError, cause=f"The result cannot be decoded. {promise}"):
            got = example.decode_feature(data)
        if not same(got, (kind, values)):
            cause = f"Your bytes were decoded again. {difference(got, (kind, values))} {promise}"
            fail(cause, expected=(kind, values), got=got)


map_checks = Checks(
    example.encode_map,
    hints=(
        "Write one entry first. It takes three calls of `encode_field`.",
        '`name.encode("utf-8")` turns a name into bytes. Two fields side by side are joined with '
        "`+`, and the pair is then wrapped in a field of its own.",
        "For each name and feature: field 1 of the name, plus field 2 of the feature, all inside "
        "a field 1. Join the entries.",
    ),
)


@map_checks.add("wraps a name and its Feature in an entry")
def writes_an_entry(encode_map: Answer, rng: Rng) -> None:
    expect_bytes(
        encode_map({"n": _hex("1a00")}),
        _hex("0a07 0a016e 12021a00"),
        (_hex("0a016e 12021a00"), "The two fields are right. Put them inside another field 1."),
        (_hex("0a05 0a016e 1a00"), "The Feature needs a field 2 around it."),
        (_hex("0a05 6e 12021a00"), "The name needs a field 1 around it."),
        (_hex("0a03 0a016e 12021a00"), "The outer field holds only the name. It must hold both."),
        (_hex("0a09 0a07 0a016e 12021a00"), "That is a whole Example. The map is one level less."),
        promise="The name is field 1 and the Feature field 2. The two are inside another field 1.",
    )


@map_checks.add("writes empty and non-English names, and empty Features")
def writes_odd_entries(encode_map: Answer, rng: Rng) -> None:
    expect_bytes(
        encode_map({}), b"", promise="No entries make no bytes: each is wrapped by itself."
    )
    promise = "Write both fields of every entry, even if they are empty."
    expect_bytes(encode_map({"": b""}), _hex("0a04 0a00 1200"), promise=promise)
    promise = "A name is written as UTF-8, and its size is counted in bytes."
    with diagnosing(UnicodeEncodeError, cause=promise):
        expect_bytes(encode_map({"é": b""}), _hex("0a06 0a02c3a9 1200"), promise=promise)


@map_checks.add("gives each name an entry of its own, in the order of the dict")
def writes_many_entries(encode_map: Answer, rng: Rng) -> None:
    b, a = _hex("0a05 0a0162 1200"), _hex("0a05 0a0161 1200")
    expect_bytes(
        encode_map({"b": b"", "a": b""}),
        b + a,
        (b, "Only the first entry came. Is the `return` inside the loop?"),
        (a, "Only the last entry came. Add each one to the result, with `+=`."),
        (a + b, "The entries are right. Write them in the order of the dict."),
        promise="Wrap each entry by itself, and join them in the order of the dict.",
    )
    entries = {f"f{n}": rng.bytes(int(n)) for n in rng.permutation(np.arange(120, 140))[:4]}
    entries["long"] = rng.bytes(300)
    data = as_bytes(encode_map(dict(entries)))
    promise = "A size over 127 takes two bytes. `encode_field` knows that."
    with diagnosing(ValueError, cause=f"The result cannot be decoded. {promise}"):
        got = list(example.decode_map(data).items())
    expect(got, list(entries.items()), of="what your bytes decode to", promise=promise)


example_size = Question(
    "example_size",
    digest="c8eacb445644818f",
    form="a whole number",
    hints=(
        "Work from the inside out. How many bytes do the three varints take?",
        "Every payload here is shorter than 128 bytes, so each field adds two: a tag and a size. "
        "The table of messages shows which fields there are.",
    ),
    mistakes={
        "6": "Those are only the varints. The name and the fields around them count too.",
        "10": "The name counts too, and so do the tag and the size of every field.",
        "16": "A field of wire type 2 adds both a tag and a size. Count every field of the table.",
        "18": "An entry is inside a field of the map, and the map inside a field of the Example.",
        "19": "A varint takes one byte only for the numbers from 0 to 127.",
        "20": "Each row of the table of messages adds a field, and an entry has two fields.",
        "21": "A byte of a varint holds seven bits of the number, not eight.",
        "26": "The numbers are packed: they share one field.",
        "40": "The numbers are stored as varints, not as eight bytes each.",
    },
)


values_to_array = _step(
    "values_to_array",
    "Return the flat list of values as an array of this shape and dtype, or raise an error.",
    hints=(
        "How many values does the shape `(2, 3)` need? And the shape `()`?",
        "`math.prod(shape)` is that number. Compare it with `len(values)` before you reshape. An "
        "f-string puts both numbers into the message.",
        "If the two numbers differ, raise `InvalidArgumentError` with `name` and both numbers in "
        "its message. Else return `np.array(values, dtype)`, reshaped to `shape`.",
    ),
)


def _expect_words(error: BaseException, *words: str) -> None:
    for word in words:
        if not re.search(rf"(?<![A-Za-z0-9]){word}(?![A-Za-z0-9])", str(error)):
            cause = f"The error is the right one, but its message does not have `{word}` in it."
            if re.search(r"\{\w", str(error)):
                cause += ' Only a string that starts with `f"` fills in `{...}`.'
            fail(cause, expected=Words(f"a message with {word} in it"), got=str(error))


@values_to_array.add("gives the values their shape and dtype")
def makes_an_array(bench: Bench, rng: Rng) -> None:
    cases: list[tuple[list[Any], tuple[int, ...], str]] = [
        (rng.integers(17, size=6).tolist(), (2, 3), "np.int64"),
        ([7], (), "np.int64"),
        ([0.5, 2.0], (2,), "np.float32"),
        ([b"a\0"], (1,), "object"),
        ([], (0,), "np.int64"),
    ]
    for values, shape, dtype in cases:
        bench.begin()
        flat = np.array(values, dtype.removeprefix("np."))
        expect(
            bench.value(f"values_to_array('x', {values}, {shape}, {dtype})"),
            flat.reshape(shape),
            (None, NO_RETURN),
            (flat, "The array is still flat. `reshape` returns a new array: keep that."),
            (np.array(values).reshape(shape), "NumPy chose the dtype. Pass `dtype` to `np.array`."),
            promise="The result must have exactly this shape and this dtype.",
        )


@values_to_array.add("refuses a wrong number of values, and gives both counts")
def refuses_other_counts(bench: Bench, rng: Rng) -> None:
    for count, shape in (3, (2, 2)), (int(rng.integers(11, 30)), (2, 5)), (0, ()):
        bench.begin()
        size = int(np.prod(shape))
        line = f"values_to_array('pixels', [99] * {count}, {shape}, np.int64)"
        error = bench.raises(line, "InvalidArgumentError", f"The shape needs {size}, not {count}.")
        _expect_words(error, "pixels", str(count), str(size))


default_or_error = _step(
    "default_or_error",
    "The feature called `name` is absent. Return a copy of its default, or raise an error.",
    hints=(
        "`feature.default_value` is an array, or `None`. Which test separates the two?",
        "Write `is None`. A default of 0 counts as false, so `if not ...` would be wrong. "
        "`array.copy()` makes a copy.",
        "If the default is `None`, raise `InvalidArgumentError` with `name` and `list(stored)` in "
        "its message. Else return a copy of the default.",
    ),
)


_SHARED = "That is the default itself, so a change to one result would change all. Copy it."
_IS_NONE = "A default may be 0, or an array. It is missing only if `is None` is true of it."


@default_or_error.add("gives a copy of the default, whatever its value")
@diagnosing(ValueError, "truth value", cause=_IS_NONE)
def copies_the_default(bench: Bench, rng: Rng) -> None:
    for default in int(rng.integers(1, 99)), 0, [3, 4]:
        shape = list(np.shape(default))
        bench.begin(
            "import minidata as md",
            f"feature = md.io.FixedLenFeature({shape}, md.int64, default_value={default})",
        )
        with diagnosing(InvalidArgumentError, cause=f"This feature has a default. {_IS_NONE}"):
            got = bench.value("default_or_error('age', feature, {})")
        expect(got, np.array(default, np.int64), promise="Return a copy of the default's array.")
        if np.shares_memory(got, bench.names["feature"].default_value):
            fail(_SHARED)


@default_or_error.add("raises an error that names the feature and the stored names")
def explains_absence(bench: Bench, rng: Rng) -> None:
    other = f"pixels{rng.integers(100)}"
    bench.begin("import minidata as md", "feature = md.io.FixedLenFeature([], md.int64)")
    line = f"default_or_error('Label', feature, {{'label': b'', {other!r}: b''}})"
    error = bench.raises(line, "InvalidArgumentError", "This feature has no default to give.")
    _expect_words(error, "Label", "label", other)


parse_checks = Checks(
    example.parse_single_example,
    hints=(
        "There are three cases: the feature is absent, it is of another kind, or it is of the "
        "right kind. You have written the first and the last already.",
        "`kind is None` means absent. The kind that the spec asks for is `feature.kind`. An "
        "empty list has a kind, so it is not absent.",
        "If `kind is None`, store `default_or_error(name, feature, stored)` in `parsed[name]`. "
        "Else, if the kind is not `feature.kind`, raise an error with the name in it. Else store "
        "`values_to_array(name, values, feature.shape, feature.dtype)`.",
    ),
)


class _Example(bytes):
    """A serialized Example that a report shows as the code which makes it."""

    code: str

    def __repr__(self) -> str:
        return f"encode_field(1, encode_map({self.code}))"


class _Feature(FixedLenFeature):
    """A feature that a report shows as the code which makes it."""

    def __repr__(self) -> str:
        dtype = "string" if self.kind == "bytes_list" else self.dtype
        default = "" if self.default_value is None else f", {self.default_value.tolist()}"
        return f"md.io.FixedLenFeature({list(self.shape)}, md.{dtype}{default})"


# Python's own errors name an input's class.
_Example.__name__, _Feature.__name__ = "bytes", "FixedLenFeature"


def _example(**lists: tuple[str, list[Any]] | bytes) -> _Example:
    """Make an Example. Each Feature is a kind with its values, or is given as bytes."""
    stored = {
        n: f if isinstance(f, bytes) else example.encode_feature(*f) for n, f in lists.items()
    }
    made = _Example(example.encode_example(stored))
    codes = {
        n: f if isinstance(f, bytes) else Words(f"encode_feature{f}") for n, f in lists.items()
    }
    made.code = show(codes)
    return made


def _ints(*values: int) -> tuple[str, list[Any]]:
    return "int64_list", list(values)


def _expect_refusal(parse: Answer, record: bytes, spec: Any, cause: str, *words: str) -> None:
    """Expect an error whose message names the one feature of `spec`, and has these words."""
    with diagnosing(ValueError, "cannot reshape", cause=f"{cause} Raise before you reshape."):
        error = expect_raises(InvalidArgumentError, partial(parse, record, spec), cause=cause)
    _expect_words(error, *spec, *words)


@parse_checks.add("gives each feature its shape and dtype")
def shapes_values(parse: Answer, rng: Rng) -> None:
    cases = [("int64_list", (2,), [1, 300])] + [
        (kind, shape, _random_values(kind, int(np.prod(shape)), rng))
        for kind in DTYPES
        for shape in ((), (1,), (2, 3), (0,))
    ]
    for kind, shape, values in cases:
        flat = np.array(values, DTYPES[kind])
        expect(
            parse(_example(x=(kind, values)), {"x": _Feature(shape, DTYPES[kind])}),
            {"x": flat.reshape(shape)},
            ({}, "Nothing was stored. Put each array into `parsed[name]`."),
            (flat.reshape(shape), "Put each array into `parsed[name]`, and return only the dict."),
            ({"x": flat}, "The array is still flat. It must be reshaped to `feature.shape`."),
            ({"x": np.array(values).reshape(shape)}, "NumPy chose the dtype. Use `feature.dtype`."),
            promise="Each value must be an array, with `feature.dtype` and `feature.shape`.",
        )


@parse_checks.add("decodes all the features asked for, and no others")
def selects(parse: Answer, rng: Rng) -> None:
    one = _Feature([], np.int64)
    expect(
        parse(_example(a=_ints(1), b=_ints(2, 3), c=_ints(0)), {"c": one, "a": one}),
        {"a": np.int64(1), "c": np.int64(0)},
        ({"c": np.int64(0)}, "Only the first feature came. Is a `return` inside the loop?"),
        promise="The result has the names of `features`, whatever else is stored.",
    )
    with_damage = _example(a=_ints(1), z=_hex("1a 05"))
    cause = "The feature 'z' is damaged, but nobody asked for it. Decode only those asked for."
    with diagnosing(ValueError, cause=cause):
        parse(with_damage, {"a": one})
    cause = "The feature 'z' is damaged. `decode_feature` raises this error, and it must come out."
    spec = {"z": _Feature([], np.int64, 0)}
    expect_raises(ValueError, partial(parse, with_damage, spec), cause=cause)


@parse_checks.add("gives a copy of the default for an absent feature, and only then")
@diagnosing(ValueError, "truth value", cause=_IS_NONE)
def uses_defaults(parse: Answer, rng: Rng) -> None:
    absent = "A feature is absent if its name is not stored, or if it has no list."
    skips_the_rest = "Such a feature must not reach the tests of the kind and of the count."
    for default in int(rng.integers(1, 99)), 0, [7, 8]:
        feature = _Feature(np.shape(default), np.int64, default)
        for record in _example(m=_ints(1)), _example(m=_ints(1), n=b""):
            # A default of 0 is tried after another has worked, so only its value can be the cause.
            advice = f"{absent} {skips_the_rest}" if default else _IS_NONE
            with diagnosing(InvalidArgumentError, cause=f"'n' must get its default. {advice}"):
                got = parse(record, {"n": feature, "m": _Feature([], np.int64, 5)})
            due = {"n": np.array(default, np.int64), "m": np.int64(1)}
            expect(got, due, promise=f"{absent} One that is stored keeps its own value.")
            if np.shares_memory(got["n"], np.asarray(feature.default_value)):
                fail(_SHARED)


@parse_checks.add("refuses an absent feature that has no default, and lists the stored names")
def refuses_absence(parse: Answer, rng: Rng) -> None:
    other = f"pixels{rng.integers(100)}"
    record = _example(label=_ints(7), blank=b"", **{other: _ints(1)})
    for name, shape in ("Label", []), ("blank", []), ("Label", [0]):
        spec, cause = (
            {name: _Feature(shape, np.int64)},
            "The feature is absent, and has no default.",
        )
        _expect_refusal(parse, record, spec, cause, "label", other)


@parse_checks.add("refuses a list of another kind")
def refuses_kinds(parse: Answer, rng: Rng) -> None:
    cause = "The stored kind is not `feature.kind`. That is an error, even if there is a default."
    for stored, dtype in (_ints(7), np.float32), (("float_list", [1.5]), np.int64):
        for default in None, 0:
            spec = {"size": _Feature([], dtype, default)}
            _expect_refusal(parse, _example(size=stored), spec, cause)
    _expect_refusal(parse, _example(size=_ints()), {"size": _Feature([0], np.float32)}, cause)


@parse_checks.add("refuses a wrong number of values, and gives both counts")
def refuses_counts(parse: Answer, rng: Rng) -> None:
    many = int(rng.integers(11, 30))
    for count, shape in (3, [4]), (2, []), (many, [2, 5]):
        spec, size = {"size": _Feature(shape, np.int64)}, int(np.prod(shape))
        record, cause = _example(size=_ints(*[99] * count)), f"The shape needs {size}, not {count}."
        _expect_refusal(parse, record, spec, cause, str(count), str(size))
    cause = "An empty list is not absent: it has 0 values, and 1 is needed."
    spec = {"size": _Feature([], np.int64, 9)}
    _expect_refusal(parse, _example(size=_ints()), spec, cause, "0", "1")


filled_records = Question(
    "filled_records",
    digest="19d4154db2f19819",
    form='a list of four items, each a number or "error"',
    hints=(
        "For each record, ask first whether the feature is absent. Only then is the default used.",
        "A Feature with no list is absent. A list with no values is there, and has a length.",
    ),
    mistakes={
        "[0, 30, 30, 30]": "An empty list is not absent. Does it fill the shape?",
        "[0, 'error', 'error', 30]": "A Feature with no list counts as absent.",
        "[30, 30, 'error', 30]": "Zero is a value like any other.",
        "[0, 30, 'error', 'error']": "Names must match exactly, so in record 4 it is absent.",
    },
    retired=True,
)
