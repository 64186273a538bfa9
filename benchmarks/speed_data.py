"""The files that `speed.py` reads, generated from a fixed seed.

Records, Examples and images each come twice or more: all alike, as the lessons write them, and
in other sizes and layouts, so that a fast path cannot pass by fitting one file.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import minidata as md
from minidata.datasets import click_columns
from minidata.io.example import encode_example, encode_feature


def write_data(folder: Path, fraction: float) -> None:
    """Fill a new folder with this fraction of each workload's data."""
    folder.mkdir()
    rng = np.random.default_rng(0)
    rows, records, images = (int(count * fraction) for count in (50_000, 200_000, 20_000))
    np.savez(folder / "arrays.npz", rng.random((rows, 32), np.float32), rng.integers(10, size=rows))
    _write_records(folder / "records", _random_strings(rng, records, 300))
    clicks = click_columns(rows)
    np.savez(folder / "clicks.npz", **clicks | {"query": clicks["query"].astype(bytes)})
    examples = md.io.serialize_examples(clicks)
    _write_records(folder / "clicks", examples)
    _write_records(folder / "few clicks", examples[: rows // 5])
    pictures = {"image": _random_strings(rng, images, 3072), "label": rng.integers(10, size=images)}
    _write_records(folder / "images", md.io.serialize_examples(pictures))
    (folder / "csv").write_bytes("".join(_csv_lines(rng, records)).encode())
    sizes = rng.lognormal(5, 1.2, records // 2).astype(int).tolist()
    _write_records(folder / "varied records", map(rng.bytes, sizes))
    _write_records(folder / "listings", _listings(rng, rows // 2))
    _write_records(folder / "small images", _labelled_images(rng, 2 * images, 24, 1))
    _write_records(folder / "large images", _labelled_images(rng, images // 10, 128, 3))


def write_repeated(source: Path, folder: Path, name: str, times: int) -> None:
    """Fill a folder for the one workload that reads `name`, with a file so many times as long."""
    folder.mkdir(exist_ok=True)
    np.savez(folder / "clicks.npz", **{n: c[:1] for n, c in np.load(source / "clicks.npz").items()})
    content = (source / name).read_bytes()
    with (folder / name).open("wb") as file:
        file.writelines([content] * times)


def _random_strings(rng: np.random.Generator, count: int, size: int) -> list[bytes]:
    data = rng.bytes(count * size)
    return [data[start : start + size] for start in range(0, len(data), size)]


def _write_records(path: Path, records: Iterable[bytes]) -> None:
    with md.io.TFRecordWriter(path) as writer:
        for record in records:
            writer.write(record)


def _listings(rng: np.random.Generator, count: int) -> Iterator[bytes]:
    """Make Examples of every kind of list, with names in any order and some of them absent."""
    for _ in range(count):
        words = rng.integers(5000, size=rng.geometric(0.12))
        required = {
            "listing/id": ("int64_list", rng.integers(-(2**63), 2**63, 1).tolist()),
            "listing/posted_at": ("int64_list", [1_700_000_000 + int(rng.integers(10**7))]),
            "listing/embedding": ("float_list", rng.normal(size=24).tolist()),
            "listing/title_words": ("bytes_list", [b"w%d" % word for word in words]),
            "viewer_ids": ("int64_list", rng.integers(10**7, size=rng.integers(30)).tolist()),
        }
        optional = {f"measure_{n}": ("float_list", [rng.normal()]) for n in range(6)}
        optional |= {
            f"tag_{n}": ("bytes_list", [rng.bytes(n + 2).hex().encode()]) for n in range(6)
        }
        entries = [*required.items(), *(each for each in optional.items() if rng.random() < 0.8)]
        shuffled = (entries[index] for index in rng.permutation(len(entries)))
        yield encode_example({name: encode_feature(*stored) for name, stored in shuffled})


def _labelled_images(rng: np.random.Generator, count: int, side: int, depth: int) -> list[bytes]:
    """Make Examples of raw pixels, with features beside them that nobody asks for."""
    columns = {
        "file_name": [f"train/{number}.png" for number in range(count)],
        "height": np.full(count, side),
        "image": _random_strings(rng, count, side * side * depth),
        "label": rng.integers(1000, size=count),
        "width": np.full(count, side),
    }
    return md.io.serialize_examples(columns)


def _csv_lines(rng: np.random.Generator, count: int) -> Iterable[str]:
    """Make three ints, three floats and two words a line. One float in a hundred is missing."""
    columns: list[Any] = [rng.integers(limit, size=count).tolist() for limit in (10, 1000, 10**6)]
    for scale in (1, 100, 10_000):
        numbers = (scale * rng.normal(size=count)).round(3).astype(object)
        columns.append(np.where(rng.random(count) < 0.01, "", numbers).tolist())
    words = ["Adelie", "Chinstrap", "Gentoo", "Biscoe", "Dream", "Torgersen"]
    columns += rng.choice(words, (2, count)).tolist()
    return (",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
