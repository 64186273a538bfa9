"""`Dataset`: checks arguments and wires operations together. The algorithms are in `ops`.

Every method takes TensorFlow's `name`, and ignores it. Order is always kept, whatever
`deterministic` says.
"""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from minidata import arguments as check
from minidata import cardinality as counts
from minidata import iterators, probing, specs, splits, starts
from minidata.arguments import AUTOTUNE, Integer
from minidata.captures import find_placeholders
from minidata.crews import check_stopped
from minidata.errors import OpError
from minidata.ops import (
    batching,
    caching,
    generating,
    joining,
    mapping,
    padding,
    slicing,
    sources,
    windowing,
)
from minidata.passes import Cursor, Pass
from minidata.placeholders import resolve
from minidata.seeds import Epochs
from minidata.specs import TensorSpec
from minidata.stage import Stage
from minidata.structure import flatten, map_structure, pack
from minidata.tensors import as_dtype, copy_element, int64, string

__all__ = ["AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "Dataset"]

INFINITE_CARDINALITY = counts.INFINITE
UNKNOWN_CARDINALITY = counts.UNKNOWN

Function = Callable[..., Any]


class Dataset:
    """A recipe for a sequence of elements. Each `for` loop over it makes a new pass.

    >>> numbers = Dataset.range(5).batch(2)
    >>> numbers
    <Dataset range(5).batch(2): int64[?]>
    >>> [batch.tolist() for batch in numbers]
    [[0, 1], [2, 3], [4]]
    """

    def __init__(self, stage: Stage) -> None:
        if not isinstance(stage, Stage):
            raise TypeError("start from a source, such as Dataset.from_tensor_slices(data)")
        self.stage = stage

    # Sources

    @staticmethod
    def range(*args: Integer, output_type: Any = int64, name: str | None = None) -> "Dataset":
        """Count like Python's `range`."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"range takes stop, or start, stop and perhaps step; got {args}")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)
        start, stop = check.integer("start", bounds[0]), check.integer("stop", bounds[1])
        step = check.integer("step", bounds[2], "other than 0", lambda n: n != 0)
        dtype = as_dtype(output_type)
        if dtype.kind not in "iuf":
            raise TypeError(f"output_type must be a type of number, got {output_type!r}")
        return _source(
            "range",
            {"start": start, "stop": stop, "step": step},
            lambda: sources.numbers(int(start), int(stop), int(step), dtype),
            lambda: TensorSpec((), dtype),
            counts.ranged(start, stop, step),
        )

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> "Dataset":
        """Hold a nest of tensors as one element."""
        data = sources.snapshot(tensors)
        return _source(
            "from_tensors",
            {"tensors": data},
            lambda: iter([copy_element(resolve(data))]),
            lambda: sources.snapshot_spec(data),
            1,
        )

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> "Dataset":
        """Cut a nest of tensors along their first axis: each row is one element."""
        data = sources.snapshot(tensors)
        if sources.is_deferred(data):
            spec = slicing.row_spec(sources.snapshot_spec(data))
            return _source(
                "from_tensor_slices",
                {"tensors": data},
                lambda: starts.fed_slices(data),
                lambda: spec,
            )
        if not all(isinstance(leaf, np.ndarray | np.generic | bytes) for leaf in flatten(data)):
            raise ValueError(f"from_tensor_slices cuts only dense tensors, got {tensors!r:.80}")
        return _source(
            "from_tensor_slices",
            {"tensors": data},
            lambda: starts.slices(data),
            lambda: slicing.slice_spec(data),
            slicing.count_slices(data),
        )

    @staticmethod
    def from_generator(
        generator: Callable[..., Iterable[Any]],
        output_types: Any = None,
        output_shapes: Any = None,
        args: Iterable[Any] | None = None,
        output_signature: Any = None,
        name: str | None = None,
    ) -> "Dataset":
        """Call `generator(*args)` for each pass, and cast what it yields to the signature."""
        check.function("generator", generator)
        spec = generating.declared_spec(output_signature, output_types, output_shapes)
        values = None if args is None else sources.snapshot(tuple(args))
        source = generating.GeneratorSource(generator, values or (), spec)
        return _source(
            "from_generator",
            {"generator": generator, "args": values},
            source.elements,
            lambda: spec,
        )

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> "Dataset":
        """Step through a nest of datasets together, until the shortest ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("zip takes its datasets either by position or as datasets=...")
        nest = args[0] if len(args) == 1 else args or datasets
        stages = tuple(_stage_of(leaf, "zip takes a tuple or dict of") for leaf in flatten(nest))
        if not stages:
            raise TypeError("zip needs at least one dataset")
        nest = pack(nest, flatten(nest))  # A copy, in case the caller changes the dict.
        count = counts.zipped(stage.cardinality for stage in stages)
        return Dataset(
            Stage("zip", {}, lambda: starts.zipped(nest), lambda *s: pack(nest, s), stages, count)
        )

    @staticmethod
    def list_files(
        file_pattern: Any,
        shuffle: bool | None = None,
        seed: int | None = None,
        name: str | None = None,
    ) -> "Dataset":
        """List the paths that match glob patterns: shuffled, or sorted if `shuffle=False`."""
        paths = [] if find_placeholders(file_pattern) else sources.matching_files(file_pattern)
        files = _source(
            "list_files",
            {"file_pattern": file_pattern},
            lambda: Cursor(paths or sources.matching_files(file_pattern)),
            lambda: TensorSpec((), string),
            len(paths) or counts.UNKNOWN,
        )
        if shuffle is None or check.flag("shuffle", shuffle):
            return files.shuffle(len(paths) or counts.UNKNOWN, seed)
        return files

    # Running a function on each element

    def map(
        self,
        map_func: Function,
        num_parallel_calls: Integer | None = None,
        deterministic: bool | None = None,
        synchronous: bool | None = None,
        use_unbounded_threadpool: bool = False,
        name: str | None = None,
    ) -> "Dataset":
        """Replace each element by `map_func`'s result. A plain tuple is unpacked into arguments."""
        check.function("map_func", map_func)
        calls = check.tunable("num_parallel_calls", num_parallel_calls)
        function = mapping.giving_element(map_func)
        return self._then(
            "map",
            {"map_func": map_func, "num_parallel_calls": calls},
            lambda source: starts.mapped(source, map_func, calls),
            probe_spec=lambda spec: self._probe(spec, function, map_func),
        )

    def filter(self, predicate: Function, name: str | None = None) -> "Dataset":
        """Keep the elements for which `predicate` is true."""
        check.function("predicate", predicate)
        function = mapping.giving_bool(predicate)
        return self._then(
            "filter",
            {"predicate": predicate},
            lambda source: mapping.filter_elements(iter(source), function),
            counts.UNKNOWN,
        )

    def flat_map(self, map_func: Function, name: str | None = None) -> "Dataset":
        """Make a dataset of each element, and chain them."""
        function = _giving_stage(map_func)
        return self._then(
            "flat_map",
            {"map_func": map_func},
            lambda source: mapping.flat_map(iter(source), function),
            counts.UNKNOWN,
            probe_spec=lambda spec: self._probe_inner(spec, map_func),
        )

    def interleave(
        self,
        map_func: Function,
        cycle_length: Integer | None = None,
        block_length: Integer | None = None,
        num_parallel_calls: Integer | None = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> "Dataset":
        """Make a dataset of each element, and read `cycle_length` of them in turn."""
        function = _giving_stage(map_func)
        cycle = check.tunable("cycle_length", cycle_length)
        block = check.positive("block_length", 1 if block_length is None else block_length)
        calls = check.tunable("num_parallel_calls", num_parallel_calls)
        return self._then(
            "interleave",
            {
                "map_func": map_func,
                "cycle_length": cycle,
                "block_length": block,
                "num_parallel_calls": calls,
            },
            lambda source: starts.interleave(source, function, cycle, int(block), calls),
            counts.UNKNOWN,
            probe_spec=lambda spec: self._probe_inner(spec, map_func),
        )

    # Grouping

    def batch(
        self,
        batch_size: Integer,
        drop_remainder: bool = False,
        num_parallel_calls: Integer | None = None,
        deterministic: bool | None = None,
        name: str | None = None,
    ) -> "Dataset":
        """Stack each `batch_size` elements along a new first axis."""
        size = check.positive("batch_size", batch_size)
        drop = check.flag("drop_remainder", drop_remainder)
        check.tunable("num_parallel_calls", num_parallel_calls)
        rows = size if drop and isinstance(size, int) else None
        return self._then(
            "batch",
            {"batch_size": size, "drop_remainder": drop},
            lambda source: starts.batch(source, int(size), drop),
            counts.batched(self.stage.cardinality, size, drop),
            derive_spec=lambda spec: specs.reshaped(spec, lambda shape: (rows, *shape)),
        )

    def padded_batch(
        self,
        batch_size: Integer,
        padded_shapes: Any = None,
        padding_values: Any = None,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> "Dataset":
        """Batch, after padding each tensor to `padded_shapes` or to the longest in its batch."""
        size = check.positive("batch_size", batch_size)
        drop = check.flag("drop_remainder", drop_remainder)
        rows = size if drop and isinstance(size, int) else None
        return self._then(
            "padded_batch",
            {
                "batch_size": size,
                "padded_shapes": padded_shapes,
                "padding_values": padding_values,
                "drop_remainder": drop,
            },
            lambda source: padding.padded_batch(
                iter(source), int(size), resolve(padded_shapes), resolve(padding_values), drop
            ),
            counts.batched(self.stage.cardinality, size, drop),
            derive_spec=lambda spec: padding.padded_spec(spec, rows, padded_shapes, padding_values),
        )._checked()

    def unbatch(self, name: str | None = None) -> "Dataset":
        """Cut each element along its first axis: the reverse of `batch`."""
        return self._then(
            "unbatch",
            {},
            lambda source: slicing.unbatch(iter(source)),
            counts.unbatched(self.stage.cardinality, specs.leading_size(self.stage.spec)),
            derive_spec=slicing.row_spec,
        )._checked()

    def window(
        self,
        size: Integer,
        shift: Integer | None = None,
        stride: Integer = 1,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> "Dataset":
        """Slide a window over the elements. Each leaf of a window is a small dataset."""
        length = check.positive("size", size)
        move = length if shift is None else check.positive("shift", shift)
        gap = check.positive("stride", stride)
        drop = check.flag("drop_remainder", drop_remainder)

        def start(source: Stage) -> Iterator[Any]:
            groups = windowing.windows(iter(source), int(length), int(move), int(gap), drop)
            return (_window(group, source.spec) for group in groups)

        return self._then(
            "window",
            {"size": length, "shift": move, "stride": gap, "drop_remainder": drop},
            start,
            counts.windowed(self.stage.cardinality, length, move, gap, drop),
            derive_spec=lambda spec: map_structure(specs.DatasetSpec, spec),
        )

    # Order and number

    def shuffle(
        self,
        buffer_size: Integer,
        seed: int | None = None,
        reshuffle_each_iteration: bool | None = True,
        name: str | None = None,
    ) -> "Dataset":
        """Shuffle through a buffer. With a seed, the order is exactly TensorFlow's."""
        size = check.integer(
            "buffer_size", buffer_size, "at least 1", lambda n: n >= 1 or n == counts.UNKNOWN
        )
        again = reshuffle_each_iteration is None or check.flag(
            "reshuffle_each_iteration", reshuffle_each_iteration
        )
        epochs = Epochs(check.seed(seed), again)
        return self._then(
            "shuffle",
            {"buffer_size": size, "seed": epochs.seed, "reshuffle_each_iteration": again},
            lambda source: starts.shuffle(source, int(size), epochs),
        )

    def repeat(self, count: Integer | None = None, name: str | None = None) -> "Dataset":
        """Make `count` passes; with `None` or -1, go on for ever."""
        times = -1 if count is None else check.integer("count", count)
        return self._then(
            "repeat",
            {"count": None if count is None else times},
            lambda source: starts.repeat(source, int(times)),
            counts.repeated(self.stage.cardinality, times),
        )

    def take(self, count: Integer, name: str | None = None) -> "Dataset":
        """Keep the first `count` elements; -1 keeps all."""
        n = check.integer("count", count)
        splits.note_cut(self.stage, "take")
        return self._then(
            "take",
            {"count": n},
            lambda source: starts.take(source, int(n)),
            counts.taken(self.stage.cardinality, n),
        )

    def skip(self, count: Integer, name: str | None = None) -> "Dataset":
        """Leave out the first `count` elements; -1 leaves out all."""
        n = check.integer("count", count)
        splits.note_cut(self.stage, "skip")
        return self._then(
            "skip",
            {"count": n},
            lambda source: starts.skip(source, int(n)),
            counts.skipped(self.stage.cardinality, n),
        )

    def shard(self, num_shards: Integer, index: Integer, name: str | None = None) -> "Dataset":
        """Keep every `num_shards`-th element, starting from position `index`."""
        shards, mine = check.positive("num_shards", num_shards), check.integer("index", index)
        if isinstance(shards, int) and isinstance(mine, int):
            check.shard_index(shards, mine)
        return self._then(
            "shard",
            {"num_shards": shards, "index": mine},
            lambda source: starts.shard(source, int(shards), int(mine)),
            counts.sharded(self.stage.cardinality, shards, mine),
        )

    def concatenate(self, dataset: "Dataset", name: str | None = None) -> "Dataset":
        """Follow this dataset with another of the same structure and types."""
        pair = (self.stage, _stage_of(dataset, "concatenate joins"))
        count = counts.concatenated(pair[0].cardinality, pair[1].cardinality)
        start = functools.partial(starts.concatenate, *pair)
        return Dataset(Stage("concatenate", {}, start, joining.joined_spec, pair, count))._checked()

    def enumerate(self, start: Integer = 0, name: str | None = None) -> "Dataset":
        """Pair each element with its position, counted from `start`."""
        first = check.integer("start", start)
        return self._then(
            "enumerate",
            {"start": first},
            lambda source: starts.enumerated(source, int(first)),
            derive_spec=lambda spec: (TensorSpec((), int64), spec),
        )

    # Speed

    def cache(self, filename: str = "", name: str | None = None) -> "Dataset":
        """Keep the first whole pass in memory, and replay it from then on."""
        if filename:
            raise NotImplementedError(
                f"minidata caches in memory only, not in {filename!r}. Call cache() with no file "
                "name, or write the elements out with md.io.TFRecordWriter."
            )
        length = self.stage.cardinality
        memory = caching.Memory(length if length >= 0 else None)
        return self._then("cache", {}, lambda source: starts.cache(source, memory))

    def prefetch(self, buffer_size: Integer | None, name: str | None = None) -> "Dataset":
        """Have a thread prepare up to `buffer_size` elements before they are asked for."""
        size = check.tunable("buffer_size", buffer_size, least=0)
        return self._then(
            "prefetch", {"buffer_size": size}, lambda source: starts.prefetch(source, size)
        )

    # Using a dataset

    def apply(self, transformation_func: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """Return `transformation_func(self)`, so that a function can stand in a chain."""
        check.function("transformation_func", transformation_func)
        result = transformation_func(self)
        _stage_of(result, "apply's function must return")
        return result

    def reduce(self, initial_state: Any, reduce_func: Function, name: str | None = None) -> Any:
        """Fold the elements into one state, with `reduce_func(state, element)`."""
        check.function("reduce_func", reduce_func)
        return mapping.fold(self, initial_state, reduce_func)

    def __iter__(self) -> Pass:
        return Pass(self.stage)

    def as_numpy_iterator(self) -> Pass:
        """Start a pass. The elements are NumPy values already, so this is `iter(dataset)`."""
        return iter(self)

    def make_one_shot_iterator(self) -> iterators.OneShotIterator:
        """Make an iterator that goes through this dataset once."""
        return iterators.one_shot(self)

    def make_initializable_iterator(
        self, shared_name: str | None = None
    ) -> iterators.InitializableIterator:
        """Make an iterator that starts, and is fed, at each call of its `initializer`."""
        return iterators.InitializableIterator(self)

    # What is known about a dataset

    def cardinality(self) -> np.int64:
        """Count the elements without reading any: -1 if endless, -2 if unknown."""
        return np.int64(min(self.stage.cardinality, np.iinfo(np.int64).max))

    def __len__(self) -> int:
        if self.stage.cardinality == counts.INFINITE:
            raise TypeError("this dataset is endless, so it has no length")
        if self.stage.cardinality == counts.UNKNOWN:
            raise TypeError("this dataset's length is unknown until read. Loop over it and count.")
        return self.stage.cardinality

    def __bool__(self) -> bool:
        return True

    @property
    def element_spec(self) -> Any:
        """The nest of the elements' specs. After `map`, the function is run on a first element."""
        spec = self.stage.read_spec()
        return specs.UNKNOWN_SPEC if spec is None else spec

    @property
    def output_types(self) -> Any:
        """The nest of the elements' types."""
        return specs.types_of(self.element_spec)

    @property
    def output_shapes(self) -> Any:
        """The nest of the elements' shapes."""
        return specs.shapes_of(self.element_spec)

    def __repr__(self) -> str:
        return f"<Dataset {self.stage!r}: {specs.describe(self.stage.spec)}>"

    # Wiring

    def _then(
        self,
        name: str,
        arguments: dict[str, Any],
        start: Callable[[Stage], Iterator[Any]],
        cardinality: int | None = None,
        **spec_rules: Any,
    ) -> "Dataset":
        """Add a stage. Its cardinality and spec are this dataset's unless they are given."""
        source = self.stage
        count = source.cardinality if cardinality is None else cardinality
        return Dataset(
            Stage(
                name,
                arguments,
                lambda: start(source),
                inputs=(source,),
                cardinality=count,
                open_on=start,
                **spec_rules,
            )
        )

    def _checked(self) -> "Dataset":
        """Derive the spec now if that needs no reading, so that a misfit is refused at the call."""
        _ = self.stage.spec
        return self

    def _probe(self, spec: Any, function: Function, map_func: Function) -> Any:
        """Find the spec of what `function`, which wraps the user's `map_func`, returns."""
        try:
            return probing.probe(self.stage, spec, lambda x: mapping.call_with(function, x))
        except (OpError, ValueError, LookupError):
            if find_placeholders([self, map_func]):
                return None  # Ones did not do in place of the feed, as with file names.
            raise

    def _probe_inner(self, spec: Any, map_func: Function) -> Any:
        """Find the spec of the elements in the datasets that `map_func` returns."""
        function = _giving_stage(map_func)
        found = self._probe(spec, lambda *x: Dataset(function(*x)), map_func)
        if found is None or found.element_spec == specs.UNKNOWN_SPEC:
            return None
        return found.element_spec


def _source(
    name: str,
    arguments: dict[str, Any],
    start: Callable[[], Iterator[Any]],
    spec: Callable[[], Any],
    cardinality: int = counts.UNKNOWN,
) -> Dataset:
    return Dataset(Stage(name, arguments, start, spec, cardinality=cardinality))


def _stage_of(value: Any, demand: str) -> Stage:
    if not isinstance(value, Dataset):
        raise TypeError(f"{demand} datasets, got a {type(value).__name__}: {value!r:.80}")
    return value.stage


def _giving_stage(map_func: Function) -> Callable[..., Stage]:
    """Wrap the function of `flat_map` or `interleave` so that anything but a dataset is refused."""
    check.function("map_func", map_func)

    def stage(*arguments: Any) -> Stage:
        check_stopped()
        return _stage_of(map_func(*arguments), "map_func must return")

    return stage


def _window(group: list[Any], spec: Any) -> Any:
    """Turn a list of nests into a nest of datasets."""

    def small(column: list[Any], leaf: Any) -> Dataset:
        return _source(
            "window",
            {"size": len(column)},
            lambda: map(copy_element, Cursor(column)),
            lambda: leaf or specs.spec_of_all(column),
            len(column),
        )

    columns = batching.columns(group)
    leaves = [None] * len(columns) if spec is None else flatten(spec)
    return pack(group[0], map(small, columns, leaves))
