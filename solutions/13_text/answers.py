import re

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io.csv import decode_csv
from minidata.io.fields import parse_number, unquote
from minidata.recipes.text import tokenize
from tests.school.lessons.samples import equivalent, right, wrong

JOINS = "joins a line that spans chunks"
ENDINGS = "knows all three endings, wherever the chunks are cut"
QUOTED = "keeps a quoted field whole, and takes its quotes off"
FILLS = "fills a missing field with the default"
REFUSES = "refuses a required field that is missing, and a bad number"
UNKNOWN = "gives 1 for an unknown token"


equivalent(
    "split_fields",
    "quotes += piece.count(b'\"') -> quotes -= piece.count(b'\"')",
    because="Only whether the count is odd matters.",
)
equivalent("parse_field", "0 -> -1 (#2)", because="The default's one value is also its last.")


@right("split_lines")
def byte_by_byte(chunks):
    line = bytearray()
    for chunk in chunks:
        for byte in chunk:
            if line.endswith(b"\r") and byte != 10:
                yield bytes(line)
                line.clear()
            line.append(byte)
            if byte == 10:
                yield bytes(line)
                line.clear()
    if line:
        yield bytes(line)


@right("split_lines")
def by_pattern(chunks):
    rest = b""
    for chunk in chunks:
        rest += chunk
        while match := re.match(rb"[^\r\n]*(\r?\n|\r(?=[^\n]))", rest):
            yield match[0]
            rest = rest[match.end() :]
    yield from rest.splitlines(True)


@wrong("split_lines", fails=JOINS, says="cut alone")
def each_chunk_alone(chunks):
    for chunk in chunks:
        yield from chunk.splitlines(keepends=True)


@wrong("split_lines", fails="yields each line with its ending", says="Keep each line's ending")
def drops_endings(chunks):
    return (line.rstrip() for line in byte_by_byte(chunks))


@wrong("split_lines", fails="yields a last line that has no ending", says="last line is lost")
def forgets_the_last(chunks):
    return (line for line in byte_by_byte(chunks) if line.endswith((b"\n", b"\r")))


@wrong("split_lines", fails=ENDINGS, says="came too early")
def trusts_a_last_return(chunks):
    rest = b""
    for chunk in chunks:
        lines = (rest + chunk).splitlines(keepends=True)
        rest = lines.pop() if lines and lines[-1][-1] not in b"\r\n" else b""
        yield from lines
    yield from rest.splitlines()


@wrong("split_lines", fails="yields a line before reading on", says="fit in memory")
def joins_everything(chunks):
    yield from b"".join(chunks).splitlines(keepends=True)


def cut(record, delimiter):
    fields, start, inside = [], 0, False
    for at, byte in enumerate(record):
        inside ^= byte == ord('"')
        if byte == delimiter[0] and not inside:
            fields.append(record[start:at])
            start = at + 1
    return [*fields, record[start:]]


@right("split_fields")
def with_a_flag(record, delimiter):
    return list(map(unquote, cut(record, delimiter)))


@right("split_fields")
def recursively(record, delimiter):
    for at in range(len(record)):
        if record[at : at + 1] == delimiter and record[:at].count(b'"') % 2 == 0:
            return [unquote(record[:at]), *recursively(record[at + 1 :], delimiter)]
    return [unquote(record)]


@wrong("split_fields", fails=QUOTED, says="odd number")
def splits_and_strips(record, delimiter):
    return [field.strip(b'"') for field in record.split(delimiter)]


@wrong("split_fields", fails=QUOTED, says="go through `unquote`")
def leaves_quotes_on(record, delimiter):
    return cut(record, delimiter)


@wrong(
    "split_fields",
    fails="cuts at each delimiter, and keeps empty fields",
    says="An empty field is a field",
)
def drops_empty_fields(record, delimiter):
    return [unquote(field) for field in cut(record, delimiter) if field]


@wrong("split_fields", fails="cuts at each delimiter, and keeps empty fields", says="is an `int`")
def never_sees_the_delimiter(record, delimiter):
    fields, start, inside = [], 0, False
    for i, byte in enumerate(record):
        if byte == ord('"'):
            inside = not inside
        elif byte == delimiter and not inside:
            fields.append(record[start:i])
            start = i + 1
    return [unquote(field) for field in (*fields, record[start:])]


@wrong("split_fields", fails="uses the delimiter that it is given", says="comma")
def commas_only(record, delimiter):
    return [unquote(field) for field in cut(record, b",")]


@wrong("split_fields", fails="refuses a record with wrong quotes", says="left over")
def loses_an_open_field(record, delimiter):
    return [unquote(field) for field in cut(record, delimiter) if field.count(b'"') % 2 == 0]


@right("parse_field")
def present_first(field, default, na_value):
    if field and field != na_value:
        return field if default.dtype.kind == "O" else parse_number(field, default.dtype)
    for value in default:
        return value
    raise InvalidArgumentError("required")


@right("parse_field")
def asks_forgiveness(field, default, na_value):
    parse = {"O": lambda field, dtype: field}.get(default.dtype.kind, parse_number)
    try:
        return default[0] if field in {b"", na_value} else parse(field, default.dtype)
    except IndexError:
        raise InvalidArgumentError("required") from None


@wrong("parse_field", fails="gives a number in the default's type", says="default.dtype")
def always_float(field, default, na_value):
    return parse_number(field, np.dtype("float32"))


