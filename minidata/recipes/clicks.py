"""From click logs, lines of tab-separated numbers and JSON, to shards and batches."""

import json
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.elements.tensors import int64, string
from minidata.exercise import exercise
from minidata.functions import py_func
from minidata.io.csv import decode_csv
from minidata.io.features import FixedLenFeature
from minidata.io.parsing import parse_example
from minidata.io.record_dataset import TFRecordDataset
from minidata.train import BytesList, Example, Feature, Features, Int64List

NUMBER_NAMES = (
    "label",
    "user_id",
    "item_id",
    "category_id",
    "shop_id",
    "brand_id",
    "city_id",
    "device_id",
    "hour",
    "position",
)
CLICK_SPEC = {name: FixedLenFeature([], int64) for name in NUMBER_NAMES} | {
    "query": FixedLenFeature([], string),
    "item_history": FixedLenFeature([20], int64),
    "category_history": FixedLenFeature([10], int64),
}


@exercise
def fit_history(ids: list[int], length: int) -> np.ndarray:
    """Return a history as an int64 array of exactly `length` ids, where `length` is at least 1.

    `ids` is a list, newest first, that may be empty and must not be changed. If it is too long,
    keep the newest. If it is too short, add zeros at the end.

    >>> fit_history([7, 8], 3), fit_history([7, 8, 9, 5], 3)
    (array([7, 8, 0]), array([7, 8, 9]))
    """
    kept = ids[:length]
    return np.array(kept + [0] * (length - len(kept)), np.int64)


@exercise
def read_context(text: bytes) -> tuple[bytes, np.ndarray, np.ndarray]:
    """Return the `(query, item_history, category_history)` in a log line's JSON.

    `json.loads(text)` gives a dict with these three keys, in any order, and perhaps with others.
    Return the query as UTF-8 `bytes`. Use `fit_history` to bring the item history to 20 ids and
    the category history to 10.

    >>> text = b'{"category_history": [4], "query": "lamp", "item_history": []}'
    >>> query, items, categories = read_context(text)
    >>> query, items.shape, categories[:3]
    (b'lamp', (20,), array([4, 0, 0]))
    """
    context = json.loads(text)
    items = fit_history(context["item_history"], 20)
    categories = fit_history(context["category_history"], 10)
    return context["query"].encode(), items, categories


@exercise
def parse_log_line(line: bytes) -> dict[str, Any]:
    r"""Return a dict of the thirteen features in one line of the log.

    Tabs separate ten whole numbers and the JSON. Split them with `decode_csv`, giving it
    `field_delim="\t"` and `use_quote_delim=False`. Store each number, as an `np.int64`, under its
    name in `NUMBER_NAMES`. Call `read_context` on the JSON, through `py_func`, and store its
    results as "query", "item_history" and "category_history".

    >>> text = b'{"query": "lamp", "item_history": [], "category_history": [4]}'
    >>> visit = parse_log_line(b"\t".join(b"1 2 3 4 5 6 7 8 9 10".split() + [text]))
    >>> len(visit), visit["user_id"], visit["query"]
    (13, np.int64(2), b'lamp')
    """
    defaults = [np.array([], np.int64)] * len(NUMBER_NAMES) + [b""]
    *numbers, text = decode_csv(line, defaults, field_delim="\t", use_quote_delim=False)
    query, items, categories = py_func(read_context, [text], [string, int64, int64])
    visit = {name: numbers[place] for place, name in enumerate(NUMBER_NAMES)}
    return visit | {"query": query, "item_history": items, "category_history": categories}


def visit_to_example(visit: dict[str, Any]) -> bytes:
    """Return a serialized Example, with each value of the dict under its own name."""
    feature = {}
    for name, value in visit.items():
        if isinstance(value, bytes):
            feature[name] = Feature(bytes_list=BytesList(value=[value]))
        else:
            feature[name] = Feature(int64_list=Int64List(value=np.ravel(value).tolist()))
    return Example(features=Features(feature=feature)).SerializeToString()


@exercise
def click_batches(pattern: str, batch_size: int, seed: int) -> Dataset:
    r"""Return one epoch of training batches, from the TFRecord files that match `pattern`.

    1. List the files with `Dataset.list_files`, shuffled with this `seed`.
    2. Read four at a time with `TFRecordDataset`, one record a turn.
    3. Shuffle the records with a buffer of 500 and the same `seed`.
    4. Batch them, and keep a short last batch.
    5. Parse each batch in one call of `parse_example`, with `CLICK_SPEC`.
    6. Prefetch 2 batches.

    >>> import minidata as md
    >>> line = b"1\t" * 10 + b'{"query": "", "item_history": [], "category_history": []}'
    >>> with md.io.TFRecordWriter("memory://five-0.tfrecord") as writer:
    ...     for _ in range(5):
    ...         writer.write(visit_to_example(parse_log_line(line)))
    >>> [batch["label"].tolist() for batch in click_batches("memory://five-*", 2, seed=0)]
    [[1, 1], [1, 1], [1]]
    """
    files = Dataset.list_files(pattern, seed=seed)
    records = files.interleave(TFRecordDataset, cycle_length=4).shuffle(500, seed=seed)
    batches = records.batch(batch_size).map(lambda batch: parse_example(batch, CLICK_SPEC))
    return batches.prefetch(2)
