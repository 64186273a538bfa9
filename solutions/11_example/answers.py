import io
import struct

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io.example import KINDS, decode_feature, stored_features
from minidata.io.wire import (
    decode_floats,
    decode_int64s,
    decode_varint,
    encode_field,
    encode_varint,
    read_fields,
    to_int64,
)
from tests.school.lessons.designs import right_text, wrong_edit
from tests.school.lessons.samples import equivalent, right, wrong

WALKS = "walks many fields, with tags and sizes of several bytes"
BAD_TAG = "raises ValueError for an invalid tag"


def one_byte(data, position):
    return data[position], position + 1


def walk(data, tags=decode_varint, sizes=decode_varint, strict=True, least=1):
    while data:
        tag, start = tags(data, 0)
        number, wire_type = divmod(tag, 8)
        if number < least or wire_type in (3, 4, 6, 7):
            raise ValueError("tag")
        if wire_type == 0:
            value, end = decode_varint(data, start)
        else:
            size, start = (
                sizes(data, start) if wire_type == 2 else (8 if wire_type == 1 else 4, start)
            )
            value, end = data[start : start + size], start + size
            if strict and len(value) < size:
                raise ValueError("cut")
        yield number, wire_type, value
        data = data[end:]


@right("read_fields")
def slices_off_each_field(data):
    return walk(data)


@right("read_fields")
def eagerly_from_a_stream(data):
    stream, fields = io.BytesIO(data), []

    def varint():
        value, end = decode_varint(data, stream.tell())
        stream.seek(end)
        return value

    def exactly(size):
        if len(value := stream.read(size)) < size:
            raise ValueError
        return value

    readers = {
        0: varint,
        1: lambda: exactly(8),
        2: lambda: exactly(varint()),
        5: lambda: exactly(4),
    }
    while stream.tell() < len(data):
        number, wire_type = divmod(varint(), 8)
        if not number or wire_type not in readers:
            raise ValueError
        fields.append((number, wire_type, readers[wire_type]()))
    return iter(fields)


@wrong("read_fields", fails="splits a tag, and reads a varint or a sized value", says="tag >> 3")
def gives_the_whole_tag(data):
    return ((number * 8 + kind, kind, value) for number, kind, value in walk(data))


@wrong("read_fields", fails="reads values of eight and of four bytes", says="followed by 4 bytes")
def reverses_four_bytes(data):
    return ((n, t, v[::-1] if t == 5 else v) for n, t, v in walk(data))


@wrong("read_fields", fails=WALKS, says="stay unsigned")
def signs_the_varints(data):
    return ((n, t, v if t else to_int64(v)) for n, t, v in walk(data))


@wrong("read_fields", fails=WALKS, says="past each value")
def stops_after_one_field(data):
    return iter(list(walk(data))[:1])


@wrong("read_fields", fails=WALKS, says="longer than a byte")
def takes_a_size_for_one_byte(data):
    return walk(data, sizes=one_byte)


@wrong("read_fields", fails=WALKS, says="longer than a byte")
def takes_a_tag_for_one_byte(data):
    return walk(data, tags=one_byte)


@wrong("read_fields", fails="raises ValueError if the data ends inside a field", says="A slice")
def trusts_the_size(data):
    return walk(data, strict=False)


@wrong("read_fields", fails=BAD_TAG, says="field number 0")
def allows_number_zero(data):
    return walk(data, least=0)


UNPACKED = "reads numbers that are not packed"
DECODERS = {
    (1, 2): lambda value: [value],
    (2, 2): decode_floats,
    (2, 5): decode_floats,
    (3, 2): decode_int64s,
    (3, 0): lambda value: [to_int64(value)],
}


def lists_in(data, decoders=DECODERS, numbers=(1,)):
    for number, wire_type, payload in read_fields(data):
        if number in KINDS and wire_type == 2:
            fields = [(t, v) for n, t, v in read_fields(payload) if n in numbers]
            pieces = [decoders[number, t](v) for t, v in fields if (number, t) in decoders]
            yield KINDS[number], [value for piece in pieces for value in piece]


def merged(lists):
    result = None, []
    for kind, values in lists:
        result = kind, result[1] + values if kind == result[0] else values
    return result


