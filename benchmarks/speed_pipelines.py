"""The workloads of `speed.py`, as each library's user would write them.

A library's function takes the folder of data and a variant, and returns a dict. That maps a
workload's name to a function which builds it and returns what makes one pass. Each library is
imported only in its own process, and the peers' Python need not have minidata.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

Pass = Callable[[], Iterable[Any]]
Workloads = dict[str, Callable[[], Pass]]

CSV_DEFAULTS = [0, 0, 0, 0.0, 0.0, 0.0, "", ""]
SHUFFLE_BUFFERS = (1_000, 1_000_000)
LIST_LENGTH, LISTS_A_PASS = 100_000, 10


def minidata(folder: Path, variant: str) -> Workloads:
    import minidata as md
    from minidata.io.inspection import summarize

    def write() -> Pass:
        columns = _click_columns(folder)

        def run() -> Iterable[Any]:
            with md.io.TFRecordWriter(folder / "written") as writer:
                for record in md.io.serialize_examples(columns):
                    writer.write(record)
            return ()

        return run

    def shuffled(buffer_size: int) -> Callable[[], Pass]:
        return lambda: md.Dataset.range(2 * max(SHUFFLE_BUFFERS)).shuffle(buffer_size, 1).__iter__

    def inspecting(name: str) -> Callable[[], Pass]:
        return lambda: lambda: [summarize(folder / name)]

    pipelines = _shared_pipelines(md, md, folder, {})
    return {
        **{name: lambda build=build: build().__iter__ for name, build in pipelines.items()},
        **{f"buffer {size}": shuffled(size) for size in SHUFFLE_BUFFERS},
        **{f"inspect {name}": inspecting(name) for name in ("clicks", "listings", "images")},
        **_list_workloads(md.train),
        "write": write,
    }


def tensorflow(folder: Path, variant: str) -> Workloads:
    import tensorflow as tf

    def leaf(tensor: Any) -> Any:
        if type(tensor) is not tf.SparseTensor:
            return tensor.numpy()
        parts = {"indices": tensor.indices, "values": tensor.values, "shape": tensor.dense_shape}
        return SimpleNamespace(**{name: part.numpy() for name, part in parts.items()})

    def to_numpy(element: Any) -> Any:
        if isinstance(element, dict):
            return {name: leaf(tensor) for name, tensor in element.items()}
        return tuple(t.numpy() for t in element) if isinstance(element, tuple) else element.numpy()

    def reading(build: Callable[[], Any]) -> Pass:
        dataset = build().prefetch(tf.data.AUTOTUNE) if variant == "AUTOTUNE" else build()
        return lambda: map(to_numpy, dataset)

    def write() -> Pass:
        columns = _click_columns(folder)

        def run() -> Iterable[Any]:
            with tf.io.TFRecordWriter(str(folder / "written")) as writer:
                for row in _rows(columns):
                    example = tf.train.Example()  # Filling it in beats nesting constructors.
                    features = example.features.feature
                    for name, values in zip(columns, row, strict=True):
                        feature = features[name]
                        stored = feature.bytes_list if name == "query" else feature.int64_list
                        stored.value.extend(values)
                    writer.write(example.SerializeToString())
            return ()

        return run

    options = {"num_parallel_calls": tf.data.AUTOTUNE} if variant == "AUTOTUNE" else {}
    pipelines = _shared_pipelines(tf, tf.data, folder, options)
    readers = {name: lambda build=build: reading(build) for name, build in pipelines.items()}
    return readers if options else readers | {"write": write} | _list_workloads(tf.train)


def _shared_pipelines(
    top: Any, data: Any, folder: Path, options: dict[str, Any]
) -> dict[str, Callable[[], Any]]:
    """Return the pipelines that minidata and TensorFlow spell alike."""
    fixed = top.io.FixedLenFeature
    clicks = {
        name: fixed(column.shape[1:], top.string if name == "query" else top.int64)
        for name, column in np.load(folder / "clicks.npz").items()
    }
    images = {"image": fixed([], top.string), "label": fixed([], top.int64)}
    listings = {
        "listing/id": fixed([], top.int64),
        "listing/posted_at": fixed([], top.int64),
        "listing/embedding": fixed([24], top.float32),
        "listing/title_words": top.io.VarLenFeature(top.string),
        "viewer_ids": top.io.FixedLenSequenceFeature([], top.int64, allow_missing=True),
        **{f"measure_{n}": fixed([], top.float32, 0.0) for n in range(6)},
        **{f"tag_{n}": fixed([], top.string, "") for n in range(6)},
    }

    def in_memory() -> Any:
        return data.Dataset.from_tensor_slices(_arrays(folder)).shuffle(10_000, seed=1)

    def records(name: str) -> Any:
        return data.TFRecordDataset(str(folder / name))

    def parse_clicks(batch: Any) -> Any:
        return top.io.parse_example(batch, clicks)

    def parse_listings(batch: Any) -> Any:
        return top.io.parse_example(batch, listings)

    def parse_click(record: Any) -> Any:
        return top.io.parse_single_example(record, clicks)

    def parse_images(batch: Any) -> Any:
        parsed = top.io.parse_example(batch, images)
        return top.io.decode_raw(parsed["image"], top.uint8), parsed["label"]

    def parse_csv(lines: Any) -> Any:
        return tuple(top.io.decode_csv(lines, CSV_DEFAULTS))

    return {
        "memory": lambda: in_memory().batch(128),
        "map": lambda: in_memory().map(lambda x, y: (x * 2, y), **options).batch(128),
        "records": lambda: records("records").batch(1024),
        "clicks": lambda: records("clicks").batch(256).map(parse_clicks, **options),
        "images": lambda: records("images").batch(256).map(parse_images, **options),
        "varied records": lambda: records("varied records").batch(512),
        "listings": lambda: records("listings").batch(128).map(parse_listings, **options),
        "small images": lambda: records("small images").batch(128).map(parse_images, **options),
        "large images": lambda: records("large images").batch(32).map(parse_images, **options),
        "csv": lambda: (
            data.TextLineDataset(str(folder / "csv")).batch(1024).map(parse_csv, **options)
        ),
        "single": lambda: records("few clicks").map(parse_click, **options).batch(256),
    }


def _list_workloads(train: Any) -> Workloads:
    """Return the workloads on one long list of Python numbers in an Example."""

    def drawn(name: str) -> tuple[str, list[Any]]:
        rng = np.random.default_rng(0)
        if name == "floats":
            return "float_list", rng.normal(size=LIST_LENGTH).tolist()
        low, high = (0, 50_000) if name == "ids" else (-(2**63), 2**63)
        return "int64_list", rng.integers(low, high, LIST_LENGTH).tolist()

    def serialized(kind: str, values: list[Any]) -> Any:
        held = (train.FloatList if kind == "float_list" else train.Int64List)(value=values)
        features = train.Features(feature={"x": train.Feature(**{kind: held})})
        return train.Example(features=features).SerializeToString()

    def values_in(record: bytes, kind: str) -> list[Any]:
        return list(getattr(train.Example.FromString(record).features.feature["x"], kind).value)

    def writing(name: str) -> Pass:
        kind, values = drawn(name)
        return lambda: (serialized(kind, values) for _ in range(LISTS_A_PASS))

    def reading(name: str) -> Pass:
        kind, values = drawn(name)
        record = serialized(kind, values)
        return lambda: (values_in(record, kind) for _ in range(LISTS_A_PASS))

    return {
        f"{way} {name}": partial(build, name)
        for way, build in (("serialize", writing), ("read", reading))
        for name in ("floats", "ids", "hashes")
    }


def grain(folder: Path, variant: str) -> Workloads:
    """grain has no parser of Examples or CSV. Its shuffle is of indices, so the order differs."""
    import grain

    def in_memory(function: Any = None) -> Pass:
        rows = grain.MapDataset.source(list(zip(*_arrays(folder), strict=True))).shuffle(seed=1)
        batches = (rows.map(function) if function else rows).batch(128)
        return batches.to_iter_dataset(grain.ReadOptions(0, 0)).__iter__  # No threads: quicker.

    def records() -> Pass:
        source = grain.experimental.TFRecordIterDataset(str(folder / "records"))
        return source.batch(1024, batch_fn=lambda group: np.array(group, object)).__iter__

    return {
        "memory": in_memory,
        "map": lambda: in_memory(lambda row: (row[0] * 2, row[1])),
        "records": records,
    }


def tfrecord(folder: Path, variant: str) -> Workloads:
    """The `tfrecord` package parses one record at a time, and leaves batching to its user."""
    import tfrecord

    shapes = {name: column.shape[1:] for name, column in np.load(folder / "clicks.npz").items()}
    kinds = {name: "byte" if name == "query" else "int" for name in shapes}

    def records() -> Iterator[Any]:
        for group in _groups(map(bytes, tfrecord.tfrecord_iterator(str(folder / "records"))), 1024):
            yield np.array(group, object)

    def clicks(file: str = "clicks") -> Iterator[Any]:
        for group in _groups(tfrecord.example_loader(str(folder / file), None, kinds), 256):
            yield {
                name: np.array(
                    [row[name] for row in group], object if name == "query" else None
                ).reshape(-1, *shape)
                for name, shape in shapes.items()
            }

    def images() -> Iterator[Any]:
        for group in _groups(tfrecord.example_loader(str(folder / "images"), None), 256):
            pixels = np.frombuffer(b"".join(row["image"] for row in group), np.uint8)
            yield pixels.reshape(len(group), -1), np.concatenate([row["label"] for row in group])

    def write() -> Pass:
        columns = _click_columns(folder)

        def run() -> Iterable[Any]:
            writer = tfrecord.TFRecordWriter(str(folder / "written"))
            for row in _rows(columns):
                writer.write({n: (v, kinds[n]) for n, v in zip(columns, row, strict=True)})
            writer.close()
            return ()

        return run

    passes = {"records": records, "clicks": clicks, "images": images}
    passes["single"] = lambda: clicks("few clicks")
    return {name: lambda run=run: run for name, run in passes.items()} | {"write": write}


def _arrays(folder: Path) -> tuple[Any, ...]:
    return tuple(np.load(folder / "arrays.npz").values())


def _click_columns(folder: Path) -> dict[str, Any]:
    columns = dict(np.load(folder / "clicks.npz"))
    return columns | {"query": columns["query"].astype(object)}


def _rows(columns: dict[str, Any]) -> Iterator[tuple[list[Any], ...]]:
    return zip(*(c.reshape(len(c), -1).tolist() for c in columns.values()), strict=True)


def _groups(elements: Iterator[Any], size: int) -> Iterator[list[Any]]:
    while group := list(itertools.islice(elements, size)):
        yield group
