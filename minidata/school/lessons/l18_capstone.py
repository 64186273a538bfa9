"""Lesson 18: click logs to shards, and shards to batches."""

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.errors import DataLossError, InvalidArgumentError
from minidata.io.parsing import parse_example
from minidata.io.record_writer import TFRecordWriter
from minidata.pipeline.cardinality import INFINITE
from minidata.recipes import clicks
from minidata.school.checks.expectations import diagnosing, drain, expect, fail
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Capstone"

CONTEXT = ("query", "item_history", "category_history")


def _ids(rng: Rng, count: int) -> list[int]:
    return [int(number) for number in rng.integers(1, 2000, count)]


def _int64(*values: int) -> Any:
    return np.array(values, np.int64)


def _context(rng: Rng, query: str, *keys: str) -> tuple[bytes, tuple[Any, ...]]:
    """Return JSON with its keys in this order, and the three values that are due for it."""
    items, categories = _ids(rng, 2), _ids(rng, 12)
    values = {"query": query, "item_history": items, "category_history": categories, "app": 3}
    text = json.dumps({key: values[key] for key in keys}, ensure_ascii=False).encode()
    return text, (query.encode(), _int64(*items, *[0] * 18), _int64(*categories[:10]))


history_checks = Checks(
    clicks.fit_history,
    hints=(
        "`kept` is never too long, so only padding remains. How many ids are missing?",
        "`[0] * n` is a list of n zeros, and `+` joins two lists.",
        "Add as many zeros as are missing, and make an array. Name the dtype, `np.int64`.",
    ),
)


@history_checks.add("pads a short history at the end")
def pads(fit_history: Answer, rng: Rng) -> None:
    for ids, zeros in ([7], [0, 0]), ([7, 8], []), (_ids(rng, 4), [0] * 5):
        length = len(ids + zeros)
        expect(
            fit_history(list(ids), length),
            _int64(*ids, *zeros),
            (_int64(*zeros, *ids), "The zeros are in front. The ids come first, then zeros."),
            (_int64(*ids, *[0] * length), "That adds `length` zeros. Add only those missing."),
            promise="Return an int64 array of `length` ids: those given, then zeros.",
        )


@history_checks.add("keeps the newest of a long history")
def cuts(fit_history: Answer, rng: Rng) -> None:
    for new, old in ([7], [8]), (_ids(rng, 5), _ids(rng, 3)):
        promise = "Keep the first `length` ids: the newest are at the front of the list."
        expect(fit_history(new + old, len(new)), _int64(*new), promise=promise)


@history_checks.add("gives int64 for an empty history too")
def pads_nothing(fit_history: Answer, rng: Rng) -> None:
    floats = np.zeros(2), "NumPy makes an empty list float64, unless you name the dtype."
    expect(fit_history([], 2), _int64(0, 0), floats, promise="An empty history is all zeros.")


@history_checks.add("leaves the list as it was")
def changes_nothing(fit_history: Answer, rng: Rng) -> None:
    for length in 5, 1:
        fit_history(ids := [7, 8], length)
        promise = "Make a new list, since `append` and `+=` change this one."
        expect(ids, [7, 8], of="the caller's list after the call", promise=promise)


slipped_names = Question(
    "slipped_names",
    digest="03655cf3a9a34e34",
    form="a whole number",
    hints=(
        "In how many orders can four keys come?",
        "There are 4 × 3 × 2 × 1 orders, and just one of them puts every value under its name.",
    ),
    mistakes={
        "100": "That is how many lines are right. The question asks for the others.",
        "1800": "That counts the lines whose first value is wrong. A later one may be wrong too.",
        "2000": "That is the share for three keys.",
    },
)

context_checks = Checks(
    clicks.read_context,
    hints=(
        "The result has a fixed order, and the keys of the JSON do not. How do you find each?",
        "Look each value up by its name, and never use `.values()`. JSON's text is `str`.",
        "Load the JSON. Return a tuple: the query's `.encode()`, `fit_history` of the item history "
        "with 20, and `fit_history` of the category history with 10.",
    ),
)


