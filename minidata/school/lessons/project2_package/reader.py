"""Stage 3: files as a source."""

import tracemalloc

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import diagnosing, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project1_dataset.shared import EXHAUSTED
from minidata.school.lessons.project2_package import planted, shared

own_reader = Contract(
    "own_reader",
    ("TFRecordDataset", "DataLossError"),
    asks="Stage 3: TFRecordDataset(filenames, compression_type=None), and DataLossError.",
    hints=(
        "This is a source, like `range`. What did `range` give to your class, so that each pass "
        "could start again? And when may a file be opened?",
        "Write a generator function that loops over the names, opens each file in a `with` block, "
        "and yields its records. Make a dataset that calls it for each pass. `gzip.open` takes the "
        "same arguments as `open`.",
        "Put one `str` or `Path` into a list. Choose `open` or `gzip.open`, or raise `ValueError`. "
        'In the generator, open each file with `"rb"`, and `yield from` your `read_records`. Put a '
        "`try` around that, which catches `DataLossError` and the three errors of `gzip`, and "
        "raises a new `DataLossError` with the file's name in its message.",
    ),
)
ALL = 'list(TFRecordDataset("a.tfrecord"))'
ALL_GZIP = 'list(TFRecordDataset("a.tfrecord", "GZIP"))'
CUT = "`struct` was given too few bytes. A `read` near the end gives fewer than you ask for."
HUGE = "A damaged length was passed to `read`. Verify its checksum first."
FROM_GZIP = "That error of `gzip` means damage. Catch it, and raise `DataLossError` in its place."


def _begin(bench: Bench, *records: bytes, saved: str = "data") -> None:
    """Begin with the frames of these records as `data`, and with `saved` in `a.tfrecord`."""
    shared.begin(bench, f"data = {shared.spelt_frames(*records)}  # {list(records)}")
    bench.run(f'Path("a.tfrecord").write_bytes({saved})')


def _raises_loss(bench: Bench, line: str, cause: str) -> BaseException:
    instead = [("struct.error", CUT), ("MemoryError", HUGE), ("OverflowError", HUGE)]
    instead += [(name, FROM_GZIP) for name in ("EOFError", "gzip.BadGzipFile", "zlib.error")]
    return bench.raises(line, "DataLossError", cause, *instead)


@own_reader.add("gives the records of a file, as `bytes`")
@diagnosing(UnicodeDecodeError, cause='The file is read as text. Open it with `"rb"`.')
@diagnosing(
    FileNotFoundError,
    ": 'a'",
    cause="One name was treated as a list, and a loop over a `str` gives its letters.",
)
def reads_a_file(bench: Bench, rng: Rng) -> None:
    if not (
        isinstance(kind := bench.subjects["DataLossError"], type) and issubclass(kind, Exception)
    ):
        fail("`DataLossError` is not an exception class. Write `class DataLossError(Exception):`.")
    sound = "This file is sound. Does `own_checksum` pass? Which bytes does each checksum cover?"
    for records in [b"hi"], [b"a\0", rng.bytes(3)], []:
        _begin(bench, *records)
        with diagnosing(bench.subjects["DataLossError"], cause=sound):
            bench.expect(ALL, records)
    _begin(bench, b"", b"b")
    cause = "An empty record is a record too, though `if record` is false for it."
    bench.expect(ALL, [b"", b"b"], ([], cause), ([b"b"], cause))
    frame = planted.frames([b"x" * 300])
    data = f'{shared.spelt(frame[:8], frame[8:12])} + b"x" * 300 + {shared.spelt(frame[-4:])}'
    shared.begin(bench, f'Path("a.tfrecord").write_bytes({data})')
    bench.expect(ALL, [b"x" * 300])


@own_reader.add("is a dataset, which starts again in each pass")
def is_a_dataset(bench: Bench, rng: Rng) -> None:
    _begin(bench, b"a", b"bc")
    bench.run('records = TFRecordDataset("a.tfrecord")')
    bench.expect("list(records.map(len))", [1, 2])
    bench.expect("list(records)", [b"a", b"bc"], ([], EXHAUSTED))
    bench.run("first = iter(records)", "next(first)")
    promise = "Each pass must open the file for itself."
    bench.expect("list(records)", [b"a", b"bc"], promise=promise)
    bench.expect("list(first)", [b"bc"], promise=promise)
    bench.run('Path("a.tfrecord").write_bytes(data[:17])')
    cause = "The file has changed, and the old records came. Keep none: read the file in each pass."
    bench.expect("list(records)", [b"a"], ([b"a", b"bc"], cause))


