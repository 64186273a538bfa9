"""Lesson 13: lines, CSV fields, bad lines and tokens."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io import fields, lines
from minidata.recipes import text
from minidata.school.checks.expectations import (
    Slip,
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
)
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.wording import error_text

TITLE = "Text"


def _word(rng: Rng, letters: bytes = b"abcdefgh", least: int = 1) -> bytes:
    return bytes(rng.choice(list(letters), rng.integers(least, 7)).tolist())


line_checks = Checks(
    lines.split_lines,
    hints=(
        r'Try `b"one\ntw".splitlines(keepends=True)`. Which piece is not safe to yield yet?',
        r'Only the last piece can be unfinished. It is finished only if it `endswith(b"\n")`. '
        "After an empty chunk, `lines` may have no last piece.",
        r"If `lines` has a last line and that does not end in `\n`, pop it into `unfinished`. "
        'Otherwise set `unfinished` to `b""`.',
    ),
)


def _expect_lines(split_lines: Answer, chunks: list[bytes], due: list[bytes], promise: str) -> None:
    alone = [line for chunk in chunks for line in chunk.splitlines(keepends=True)]
    expect(
        drain(split_lines(list(chunks))),
        due,
        ([line.rstrip(b"\r\n") for line in due], "Keep each line's ending: `keepends=True`."),
        (alone, "Each chunk was cut alone. A last line that does not end in `\\n` must wait."),
        (due[:-1], "The last line is lost. A line that is taken out must be yielded later."),
        (
            [*due, due[-1]] if due else None,
            "The last line came twice. `lines.pop()` also removes it from `lines`.",
        ),
        promise=promise,
    )


@line_checks.add("yields each line with its ending")
def cuts_lines(split_lines: Answer, rng: Rng) -> None:
    for due in [b"a\n", b"b\n"], [b"a\n", b"\n", b" b\r\n"], [_word(rng) + b"\n"] * 3:
        promise = "Each line comes once, as it is, with its ending. A blank line is a line too."
        _expect_lines(split_lines, [b"".join(due)], due, promise)


@line_checks.add("joins a line that spans chunks")
def joins(split_lines: Answer, rng: Rng) -> None:
    promise = (
        "A chunk can stop in the middle of a line. That part must come once, at the start of its "
        'line. After a chunk that ends a line, nothing is unfinished: `b""`.'
    )
    _expect_lines(split_lines, [b"a", b"b\n"], [b"ab\n"], promise)
    _expect_lines(split_lines, [b"a\nb", b"c", b"d\n", b"e\n"], [b"a\n", b"bcd\n", b"e\n"], promise)
    word = _word(rng)
    with diagnosing(IndexError, cause="After an empty chunk, `lines` may be empty. Test it first."):
        _expect_lines(split_lines, [b"", word, b"", b"\n", b""], [word + b"\n"], promise)


@line_checks.add("yields a last line that has no ending")
def keeps_the_last(split_lines: Answer, rng: Rng) -> None:
    promise = "When the chunks are exhausted, yield what is unfinished, unless it is empty."
    _expect_lines(split_lines, [b"a\nb"], [b"a\n", b"b"], promise)
    _expect_lines(split_lines, [], [], promise)


@line_checks.add("knows all three endings, wherever the chunks are cut")
def knows_endings(split_lines: Answer, rng: Rng) -> None:
    promise = (
        r"`\r\n` is one ending, even when a chunk stops between the two. `\r` alone is one too, "
        "and nothing else is."
    )
    early = r"A line that ends in `\r` came too early. Its `\n` may be in the next chunk."
    got = drain(split_lines([b"a\r", b"\nb\rc"]))
    expect(got, [b"a\r\n", b"b\r", b"c"], ([b"a\r", b"\n", b"b\r", b"c"], early), promise=promise)
    for _ in range(12):
        endings = [(b"\n", b"\r\n", b"\r")[i] for i in rng.integers(3, size=4)]
        due = [_word(rng, b"ab \x0c\xff") + ending for ending in endings]
        data = b"".join(due)
        cuts = [0, *sorted(rng.integers(len(data), size=6)), len(data)]
        _expect_lines(split_lines, [data[a:b] for a, b in pairwise(cuts)], due, promise)


@line_checks.add("yields a line before reading on")
def is_lazy(split_lines: Answer, rng: Rng) -> None:
    for chunk, count, most in (b"a\n", 1, 1), (b"a\nb\nc", 4, 2), (b"a\r", 3, 4):
        source = CountingSource([chunk] * 10)
        first(split_lines(source), count)
        held = (
            r'A finished line waited for the next chunk. `line.endswith(b"\n")` finds such a '
            "line. `line[-1]` is an `int`, and never equals bytes."
        )
        expect(
            source.pulled,
            at_most=most,
            of=f"the number of chunks that had been read when line {count} came",
            promise=held
            if chunk == b"a\n" and source.pulled == 2
            else "A file may not fit in memory. Yield each line as soon as it is finished.",
        )


split_checks = Checks(
    fields.split_fields,
    hints=(
        "Cut at every delimiter first, as `record.split` did above. How can you tell that a "
        "piece was cut in the middle of a quoted field?",
        "Gather pieces, and count their quotes. While the count is odd you are inside quotes, so "
        "the next piece belongs to the same field.",
        "For each piece of `record.split(delimiter)`: add it to a list, and its quotes to a "
        "count. If the count is even, join the list with the delimiter: that is a field, and the "
        "list starts again. Join any pieces left at the end into a field. `unquote` every field.",
    ),
)


def _expect_fields(answer: Answer, record: bytes, due: list[bytes], mark: bytes = b",") -> None:
    pieces = record.split(mark)
    every = "It was cut at every delimiter. One after an odd number of quotes is in a field."
    expect(
        answer(record, mark),
        due,
        (due[:-1], "The last field is missing. No delimiter follows it, but it is a field."),
        (due[:1], "Only the first field came. Is the `return` inside the loop?"),
        ([field for field in due if field], "An empty field is a field too."),
        (
            due[:1] + [mark + field for field in due[1:]],
            "Each later field still has the delimiter before it. A field starts after that byte.",
        ),
        ([field.strip() for field in due], "Spaces belong to a field. Do not remove them."),
        (
            pieces if len(pieces) == len(due) else None,
            "The quotes are still there. Every field must go through `unquote`.",
        ),
        (pieces, every),
        ([piece.strip(b'"') for piece in pieces], every),
        (
            [field.replace(mark, b"") for field in due],
            "A delimiter inside quotes was lost. `delimiter.join(pieces)` puts it back.",
        ),
        ([field.replace(mark, b",") for field in due], "A comma replaced the delimiter."),
        (record.split(b",") if mark != b"," else None, "It was cut at a comma. Use `delimiter`."),
        (
            [record] if len(due) > 1 else None,
            "It was not cut at all. Do you compare one byte with `delimiter`? A byte from a loop "
            "or an index is an `int`, which never equals `bytes`. `delimiter[0]` is an `int` too.",
        ),
        promise="A delimiter ends a field if an even number of quotes come before it."
        if b'"' in record
        else "With no quotes, each delimiter ends a field.",
    )


@split_checks.add("cuts at each delimiter, and keeps empty fields")
def cuts_fields(split_fields: Answer, rng: Rng) -> None:
    for due in [b"a", b"b", b"c"], [b"", b" a ", b"", b""], [b""], [_word(rng) for _ in range(5)]:
        _expect_fields(split_fields, b",".join(due), due)


@split_checks.add("keeps a quoted field whole, and takes its quotes off")
@diagnosing(
    InvalidArgumentError,
    "opens a quote and does not close it",
    cause="This record is valid, but `unquote` got only a part of a quoted field. A field is "
    "complete when it has an even number of quotes.",
)
def respects_quotes(split_fields: Answer, rng: Rng) -> None:
    _expect_fields(split_fields, b'"a",b,"c"', [b"a", b"b", b"c"])
    _expect_fields(split_fields, b'"a,b",c', [b"a,b", b"c"])
    _expect_fields(split_fields, b'a,"b,,c","d,"', [b"a", b"b,,c", b"d,"])
    _expect_fields(split_fields, b'"a"",b",c', [b'a",b', b"c"])
    for _ in range(10):
        due = [_word(rng, b'a,"\n', least=0) for _ in range(3)]
        record = b",".join(b'"' + field.replace(b'"', b'""') + b'"' for field in due)
        _expect_fields(split_fields, record, due)


@split_checks.add("uses the delimiter that it is given")
def uses_delimiter(split_fields: Answer, rng: Rng) -> None:
    for mark in b";", b"\t", b"|":
        _expect_fields(split_fields, b"1,5" + mark + b"a", [b"1,5", b"a"], mark)
        _expect_fields(split_fields, b'"a' + mark + b'b"', [b"a" + mark + b"b"], mark)


@split_checks.add("refuses a record with wrong quotes")
def refuses_bad_quotes(split_fields: Answer, rng: Rng) -> None:
    for record in b'a,"b', b'"a,b', b'a"b,c', b'"a"b,c', b'a,"b,",",c':
        cause = (
            "The quotes of this record are wrong. `unquote` raises the error if it gets every "
            "field with its quotes, and also what is left over when your loop ends."
        )
        expect_raises(InvalidArgumentError, partial(split_fields, record, b","), cause=cause)


parse_checks = Checks(
    fields.parse_field,
    hints=(
        "There are two questions, in this order. Is the field missing? If not, is its column text?",
        "`len(default)` tells whether there is a default, and `default.dtype` gives the type. "
        "A default of 0 is a default like any other, so do not write `if default:`.",
        "If the field is empty or equals `na_value`: raise if `default` has no value, or else "
        "return its one value. Next, if the dtype is `object`, return the field. Otherwise "
        "return what `parse_number` makes of it.",
    ),
)


@parse_checks.add("gives a number in the default's type")
def parses_numbers(parse_field: Answer, rng: Rng) -> None:
    for dtype in np.int32, np.float32, np.int64, np.float64:
        for number, default in (7, [0]), (0, [5]), (int(rng.integers(10, 9999)), []):
            field = b"%d" % number
            always = (
                "That is the default, but this field is not missing. If your test has an `or`, "
                "each side needs its own `==`: in `field == a or b`, `b` alone counts as true."
            )
            expect(
                parse_field(field, np.array(default, dtype), b"NA"),
                dtype(number),
                *((dtype(value), always) for value in default),
                (field, "That is the field itself. Only a column of dtype `object` gives that."),
                promise="`parse_number(field, default.dtype)` gives the value in the right type.",
            )


@parse_checks.add("leaves text as it is")
@diagnosing(TypeError, "number columns", cause="Test for text with `default.dtype == object`.")
def keeps_text(parse_field: Answer, rng: Rng) -> None:
    for field in b"007", b" a ", b" ", b"\xff", _word(rng):
        got = parse_field(field, np.array([b"?"], object), b"NA")
        expect(got, field, promise="In a column of dtype `object`, the field is the value.")


@parse_checks.add("fills a missing field with the default")
def fills(parse_field: Answer, rng: Rng) -> None:
    number, mark = np.int32(rng.integers(1, 99)), _word(rng)
    texts = np.array([b"?"], object), np.array([b""], object)
    for default in np.array([number]), np.array([0.0], np.float32), *texts:
        for field, na_value in (b"", b"NA"), (b"NA", b"NA"), (mark, mark):
            try:
                got = parse_field(field, default, na_value)
            except InvalidArgumentError as error:
                if "is not a valid" in str(error):
                    cause = "This field is missing, but it went to `parse_number`."
                    cause += " It equals `na_value`." if field else ' `b""` does not equal `""`.'
                elif not default[0]:
                    cause = "There is a default, though it is 0 or empty. Test `len(default)`."
                else:
                    raise
                fail(cause, expected=default[0], got=Words(error_text(error)))
            expect(
                got,
                default[0],
                (default, "That is the whole array. Its value is `default[0]`."),
                promise="An empty field and `na_value` give `default[0]`, in a column of any type.",
            )
    for field, na_value in (b"na", b"NA"), (b"N", b"NA"), (b"NAP", b"NA"), (b"NA", b""):
        got = parse_field(field, np.array([b"?"], object), na_value)
        expect(got, field, promise="Only a field that is empty or exactly `na_value` is missing.")


@parse_checks.add("refuses a required field that is missing, and a bad number")
def refuses(parse_field: Answer, rng: Rng) -> None:
    for field, dtype in (b"", np.float32), (b"NA", np.int32), (b"", object):
        call = partial(parse_field, field, np.array([], dtype), b"NA")
        cause = "The field is missing, and this column has no default: `len(default)` is 0."
        with diagnosing(IndexError, cause=f"{cause} Raise `InvalidArgumentError` for that."):
            expect_raises(InvalidArgumentError, call, cause=cause)
    for field in b"1.5", b"heavy":
        call = partial(parse_field, field, np.array([0], np.int32), b"NA")
        cause = "A bad number is not a missing one. `parse_number` raises this error for it."
        expect_raises(InvalidArgumentError, call, cause=cause)


good_checks = Checks(
    text.is_good_line,
    hints=(
        "Do not list the ways in which a line can be bad. `decode_csv` knows them already.",
        "Call `decode_csv` inside `try`, and catch just the one error that means a bad line.",
        "If the line starts with `#`, return False. Try to decode it; on `InvalidArgumentError` "
        "return False. Otherwise return True.",
    ),
)


@good_checks.add("keeps a line that can be read")
def keeps_good(is_good_line: Answer, rng: Rng) -> None:
    promise = "`decode_csv` can read this line and it is no comment, so return `True`."
    for line in b"a,1", b"a,", b",0", b'"a,b",1', b"nest #4,1", _word(rng) + b",2":
        rule = " A comment has its `#` at the start." if b"#" in line else ""
        got = is_good_line(line, ["", 0])
        if got is False and line == b"a,1":
            rule = " If you catch every error, a mistake inside your `try` also gives `False`."
        expect(got, True, promise=promise + rule)
    count = int(rng.integers(3, 8))
    got = is_good_line(b",".join([b"1.5"] * count), [0.0] * count)
    expect(got, True, promise="With these `record_defaults`, `decode_csv` can read this line.")


@good_checks.add("drops a line that cannot be read")
@diagnosing(InvalidArgumentError, cause="Catch this error with `except`, and return `False`.")
def drops_bad(is_good_line: Answer, rng: Rng) -> None:
    promise = "`decode_csv` refuses this line, so return `False`. Let it decide."
    for line in b"a", b"", b"a,1,2", b"a,1.5", b'"a,1', b"a," + _word(rng):
        expect(is_good_line(line, ["", 0]), False, promise=promise)
    expect(is_good_line(b"a,", ["", []]), False, promise=promise)


@good_checks.add("drops a comment")
def drops_comments(is_good_line: Answer, rng: Rng) -> None:
    for line in b"# note,1", b"#" + _word(rng) + b",":
        promise = 'This comment is readable, but not good. `line.startswith(b"#")` finds it.'
        expect(is_good_line(line, ["", 0]), False, promise=promise)


@good_checks.add("lets a mistake in the program through")
def hides_nothing(is_good_line: Answer, rng: Rng) -> None:
    cause = (
        "`decode_csv` raises `TypeError` here, and it did not come out. Catch only "
        "`InvalidArgumentError`, or a mistake in the program would silently drop every line."
    )
    expect_raises(TypeError, partial(is_good_line, b"a,1", None), cause=cause)


lines_and_records = Question(
    "lines_and_records",
    digest="e513688a8a3baa97",
    form="a pair of whole numbers: (lines, records)",
    hints=(
        "`TextLineDataset` does not look for quotes or a header.",
        "Each record is one line, plus one for each line break inside it.",
    ),
    mistakes={
        "[56, 50]": "The header is a line too, and `TextLineDataset` gives every line.",
        "[51, 50]": "`TextLineDataset` also cuts at a line break that is inside quotes.",
        "[57, 56]": "`CsvDataset` does not cut at a line break that is inside quotes.",
        "[60, 50]": "Two line breaks make three lines. Do not count the record again beside them.",
        "[57, 51]": "With `header=True` the header is not an element.",
        "[54, 50]": "Each of those three records has two line breaks inside it, not one.",
    },
)


ids_checks = Checks(
    text.text_to_ids,
    hints=(
        "`tokenize` gives a list of tokens. You need a list of as many ids.",
        "`vocabulary.get(token, 1)` looks a token up, and gives 1 if it is not there.",
        "Look each token up in a list comprehension. Turn the list into an array, and name the "
        "dtype: NumPy would make an empty list float64.",
    ),
)


def _expect_ids(got: Any, due: list[int], *slips: Slip, promise: str) -> None:
    expect(
        got,
        np.array(due, np.int64),
        (due, "Turn the list into an array, with `np.array(ids, np.int64)`."),
        (np.array(due, np.float64), "Name the dtype, `np.int64`. NumPy's own choice was float64."),
        *((np.array(wrong, np.int64), why) for wrong, why in slips),
        promise=promise,
    )


@ids_checks.add("gives each token's id, in order")
def looks_up(text_to_ids: Answer, rng: Rng) -> None:
    promise = "Give one id for each token of `tokenize(text)`, in an int64 array."
    _expect_ids(
        text_to_ids(b"no nest", {b"nest": 2, b"no": 3}),
        [3, 2],
        ([1] * 7, "That is one id for each byte. Loop over `tokenize(text)`."),
        ([2, 3], "That is the order of the vocabulary. Loop over `tokenize(text)`."),
        ([3], "Only the first token came. Is the `return` inside the loop?"),
        promise=promise,
    )
    _expect_ids(
        text_to_ids(b"No nest, no.", {b"nest": 2, b"no": 3}),
        [3, 2, 3],
        ([1, 1, 1], "That is what `split` gives. `tokenize(text)` also handles case and commas."),
        promise=promise,
    )
    vocabulary = {b"w%d" % i: int(n) + 2 for i, n in enumerate(rng.permutation(6))}
    tokens = [b"w%d" % i for i in rng.integers(6, size=9)]
    got = text_to_ids(b"-".join(tokens), vocabulary)
    _expect_ids(got, [vocabulary[token] for token in tokens], promise=promise)


@ids_checks.add("gives 1 for an unknown token")
@diagnosing(KeyError, cause="This token is unknown. `vocabulary.get(token, 1)` gives 1 for it.")
def marks_unknown(text_to_ids: Answer, rng: Rng) -> None:
    vocabulary = {b"no": 2}
    _expect_ids(
        text_to_ids(b"no " + _word(rng) + b" no", vocabulary),
        [2, 1, 2],
        ([2, 0, 2], "The id 0 is for padding. An unknown token gets 1."),
        ([2, 2], "The unknown token was left out. It keeps its place, as 1."),
        promise="A token that is not in the vocabulary gets the id 1.",
    )
    promise = "It was changed. Only read from it."
    expect(vocabulary, {b"no": 2}, of="the vocabulary after the call", promise=promise)


@ids_checks.add("gives an empty int64 array for no tokens")
def takes_nothing(text_to_ids: Answer, rng: Rng) -> None:
    for given in b"", b"...":
        _expect_ids(text_to_ids(given, {b"no": 2}), [], promise="This text has no tokens.")
