"""Lesson 11: reading and writing an Example."""

import re
from functools import partial
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io import example, wire
from minidata.io.features import DTYPES, FixedLenFeature
from minidata.io.wire import encode_field, encode_varint
from minidata.school.checks.expectations import diagnosing, drain, expect, expect_raises, fail, same
from minidata.school.checks.probes.hexadecimal import Hex, as_bytes, expect_bytes
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Example"


def _hex(text: str) -> Hex:
    return Hex(bytes.fromhex(text))


def _random_values(kind: str, size: int, rng: Rng) -> list[Any]:
    if kind == "bytes_list":
        return [rng.bytes(int(rng.integers(8))) + b"\0" for _ in range(size)]
    if kind == "float_list":
        return list(rng.normal(size=size).astype(np.float32).tolist())
    return list((rng.integers(-(2**63), 2**63, size) >> rng.integers(64, size=size)).tolist())


fields_checks = Checks(
    wire.read_fields,
    hints=(
        "The first gap cuts one number in two, as lesson 09 cut 300. In the second, `position` is "
        "just past the tag. How many bytes is the value, and where does it start?",
        "`tag & 7` is the wire type and `tag >> 3` the number. Wire types 1, 2 and 5 differ only "
        "in where the size comes from. A slice past the end is no error in Python, so test for it.",
        "In the second gap: the size is 8 or 4, or for type 2 a varint that you decode. Raise if "
        "the value would pass the end. Yield the field, and move `position` past the value.",
    ),
)


def _walk(read_fields: Answer, text: str) -> list[Any]:
    return drain(read_fields(_hex(text)))


@fields_checks.add("splits a tag, and reads a varint or a sized value")
def reads_common_fields(read_fields: Answer, rng: Rng) -> None:
    for text, due in ("08 05", [(1, 0, 5)]), ("10 ac02", [(2, 0, 300)]), ("", []):
        cause = "Yield a tuple: `tag >> 3`, `tag & 7`, and the varint that follows the tag."
        expect(_walk(read_fields, text), equals=due, cause=cause)
    for text, value in ("12 02 6869", b"hi"), ("12 00", b""):
        cause = "After a tag of wire type 2 comes a size. The value is the bytes after that size."
        got = _walk(read_fields, text)
        if same(got[:1], [(2, 2, value)]):
            cause = "The value was read again as a field. Move `position` past it."
        expect(got, equals=[(2, 2, value)], cause=cause)


@fields_checks.add("reads values of eight and of four bytes")
def reads_fixed_fields(read_fields: Answer, rng: Rng) -> None:
    for tag, wire_type, size in (b"\x0d", 5, 4), (b"\x09", 1, 8):
        value = rng.bytes(size)
        cause = f"Wire type {wire_type} is followed by {size} bytes, with no size before them."
        expect(drain(read_fields(Hex(tag + value))), equals=[(1, wire_type, value)], cause=cause)


@fields_checks.add("walks many fields, with tags and sizes of several bytes")
def walks(read_fields: Answer, rng: Rng) -> None:
    pieces = [
        (_hex("08 01"), (1, 0, 1)),
        (_hex("1a 01 00"), (3, 2, b"\0")),
        (_hex("15 61626364"), (2, 5, b"abcd")),
        (_hex("11 6162636465666768"), (2, 1, b"abcdefgh")),
    ]
    for piece, field in pieces:
        cause = "Does `position` move just past each value, so that the next tag is found?"
        _expect_fields(read_fields, piece + _hex("08 00"), [field, (1, 0, 0)], cause)
    cause = "Varint values stay unsigned here. Only a Feature knows that they have a sign."
    _expect_fields(read_fields, _hex("08 ffffffffffffffffff01"), [(1, 0, 2**64 - 1)], cause)
    cause = "Tags and sizes are varints, which can be longer than a byte."
    for number, size in (int(rng.integers(16, 2**20)), 1), (1, int(rng.integers(128, 200))):
        data = encode_field(number, b"x" * size) + _hex("08 00")
        _expect_fields(read_fields, data, [(number, 2, b"x" * size), (1, 0, 0)], cause)
    mixed = [pieces[index] for index in rng.integers(len(pieces), size=12)]
    cause = "Yield every field, in order, repeated numbers too."
    _expect_fields(read_fields, b"".join(p for p, _ in mixed), [f for _, f in mixed], cause)