@own_reader.add("takes a `str`, a `Path`, or a list of them")
@diagnosing(TypeError, "Path' object is not iterable", cause="One `Path` was treated as a list.")
def reads_several(bench: Bench, rng: Rng) -> None:
    _begin(bench, b"a", b"b", saved="data[:17]")
    bench.expect('list(TFRecordDataset(Path("a.tfrecord")))', [b"a"])
    bench.run('Path("b.tfrecord").write_bytes(data[17:])')
    bench.expect(
        'list(TFRecordDataset(["b.tfrecord", Path("a.tfrecord")]))',
        [b"b", b"a"],
        ([b"b"], "Only the first file was read."),
        ([b"a"], "Only the last file was read."),
        ([b"a", b"b"], "The files came in another order. Read them in that of the list."),
    )


@own_reader.add("follows `compression_type`")
def decompresses(bench: Bench, rng: Rng) -> None:
    _begin(bench, b"hi", saved="gzip.compress(data)")
    bench.expect('list(TFRecordDataset("a.tfrecord", compression_type="GZIP"))', [b"hi"])
    _begin(bench, b"hi")
    for plain in "None", '""':
        bench.expect(f'list(TFRecordDataset("a.tfrecord", {plain}))', [b"hi"])
    bench.raises(
        'list(TFRecordDataset("a.tfrecord", "ZIP"))', "ValueError", shared.KNOWN_COMPRESSIONS
    )


@own_reader.add("raises `DataLossError` at a changed bit, after the records before it")
def notices_damage(bench: Bench, rng: Rng) -> None:
    for position, part in (
        (29, "record's data"),
        (int(rng.integers(31, 35)), "record's checksum"),
        (int(rng.integers(25, 29)), "length's checksum"),
        (24, "length"),
    ):
        _begin(bench, b"a", b"bc")
        bench.run(f"damaged = bytearray(data); damaged[{position}] ^= 64  # In the second {part}.")
        bench.run('Path("a.tfrecord").write_bytes(damaged)')
        _gives_one_then_raises(bench, f"A bit of the {part} has changed, and nothing was raised.")


@own_reader.add("raises `DataLossError` if a file ends inside a frame")
def notices_a_cut(bench: Bench, rng: Rng) -> None:
    for size in range(34, 17, -1):
        _begin(bench, b"a", b"bc", saved=f"data[:{size}]")
        part = "header" if size < 29 else "frame"
        _gives_one_then_raises(bench, f"The file ends inside the second {part}. That is damage.")


def _gives_one_then_raises(bench: Bench, cause: str) -> None:
    early = "The first record is sound, and must come before the error. Yield each as you read it."
    with diagnosing(bench.subjects["DataLossError"], cause=early):
        bench.run('records = iter(TFRecordDataset("a.tfrecord"))')
        bench.expect("next(records)", b"a")
    _raises_loss(bench, "list(records)", cause)


@own_reader.add("raises `DataLossError` for a damaged GZIP file")
def notices_bad_gzip(bench: Bench, rng: Rng) -> None:
    for saved, problem in (
        ("gzip.compress(data)[:-9]", "is cut short"),
        ("data", "is not compressed"),
        ('gzip.compress(data)[:10] + b"\\xff" * 9', "is damaged"),
    ):
        _begin(bench, b"hi", saved=saved)
        _raises_loss(bench, ALL_GZIP, f"The file {problem}, and nothing was raised.")


@own_reader.add("names the damaged file, and lets `FileNotFoundError` through")
def names_the_file(bench: Bench, rng: Rng) -> None:
    _begin(bench, b"hi")
    bench.run('Path("b.tfrecord").write_bytes(data[:-1])')
    line = 'list(TFRecordDataset(["a.tfrecord", "b.tfrecord"]))'
    error = _raises_loss(bench, line, "The second file is cut short, and nothing was raised.")
    if "b.tfrecord" not in str(error):
        cause = "With a thousand files, a user must be told which one is damaged."
        fail(cause, expected=Words("a message with b.tfrecord in it"), got=str(error))
    shared.begin(bench)
    wide = "A missing file is not a damaged one. Catch only the errors that the task lists."
    line, cause = 'list(TFRecordDataset("missing.tfrecord"))', "There is no such file."
    bench.raises(line, "FileNotFoundError", cause, ("DataLossError", wide))


@own_reader.add("opens a file only when it is needed, and never reads it whole")
def is_lazy(bench: Bench, rng: Rng) -> None:
    _begin(bench, b"hi")
    with diagnosing(FileNotFoundError, cause="A file was opened before a `next` needed it."):
        bench.run('iter(TFRecordDataset("missing.tfrecord"))')
        bench.expect('next(iter(TFRecordDataset(["a.tfrecord", "missing.tfrecord"])))', b"hi")
    for saved, compression in ("{}", None), ("gzip.compress({}, 1)", "GZIP"):
        _begin(bench, b"hi", saved=saved.format("data * 250_000"))
        tracemalloc.start()
        try:
            bench.expect(f'next(iter(TFRecordDataset("a.tfrecord", {compression!r})))', b"hi")
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        if peak > 3_000_000:
            cause = "The whole file was read for one record. Give each `read` a size."
            fail(cause, got=Words(f"{peak / 1e6:.0f} MB of memory in use"))
