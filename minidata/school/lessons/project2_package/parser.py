"""Stage 4: from an Example's bytes to arrays."""

from typing import Any

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import Slip, diagnosing, expect
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project2_package import planted, shared

own_parser = Contract(
    "own_parser",
    ("parse_example",),
    asks="Stage 4: parse_example(record).",
    hints=(
        "Your `decode_feature` does the last two rows of the table. Which three levels did "
        "`stored_features` walk for you in lesson 11, and with which function of yours?",
        "Each level is a loop over `read_fields` that keeps the fields of one number, with wire "
        "type 2. A helper for that serves all three. Then each kind of list needs its dtype.",
        "For each field 1 of the record, and each field 1 of that: find the entry's field 1, and "
        "decode it as the name. Give its field 2 to `decode_feature`. Unless the kind is `None`, "
        "store `np.array(values, dtype)`. `decode_int64s` is a loop that calls `decode_varint` and "
        "`to_int64` until the position reaches the end.",
    ),
)
BYTES, FLOATS, INTS = 1, 2, 3
DTYPES = {BYTES: "object", FLOATS: "float32", INTS: "int64"}


def _entry(feature: bytes, name: str = "n") -> bytes:
    return planted.field(1, planted.field(1, name.encode()), planted.field(2, feature))


def _example(kind: int, *fields: bytes) -> bytes:
    """Return the Example whose one list, `n`, has these fields."""
    return planted.field(1, _entry(planted.field(kind, *fields)))


def _packed(kind: int, values: list[Any]) -> bytes:
    if kind == BYTES:
        return b"".join(planted.field(1, value) for value in values)
    if kind == FLOATS:
        return planted.field(1, np.array(values, "<f4").tobytes())
    return planted.field(1, *map(planted.varint, values))


def _alone(kind: int, value: Any) -> bytes:
    if kind == FLOATS:
        return planted.field(1, np.array(value, "<f4").tobytes(), wire_type=5)
    return planted.field(1, planted.varint(value), wire_type=0)


def _n(kind: int, values: list[Any]) -> dict[str, Any]:
    return {"n": np.array(values, DTYPES[kind])}


def _expect(bench: Bench, record: bytes, due: dict[str, Any], *slips: Slip, note: str = "") -> None:
    bench.begin(f"record = {shared.spelt(record)}" + (note and f"  # {note}"))
    none = None, "`parse_example` gave nothing back. Is a `return` missing?"
    raw = {name.encode(): array for name, array in due.items()}, "Decode each name into a `str`."
    lists = {name: array.tolist() for name, array in due.items()}, "Make each list an array."
    bench.expect("parse_example(record)", due, none, raw, lists, *slips)
    for name, array in due.items():
        got = bench.value(f"parse_example(record)[{name!r}].dtype.name")
        expect(got, array.dtype.name, promise="The values are right. Give the array its dtype.")


@own_parser.add("gives an array for a list of each kind")
def parses_each_kind(bench: Bench, rng: Rng) -> None:
    scalar = {"n": 7}, "A list of one value is an array too, of shape `(1,)`."
    _expect(bench, _example(INTS, _packed(INTS, [7])), _n(INTS, [7]), scalar)
    for kind, values in (
        (INTS, [1, 300, 0, 127, 128, int(rng.integers(2**40))]),
        (FLOATS, [0.5, -2.0, rng.normal()]),
        (BYTES, [b"a\0", b"", rng.bytes(2)]),
    ):
        cause = "NumPy has chosen its dtype `S`, which drops zeros. Ask for `dtype=object`."
        slips = [({"n": np.array(values)}, cause)] if kind == BYTES else []
        _expect(bench, _example(kind, _packed(kind, values)), _n(kind, values), *slips)


@own_parser.add("gives every name, whatever the order in an entry")
def parses_every_name(bench: Bench, rng: Rng) -> None:
    one, two = (planted.field(INTS, _packed(INTS, [value])) for value in (1, 2))
    due = {"a": np.array([1], np.int64), "größe": np.array([2], np.int64)}
    _expect(bench, planted.field(1, _entry(one, "a"), _entry(two, "größe")), due)
    backwards = planted.field(1, planted.field(1, planted.field(2, one), planted.field(1, b"n")))
    _expect(bench, backwards, _n(INTS, [1]), note="The Feature stands before its name.")
    long = [b"x" * 130]
    _expect(bench, _example(BYTES, _packed(BYTES, long)), _n(BYTES, long), note="Sizes over 127.")


