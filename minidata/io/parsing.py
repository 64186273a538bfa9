"""`tf.io`'s parse functions: serialized Examples and a spec in, tensors out."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.elements.sparse import SparseTensor
from minidata.elements.tensors import unwrapped
from minidata.errors import InvalidArgumentError
from minidata.io import example
from minidata.io.features import FixedLenFeature, FixedLenSequenceFeature, VarLenFeature
from minidata.io.wire import sized_fields
from minidata.runtime.fast_path import replaceable

Spec = Mapping[str, Any]


def parse_single_example(
    serialized: Any, features: Spec, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """Return a tensor for each name in `features`, read from one serialized Example.

    >>> serialized = bytes.fromhex("0a 0e 0a 0c 0a 01 6e 12 07 1a 05 0a 03 01 ac02")
    >>> parse_single_example(serialized, {"n": FixedLenFeature([2], np.int64)})
    {'n': array([  1, 300])}
    """
    return parse_record(serialized, features)


def parse_example(
    serialized: Any, features: Spec, example_names: Any = None, name: str | None = None
) -> dict[str, Any]:
    """Parse a batch of serialized Examples. Each tensor gets a first axis, one row an Example.

    >>> parse_example([b"", b""], {"n": FixedLenFeature([], np.int64, default_value=-1)})
    {'n': array([-1, -1])}
    """
    records = np.asarray(serialized, dtype=object)
    if records.ndim == 0:
        return parse_single_example(serialized, features)
    if records.ndim > 1:
        raise InvalidArgumentError(f"parse_example takes a vector, not shape {records.shape}.")
    _check_example_spec(features)
    return parse_records(records.tolist(), features)


@replaceable
def parse_record(record: Any, features: Spec) -> dict[str, Any]:
    _check_example_spec(features)
    return _scalars(_parse(_one_record(record), features))


@replaceable
def parse_records(records: list[Any], features: Spec) -> dict[str, Any]:
    rows = []
    for index, record in enumerate(map(_one_record, records)):
        try:
            rows.append(parse_record(record, features))
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"At index {index} of the batch: {error}") from None
    return {key: _batch([row[key] for row in rows], features[key]) for key in features}


def parse_single_sequence_example(
    serialized: Any,
    context_features: Spec | None = None,
    sequence_features: Spec | None = None,
    example_name: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return `(context, sequences)` from one SequenceExample. A sequence has a row a step.

    >>> steps = {"n": FixedLenSequenceFeature([2], np.int64, allow_missing=True)}
    >>> parse_single_sequence_example(b"", sequence_features=steps)[1]["n"].shape
    (0, 2)
    """
    context, sequences = context_features or {}, sequence_features or {}
    if not context and not sequences:
        raise ValueError("Give context_features, sequence_features or both.")
    _check_spec(context, "context_features", FixedLenFeature, VarLenFeature)
    _check_spec(sequences, "sequence_features", FixedLenSequenceFeature, VarLenFeature)
    for key, feature in sequences.items():
        if getattr(feature, "default_value", None) is not None:
            raise ValueError(f"The feature list {key!r} cannot have a default_value.")
    record = _one_record(serialized)
    with _refusing_other_bytes(record, "SequenceExample"):
        stored = example.stored_features(record, 2)
        lists = {key: _parse_steps(stored, key, feature) for key, feature in sequences.items()}
    return _scalars(_parse(record, context)), lists