@right("decode_feature")
def by_a_table(data):
    return merged(lists_in(data))


@right("decode_feature")
def from_the_back(data):
    lists, values = list(lists_in(data)), []
    kind = lists[-1][0] if lists else None
    while lists and lists[-1][0] == kind:
        values[:0] = lists.pop()[1]
    return kind, values


equivalent(
    "decode_feature",
    "kind == 'int64_list' and inner_type == 2 -> inner_type == 2",
    because="the branches above have taken wire type 2 for the other two kinds",
)


@wrong("decode_feature", fails="reads a list of each kind", says="Use `append` here")
def extends_by_a_bytes_value(data):
    return merged(lists_in(data, DECODERS | {(1, 2): list}))


@wrong("decode_feature", fails="tells an empty list from no list", says="no list at all")
def calls_empty_absent(data):
    kind, values = by_a_table(data)
    return kind if values else None, values


@wrong("decode_feature", fails=UNPACKED, says="Wire type 5 is one float")
def reads_only_packed(data):
    return merged(lists_in(data, {key: DECODERS[key] for key in DECODERS if key[1] == 2}))


@wrong("decode_feature", fails=UNPACKED, says="`to_int64`")
def leaves_ints_unsigned(data):
    return merged(lists_in(data, DECODERS | {(3, 0): lambda value: [value]}))


@wrong("decode_feature", fails="skips fields that it does not know", says="both its number")
def takes_any_field(data):
    return merged(lists_in(data, numbers=range(99)))


@wrong(
    "decode_feature",
    fails="joins lists of one kind, and lets another kind replace them",
    says="only then",
)
def keeps_the_last_list(data):
    return merged(list(lists_in(data))[-1:])


EACH = "writes each kind as TensorFlow does"
EMPTY = "writes an empty list as a field with nothing in it"
NUMBERS = {kind: number for number, kind in KINDS.items()}


def pieces_of(kind, values, floats="<f", ints=encode_varint):
    if kind == "float_list":
        return [struct.pack(floats, value) for value in values]
    return values if kind == "bytes_list" else [ints(value) for value in values]


def wrapped(kind, pieces):
    if kind != "bytes_list" and pieces:
        pieces = [b"".join(pieces)]
    return encode_field(NUMBERS[kind], b"".join(encode_field(1, piece) for piece in pieces))


@right("encode_feature")
def piece_by_piece(kind, values):
    return wrapped(kind, pieces_of(kind, values))


@right("encode_feature")
def with_numpy_and_own_tags(kind, values):
    if kind == "float_list":
        values = [np.array(values, "<f4").tobytes()] if values else []
    elif kind == "int64_list":
        values = [b"".join(map(encode_varint, values))] if values else []
    body = b"".join(b"\n" + encode_varint(len(value)) + value for value in values)
    return bytes([NUMBERS[kind] * 8 + 2]) + encode_varint(len(body)) + body


@wrong("encode_feature", fails=EACH, says="a field of its own")
def joins_the_bytes(kind, values):
    return wrapped(kind, [b"".join(pieces_of(kind, values))])


@wrong("encode_feature", fails=EACH, says="share one field")
def does_not_pack(kind, values):
    fields = [encode_field(1, piece) for piece in pieces_of(kind, values)]
    return encode_field(NUMBERS[kind], b"".join(fields))


@wrong("encode_feature", fails=EACH, says="`<f`")
def writes_doubles(kind, values):
    return wrapped(kind, pieces_of(kind, values, floats="<d"))


@wrong("encode_feature", fails=EMPTY, says="Keep the field for the kind")
def writes_nothing_for_no_values(kind, values):
    return piece_by_piece(kind, values) if values else b""


@wrong("encode_feature", fails="writes long lists that read back the same", says="negative")
def drops_signs(kind, values):
    return wrapped(kind, pieces_of(kind, values, ints=lambda value: encode_varint(abs(value))))


ODD = "writes empty and non-English names, and empty Features"
MANY = "gives each name an entry of its own, in the order of the dict"


def pair(name, feature, encoding="utf-8"):
    return encode_field(1, name.encode(encoding)) + encode_field(2, feature)


