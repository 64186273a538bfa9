"""The files that `speed.py` reads, generated from a fixed seed."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import minidata as md
from minidata.datasets import click_columns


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


def _csv_lines(rng: np.random.Generator, count: int) -> Iterable[str]:
    """Make three ints, three floats and two words a line. One float in a hundred is missing."""
    columns: list[Any] = [rng.integers(limit, size=count).tolist() for limit in (10, 1000, 10**6)]
    for scale in (1, 100, 10_000):
        numbers = (scale * rng.normal(size=count)).round(3).astype(object)
        columns.append(np.where(rng.random(count) < 0.01, "", numbers).tolist())
    words = ["Adelie", "Chinstrap", "Gentoo", "Biscoe", "Dream", "Torgersen"]
    columns += rng.choice(words, (2, count)).tolist()
    return (",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))