@own_parser.add("reads negative integers")
@diagnosing(
    OverflowError, cause="A varint is unsigned. Turn it into an int64 first, as `to_int64` does."
)
def parses_negatives(bench: Bench, rng: Rng) -> None:
    for values in [-1], [2**63 - 1, -(2**63)], [-int(rng.integers(2, 2**40))]:
        _expect(bench, _example(INTS, _packed(INTS, values)), _n(INTS, values))


@own_parser.add("reads numbers that are not packed, and a mix of both ways")
def parses_unpacked(bench: Bench, rng: Rng) -> None:
    lost = "The numbers that have a field of their own are lost."
    last = "Only the last field counts. Each must add to the values."
    for kind, values in (INTS, [1, 300, -2]), (FLOATS, [0.5, 2.0, -1.0]):
        record = _example(kind, *(_alone(kind, value) for value in values))
        slips = (_n(kind, []), lost), (_n(kind, values[-1:]), last)
        _expect(bench, record, _n(kind, values), *slips, note="Not packed.")
        first, second, third = values
        record = _example(
            kind, _packed(kind, [first]), _alone(kind, second), _packed(kind, [third])
        )
        _expect(bench, record, _n(kind, values), *slips, note="Packed, alone, packed.")


@own_parser.add("gives an empty array for an empty list, and leaves out a Feature with no list")
def parses_nothing(bench: Bench, rng: Rng) -> None:
    for kind in DTYPES:
        cause = "An empty list is present. Only a Feature with no list at all is left out."
        _expect(bench, _example(kind), _n(kind, []), ({}, cause), note="An empty list.")
    _expect(bench, planted.field(1, _entry(b"")), {}, note="A Feature with no list.")
    for record in planted.field(1), b"":
        _expect(bench, record, {}, note="An Example with no names.")


@own_parser.add("skips the fields that it does not expect, in every message")
@diagnosing(
    UnicodeDecodeError,
    cause="Bytes that are not a name were decoded as one. Test a field's wire type, too.",
)
def skips_unknown_fields(bench: Bench, rng: Rng) -> None:
    strangers = {
        "a field 9": planted.field(9, b"\x07"),
        "a field 20 of wire type 0": planted.field(20, planted.varint(300), wire_type=0),
        "a field 9 of wire type 5": planted.field(9, rng.bytes(4), wire_type=5),
        "a field 1 of wire type 1": planted.field(1, rng.bytes(8), wire_type=1),
    }
    for level, place in enumerate(("list", "Feature", "entry", "map", "Example")):
        for what, stranger in strangers.items():
            for kind, values in (INTS, [5]), (FLOATS, [0.5]), (BYTES, [b"a"]):
                record = _with_stranger(kind, values, level, stranger)
                note = f"The {place} has {what}, at both ends."
                _expect(bench, record, _n(kind, values), note=note)


def _with_stranger(kind: int, values: list[Any], level: int, stranger: bytes) -> bytes:
    message = _packed(kind, values)
    for depth, number in enumerate((kind, 2, 1, 1, None)):
        message = planted.field(1, b"n") + message if depth == 2 else message
        message = stranger + message + stranger if depth == level else message
        message = planted.field(number, message) if number else message
    return message


@own_parser.add("raises `ValueError` for bytes that are not an Example")
def refuses_damage(bench: Bench, rng: Rng) -> None:
    whole = _example(BYTES, _packed(BYTES, [b"abc"]))
    for record, problem in (
        (whole[:-1], "The bytes end inside a field"),
        (whole + b"\x4a\x01", "The bytes end inside a field"),
        (whole + b"\x4d\0\0\0", "The bytes end inside a field of four bytes"),
        (whole + b"\x48", "The bytes end after a tag"),
        (whole + b"\x4b" + b"\x48\0" * 4, "A tag has the wire type 3"),
        (whole + b"\x48" + b"\x80" * 10 + b"\0", "A varint has eleven bytes"),
        (_example(INTS, planted.field(1, b"\x01\x80")), "The last packed integer does not end"),
        (_example(FLOATS, planted.field(1, bytes(5))), "The packed floats have five bytes"),
    ):
        bench.begin(f"record = {shared.spelt(record)}  # {problem}.")
        bench.raises("parse_example(record)", "ValueError", f"{problem}, and nothing was raised.")
