"""Lesson 18: click logs to shards, and shards to batches."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.io.record_writer import TFRecordWriter
from minidata.recipes import clicks
from minidata.school.checks.expectations import drain, expect, fail
from minidata.school.checks.showing import Words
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
    drawn = _ids(rng, 4)
    for ids, due in ([7], [7, 0, 0]), ([7, 8], [7, 8]), (drawn, [*drawn, 0, 0, 0, 0, 0]):
        cause = "Return an int64 array, not a list. The ids come first, then zeros."
        expect(fit_history(list(ids), len(due)), _int64(*due), cause=cause)


@history_checks.add("keeps the newest of a long history")
def cuts(fit_history: Answer, rng: Rng) -> None:
    drawn = _ids(rng, 5)
    for due, old in ([7], [8]), (drawn, _ids(rng, 3)):
        cause = "The newest ids are at the front of the list."
        expect(fit_history(due + old, len(due)), _int64(*due), cause=cause)


@history_checks.add("gives int64 for an empty history too")
def pads_nothing(fit_history: Answer, rng: Rng) -> None:
    cause = "NumPy makes an empty list float64, unless you name the dtype."
    expect(fit_history([], 2), _int64(0, 0), cause=cause)


@history_checks.add("leaves the list as it was")
def changes_nothing(fit_history: Answer, rng: Rng) -> None:
    for length in 5, 1:
        fit_history(ids := [7, 8], length)
        expect(ids, [7, 8], cause="That is the caller's list afterwards. Make a new one.")


slipped_names = Question(
    "slipped_names",
    digest="03655cf3a9a34e34",
    form="a whole number",
    hints=(
        "In how many orders can four keys come?",
        "There are 4 × 3 × 2 × 1 orders, and just one of them puts every value under its name.",
    ),
    mistakes={
        "100": "That is how many are right.",
        "1800": "That counts the lines whose first value is wrong. A later one may be wrong too.",
        "2000": "That is the share for three keys.",
    },
)

context_checks = Checks(
    clicks.read_context,
    hints=(
        "The order of the result is yours to fix. The order of the JSON is not.",
        "Look each value up by its name, and never use `.values()`. JSON's text is `str`.",
        "Load the JSON. Return the query's `.encode()`, then `fit_history` of the item history "
        "with 20, then of the category history with 10.",
    ),
)


@context_checks.add("gives the query as bytes, and both histories at their lengths")
def reads(read_context: Answer, rng: Rng) -> None:
    text, due = _context(rng, "lamp", *CONTEXT)
    got = read_context(text)
    if not isinstance(got, tuple) or len(got) != len(due):
        fail("Return the three values together.", expected=Words("a tuple of three"), got=got)
    expect(got[0], due[0], cause="The query comes first, as `bytes`: use `.encode()`.")
    expect(got[1], due[1], cause="The item history comes second, fitted to 20 ids.")
    expect(got[2], due[2], cause="The category history comes third, fitted to 10 ids.")


@context_checks.add("finds each value by its name")
def reads_by_name(read_context: Answer, rng: Rng) -> None:
    for keys in ("query", "category_history", "item_history"), ("app", *CONTEXT[::-1]):
        text, due = _context(rng, "lamp", *keys)
        cause = "Names and values have slipped out of step. The keys come in any order."
        try:
            got = read_context(text)
        except (AttributeError, TypeError, ValueError) as error:
            fail(cause, got=error)
        expect(got, due, cause=cause)


@context_checks.add("keeps any query as it is")
def reads_any_query(read_context: Answer, rng: Rng) -> None:
    for query in "café", '12" Plate ', "":
        text, due = _context(rng, query, *CONTEXT)
        expect(read_context(text)[0], due[0], cause="Encode the query as UTF-8, and do no more.")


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
    visit = parse_log_line(b"\t".join([*(b"%d" % number for number in numbers), text]))
    if not isinstance(visit, dict):
        fail("Return the features in a dict.", expected=Words("a dict"), got=visit)
    wrong = sorted(visit.keys() ^ clicks.CLICK_SPEC.keys(), key=str)
    expect(wrong, [], cause="These names are missing from your dict, or do not belong in it.")
    return visit


@line_checks.add("puts each number under its name, as an int64")
def names_numbers(parse_log_line: Answer, rng: Rng) -> None:
    for numbers in list(range(10)), [1, 2**40, *_ids(rng, 8)]:
        visit = _parse(parse_log_line, numbers, _context(rng, "lamp", *CONTEXT)[0])
        for name, number in zip(clicks.NUMBER_NAMES, numbers, strict=True):
            cause = f"That is {name!r}. `NUMBER_NAMES` has the order, and a default sets the type."
            expect(visit[name], np.int64(number), cause=cause)


@line_checks.add("puts each part of the JSON under its name")
def names_context(parse_log_line: Answer, rng: Rng) -> None:
    for query in "lamp", 'café, 12" plate':
        text, due = _context(rng, query, *CONTEXT[::-1])
        visit = _parse(parse_log_line, _ids(rng, 10), text)
        for name, value in zip(CONTEXT, due, strict=True):
            cause = f"That is {name!r}. `read_context` gives the query, the items, the categories."
            expect(visit[name], value, cause=cause)


batches_checks = Checks(
    clicks.click_batches,
    hints=(
        "Each sentence of the docstring is one or two calls, in that order.",
        "`interleave` needs a function that makes a dataset of a file name, and "
        "`TFRecordDataset` is one. Give `seed=` by name: `list_files` has another second argument.",
        "`list_files`, `interleave` with `cycle_length=4`, `shuffle`, `batch`, `map` with a "
        "function that calls `parse_example`, and `prefetch`.",
    ),
)


def _write_shards(sizes: list[int]) -> None:
    """Write visits whose `user_id` counts up through the files."""
    visit: dict[str, Any] = dict.fromkeys(clicks.NUMBER_NAMES, 1)
    visit |= {"query": b"lamp", "item_history": [2] * 20, "category_history": [3] * 10}
    for shard, size in enumerate(sizes):
        with TFRecordWriter(f"part-{shard}.tfrecord") as writer:
            for place in range(size):
                writer.write(clicks.visit_to_example(visit | {"user_id": 10 * shard + place}))
    Path("notes.txt").write_text("Not a shard.", encoding="utf-8")


def _dataset(click_batches: Answer, batch_size: int, seed: int) -> Dataset:
    dataset = click_batches("part-*.tfrecord", batch_size=batch_size, seed=seed)
    if not isinstance(dataset, Dataset):
        fail("Return the pipeline itself.", expected=Words("a Dataset"), got=dataset)
    if dataset.stage.cardinality == -1:
        fail("The dataset is one epoch. Whoever trains on it will repeat it.")
    return dataset


@batches_checks.add("gives every visit once, in parsed batches")
def gives_all(click_batches: Answer, rng: Rng) -> None:
    _write_shards([2, 1, 1, 1, 2])
    size = int(rng.integers(4, 7))
    batches = drain(iter(_dataset(click_batches, size, 0)), 20)
    if not all(isinstance(b, dict) and b.keys() == clicks.CLICK_SPEC.keys() for b in batches):
        fail("Parse each batch with `CLICK_SPEC`.", expected=Words("dicts"), got=batches[0])
    shapes = sorted((np.shape(batch["item_history"]) for batch in batches), reverse=True)
    cause = "Those are the shapes of `item_history`, for 7 visits. Keep the short last batch."
    expect(shapes, [(size, 20), (7 - size, 20)], cause=cause)
    users = sorted(int(user) for batch in batches for user in batch["user_id"])
    expect(users, [0, 1, 10, 20, 30, 40, 41], cause="Those are the visits' `user_id`, sorted.")


@batches_checks.add("shuffles the files, reads four at a time, and shuffles the records")
def mixes(click_batches: Answer, rng: Rng) -> None:
    _write_shards([1])
    seed = int(rng.integers(1, 1000))
    stages = _dataset(click_batches, 4, seed).stage.walk()
    readers = [s for s in stages if s.name == "interleave" or s.arguments.get("num_parallel_reads")]
    if not readers:
        fail("The files are read one after another. Use `interleave`.")
    reader = readers[0]
    at_once = reader.arguments.get("cycle_length", reader.arguments.get("num_parallel_reads"))
    expect(at_once, 4, cause="That is how many files take turns: set `cycle_length`.")
    expect(reader.arguments.get("block_length", 1), 1, cause="A turn is one record.")
    place = stages.index(reader)
    for what, part in ("files", stages[:place]), ("records", stages[place:]):
        seeds = [stage.arguments["seed"] for stage in part if stage.name == "shuffle"]
        expect(seeds, [seed], cause=f"Shuffle the {what} once, with the `seed` that was given.")
    shuffle = next(stage for stage in stages[place:] if stage.name == "shuffle")
    expect(shuffle.arguments["buffer_size"], 500, cause="That is the size of the records' buffer.")
    if not all(stage.arguments.get("reshuffle_each_iteration", True) for stage in stages):
        fail("Every epoch would have the same order. Let the shuffles reshuffle.")


@batches_checks.add("shuffles, batches, parses and prefetches, in that order")
def orders_stages(click_batches: Answer, rng: Rng) -> None:
    _write_shards([1])
    stages = _dataset(click_batches, 4, 0).stage.walk()
    cause = (
        "Those are the last stages. Shuffle records and not batches, parse a batch in one call, "
        "and prefetch the finished batches."
    )
    expect([s.name for s in stages[-4:]], ["shuffle", "batch", "map", "prefetch"], cause=cause)
    expect(stages[-1].arguments["buffer_size"], 2, cause="That is how many batches are prefetched.")