@context_checks.add("gives the query as bytes, and both histories at their lengths")
def reads(read_context: Answer, rng: Rng) -> None:
    text, due = _context(rng, "lamp", *CONTEXT)
    got = read_context(text)
    if not isinstance(got, tuple) or len(got) != len(due):
        fail("Return the three values together.", expected=Words("a tuple of three"), got=got)
    as_text = "lamp", "JSON gives a `str`. Return it as `bytes`, with `.encode()`."
    expect(got[0], due[0], as_text, promise="The query comes first, as `bytes`.")
    expect(got[1], due[1], promise="The item history comes second, fitted to 20 ids.")
    expect(got[2], due[2], promise="The category history comes third, fitted to 10 ids.")


@context_checks.add("finds each value by its name")
def reads_by_name(read_context: Answer, rng: Rng) -> None:
    for keys in ("query", "category_history", "item_history"), ("app", *CONTEXT[::-1]):
        text, due = _context(rng, "lamp", *keys)
        _, second, third, *_ = json.loads(text).values()
        promise = "The keys come in any order, perhaps with others. Look each value up by its name."
        in_order = due[0], _fitted(second, 20), _fitted(third, 10)
        slip = in_order, f"The values were taken in the JSON's order. {promise}"
        expect(read_context(text), due, slip, promise=promise)


def _fitted(ids: list[int], length: int) -> Any:
    return np.pad(ids, (0, length))[:length]


@context_checks.add("keeps any query as it is")
def reads_any_query(read_context: Answer, rng: Rng) -> None:
    for query in "café", '12" Plate ', "":
        text, due = _context(rng, query, *CONTEXT)
        expect(read_context(text)[0], due[0], promise="Encode the query as UTF-8, and do no more.")


line_checks = Checks(
    clicks.parse_log_line,
    hints=(
        "Three steps: cut the line into fields, open the last field, and give everything a name.",
        "`decode_csv` needs a default for each field, and the default sets the type: `0` would "
        "give int32, and `np.int64(0)` gives int64. The last default is `b''`.",
        "Call `decode_csv` with ten int64 defaults and a string, a tab as `field_delim`, and "
        "`use_quote_delim=False`. Pass the last field to "
        "`py_func(read_context, [text], [string, int64, int64])`. Make a dict of `NUMBER_NAMES` "
        "and the numbers, and add the three results by name.",
    ),
)


def _parse(parse_log_line: Answer, numbers: list[int], text: bytes) -> Any:
    with diagnosing(
        InvalidArgumentError,
        "quote",
        "Quote",
        cause="`decode_csv` took the JSON's quotes for CSV's. Give it `use_quote_delim=False`.",
    ):
        visit = parse_log_line(b"\t".join([*(b"%d" % number for number in numbers), text]))
    if not isinstance(visit, dict):
        fail("Return the features in a dict.", expected=Words("a dict"), got=visit)
    if missing := [name for name in clicks.CLICK_SPEC if name not in visit]:
        fail(f"These names are missing from your dict: {show(missing)}.", got=list(visit))
    if extra := [name for name in visit if name not in clicks.CLICK_SPEC]:
        fail(f"These names do not belong in your dict: {show(extra)}.", got=list(visit))
    return visit


@line_checks.add("puts each number under its name, as an int64")
def names_numbers(parse_log_line: Answer, rng: Rng) -> None:
    for numbers in list(range(10)), [1, 2**40, *_ids(rng, 8)]:
        visit = _parse(parse_log_line, numbers, _context(rng, "lamp", *CONTEXT)[0])
        for name, number in zip(clicks.NUMBER_NAMES, numbers, strict=True):
            narrow = np.int64(number).astype(np.int32)
            expect(
                {name: visit[name]},
                {name: np.int64(number)},
                ({name: narrow}, "In `decode_csv`, the default sets the type: use `np.int64(0)`."),
                promise="Each number is an `np.int64`, and `NUMBER_NAMES` has the order.",
            )