def _expect_fields(read_fields: Answer, data: bytes, due: list[Any], cause: str) -> None:
    try:
        expect(drain(read_fields(Hex(data))), equals=due, cause=cause)
    except ValueError as error:  # One false step, and the rest looks like damage.
        fail(cause, expected=due, got=Words(f"ValueError: {error}"))


@fields_checks.add("raises ValueError if the data ends inside a field")
def refuses_cuts(read_fields: Answer, rng: Rng) -> None:
    for text in "12 02 68", "08", "12", "0d 616263", "09 61626364656667", "08 01 0a 01", "08 01 80":
        cause = "The last field is cut short. A slice past the end is no error, so test for it."
        expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)


@fields_checks.add("raises ValueError for a tag that cannot be")
def refuses_bad_tags(read_fields: Answer, rng: Rng) -> None:
    for wire_type in 3, 4, 6, 7:
        for tail in "", "00", "08010801", "0801080108010801":
            text = f"{8 + wire_type:02x}{tail}"
            cause = f"This tag has wire type {wire_type}. Only 0, 1, 2 and 5 are allowed."
            expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)
    for text in "00 00", "02 00":
        cause = "This tag has field number 0, which no field can have."
        expect_raises(ValueError, partial(_walk, read_fields, text), cause=cause)


feature_checks = Checks(
    example.decode_feature,
    hints=(
        "The docstring lists four cases. The loop gives you `kind`, `inner_type` and `value`.",
        "A case that gives one value needs `append`, and one that gives a list needs `extend`. A "
        "field that fits no case is skipped, so there is no `else`.",
        "Bytes with type 2: append the value. Floats with type 2 or 5: extend by `decode_floats`. "
        "Ints with type 2: extend by `decode_int64s`. Ints with type 0: append `to_int64`.",
    ),
)


def _expect_features(decode_feature: Answer, cases: dict[str, Any], cause: str) -> None:
    for text, due in cases.items():
        expect(decode_feature(_hex(text)), equals=due, cause=cause)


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
    cause = (
        "Return the kind and one flat list. A bytes value is appended whole; packed numbers are "
        "decoded by their helper, and extend the list."
    )
    _expect_features(decode_feature, cases, cause)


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
    cause = (
        "Each field adds to the values so far. Wire type 5 is one float; wire type 0 is one int, "
        "which `to_int64` makes signed."
    )
    _expect_features(decode_feature, cases, cause)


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
    cause = "A field counts only if both its number and its wire type fit. Skip others, and go on."
    _expect_features(decode_feature, cases, cause)


@feature_checks.add("joins lists of one kind, and lets another kind replace them")
def merges(decode_feature: Answer, rng: Rng) -> None:
    cases = {
        "1a020801 1a020802": ("int64_list", [1, 2]),
        "1a020801 0a030a0161": ("bytes_list", [b"a"]),
        "1a020801 1200 1a020803": ("int64_list", [3]),
    }
    cause = "Start a new list when the kind changes, and only then."
    _expect_features(decode_feature, cases, cause)


@feature_checks.add("lets ValueError pass")
def refuses_damage(decode_feature: Answer, rng: Rng) -> None:
    for text in "1a 05 0a03 01", "1a 03 0a01 ac", "12 05 0a03 000080":
        cause = "This Feature is damaged. Do not catch the helpers' errors."
        expect_raises(ValueError, partial(decode_feature, _hex(text)), cause=cause)


writing_checks = Checks(
    example.encode_feature,
    hints=(
        "Work from the inside out: the values, then the list's message, then the Feature.",
        'Use `b"".join(...)` to put pieces together. Bytes get an `encode_field(1, ...)` each; '
        "numbers are joined first, and share one.",
        "Make the list's message for the kind; with no values it is empty. Return "
        "`encode_field` of the kind's number and that message.",
    ),
)


@writing_checks.add("writes each kind as TensorFlow does")
def writes_each_kind(encode_feature: Answer, rng: Rng) -> None:
    cases: list[tuple[str, list[Any], str, str]] = [
        ("bytes_list", [b"hi", b""], "0a 06 0a026869 0a00", "Each value has a field of its own"),
        ("int64_list", [1, 300], "1a 05 0a03 01ac02", "All the varints share one field"),
        ("float_list", [1.0, -2.5], "12 0a 0a08 0000803f 000020c0", "Floats share one field, `<f`"),
        ("int64_list", [0], "1a 03 0a01 00", "A zero is a value like any other"),
    ]
    for kind, values, text, rule in cases:
        cause = f"{rule}. The list's fields are numbered 1, and lie inside the field for the kind."
        expect_bytes(encode_feature(kind, values), bytes.fromhex(text), cause=cause)