@right("encode_map")
def adds_up(entries):
    data = b""
    for name in entries:
        data += encode_field(1, pair(name, entries[name]))
    return data


@right("encode_map")
def with_own_tags(entries):
    bodies = map(pair, entries, entries.values())
    return b"".join(b"\n" + encode_varint(len(body)) + body for body in bodies)


@wrong("encode_map", fails="wraps a name and its Feature in an entry", says="inside another")
def does_not_wrap(entries):
    return b"".join(map(pair, entries, entries.values()))


@wrong("encode_map", fails=ODD, says="even if they are empty")
def skips_empty_features(entries):
    return adds_up({name: feature for name, feature in entries.items() if feature})


@wrong("encode_map", fails=ODD, says="UTF-8")
def writes_latin_1(entries):
    return b"".join(encode_field(1, pair(*entry, "latin-1")) for entry in entries.items())


@wrong("encode_map", fails=MANY, says="each entry by itself")
def wraps_all_at_once(entries):
    return encode_field(1, does_not_wrap(entries)) if entries else b""


@wrong("encode_map", fails=MANY, says="in the order")
def sorts(entries):
    return adds_up(dict(sorted(entries.items())))


SHAPES = "gives each feature its shape and dtype"
DEFAULTS = "gives a copy of the default for an absent feature, and only then"
COUNTS = "refuses a wrong number of values, and gives both counts"


def parse(serialized, features, **changes):
    stored = stored_features(serialized)
    return {name: parse_one(stored, name, features[name], **changes) for name in features}


def parse_one(stored, name, feature, *, copy=np.array, dtype=True, kinds=True, empty=False):
    kind, values = decode_feature(stored[name]) if name in stored else (None, [])
    if kind is None or (empty and not values and feature.default_value is not None):
        if feature.default_value is None:
            raise InvalidArgumentError(f"no {name} among {', '.join(stored)}")
        return copy(feature.default_value)
    if kinds and kind != feature.kind:
        raise InvalidArgumentError(f"{name}: wrong kind")
    try:
        return np.array(values, feature.dtype if dtype else None).reshape(feature.shape)
    except ValueError:
        due = int(np.prod(feature.shape))
        raise InvalidArgumentError(f"{name}: {len(values)} values, not {due}") from None


@right("parse_single_example")
def with_a_helper(serialized, features):
    return parse(serialized, features)


@right("parse_single_example")
def gives_scalars_in_another_order(serialized, features):
    return {name: array[()] for name, array in reversed(parse(serialized, features).items())}


@wrong("parse_single_example", fails=SHAPES, says="feature.dtype")
def lets_numpy_choose(serialized, features):
    return parse(serialized, features, dtype=False)


@wrong("parse_single_example", fails=SHAPES, says="reshaped")
def leaves_it_flat(serialized, features):
    return {name: array.ravel() for name, array in parse(serialized, features).items()}


@wrong(
    "parse_single_example",
    fails="decodes all the features asked for, and no others",
    says="nobody asked",
)
def decodes_everything(serialized, features):
    list(map(decode_feature, stored_features(serialized).values()))
    return parse(serialized, features)


@wrong("parse_single_example", fails=DEFAULTS, says="Copy it")
def shares_the_default(serialized, features):
    return parse(serialized, features, copy=np.asarray)


@wrong("parse_single_example", fails=DEFAULTS, says="may be 0")
def tests_the_truth_of_the_default(serialized, features):
    for name, feature in features.items():
        if name not in stored_features(serialized) and not feature.default_value:
            raise InvalidArgumentError(name)
    return parse(serialized, features)


@wrong(
    "parse_single_example",
    fails="refuses an absent feature that has no default, and lists the stored names",
    says="a message with",
)
def says_too_little(serialized, features):
    try:
        return parse(serialized, features)
    except InvalidArgumentError:
        raise InvalidArgumentError("bad feature") from None


@wrong("parse_single_example", fails="refuses a list of another kind", says="feature.kind")
def casts(serialized, features):
    return parse(serialized, features, kinds=False)


@wrong("parse_single_example", fails=COUNTS, says="not absent")
def takes_empty_for_absent(serialized, features):
    return parse(serialized, features, empty=True)


