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
from tests.school.lessons.samples import equivalent, right, wrong

WALKS = "walks many fields, with tags and sizes of several bytes"
BAD_TAG = "raises ValueError for a tag that cannot be"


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


@wrong("decode_feature", fails="reads a list of each kind", says="appended whole")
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


@wrong("parse_single_example", fails=DEFAULTS, says="it may be 0")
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