@writing_checks.add("writes an empty list as a field with nothing in it")
def writes_empty_lists(encode_feature: Answer, rng: Rng) -> None:
    for kind, text in ("int64_list", "1a00"), ("float_list", "1200"), ("bytes_list", "0a00"):
        cause = "Keep the field for the kind, and leave out the field for the values."
        expect_bytes(encode_feature(kind, []), bytes.fromhex(text), cause=cause)


@writing_checks.add("writes long lists that read back the same")
def round_trips(encode_feature: Answer, rng: Rng) -> None:
    for kind in example.KINDS.values():
        values = _random_values(kind, int(rng.integers(70, 90)), rng)
        data = as_bytes(encode_feature(kind, list(values)))
        cause = (
            "That is what your bytes decode to. A size over 127 takes two bytes, and a negative "
            "int ten: leave both to the helpers."
        )
        with diagnosing(ValueError, cause=cause):
            expect(example.decode_feature(data), equals=(kind, values), cause=cause)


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
    cause = "The name is field 1 and the Feature field 2, and the two lie inside another field 1."
    expect_bytes(encode_map({"n": _hex("1a00")}), _hex("0a07 0a016e 12021a00"), cause=cause)


@map_checks.add("writes empty and non-English names, and empty Features")
def writes_odd_entries(encode_map: Answer, rng: Rng) -> None:
    expect_bytes(encode_map({}), b"", cause="No entries make no bytes.")
    cause = "Write both fields of every entry, even if they are empty."
    expect_bytes(encode_map({"": b""}), _hex("0a04 0a00 1200"), cause=cause)
    cause = "A name is written as UTF-8, and its size is counted in bytes."
    expect_bytes(encode_map({"é": b""}), _hex("0a06 0a02c3a9 1200"), cause=cause)


@map_checks.add("gives each name an entry of its own, in the order of the dict")
def writes_many_entries(encode_map: Answer, rng: Rng) -> None:
    cause = "Wrap each entry by itself, and join them in the order in which they come."
    due = _hex("0a05 0a0162 1200  0a05 0a0161 1200")
    expect_bytes(encode_map({"b": b"", "a": b""}), due, cause=cause)
    entries = {f"f{n}": rng.bytes(int(n)) for n in rng.permutation(np.arange(120, 140))[:4]}
    entries["long"] = rng.bytes(300)
    data = as_bytes(encode_map(dict(entries)))
    cause = "That is what your bytes decode to. Let `encode_field` write the sizes."
    with diagnosing(ValueError, cause=cause):
        expect(list(example.decode_map(data).items()), equals=list(entries.items()), cause=cause)


parse_checks = Checks(
    example.parse_single_example,
    hints=(
        "Get one feature that is present and right to work first. Then add the other cases.",
        '`stored.get(name, b"")` gives a Feature with no list for a name that is not stored, so '
        "both ways of being absent become `kind is None`. `math.prod(shape)` is how many values a "
        "shape needs.",
        "For each name and feature: decode it. If the kind is None, copy the default or raise. "
        "Otherwise raise if the kind or the count is wrong, and else make "
        "`np.array(values, feature.dtype)` and reshape it.",
    ),
)


class _Example(bytes):
    """A serialized Example that a report shows by its content."""

    content: dict[str, Any]

    def __repr__(self) -> str:
        return f"<an Example of {show(self.content)}>"


def _example(**lists: tuple[str, list[Any]] | None) -> _Example:
    stored = {name: example.encode_feature(*pair) if pair else b"" for name, pair in lists.items()}
    made = _Example(example.encode_example(stored))
    made.content = {name: pair[1] if pair else Words("no list") for name, pair in lists.items()}
    return made


def _ints(*values: int) -> tuple[str, list[Any]]:
    return "int64_list", list(values)


def _expect_refusal(parse: Answer, record: bytes, spec: Any, cause: str, *words: str) -> None:
    """Expect an error whose message names the one feature of `spec`, and has these words."""
    error = expect_raises(InvalidArgumentError, partial(parse, record, spec), cause=cause)
    for word in *spec, *words:
        if not re.search(rf"(?<![A-Za-z0-9]){word}(?![A-Za-z0-9])", str(error)):
            cause = "The error is the right one, but its message must tell the reader more."
            fail(cause, expected=Words(f"a message with {word} in it"), got=str(error))