@line_checks.add("puts each part of the JSON under its name")
def names_context(parse_log_line: Answer, rng: Rng) -> None:
    for query in "lamp", 'café, 12" plate':
        text, due = _context(rng, query, *CONTEXT[::-1])
        visit = _parse(parse_log_line, _ids(rng, 10), text)
        promise = "`read_context` gives the query, the item history and the category history."
        for name, value in zip(CONTEXT, due, strict=True):
            expect({name: visit[name]}, {name: value}, promise=promise)


batches_checks = Checks(
    clicks.click_batches,
    hints=(
        "Each numbered line of the docstring is one call, in that order.",
        "`interleave` needs a function that makes a dataset of a file name, and "
        "`TFRecordDataset` is one. Give `seed=` by name: `list_files` has another second argument.",
        "Chain `list_files(pattern, seed=seed)`, `interleave` with `cycle_length=4`, "
        "`shuffle(500, seed=seed)`, `batch`, `map` with a function that calls `parse_example`, and "
        "`prefetch(2)`.",
    ),
)


FILES, VISITS = 7, 90  # More files than are open at once, and more visits than the buffer holds.


@cache
def _record(user: int) -> bytes:
    visit: dict[str, Any] = dict.fromkeys(clicks.NUMBER_NAMES, 1)
    visit |= {"query": b"lamp", "item_history": [2] * 20, "category_history": [3] * 10}
    return clicks.visit_to_example(visit | {"user_id": user})


def _write_shards(sizes: list[int]) -> None:
    """Write visits whose `user_id` is 100 times the file's number, plus the place in the file."""
    for old in Path().glob("part-*.tfrecord"):
        old.unlink()
    for shard, size in enumerate(sizes):
        with TFRecordWriter(f"part-{shard}.tfrecord") as writer:
            for place in range(size):
                writer.write(_record(100 * shard + place))
    Path("notes.txt").write_text("Not a shard.", encoding="utf-8")


def _dataset(click_batches: Answer, batch_size: int, seed: int) -> Dataset:
    dataset = click_batches("part-*.tfrecord", batch_size=batch_size, seed=seed)
    if not isinstance(dataset, Dataset):
        fail("Return the pipeline itself.", expected=Words("a Dataset"), got=dataset)
    if dataset.stage.cardinality == INFINITE:
        fail("This dataset is endless. Return one epoch: whoever trains on it will repeat it.")
    return dataset


@batches_checks.add("gives every visit once, in parsed batches")
@diagnosing(
    (DataLossError, InvalidArgumentError),
    "At index 0 of the batch",
    cause="What was parsed is not a record of the files. Read each file with `TFRecordDataset`.",
)
def gives_all(click_batches: Answer, rng: Rng) -> None:
    _write_shards([2, 1, 1, 1, 2])
    size = int(rng.integers(4, 7))
    batches = drain(iter(_dataset(click_batches, size, 0)), 50)
    for batch in batches:
        if not isinstance(batch, dict) or batch.keys() != clicks.CLICK_SPEC.keys():
            promise = "Each element must be what `parse_example` gives, with `CLICK_SPEC`."
            fail(promise, expected=Words("a dict of 13 features"), got=batch)
    expect(
        sorted((np.shape(batch["item_history"]) for batch in batches), reverse=True),
        [(size, 20), (7 - size, 20)],
        ([(size, 20)], "The short last batch is missing. Keep it."),
        ([(20,)] * 7, "The visits came one by one. Batch the records."),
        of="the shape of `item_history` in each batch, for files with 7 visits in all",
        promise="Each visit comes once, in batches of `batch_size` and a short last one.",
    )
    users = sorted(int(user) for batch in batches for user in batch["user_id"])
    due = [0, 1, 100, 200, 300, 400, 401]
    expect(users, due, of="the visits' `user_id`, sorted", promise="Each visit comes once.")