@wrong("parse_field", fails="leaves text as it is", says="the field is the value")
def strips_text(field, default, na_value):
    return present_first(field.strip(), default, na_value)


@wrong("parse_field", fails=FILLS, says="any type")
def text_is_never_missing(field, default, na_value):
    return field if default.dtype == object else present_first(field, default, na_value)


@wrong("parse_field", fails=FILLS, says="exactly")
def missing_by_substring(field, default, na_value):
    return present_first(b"" if field in na_value else field, default, na_value)


@wrong("parse_field", fails=REFUSES, says="not a missing one")
def fills_bad_numbers(field, default, na_value):
    try:
        return present_first(field, default, na_value)
    except InvalidArgumentError:
        return present_first(b"", default, na_value)


def reads(line, record_defaults, errors=InvalidArgumentError):
    try:
        return bool(decode_csv(line, record_defaults))
    except errors:
        return False


@right("is_good_line")
def one_expression(line, record_defaults):
    return line[:1] != b"#" and reads(line, record_defaults)


@right("is_good_line")
def decodes_first(line, record_defaults):
    try:
        decode_csv([line], record_defaults)
    except InvalidArgumentError:
        return np.False_
    else:
        return np.bool_(not re.match(b"#", line))


@wrong("is_good_line", fails="keeps a line that can be read", says="can read this line")
def counts_commas(line, record_defaults):
    return line.count(b",") == len(record_defaults) - 1


@wrong("is_good_line", fails="keeps a line that can be read", says="no comment")
def any_hash(line, record_defaults):
    return b"#" not in line and reads(line, record_defaults)


@wrong("is_good_line", fails="drops a line that cannot be read", says="Let it decide")
def comments_only(line, record_defaults):
    return not line.startswith(b"#")


@wrong("is_good_line", fails="drops a comment", says="readable")
def compares_an_int_with_bytes(line, record_defaults):
    return reads(line, record_defaults) and line[0] != b"#"


@wrong("is_good_line", fails="lets a mistake in the program through", says="Catch only")
def catches_everything(line, record_defaults):
    return not line.startswith(b"#") and reads(line, record_defaults, Exception)


@right("text_to_ids")
def fills_an_array(text, vocabulary):
    tokens = tokenize(text)
    ids = np.ones(len(tokens), "int64")
    for place, token in enumerate(tokens):
        if token in vocabulary:
            ids[place] = vocabulary[token]
    return ids


@right("text_to_ids")
def from_an_iterator(text, vocabulary):
    return np.fromiter((vocabulary.get(token) or 1 for token in tokenize(text)), np.int64)


@wrong("text_to_ids", fails="gives each token's id, in order", says="tokenize(text)")
def splits_at_spaces(text, vocabulary):
    return np.array([vocabulary.get(token, 1) for token in text.split()], np.int64)


@wrong("text_to_ids", fails=UNKNOWN, says="padding")
def unknown_is_zero(text, vocabulary):
    return np.array([vocabulary.get(token, 0) for token in tokenize(text)], np.int64)


@wrong("text_to_ids", fails=UNKNOWN, says="was changed")
def grows_the_vocabulary(text, vocabulary):
    return np.array([vocabulary.setdefault(token, 1) for token in tokenize(text)], np.int64)


@wrong("text_to_ids", fails="gives an empty int64 array for no tokens", says="float64")
def names_no_dtype(text, vocabulary):
    return np.array([vocabulary.get(token, 1) for token in tokenize(text)])


@wrong("parse_field", fails="fills a missing field with the default", says="does not equal")
def compares_with_text(field, default, na_value):
    if field in ("", na_value):
        return default[0]
    return field if default.dtype == object else parse_number(field, default.dtype)


@wrong("parse_field", fails="leaves text as it is", says="`default.dtype == object`")
def asks_if_the_dtype_is_object(field, default, na_value):
    return field if default.dtype is object else parse_number(field, default.dtype)


@wrong("split_lines", fails="joins a line that spans chunks", says="may be empty")
def counts_on_a_last_line(chunks):
    unfinished = b""
    for chunk in chunks:
        lines = (unfinished + chunk).splitlines(keepends=True)
        unfinished = b"" if lines[-1].endswith(b"\n") else lines.pop()
        yield from lines


@wrong("parse_field", fails="gives a number in the default's type", says="its own `==`")
def ors_with_the_marker(field, default, na_value):
    return present_first(b"" if field == b"" or na_value else field, default, na_value)


@wrong("parse_field", fails=FILLS, says="Test `len(default)`")
def takes_zero_for_no_default(field, default, na_value):
    return present_first(field, default if any(default) else default[:0], na_value)


@wrong("split_lines", fails="yields a line before reading on", says="never equals bytes")
def always_holds_the_last_line(chunks):
    lines = []
    for chunk in chunks:
        lines = (b"".join(lines[-1:]) + chunk).splitlines(keepends=True)
        yield from lines[:-1]
    yield from lines[-1:]


@wrong("split_fields", fails=QUOTED, says="only a part of a quoted field")
def unquotes_each_piece(record, delimiter):
    return [unquote(piece) for piece in record.split(delimiter)]


@wrong(
    "split_fields",
    fails="cuts at each delimiter, and keeps empty fields",
    says="starts after that byte",
)
def cuts_before_the_delimiter(record, delimiter):
    first, *others = cut(record, delimiter)
    return [unquote(first), *(unquote(delimiter + field) for field in others)]
