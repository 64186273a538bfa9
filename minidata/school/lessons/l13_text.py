"""Lesson 13: lines, CSV fields, bad lines and tokens."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.io import fields, lines
from minidata.recipes import text
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
)
from minidata.school.checks.probes import CountingSource
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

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


@line_checks.add("yields each line with its ending")
def cuts_lines(split_lines: Answer, rng: Rng) -> None:
    for due in [b"a\n", b"b\n"], [b"a\n", b"\n", b" b\r\n"], [_word(rng) + b"\n"] * 3:
        cause = "Keep each line's ending, and keep blank lines, but add no empty line at the end."
        expect(drain(split_lines([b"".join(due)])), due, cause=cause)


@line_checks.add("joins a line that spans chunks")
@diagnosing(IndexError, cause="After an empty chunk, `lines` may be empty. Test for that first.")
def joins(split_lines: Answer, rng: Rng) -> None:
    word = _word(rng)
    for chunks, due in (
        ([b"a", b"b\n"], [b"ab\n"]),
        ([b"a\nb", b"c", b"d\n", b"e\n"], [b"a\n", b"bcd\n", b"e\n"]),
        ([b"", word, b"", b"\n", b""], [word + b"\n"]),
    ):
        cause = "A chunk can stop in mid-line, or be empty. Carry the unfinished part over, once."
        expect(drain(split_lines(chunks)), due, cause=cause)


@line_checks.add("yields a last line that has no ending")
def keeps_the_last(split_lines: Answer, rng: Rng) -> None:
    cause = "What are you still holding when the chunks run out? Yield it, unless it is empty."
    expect(drain(split_lines([b"a\nb"])), [b"a\n", b"b"], cause=cause)
    expect(drain(split_lines([])), [], cause=cause)


@line_checks.add("knows all three endings, wherever the chunks are cut")
def knows_endings(split_lines: Answer, rng: Rng) -> None:
    cause = (
        r"`\r\n` is one ending, even when a chunk stops between the two. `\r` alone is one too, "
        "and nothing else is."
    )
    expect(drain(split_lines([b"a\r", b"\nb\rc"])), [b"a\r\n", b"b\r", b"c"], cause=cause)
    for _ in range(12):
        endings = [(b"\n", b"\r\n", b"\r")[i] for i in rng.integers(3, size=4)]
        due = [_word(rng, b"ab \x0c\xff") + ending for ending in endings]
        data = b"".join(due)
        cuts = [0, *sorted(rng.integers(len(data), size=6)), len(data)]
        expect(drain(split_lines([data[a:b] for a, b in pairwise(cuts)])), due, cause=cause)


@line_checks.add("yields a line before reading on")
def is_lazy(split_lines: Answer, rng: Rng) -> None:
    for chunk, count, most in (b"a\n", 1, 1), (b"a\nb\nc", 4, 2), (b"a\r", 3, 4):
        source = CountingSource([chunk] * 50)
        first(split_lines(source), count)
        cause = (
            f"That many chunks were read for {count} line(s). A file may not fit in memory. "
            r'A line that `endswith(b"\n")` is finished, so do not hold it back.'
        )
        expect(source.pulled, at_most=most, cause=cause)


split_checks = Checks(
    fields.split_fields,
    hints=(
        "Cut at every delimiter first, as `record.split` did above. How can you tell that a "
        "piece was cut in the middle of a quoted field?",
        "Gather pieces, and count their quotes. While the count is odd you are inside quotes, so "
        "the next piece belongs to the same field.",
        "For each piece of `record.split(delimiter)`: add it to a list, and its quotes to a "
        "count. If the count is even, join the list with the delimiter: that is a field, and the "
        "list starts afresh. Pieces left at the end are a field too. `unquote` every field.",
    ),
)


@split_checks.add("cuts at each delimiter, and keeps empty fields")
def cuts_fields(split_fields: Answer, rng: Rng) -> None:
    for due in [b"a", b"b"], [b"", b" a ", b"", b""], [b""], [_word(rng) for _ in range(5)]:
        cause = "Return a list of `bytes`, with one field more than there are delimiters."
        expect(split_fields(b",".join(due), b","), due, cause=cause)


@split_checks.add("keeps a quoted field whole, and takes its quotes off")
def respects_quotes(split_fields: Answer, rng: Rng) -> None:
    cause = "Does every field go through `unquote`?"
    expect(split_fields(b'"a",b,"c"', b","), [b"a", b"b", b"c"], cause=cause)
    cause = "A delimiter after an odd number of quotes is part of the field, and stays in it."
    expect(split_fields(b'"a,b",c', b","), [b"a,b", b"c"], cause=cause)
    expect(split_fields(b'a,"b,,c","d,"', b","), [b"a", b"b,,c", b"d,"], cause=cause)
    cause = "A doubled quote does not end the field. Count the quotes: is their number odd?"
    expect(split_fields(b'"a"",b",c', b","), [b'a",b', b"c"], cause=cause)
    for _ in range(10):
        due = [_word(rng, b'a,"\n', least=0) for _ in range(3)]
        record = b",".join(b'"' + field.replace(b'"', b'""') + b'"' for field in due)
        expect(split_fields(record, b","), due, cause=cause)


@split_checks.add("uses the delimiter that it is given")
def uses_delimiter(split_fields: Answer, rng: Rng) -> None:
    for mark in b";", b"\t", b"|":
        cause = "Is a comma written into your code?"
        expect(split_fields(b"1,5" + mark + b"a", mark), [b"1,5", b"a"], cause=cause)
        expect(split_fields(b'"a' + mark + b'b"', mark), [b"a" + mark + b"b"], cause=cause)


@split_checks.add("refuses quotes that are not in order")
def refuses_bad_quotes(split_fields: Answer, rng: Rng) -> None:
    for record in b'a,"b', b'"a,b', b'a"b,c', b'"a"b,c', b'a,"b,",",c':
        cause = "Is something left over when your loop ends? Pass that to `unquote` as well."
        expect_raises(InvalidArgumentError, partial(split_fields, record, b","), cause=cause)


parse_checks = Checks(
    fields.parse_field,
    hints=(
        "There are two questions, in this order. Is the field missing? If not, is its column text?",
        "`len(default)` tells whether there is a default, and `default.dtype` gives the type. "
        "A default of 0 is a default like any other, so do not test its truth.",
        "If the field is empty or equals `na_value`: raise if `default` has no value, or else "
        "return its one value. Next, if the dtype is `object`, return the field. Otherwise "
        "return what `parse_number` makes of it.",
    ),
)


@parse_checks.add("gives a number in the default's type")
def parses_numbers(parse_field: Answer, rng: Rng) -> None:
    cause = "The column's type is `default.dtype`. Hand that to `parse_number`."
    for dtype in np.int32, np.float32, np.int64, np.float64:
        for number, default in (7, [0]), (0, [5]), (int(rng.integers(10, 9999)), []):
            got = parse_field(b"%d" % number, np.array(default, dtype), b"NA")
            expect(got, dtype(number), cause=cause)


@parse_checks.add("leaves text as it is")
@diagnosing(TypeError, "number columns", cause="Test for text with `default.dtype == object`.")
def keeps_text(parse_field: Answer, rng: Rng) -> None:
    for field in b"007", b" a ", b" ", b"\xff", _word(rng):
        got = parse_field(field, np.array([b"?"], object), b"NA")
        expect(got, field, cause="In a column of dtype `object`, the field is the value.")


@parse_checks.add("fills a missing field with the default")
@diagnosing(
    InvalidArgumentError, cause='This field is missing. Mind that `b""` does not equal `""`.'
)
def fills(parse_field: Answer, rng: Rng) -> None:
    number, mark = np.int32(rng.integers(1, 99)), _word(rng)
    texts = np.array([b"?"], object), np.array([b""], object)
    for default in np.array([number]), np.array([0.0], np.float32), *texts:
        for field, na_value in (b"", b"NA"), (b"NA", b"NA"), (mark, mark):
            cause = "An empty field and `na_value` both give `default[0]`, in a column of any type."
            expect(parse_field(field, default, na_value), default[0], cause=cause)
    for field, na_value in (b"na", b"NA"), (b"N", b"NA"), (b"NAP", b"NA"), (b"NA", b""):
        got = parse_field(field, np.array([b"?"], object), na_value)
        expect(got, field, cause="Only a field that equals `na_value` exactly is missing.")


@parse_checks.add("refuses a required field that is missing, and a bad number")
def refuses(parse_field: Answer, rng: Rng) -> None:
    for field, dtype in (b"", np.float32), (b"NA", np.int32), (b"", object):
        call = partial(parse_field, field, np.array([], dtype), b"NA")
        expect_raises(InvalidArgumentError, call, cause="This column has no default to give.")
    for field in b"1.5", b"heavy":
        call = partial(parse_field, field, np.array([0], np.int32), b"NA")
        cause = "A bad number is not a missing one. Let the error from `parse_number` through."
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
    for line in b"a,1", b"a,", b",0", b'"a,b",1', b"nest #4,1", _word(rng) + b",2":
        cause = "`decode_csv` can read this line and it is no comment, so return `True`."
        expect(is_good_line(line, ["", 0]), True, cause=cause)
    count = int(rng.integers(3, 8))
    got = is_good_line(b",".join([b"1.5"] * count), [0.0] * count)
    expect(got, True, cause="Use the defaults that you are given.")


@good_checks.add("drops a line that cannot be read")
def drops_bad(is_good_line: Answer, rng: Rng) -> None:
    cause = "`decode_csv` refuses this line, so return `False`. Let it decide."
    for line in b"a", b"", b"a,1,2", b"a,1.5", b'"a,1', b"a," + _word(rng):
        expect(is_good_line(line, ["", 0]), False, cause=cause)
    expect(is_good_line(b"a,", ["", []]), False, cause=cause)


@good_checks.add("drops a comment")
def drops_comments(is_good_line: Answer, rng: Rng) -> None:
    for line in b"# note,1", b"#" + _word(rng) + b",":
        expect(is_good_line(line, ["", 0]), False, cause="A comment can happen to be readable.")


@good_checks.add("lets a mistake in the program through")
def hides_nothing(is_good_line: Answer, rng: Rng) -> None:
    cause = "Catch only `InvalidArgumentError`, or a typo would silently drop every line."
    expect_raises(TypeError, partial(is_good_line, b"a,1", None), cause=cause)


lines_and_records = Question(
    "lines_and_records",
    digest="e513688a8a3baa97",
    form="a pair of whole numbers: (lines, records)",
    hints=(
        "`TextLineDataset` knows nothing of quotes or headers.",
        "Each record is one line, plus one for each line break inside it.",
    ),
    mistakes={
        "[56, 50]": "Nearly. The header is a line too.",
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


def _expect_ids(got: Any, due: list[int], cause: str) -> None:
    if not isinstance(got, np.ndarray) or got.dtype != np.int64:
        advice = "Return an array, and name its dtype: without one, an empty list is float64."
        fail(advice, expected=np.array(due, np.int64), got=got)
    expect(got, np.array(due, np.int64), cause=cause)


@ids_checks.add("gives each token's id, in order")
def looks_up(text_to_ids: Answer, rng: Rng) -> None:
    cause = "Give one id for each token of `tokenize(text)`, repeated ones too."
    _expect_ids(text_to_ids(b"no nest", {b"nest": 2, b"no": 3}), [3, 2], cause)
    _expect_ids(text_to_ids(b"No nest, no.", {b"nest": 2, b"no": 3}), [3, 2, 3], cause)
    vocabulary = {b"w%d" % i: int(n) + 2 for i, n in enumerate(rng.permutation(6))}
    tokens = [b"w%d" % i for i in rng.integers(6, size=9)]
    _expect_ids(text_to_ids(b"-".join(tokens), vocabulary), [vocabulary[t] for t in tokens], cause)


@ids_checks.add("gives 1 for an unknown token")
def marks_unknown(text_to_ids: Answer, rng: Rng) -> None:
    vocabulary = {b"no": 2}
    got = text_to_ids(b"no " + _word(rng) + b" no", vocabulary)
    _expect_ids(got, [2, 1, 2], "An unknown token keeps its place, as 1. The id 0 is for padding.")
    expect(vocabulary, {b"no": 2}, cause="The vocabulary was changed. Only read from it.")


@ids_checks.add("gives an empty int64 array for no tokens")
def takes_nothing(text_to_ids: Answer, rng: Rng) -> None:
    for given in b"", b"...":
        _expect_ids(text_to_ids(given, {b"no": 2}), [], "No tokens, no ids.")
