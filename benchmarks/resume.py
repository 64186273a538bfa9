"""What it costs to resume in the middle of the first epoch and of the tenth, beside a replay.

    python benchmarks/resume.py [--rows N]

A replay reads a new pass up to the same batch. Both sides count processor time until that batch
has come, and the run fails if they give different batches.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

import minidata as md

BATCH = 50
SPEC = {"x": md.io.FixedLenFeature([], md.int64)}

Build = Callable[[], md.Dataset]


def parse(record: bytes) -> Any:
    return md.io.parse_single_example(record, SPEC)["x"]


def pipelines(folder: Path, rows: int) -> dict[str, Build]:
    for part, numbers in enumerate(np.array_split(np.arange(rows), 4)):
        with md.io.TFRecordWriter(folder / f"{part}.tfrecord") as writer:
            for record in md.io.serialize_examples({"x": numbers}):
                writer.write(record)
    images = np.random.default_rng(0).random((rows, 16), np.float32)

    def arrays() -> md.Dataset:
        return md.Dataset.from_tensor_slices(images).map(np.sqrt)

    def records() -> md.Dataset:
        files = md.Dataset.list_files(str(folder / "*.tfrecord"), seed=1)
        return files.interleave(md.TFRecordDataset, 4).map(parse)

    return {
        "Arrays, `map`, `repeat`": lambda: arrays().repeat(),
        "Arrays, `map`, `shuffle`, `repeat`": lambda: arrays().shuffle(1000, 1).repeat(),
        "Records, `map`, `shuffle`, `repeat`": lambda: records().shuffle(1000, 1).repeat(),
        "Records, `map`, `filter`, `repeat`": lambda: records().filter(np.isfinite).repeat(),
        "Records, `map`, `repeat`, `shuffle`": lambda: records().repeat().shuffle(1000, 1),
    }


def measured(build: Build, batches: int) -> tuple[str, int]:
    """Return a cell of the table, and the size of the state in bytes."""
    first, second = iter(build().batch(BATCH)), iter(build().batch(BATCH))
    start = time.process_time()
    for _ in islice(first, batches):
        pass
    replay = time.process_time() - start
    state = json.dumps(first.get_state())
    start = time.process_time()
    wanted = next(first)
    middle = time.process_time()
    second.set_state(json.loads(state))
    got = next(second)
    restore, replay = time.process_time() - middle, replay + middle - start
    np.testing.assert_array_equal(got, wanted)
    return f"{1000 * restore:,.0f} ms, {restore / replay:.3f}", len(state)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    rows = parser.parse_args().rows
    print("| Pipeline | First epoch | Tenth epoch | State |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, build in pipelines(Path(folder), rows).items():
            measured(build, 1)  # So that no import is timed.
            (first, _), (tenth, size) = (measured(build, int(n * rows / BATCH)) for n in (0.5, 9.5))
            print(f"| {name} | {first} | {tenth} | {size:,} bytes |", flush=True)


if __name__ == "__main__":
    main()