def parse_sequence_example(
    serialized: Any,
    context_features: Spec | None = None,
    sequence_features: Spec | None = None,
    example_names: Any = None,
    name: str | None = None,
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
    """Return `(context, sequences, lengths)` from a batch of SequenceExamples.

    Dense sequences are padded to the longest, and `lengths` has the steps that each row had.

    >>> steps = {"n": FixedLenSequenceFeature([], np.int64, allow_missing=True)}
    >>> parse_sequence_example([b"", b""], sequence_features=steps)[2]
    {'n': array([0, 0])}
    """
    context, sequences = context_features or {}, sequence_features or {}
    dense = [key for key in sequences if isinstance(sequences[key], FixedLenSequenceFeature)]
    if (records := np.asarray(serialized, dtype=object)).ndim == 0:
        first, second = parse_single_sequence_example(serialized, context, sequences)
        return first, second, {key: np.int64(len(second[key])) for key in dense}
    rows = [parse_single_sequence_example(record, context, sequences) for record in records]
    return (
        {key: _batch([row[key] for row, _ in rows], context[key]) for key in context},
        {key: _batch([row[key] for _, row in rows], sequences[key]) for key in sequences},
        {key: np.array([len(row[key]) for _, row in rows], np.int64) for key in dense},
    )


def _check_spec(features: Spec, argument: str, *classes: type) -> None:
    if not isinstance(features, Mapping):
        raise ValueError(f"{argument} must be a dict from names to features, not {features!r}.")
    for key, feature in features.items():
        if not isinstance(key, str) or not isinstance(feature, classes):
            allowed = " or ".join(cls.__name__ for cls in classes)
            raise ValueError(f"{argument} maps a str to a {allowed}, not {key!r} to {feature!r}.")


def _check_example_spec(features: Spec) -> None:
    _check_spec(features, "features", FixedLenFeature, VarLenFeature, FixedLenSequenceFeature)
    if not features:
        raise ValueError("features is empty. Name at least one feature to parse.")
    for key, feature in features.items():
        if isinstance(feature, FixedLenSequenceFeature) and not feature.allow_missing:
            raise ValueError(f"In an Example, the sequence {key!r} needs allow_missing=True.")


def _one_record(serialized: Any) -> bytes:
    serialized = unwrapped(serialized)
    if isinstance(serialized, str):
        return serialized.encode()
    if isinstance(serialized, bytes):
        return bytes(serialized)
    advice = " For a batch, use parse_example." if isinstance(serialized, list | np.ndarray) else ""
    raise ValueError(f"Expected one record as bytes, not {type(serialized).__name__}.{advice}")


@contextmanager
def _refusing_other_bytes(record: bytes, expected: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InvalidArgumentError(
            f"The record is not a serialized {expected}: {error}. It starts with {record[:24]!r}."
        ) from error


def _parse(record: bytes, features: Spec) -> dict[str, Any]:
    fixed = {key: f for key, f in features.items() if isinstance(f, FixedLenFeature)}
    with _refusing_other_bytes(record, "Example"):
        parsed = dict(example.parse_single_example(record, fixed)) if fixed else {}
        if len(fixed) < len(features):
            stored = example.stored_features(record)
            for key, feature in features.items():
                if key not in fixed:
                    parsed[key] = _parse_varying(stored.get(key, b""), key, feature)
    return {key: parsed[key] for key in features}


def _parse_varying(data: bytes, key: str, feature: Any) -> Any:
    values = _values(data, key, feature)
    if isinstance(feature, VarLenFeature):
        return SparseTensor.from_vector(values)
    step_size = math.prod(feature.shape)
    steps = len(values) // max(step_size, 1)
    if steps * step_size != len(values):
        raise InvalidArgumentError(
            f"Feature {key!r} has {len(values)} values, which do not make whole steps of "
            f"{step_size} (shape {list(feature.shape)})."
        )
    return values.reshape(steps, *feature.shape)


def _parse_steps(stored: dict[str, bytes], key: str, feature: Any) -> Any:
    steps = [_values(data, key, feature) for data in sized_fields(stored.get(key, b""), 1)]
    if isinstance(feature, VarLenFeature):
        return _batch(list(map(SparseTensor.from_vector, steps)), feature)
    if key not in stored and not feature.allow_missing:
        raise InvalidArgumentError(
            f"Feature list {key!r} is absent, and allow_missing is not set. "
            f"The record's lists are {sorted(stored)!s:.2000}."
        )
    for index, values in enumerate(steps):
        if len(values) != math.prod(feature.shape):
            raise InvalidArgumentError(
                f"Feature list {key!r} has {len(values)} values at index {index}, but shape "
                f"{list(feature.shape)} needs {math.prod(feature.shape)}."
            )
    return np.array(steps, feature.dtype).reshape(len(steps), *feature.shape)


def _values(data: bytes, key: str, feature: Any) -> NDArray[Any]:
    kind, values = example.decode_feature(data)
    if kind not in (None, feature.kind):
        raise InvalidArgumentError(
            f"Feature {key!r} is stored as {kind}, but its dtype asks for {feature.kind}."
        )
    return np.array(values, feature.dtype)


def _batch(rows: list[Any], feature: Any) -> Any:
    if isinstance(feature, FixedLenFeature):
        batch = np.empty((len(rows), *feature.shape), feature.dtype)
        for index, row in enumerate(rows):
            batch[index, ...] = np.asarray(row, feature.dtype)
        return batch
    if isinstance(feature, FixedLenSequenceFeature):
        return _padded(rows, feature)
    if rows:
        return SparseTensor.stack(rows)
    return SparseTensor(
        np.zeros((0, 2), np.int64), np.zeros(0, feature.dtype), np.zeros(2, np.int64)
    )


def _padded(rows: list[Any], feature: FixedLenSequenceFeature) -> NDArray[Any]:
    batch = np.empty((len(rows), max(map(len, rows), default=0), *feature.shape), feature.dtype)
    blank = b"" if feature.kind == "bytes_list" else 0
    batch.fill(blank if feature.default_value is None else feature.default_value[()])
    for index, row in enumerate(rows):
        batch[index, : len(row)] = row
    return batch


def _scalars(parsed: dict[str, Any]) -> dict[str, Any]:
    """Turn each array of shape () into a NumPy scalar, or into `bytes`."""
    return {key: v[()] if isinstance(v, np.ndarray) else v for key, v in parsed.items()}
