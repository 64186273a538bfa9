"""The steps of the methods that no lesson builds. They follow the rules of those in `steps`."""

import bisect
import itertools
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from minidata.elements.specs import spec_of_all
from minidata.elements.structure import flatten_like, pack
from minidata.elements.tensors import DType, copy_element
from minidata.errors import InvalidArgumentError
from minidata.ops import batching, mapping, mixing, padding, stateful
from minidata.pipeline import arguments as check
from minidata.pipeline import spec_rules
from minidata.pipeline.philox import Philox
from minidata.pipeline.seeds import Epochs
from minidata.pipeline.stage import Elements, Function, Stage
from minidata.runtime.iteration import Runner


def counted_on(start: int, step: int, dtype: DType) -> Elements:
    return map(dtype.type, itertools.count(start, step))


def random_words(seed: int | None, rerandomize_each_iteration: bool, epochs: Epochs) -> Elements:
    return map(np.int64, epochs.next_rng(seed, rerandomize_each_iteration).words)


def scanned(source: Iterable[Any], initial_state: Any, scan_func: Function) -> Elements:
    return stateful.scan(iter(source), initial_state, scan_func)


def taken_while(source: Runner, predicate: Function) -> Elements:
    holds = partial(mapping.call_with, mapping.giving_bool(predicate))
    return (element for element in itertools.takewhile(holds, iter(source)))


def without_repeats(source: Runner) -> Elements:
    return stateful.unique(iter(source))


def asserted(source: Runner, expected_cardinality: int) -> Elements:
    return stateful.exactly(iter(source), expected_cardinality)


def unchanged(source: Runner, options: Any) -> Elements:
    return iter(source)


# Grouping


def grouped(
    source: Runner,
    key_func: Function,
    window_size: int | None,
    window_size_func: Function | None,
    as_dataset: Function,
) -> Elements:
    def size_of(key: int) -> Any:
        size = window_size_func(np.int64(key)) if window_size_func else window_size
        return check.positive("window_size", size)

    groups = stateful.groups(iter(source), partial(_whole_number, "key_func", key_func), size_of)
    return (
        (np.int64(key), as_dataset(_holding(group, source.stage.spec))) for key, group in groups
    )


def bucketed(
    source: Runner,
    element_length_func: Function,
    bucket_boundaries: list[int],
    bucket_batch_sizes: list[int],
    padded_shapes: Any,
    padding_values: Any,
    pad_to_bucket_boundary: bool,
    no_padding: bool,
    drop_remainder: bool,
) -> Elements:
    def bucket_of(element: Any) -> int:
        length = _whole_number("element_length_func", element_length_func, element)
        bucket = bisect.bisect_right(bucket_boundaries, length)
        if pad_to_bucket_boundary and not no_padding and bucket == len(bucket_boundaries):
            raise InvalidArgumentError(
                f"pad_to_bucket_boundary needs lengths below the last boundary, got {length}"
            )
        return bucket

    def batches(bucket: int, group: list[Any]) -> Elements:
        size, shapes = bucket_batch_sizes[bucket], padded_shapes
        if no_padding:
            return batching.batch(group, size, drop_remainder)
        if pad_to_bucket_boundary:
            shapes = _with_open_sizes(group[0], shapes, bucket_boundaries[bucket] - 1)
        return padding.padded_batch(group, size, shapes, padding_values, drop_remainder)

    groups = stateful.groups(iter(source), bucket_of, bucket_batch_sizes.__getitem__)
    return (batch for bucket, group in groups for batch in batches(bucket, group))


def _whole_number(name: str, function: Function, element: Any) -> Any:
    return check.integer(f"the result of {name}", mapping.call_with(function, element))


def _with_open_sizes(nest: Any, shapes: Any, size: int) -> Any:
    filled = [
        None if shape is None else [size if n in (None, -1) else n for n in np.ravel(shape)]
        for shape in flatten_like(nest, shapes)
    ]
    return pack(nest, filled)


def _holding(group: list[Any], spec: Any) -> Stage:
    spec = spec or pack(group[0], map(spec_of_all, batching.columns(group)))
    rule = spec_rules.known(spec)
    return Stage("window", held, {"size": len(group)}, (), len(group), rule, {"elements": group})


def held(size: int, elements: list[Any]) -> Elements:
    return map(copy_element, elements)


# Mixing


def chosen(*sources: Runner, stop_on_empty_dataset: bool) -> Elements:
    """The last source gives the choices."""
    choices = iter(sources[-1])
    return mixing.choose(list(map(iter, sources[:-1])), choices, stop_on_empty_dataset)


def sampled(
    *sources: Runner,
    weights: list[float] | None,
    seed: int | None,
    stop_on_empty_dataset: bool,
    rerandomize_each_iteration: bool,
    epochs: Epochs,
) -> Elements:
    """Without `weights`, the last source gives them."""
    rows: Iterable[Any] = itertools.repeat(np.array(weights))
    if weights is None:
        rows = map(partial(check.weights, "weights", count=len(sources) - 1), sources[-1])
        sources = sources[:-1]
    choices = mixing.draws(rows, epochs.next_rng(seed, rerandomize_each_iteration))
    return mixing.choose(list(map(iter, sources)), choices, stop_on_empty_dataset)


def resampled(
    source: Runner,
    target_dist: list[float],
    initial_dist: list[float] | None,
    seed: int | None,
    epochs: Epochs,
) -> Elements:
    target = np.array(target_dist, np.float32)
    initial = None if initial_dist is None else np.array(initial_dist, np.float32)
    # The first pass has TensorFlow's numbers. Later ones have others, or would reject the same.
    rng, words = epochs.next_rng(seed, True), epochs.next_rng(seed, False).words
    if rng.seeds == (next(words), next(words)):
        rng = epochs.next_rng(seed, False)
    return mixing.resample(source, target, initial, rng, Philox(*rng.seeds))


# Files. Each loads `io` when it is called, or every pipeline would.


def cached_in_file(source: Runner, filename: Any) -> Elements:
    from minidata.io import element_file

    return element_file.cached(source, filename)


def save(dataset: Any, path: Any, compression: str | None) -> None:
    from minidata.io import element_file

    element_file.save(dataset, path, compression)


def loading(path: Any, element_spec: Any) -> Stage:
    from minidata.io import element_file

    return element_file.loading(path, element_spec)
