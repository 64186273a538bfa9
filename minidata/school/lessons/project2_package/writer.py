"""Stage 5: from arrays to an Example, and from records to a file."""

import gzip
from typing import Any

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.differences import difference
from minidata.school.checks.expectations import Failure, diagnosing, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project2_package import planted, shared

own_writer = Contract(
    "own_writer",
    ("serialize_example", "TFRecordWriter"),
    asks="Stage 5: serialize_example(features), and TFRecordWriter(path, compression_type=None).",
    hints=(
        "Your `encode_feature` needs a kind and a flat list of Python values. How do you get those "
        "from a number, a list or an array? And what must a writer keep between its calls?",
        "`np.ravel(value)` is a flat array, and its `dtype.kind` is `i` or `u` for integers and "
        "`f` for floats. `tolist()` gives Python's own numbers. For bytes, start again from the "
        "value, with `dtype=object`. The writer keeps an open file.",
        "`encode_field` is the varint of `number << 3 | 2`, the varint of the size, and the "
        "payload. `serialize_example` encodes each Feature, then the map, and puts field 1 around "
        'that. `__init__` opens the file with `"wb"`, `write` writes a frame, `__enter__` returns '
        "`self`, and `__exit__` calls `close`.",
    ),
)
NUMPY_INTEGER = (
    "NumPy's integers have a fixed size, so they overflow. Turn each into Python's, with `int`."
)


def _expect_example(bench: Bench, features: str, **due: Any) -> None:
    """Fail unless the Example of these features holds what is due, however it is spelt."""
    due = {name: a.astype(np.float32) if a.dtype.kind == "f" else a for name, a in due.items()}
    bench.begin()
    with diagnosing(OverflowError, cause=NUMPY_INTEGER):
        record = bench.value(f"serialize_example({features})")
    if not isinstance(record, bytes):
        cause = "Is a `return` missing?" if record is None else "`bytes(...)` makes them."
        fail(f"`serialize_example` must give `bytes`. {cause}", got=record)
    got, problem = _parsed(record)
    if not (description := problem or difference(got, due)):
        return
    bench.note("# What those bytes hold, when they are parsed:")
    cause = f"These bytes are not an Example: {problem}." if problem else description
    stripped = {n: np.array(a.tolist()).astype(object) for n, a in due.items() if a.dtype == object}
    if not difference(_parsed(planted.field(1, record))[0], due):
        cause = "That is the map. An Example is one more field around it, with the number 1."
    elif stripped and not difference(got, due | stripped):
        cause = "The zeros at the end are lost. Did the bytes pass through an array of dtype `S`?"
    spelling = f"the bytes {record[:40].hex(' ')}" + (" ..." if record[40:] else "")
    fail(cause, expected=due, got=got or Words(spelling if record else "no bytes"))


def _parsed(record: bytes) -> tuple[dict[str, Any], str]:
    try:
        return planted.parse(record), ""
    except ValueError as error:
        return {}, "a name is not UTF-8" if isinstance(error, UnicodeError) else str(error)


@own_writer.add("`serialize_example` writes a list of each kind")
def writes_each_kind(bench: Bench, rng: Rng) -> None:
    for values in [7], [0, 127, 128, 300, int(rng.integers(2**40))], [0.5, -2.0]:
        _expect_example(bench, f'{{"n": {values}}}', n=np.array(values))
    for strings in [b"hi"], [b"a\0", b"", rng.bytes(2)]:
        _expect_example(bench, f'{{"n": {strings}}}', n=np.array(strings, object))
    _expect_example(bench, '{"n": [b"x" * 200]}', n=np.array([b"x" * 200], object))


@own_writer.add("`serialize_example` writes negative integers")
def writes_negatives(bench: Bench, rng: Rng) -> None:
    for values in [-1], [-(2**63), 2**63 - 1, -int(rng.integers(2, 2**40))]:
        _expect_example(bench, f'{{"n": {values}}}', n=np.array(values))


@own_writer.add("`serialize_example` takes single values, and arrays of any shape")
def writes_any_shape(bench: Bench, rng: Rng) -> None:
    for value, due in (
        ("7", np.array([7])),
        ("2.0", np.array([2.0])),
        (r'b"a\0"', np.array([b"a\0"], object)),
        ("np.int64(-3)", np.array([-3])),
        ("np.array([[1, 2], [3, 200]], np.uint8)", np.array([1, 2, 3, 200])),
        ("np.array([-1, 2], np.int32)", np.array([-1, 2])),
        ("np.array([[0.5, 1.5]])", np.array([0.5, 1.5])),
        ("np.array([0.1], np.float32)", np.array([0.1])),
        (r'np.array([[b"a\0"], [b"b"]], object)', np.array([b"a\0", b"b"], object)),
        *((f"np.zeros(0, {kind})", np.zeros(0, kind)) for kind in ("int", "float", "object")),
    ):
        _expect_example(bench, f'{{"n": {value}}}', n=due)