@wrong("read_fields", fails="splits a tag, and reads a varint or a sized value", says="read again")
def stays_before_the_value(data):
    position = 0
    while position < len(data):
        tag, position = decode_varint(data, position)
        number, position = decode_varint(data, position)
        yield tag >> 3, tag & 7, data[position : position + number] if tag & 7 else number


@wrong("encode_map", fails="wraps a name and its Feature in an entry", says="do not mix")
def leaves_the_name_as_text(entries):
    pairs = (encode_field(1, name) + encode_field(2, data) for name, data in entries.items())
    return b"".join(encode_field(1, pair) for pair in pairs)


PAYLOAD = "gives the payload, and the position after it"
LONG = "reads a size of several bytes, and a payload that ends the data"
CUT = "raises ValueError if the data ends inside the payload"
wrong_edit(
    "read_sized",
    "gives_the_start",
    ("end], end", "end], start"),
    fails=PAYLOAD,
    says="where the payload starts",
)
wrong_edit(
    "read_sized",
    "slices_to_the_size",
    ("start:end]", "start:size]"),
    fails=PAYLOAD,
    says="needs an end",
)
wrong_edit(
    "read_sized",
    "refuses_an_exact_fit",
    ("end > len", "end >= len"),
    fails=LONG,
    says="which is valid",
)
wrong_edit(
    "read_sized",
    "reads_one_byte",
    ("= decode_varint(data, position)", "= data[position], position + 1"),
    fails=LONG,
    says="longer than a byte",
)
wrong_edit(
    "read_sized", "compares_the_size", ("end > len", "size > len"), fails=CUT, says="test for it"
)
right_text(
    ["read_sized"],
    "tests_the_slice",
    """
    from minidata.given import decode_varint

    def read_sized(data, at):
        size, at = decode_varint(data, at)
        if len(payload := data[at:][:size]) < size:
            raise ValueError
        return payload, at + size
    """,
)
right_text(
    ["read_sized"],
    "byte_by_byte",
    """
    from minidata.given import decode_varint

    def read_sized(data, position):
        size, start = decode_varint(data, position)
        try:
            return bytes(map(data.__getitem__, range(start, start + size))), start + size
        except IndexError:
            raise ValueError("cut") from None
    """,
)
right_text(
    ["read_sized"],
    "from_the_rest",
    """
    from minidata.given import decode_varint

    def read_sized(data, position):
        size, used = decode_varint(data[position:], 0)
        rest = data[position + used :]
        if size > len(rest):
            raise ValueError("cut")
        return rest[:size], position + used + size
    """,
)

SINGLE = "gives a list of one signed number for wire type 0"
wrong_edit(
    "ints_in_field",
    "wraps_the_list",
    ("return decode_int64s(value)", "return [decode_int64s(value)]"),
    fails="gives all the numbers of a packed field",
    says="a list already",
)
wrong_edit(
    "ints_in_field",
    "gives_a_number",
    ("[to_int64(value)]", "to_int64(value)"),
    fails=SINGLE,
    says="into a list",
)
wrong_edit(
    "ints_in_field",
    "stays_unsigned",
    ("[to_int64(value)]", "[value]"),
    fails=SINGLE,
    says="still unsigned",
)
wrong_edit(
    "ints_in_field",
    "has_no_third_case",
    ("    return []", "    pass"),
    fails="gives an empty list for any other wire type",
    says="return `[]`",
)
right_text(
    ["ints_in_field"],
    "by_a_table",
    """
    from minidata.given import decode_int64s, to_int64

    def ints_in_field(wire_type, value):
        readers = {2: decode_int64s, 0: lambda value: [to_int64(value)]}
        return readers[wire_type](value) if wire_type in readers else []
    """,
)
right_text(
    ["ints_in_field"],
    "packs_the_single_one",
    """
    from minidata.given import decode_int64s, encode_varint

    def ints_in_field(wire_type, value):
        if wire_type == 0:
            return decode_int64s(encode_varint(value))
        return decode_int64s(value if wire_type == 2 else b"")
    """,
)
right_text(
    ["ints_in_field"],
    "fills_a_list",
    """
    from minidata.given import decode_int64s

    def ints_in_field(wire_type, value):
        found = []
        if wire_type == 0:
            found.append(value - 2**64 * (value >> 63))
        elif wire_type == 2:
            found.extend(decode_int64s(value))
        return found
    """,
)