@parse_checks.add("gives each feature its shape and dtype")
def shapes_values(parse: Answer, rng: Rng) -> None:
    cause = "Each value is `np.array(values, feature.dtype)`, reshaped to `feature.shape`."
    got = parse(_example(n=_ints(1, 300)), {"n": FixedLenFeature([2], np.int64)})
    expect(got, equals={"n": np.array([1, 300], np.int64)}, cause=cause)
    for kind, dtype in DTYPES.items():
        for shape in (), (1,), (2, 3), (0,):
            values = _random_values(kind, int(np.prod(shape)), rng)
            got = parse(_example(x=(kind, values)), {"x": FixedLenFeature(shape, dtype)})
            expect(got, equals={"x": np.array(values, dtype).reshape(shape)}, cause=cause)


@parse_checks.add("decodes all the features asked for, and no others")
def selects(parse: Answer, rng: Rng) -> None:
    one = FixedLenFeature([], np.int64)
    record = _example(a=_ints(1), b=_ints(2, 3), c=_ints(0))
    cause = "Loop over `features`, not over what is stored."
    got = parse(record, {"c": one, "a": one})
    expect(got, equals={"a": np.int64(1), "c": np.int64(0)}, cause=cause)
    with_damage = Hex(record + example.encode_example({"z": b"\x1a\x05"}))
    try:
        parse(with_damage, {"a": one})
    except ValueError:
        fail("The feature 'z' is damaged, but nobody asked for it. Decode only those asked for.")
    cause = "The feature 'z' is damaged. Do not catch the helpers' errors."
    spec = {"z": FixedLenFeature([], np.int64, 0)}
    expect_raises(ValueError, partial(parse, with_damage, spec), cause=cause)


@parse_checks.add("gives a copy of the default for an absent feature, and only then")
def uses_defaults(parse: Answer, rng: Rng) -> None:
    cause = "A feature is absent if its name is not stored, or if it has no list."
    for default in 0, [int(rng.integers(1, 99)), 8]:
        feature = FixedLenFeature(np.shape(default), np.int64, default)
        for record in _example(m=_ints(1)), _example(m=_ints(1), n=None):
            try:
                got = parse(record, {"n": feature, "m": FixedLenFeature([], np.int64, 5)})
            except InvalidArgumentError as error:
                advice = "Test for a default with `is None`: it may be 0, or an array."
                fail(f"{cause} {advice}", got=Words(f"InvalidArgumentError: {error}"))
            due = {"n": np.array(default, np.int64), "m": np.int64(1)}
            expect(got, equals=due, cause=f"{cause} One that is stored keeps its own value.")
            if np.shares_memory(got["n"], np.asarray(feature.default_value)):
                fail(
                    "That is the default itself, so changing one result would change all. Copy it."
                )


@parse_checks.add("refuses an absent feature that has no default, and lists the stored names")
def refuses_absence(parse: Answer, rng: Rng) -> None:
    other = f"pixels{rng.integers(100)}"
    record = _example(**{"label": _ints(7), other: _ints(1), "blank": None})
    for name, shape in ("Label", []), ("blank", []), ("Label", [0]):
        spec = {name: FixedLenFeature(shape, np.int64)}
        _expect_refusal(parse, record, spec, "There is no value to give.", "label", other)


@parse_checks.add("refuses a list of another kind")
def refuses_kinds(parse: Answer, rng: Rng) -> None:
    cause = "Compare the stored kind with `feature.kind`. A default does not excuse a wrong one."
    for stored, dtype in (_ints(7), np.float32), (("float_list", [1.5]), np.int64):
        for default in None, 0:
            spec = {"size": FixedLenFeature([], dtype, default)}
            _expect_refusal(parse, _example(size=stored), spec, cause)
    spec = {"size": FixedLenFeature([0], np.float32)}
    _expect_refusal(parse, _example(size=_ints()), spec, cause)


@parse_checks.add("refuses a wrong number of values, and gives both counts")
def refuses_counts(parse: Answer, rng: Rng) -> None:
    many = int(rng.integers(11, 30))
    for count, shape in (3, [4]), (2, []), (many, [2, 5]):
        spec = {"size": FixedLenFeature(shape, np.int64)}
        record, cause = _example(size=_ints(*[99] * count)), "The values do not fill the shape."
        _expect_refusal(parse, record, spec, cause, str(count), str(int(np.prod(shape))))
    cause = "An empty list is not absent: it has 0 values where 1 is due. Test the kind for None."
    spec = {"size": FixedLenFeature([], np.int64, 9)}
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
)