@own_writer.add("`serialize_example` writes every name, and refuses text as a value")
def writes_every_name(bench: Bench, rng: Rng) -> None:
    _expect_example(bench, '{"a": [1], "größe": [0.5]}', a=np.array([1]), größe=np.array([0.5]))
    _expect_example(bench, "{}")
    for value in '"cat"', '["cat"]', '""':
        bench.begin()
        cause = "A `str` is none of the three kinds. Raise `TypeError`, so that nothing is lost."
        bench.raises(f'serialize_example({{"n": {value}}})', "TypeError", cause)


def _expect_file(bench: Bench, records: list[bytes], unzipped: bool = False) -> None:
    line, due = 'Path("a.tfrecord").read_bytes()', planted.frames(records)
    got = bench.value(f"gzip.decompress({line})" if unzipped else line)
    if got == due:
        return
    if not got:
        cause = "The file is empty. What was written may stay in memory until the file is closed."
    elif got.endswith(due):
        cause = 'What the file held before is still there. Open it with `"wb"`.'
    elif got == planted.frames(records[-1:]):
        cause = "Only the last record is there. Open the file once, not in each `write`."
    elif got == b"".join(records):
        cause = "The records are there, with no frames around them."
    else:
        same = [a == b for a, b in zip(got, due, strict=False)]
        cause = (
            f"The file differs from byte {[*same, False].index(False)} on. A frame has 8 bytes of "
            "length, 4 of checksum, the record, and 4 of checksum. All numbers are little-endian."
        )
    fail(cause, expected=Words(due.hex(" ", -4)), got=Words(got.hex(" ", -4) or "no bytes"))


@own_writer.add("`TFRecordWriter` writes a frame for each record, in a new file")
def writes_frames(bench: Bench, rng: Rng) -> None:
    for path, records in (
        ('"a.tfrecord"', [b"hi"]),
        ('Path("a.tfrecord")', [b"", rng.bytes(2), b"a\0"]),
        ('"a.tfrecord", ""', [b"x" * 300]),
        ('"a.tfrecord", None', []),
    ):
        shared.begin(bench, 'Path("a.tfrecord").write_bytes(b"old")')
        bench.run(f"writer = TFRecordWriter({path})")
        bench.run(*(f"writer.write({record!r})" for record in records), "writer.close()")
        _expect_file(bench, records)


@own_writer.add(
    "`TFRecordWriter` closes its file at the end of a `with` block, even after an error"
)
@diagnosing(TypeError, "context manager", cause="It needs both `__enter__` and `__exit__`.")
def is_a_context_manager(bench: Bench, rng: Rng) -> None:
    block = 'with TFRecordWriter("a.tfrecord") as writer:\n    '
    try:
        shared.begin(bench, f"{block}pass")
    except Failure as failure:
        if "__exit__() takes" in failure.got:
            failure.cause = "Python passes three more arguments. Write `__exit__(self, *error)`."
        raise
    if bench.names["writer"] is None:
        fail("`as` names what `__enter__` returns. Return `self`.", got=bench.value("writer"))
    shared.begin(bench, f'{block}writer.write(b"hi")')
    _expect_file(bench, [b"hi"])
    shared.begin(bench)
    try:
        bench.run(f'{block}writer.write(b"ho")\n    1 / 0')
    except ZeroDivisionError:
        _expect_file(bench, [b"ho"])
    else:
        cause = "The error in the block is lost. `__exit__` must not return a true value."
        fail(cause, expected=Words("ZeroDivisionError"), got=Words("no error"))


@own_writer.add("`TFRecordWriter` follows `compression_type`")
def compresses(bench: Bench, rng: Rng) -> None:
    shared.begin(bench, 'writer = TFRecordWriter("a.tfrecord", compression_type="GZIP")')
    bench.run('writer.write(b"a")', 'writer.write(b"b")', "writer.close()")
    with (
        diagnosing(gzip.BadGzipFile, cause="The file is not compressed. Open it with `gzip.open`."),
        diagnosing(EOFError, cause="The GZIP file has no end. `close` must close it."),
    ):
        _expect_file(bench, [b"a", b"b"], unzipped=True)
    shared.begin(bench)
    bench.raises('TFRecordWriter("a.tfrecord", "ZIP")', "ValueError", shared.KNOWN_COMPRESSIONS)