def _users(
    seed: int, mixed: bool = True, cycle: int = 4, block: int = 1, buffer: int = 500
) -> Dataset:
    """Make the order that these settings give, from numbers in place of files."""
    files = Dataset.range(FILES).shuffle(FILES if mixed else 1, seed)
    rows = files.interleave(lambda n: Dataset.range(100 * n, 100 * n + VISITS), cycle, block)
    return rows.shuffle(buffer, seed)


def _head(users: Dataset, count: int) -> list[int]:
    return [int(user) for user in islice(users, count)]


def _first_users(dataset: Dataset) -> list[int]:
    return [int(user) for batch in islice(dataset, 1) for user in batch["user_id"]]


def _why_another_order(got: list[int], seed: int) -> str:
    slips: list[tuple[dict[str, Any], str]] = [
        ({"mixed": False}, "The files were read in sorted order. Shuffle the files too."),
        (
            {"cycle": 1},
            "The files were read one after another. Four must take turns: `interleave` does that "
            "with `cycle_length=4`.",
        ),
        ({"buffer": 1}, "The records were not shuffled."),
        ({"block": 4}, "A turn was 4 records. It must be one record."),
    ]
    slips += [({"cycle": n}, f"{n} files took turns. Set `cycle_length=4`.") for n in (2, 3, 5, 7)]
    for settings, cause in slips:
        if got == _head(_users(seed, **settings), len(got)):
            return cause
    if got in (batch.tolist() for batch in _users(seed, buffer=1).batch(len(got))):
        return "These are neighbours from the files. Shuffle records, not batches: `shuffle` first."
    return (
        "Shuffle the files once, read four at a time, and shuffle the records once, with a buffer "
        "of 500. Both shuffles take `seed=seed`."
    )


@batches_checks.add("shuffles the files, reads four at a time, and shuffles the records")
def mixes(click_batches: Answer, rng: Rng) -> None:
    _write_shards([VISITS] * FILES)
    seed = int(rng.integers(1, 1000))
    dataset, users = _dataset(click_batches, 12, seed), _users(seed)
    got, due = _first_users(dataset), _head(users, 12)
    if got != due:
        if got != _first_users(_dataset(click_batches, 12, seed)):
            fail(
                "Two calls with the same seed gave different orders. Give `seed=seed`, by name, to "
                "both `list_files` and `shuffle`."
            )
        of = f"These are the first batch's `user_id`, from {FILES} files of {VISITS} visits."
        fail(f"{of} {_why_another_order(got, seed)}", expected=due, got=got)
    expect(
        _first_users(dataset),
        _head(users, 12),
        (got, "It is the same as in the first pass."),
        of="the first batch's `user_id` in a second pass",
        promise="Both shuffles must give a new order in each epoch.",
    )


@contextmanager
def _parsing_threads() -> Iterator[list[threading.Thread]]:
    """List the thread of each call of `parse_example`, under whatever name it was imported."""
    calls: list[threading.Thread] = []

    def note(frame: FrameType, event: str, argument: Any) -> None:
        if event == "call" and frame.f_code is parse_example.__code__:
            calls.append(threading.current_thread())

    before: Any = sys.getprofile(), threading.getprofile()
    sys.setprofile(note)
    threading.setprofile(note)
    try:
        yield calls
    finally:
        sys.setprofile(before[0])
        threading.setprofile(before[1])


@batches_checks.add("parses each batch in one call, and prefetches the parsed batches")
def works_ahead(click_batches: Answer, rng: Rng) -> None:
    _write_shards([8])
    dataset = _dataset(click_batches, 4, 0)
    with _parsing_threads() as calls:
        drain(iter(dataset), 50)
    of = "the number of calls of `parse_example`, for 2 batches of 4"
    expect(len(calls), 2, of=of, promise="Batch first, and then parse each batch in one call.")
    if threading.current_thread() in calls:
        fail("The batches were parsed in the consumer's own thread. End with `prefetch(2)`.")
    last = [stage for stage in dataset.stage.walk() if stage.has_threads][-1]
    of = "the number of parsed batches that are prefetched"
    expect(last.arguments.get("buffer_size", 0), 2, of=of, promise="End with `prefetch(2)`.")