ONE_INT = "wraps a varint in a list, and the list in a Feature"
SEVERAL = "packs several numbers into one field"
wrong_edit(
    "int64_feature",
    "no_inner_field",
    ("encode_field(1, packed)", "packed"),
    fails=ONE_INT,
    says="need a field 1",
)
wrong_edit(
    "int64_feature",
    "no_outer_field",
    ("encode_field(3, encode_field(1, packed))", "encode_field(1, packed)"),
    fails=ONE_INT,
    says="only the list",
)
wrong_edit(
    "int64_feature",
    "swaps_the_fields",
    ("encode_field(3, encode_field(1,", "encode_field(1, encode_field(3,"),
    fails=ONE_INT,
    says="goes inside field 3",
)
wrong_edit(
    "int64_feature",
    "only_the_first",
    ("for value in values", "for value in values[:1]"),
    fails=SEVERAL,
    says="Only the first number",
)
right_text(
    ["int64_feature"],
    "adds_up",
    """
    from minidata.given import encode_field, encode_varint

    def int64_feature(values):
        data = b""
        for value in values:
            data += encode_varint(value)
        return encode_field(3, encode_field(1, data))
    """,
)
right_text(
    ["int64_feature"],
    "wraps_in_a_loop",
    """
    from minidata.given import encode_field, encode_varint

    def int64_feature(values):
        data = b"".join(map(encode_varint, values))
        for number in 1, 3:
            data = encode_field(number, data)
        return data
    """,
)
right_text(
    ["int64_feature"],
    "with_own_tags",
    """
    from minidata.given import encode_varint

    def int64_feature(values):
        data = b"".join(map(encode_varint, values))
        data = bytes([0x0A]) + encode_varint(len(data)) + data
        return bytes([0x1A]) + encode_varint(len(data)) + data
    """,
)

ARRAY = "gives the values their shape and dtype"
wrong_edit("values_to_array", "stays_flat", (".reshape(shape)", ""), fails=ARRAY, says="still flat")
wrong_edit(
    "values_to_array",
    "no_dtype",
    ("np.array(values, dtype)", "np.array(values)"),
    fails=ARRAY,
    says="NumPy chose",
)
wrong_edit(
    "values_to_array",
    "only_too_few",
    ("len(values) != size", "len(values) < size"),
    fails=COUNTS,
    says="raised `ValueError`",
)
wrong_edit(
    "values_to_array",
    "no_f_string",
    ('(f"{name!r} has', '("{name!r} has'),
    fails=COUNTS,
    says="starts with `f",
)
right_text(
    ["values_to_array"],
    "tries_first",
    """
    from minidata.given import InvalidArgumentError
    import numpy as np

    def values_to_array(name, values, shape, dtype):
        try:
            return np.reshape(np.array(values, dtype), shape)
        except ValueError:
            raise InvalidArgumentError(f"{name}: {len(values)}, not {int(np.prod(shape))}")
    """,
)
right_text(
    ["values_to_array"],
    "fills_an_array",
    """
    from minidata.given import InvalidArgumentError
    import numpy as np

    def values_to_array(name, values, shape, dtype):
        array = np.empty(shape, dtype)
        if array.size != len(values):
            raise InvalidArgumentError(f"{name} needs {array.size} and has {len(values)}")
        array.reshape(-1)[:] = values
        return array
    """,
)
right_text(
    ["values_to_array"],
    "gives_a_scalar",
    """
    from minidata.given import InvalidArgumentError
    import numpy as np

    def values_to_array(name, values, shape, dtype):
        size = np.zeros(shape).size
        if size == len(values):
            return np.array(values, dtype).reshape(shape)[()]
        raise InvalidArgumentError(" ".join([name, str(size), str(len(values))]))
    """,
)

