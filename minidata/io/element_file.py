"""A dataset's elements in a TFRecord file, for `cache(filename)`, `save` and `load`.

The first record is a header in JSON. Each other is an element: field 1 is its nest, in JSON, and
each field 2 a serialized tensor. Nothing is pickled.
"""

import collections
import functools
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import astuple, replace
from typing import Any

from minidata.elements import specs
from minidata.elements.signatures import check_fits
from minidata.elements.sparse import SparseTensor
from minidata.elements.structure import map_structure
from minidata.elements.tensors import dtype_name, is_dataset, is_sparse
from minidata.errors import DataLossError, FailedPreconditionError
from minidata.io import gfile
from minidata.io.compression import compression_name
from minidata.io.file_dataset import reader_stage
from minidata.io.paths import PathLike, drafted, inside, path_text
from minidata.io.record_file import read_record_file
from minidata.io.record_writer import TFRecordWriter
from minidata.io.tensor_proto import serialize_tensor, stored_tensor
from minidata.io.wire import encode_field, read_fields
from minidata.pipeline.stage import Stage

FORMAT = 1  # Of a saved dataset's summary.
HEADER = b'{"minidata elements": 1}'
CACHE_SUFFIX = ".cache"
ELEMENTS, SUMMARY = "elements.tfrecord", "summary.json"  # In the folder of a saved dataset.


def cached(source: Iterable[Any], filename: PathLike) -> Iterator[Any]:
    """Start a pass from the cache's file or, if there is none, one that writes it."""
    name = path_text(filename) + CACHE_SUFFIX
    return read_elements(name) if gfile.exists(name) else _writing(iter(source), name)


def save(dataset: Any, path: PathLike, compression: str | None) -> None:
    """Write one pass into a folder, with the count and the spec that `load` will report."""
    folder, compression = path_text(path), compression_name(compression)
    gfile.makedirs(folder)
    count, spec = 0, dataset.stage.spec
    for element in _writing(iter(dataset), inside(folder, ELEMENTS), compression):
        if dataset.stage.spec is None:
            found = map_structure(specs.spec_of, element)
            spec = specs.relaxed(spec, found) if count else found
        count += 1
    described = _to_json(spec or specs.UNKNOWN_SPEC, _spec_to_json)
    summary = {"format": FORMAT, "count": count, "compression": compression, "spec": described}
    gfile.write_file(inside(folder, SUMMARY), json.dumps(summary))


def loading(path: PathLike, element_spec: Any) -> Stage:
    """Make the stage that reads a saved dataset."""
    name = inside(path_text(path), SUMMARY)
    try:
        summary = json.loads(gfile.read_file(name))
        if (version := int(summary["format"])) != FORMAT:
            raise FailedPreconditionError(
                f"{name} has format {version}, and this minidata reads format {FORMAT}. "
                "Update minidata."
            )
        spec = _from_json(summary["spec"], _spec_from_json)
        count, compression = int(summary["count"]), summary["compression"]
    except (ValueError, LookupError, TypeError):
        raise DataLossError(f"{name} is damaged, or was not written by Dataset.save.") from None
    if element_spec is not None:
        check_fits(element_spec, spec)
    file = inside(path_text(path), ELEMENTS)
    stage = reader_stage("load", read_elements, file, compression, spec=element_spec or spec)
    return replace(stage, cardinality=count)


def read_elements(name: str, compression: str = "") -> Iterator[Any]:
    """Yield the elements in a file."""
    with closing(read_record_file(name, compression)) as records:
        if next(records, None) != HEADER:
            raise DataLossError(f"{name} holds no elements that this minidata wrote. Delete it.")
        yield from map(_decode, records)


def _writing(elements: Iterator[Any], name: str, compression: str = "") -> Iterator[Any]:
    """Yield the elements while writing them. The file gets its name once it has them all."""
    with drafted(name) as draft, TFRecordWriter(draft, compression) as writer:
        writer.write(HEADER)
        for element in elements:
            writer.write(_encode(element))
            yield element


def _encode(element: Any) -> bytes:
    tensors: list[Any] = []

    def count(leaf: Any) -> int:
        if is_dataset(leaf):
            raise TypeError("a file cannot hold datasets. For windows, flat_map them to batches.")
        parts = () if leaf is None else astuple(leaf) if is_sparse(leaf) else (leaf,)
        tensors.extend(parts)
        return len(parts)

    nest = encode_field(1, json.dumps(_to_json(element, count)).encode())
    return nest + b"".join(encode_field(2, serialize_tensor(tensor)) for tensor in tensors)


def _decode(record: bytes) -> Any:
    nest, *stored = (value for _, _, value in read_fields(record))
    tensors = map(stored_tensor, stored)

    def leaf(count: int) -> Any:
        parts = [next(tensors) for _ in range(count)]
        return SparseTensor(*parts) if count > 1 else parts[0] if parts else None

    return _from_json(json.loads(nest), leaf)


def _to_json(nest: Any, leaf: Callable[[Any], Any]) -> Any:
    if isinstance(nest, dict):
        return {"keys": list(nest), "parts": [_to_json(part, leaf) for part in nest.values()]}
    if not isinstance(nest, tuple):
        return leaf(nest)
    named = {"class": [type(nest).__name__, *nest._fields]} if hasattr(nest, "_fields") else {}
    return named | {"parts": [_to_json(part, leaf) for part in nest]}


def _from_json(node: Any, leaf: Callable[[Any], Any]) -> Any:
    if not isinstance(node, dict):
        return leaf(node)
    parts = [_from_json(part, leaf) for part in node["parts"]]
    if "keys" in node:
        return dict(zip(node["keys"], parts, strict=True))
    return _named_tuple(*node["class"])(*parts) if "class" in node else tuple(parts)


@functools.cache
def _named_tuple(name: str, *fields: str) -> Any:
    return collections.namedtuple(name, fields)


def _spec_to_json(spec: Any) -> list[Any]:
    dtype = None if spec.dtype is None else dtype_name(spec.dtype)
    return [spec.shape, dtype, isinstance(spec, specs.SparseTensorSpec)]


def _spec_from_json(node: list[Any]) -> Any:
    shape, dtype, sparse = node
    return (specs.SparseTensorSpec if sparse else specs.TensorSpec)(shape, dtype)
