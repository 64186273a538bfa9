"""Synthetic click logs: a shop shows an item, and the visitor clicks on it or does not.

The shop is always the same, and the seed chooses the visits. So a model that is trained on the
clicks of one seed can be tested on those of another.
"""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Columns = dict[str, NDArray[Any]]

CLICK_IDS = {
    "user_id": 100_000,
    "item_id": 2_000,
    "category_id": 40,
    "shop_id": 200,
    "brand_id": 100,
    "city_id": 300,
    "device_id": 4,
    "hour": 24,
    "position": 10,
}
"""The features that hold one id each, and how many ids there are. Ids count from 1."""

CLICK_HISTORIES = {"item_history": 20, "category_history": 10}
"""The features that list ids, newest first, and the length that they are cut or padded to."""

CLICK_LOG_FIELDS = ("label", *CLICK_IDS, "context")
"""The fields of a log line. The last is JSON, and holds the query and the two histories."""

_QUERIES = [
    f"{kind} {thing}".encode()
    for kind in ("cheap", "red", "small", "used", "wooden", "café")
    for thing in ("chair", "lamp", "kettle", "table", "clock", '12" plate')
]


def _visits(count: int, seed: int) -> Columns:
    """Draw visits. Histories are half as long again as in `click_columns`, padded with 0."""
    if count < 0:
        raise ValueError(f"The number of clicks cannot be negative, but got {count}.")
    shop, rng = np.random.default_rng(0), np.random.default_rng([1, seed])
    visits: Columns = {name: rng.integers(1, n + 1, count) for name, n in CLICK_IDS.items()}
    items, categories = CLICK_IDS["item_id"] + 1, CLICK_IDS["category_id"] + 1
    for name in ("category_id", "shop_id", "brand_id"):
        visits[name] = shop.integers(1, CLICK_IDS[name] + 1, items)[visits["item_id"]]
    for (name, length), ids in zip(CLICK_HISTORIES.items(), (items, categories), strict=True):
        longest = length * 3 // 2
        filled = np.arange(longest) < rng.integers(0, longest + 1, (count, 1))
        visits[name] = rng.integers(1, ids, (count, longest)) * filled
    visits["query"] = np.array(_QUERIES, dtype=object)[rng.integers(len(_QUERIES), size=count)]
    recent = visits["category_history"][:, : CLICK_HISTORIES["category_history"]]
    odds = np.exp(
        shop.normal(0, 0.8, categories)[visits["category_id"]]
        + shop.normal(0, 0.5, CLICK_IDS["brand_id"] + 1)[visits["brand_id"]]
        + 2.5 * (recent == visits["category_id"][:, None]).any(axis=1)
        - 0.25 * visits["position"]
        - 0.6
    )
    visits["label"] = (rng.random(count) < odds / (1 + odds)).astype(np.int64)
    return visits


def click_columns(count: int, seed: int = 0) -> Columns:
    """Return `count` visits as thirteen columns: int64, but for the bytes of `query`.

    A click is likelier for some categories and brands, near the top of the page, and above all
    when the item's category is among the visitor's last ten.

    >>> columns = click_columns(3)
    >>> len(columns), columns["label"].shape, columns["item_history"].shape
    (13, (3,), (3, 20))
    """
    columns = _visits(count, seed)
    return columns | {name: columns[name][:, :n].copy() for name, n in CLICK_HISTORIES.items()}


def click_log_lines(count: int, seed: int = 0) -> Iterator[str]:
    """Yield the visits of `click_columns` as a server would log them, with no line ends.

    Tabs separate the `CLICK_LOG_FIELDS`. The keys of the JSON come in any order. A history there
    is not padded, and may be empty or longer than its column.

    >>> *numbers, context = next(click_log_lines(1)).split("\\t")
    >>> len(numbers), sorted(json.loads(context))
    (10, ['category_history', 'item_history', 'query'])
    """
    visits, rng = _visits(count, seed), np.random.default_rng([2, seed])
    numbers = np.column_stack([visits[name] for name in CLICK_LOG_FIELDS[:-1]])
    for row, order in enumerate(rng.random((count, 3)).argsort(axis=1)):
        entries = [("query", visits["query"][row].decode())]
        entries += [(name, [*filter(None, visits[name][row].tolist())]) for name in CLICK_HISTORIES]
        context = json.dumps(dict(entries[index] for index in order), ensure_ascii=False)
        yield "\t".join([*map(str, numbers[row].tolist()), context])