COPY = "gives a copy of the default, whatever its value"
NAMES = "raises an error that names the feature and the stored names"
wrong_edit("default_or_error", "does_not_copy", (".copy()", ""), fails=COPY, says="Copy it")
wrong_edit(
    "default_or_error",
    "tests_the_truth",
    ("feature.default_value is None", "not feature.default_value"),
    fails=COPY,
    says="may be 0",
)
wrong_edit(
    "default_or_error",
    "compares_with_none",
    ("default_value is None", "default_value == None"),
    fails=COPY,
    says="`is None`",
)
wrong_edit(
    "default_or_error",
    "lists_no_names",
    (" The record has {list(stored)}.", ""),
    fails=NAMES,
    says="does not have `label`",
)
right_text(
    ["default_or_error"],
    "default_first",
    """
    from minidata.given import InvalidArgumentError
    import numpy as np

    def default_or_error(name, feature, stored):
        if feature.default_value is not None:
            return np.array(feature.default_value)
        raise InvalidArgumentError("no " + name + " among " + ", ".join(stored))
    """,
)
right_text(
    ["default_or_error"],
    "tries_to_copy",
    """
    from minidata.given import InvalidArgumentError

    def default_or_error(name, feature, stored):
        try:
            return feature.default_value.copy()
        except AttributeError:
            raise InvalidArgumentError(f"{name} is not in {stored.keys()}") from None
    """,
)
right_text(
    ["default_or_error"],
    "copies_first",
    """
    from copy import copy

    from minidata.given import InvalidArgumentError

    def default_or_error(name, feature, stored):
        if (value := copy(feature.default_value)) is None:
            raise InvalidArgumentError(f"{name}? {sorted(stored)}")
        return value
    """,
)


@wrong("read_fields", fails="reads values of eight and of four bytes", says="lowest three bits")
def masks_two_bits(data):
    position = 0
    while position < len(data):
        tag, position = decode_varint(data, position)
        number, wire_type = tag >> 3, tag & 3
        if wire_type == 0:
            value, position = decode_varint(data, position)
        else:
            size = 8
            if wire_type == 2:
                size, position = decode_varint(data, position)
            value, position = data[position : position + size], position + size
        yield number, wire_type, value


@wrong("encode_map", fails="wraps a name and its Feature in an entry", says="`entries.items()`")
def loops_over_the_keys(entries):
    data = b""
    for name, feature in entries:
        data += encode_field(1, encode_field(1, name.encode()) + encode_field(2, feature))
    return data


@wrong("encode_map", fails=ODD, says="inside a loop")
def returns_from_the_loop(entries):
    for name, feature in entries.items():
        return encode_field(1, encode_field(1, name.encode()) + encode_field(2, feature))


def ints_of(wire_type, value):
    return decode_int64s(value) if wire_type == 2 else [to_int64(value)]


@wrong("decode_feature", fails=UNPACKED, says="called it as `ints_of(2, 1)`")
def passes_the_outer_wire_type(data):
    kind, values = None, []
    for number, wire_type, payload in read_fields(data):
        kind = KINDS[number]
        for _, _, value in read_fields(payload):
            if kind == "int64_list":
                values += ints_of(wire_type, value)
            else:
                values += decode_floats(value) if kind == "float_list" else [value]
    return kind, values


def default_of(name, feature):
    if feature.default_value is None:
        raise InvalidArgumentError(f"{name} is absent")
    return feature.default_value.copy()


@wrong("parse_single_example", fails=SHAPES, says="called it as `default_of('x',")
def calls_its_helper_for_an_empty_list(serialized, features):
    parsed = {}
    for name, feature in features.items():
        _, values = decode_feature(stored_features(serialized).get(name, b""))
        if values:
            parsed[name] = np.array(values, feature.dtype).reshape(feature.shape)
        else:
            parsed[name] = default_of(name, feature)
    return parsed


@wrong(
    "parse_single_example",
    fails="gives a copy of the default for an absent feature, and only then",
    says="must not reach the tests",
)
def goes_on_after_the_default(serialized, features):
    stored, parsed = stored_features(serialized), {}
    for name, feature in features.items():
        kind, _ = decode_feature(stored.get(name, b""))
        if kind is None:
            parsed[name] = parse_one(stored, name, feature)
        if kind != feature.kind:
            raise InvalidArgumentError(f"{name}: wrong kind")
        parsed[name] = parse_one(stored, name, feature)
    return parsed
