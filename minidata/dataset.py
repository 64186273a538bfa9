"""`Dataset`: each method checks its arguments and names its step, which starts a generator.

Every method takes TensorFlow's `name`, and ignores it. Order is always kept, whatever
`deterministic` says. The methods that no lesson builds are in `more_methods`.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from minidata.elements import specs
from minidata.elements.specs import TensorSpec
from minidata.elements.structure import flatten, pack
from minidata.elements.tensors import int64, string
from minidata.more_methods import MoreMethods
from minidata.ops import caching, generating, joining, mapping, padding, slicing, sources
from minidata.pipeline import arguments as check
from minidata.pipeline import cardinality as counts
from minidata.pipeline import late_binding, seeds, spec_rules, split_warning
from minidata.pipeline.arguments import AUTOTUNE, Integer
from minidata.pipeline.stage import Function, Stage
from minidata.runtime import more_steps, spec_probe, steps
from minidata.runtime.iteration import Pass, Runner
from minidata.tf1 import iterators
from minidata.tf1.placeholder_search import find_placeholders

__all__ = ["AUTOTUNE", "INFINITE_CARDINALITY", "UNKNOWN_CARDINALITY", "Dataset"]

INFINITE_CARDINALITY = counts.INFINITE
UNKNOWN_CARDINALITY = counts.UNKNOWN


class Dataset(MoreMethods):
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
        step = check.integer("step", bounds[2], "other than 0", holds=bool)
        dtype = check.number_type("output_type", output_type)
        arguments = {"start": start, "stop": stop, "step": step}
        count, spec = counts.ranged(start, stop, step), partial(TensorSpec, (), dtype)
        return _source("range", steps.counted, arguments, count, spec, dtype=dtype)

    @staticmethod
    def from_tensors(tensors: Any, name: str | None = None) -> "Dataset":
        """Hold a nest of tensors as one element."""
        data = sources.snapshot(tensors)
        spec = partial(sources.snapshot_spec, data)
        return _source("from_tensors", steps.single, {"tensors": data}, 1, spec)

    @staticmethod
    def from_tensor_slices(tensors: Any, name: str | None = None) -> "Dataset":
        """Cut a nest of tensors along their first axis: each row is one element."""
        data = sources.snapshot(tensors)
        step: Function = steps.sliced
        if sources.is_deferred(data):
            count = counts.UNKNOWN
            spec = spec_rules.known(slicing.row_spec(sources.snapshot_spec(data)))
        elif all(isinstance(leaf, np.ndarray | np.generic | bytes) for leaf in flatten(data)):
            count, spec = slicing.count_slices(data), partial(slicing.slice_spec, data)
        else:
            step, count = slicing.rows, slicing.count_rows(data)
            spec = spec_rules.known(slicing.row_spec(sources.snapshot_spec(data)))
        return _source("from_tensor_slices", step, {"tensors": data}, count, spec)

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
        return _source(
            "from_generator",
            generating.generated,
            {"generator": generator, "args": values},
            counts.UNKNOWN,
            spec_rules.known(spec),
            spec=spec,
            last=generating.LastIterator(),
        )

    @staticmethod
    def zip(*args: Any, datasets: Any = None, name: str | None = None) -> "Dataset":
        """Step through a nest of datasets together, until the shortest ends."""
        if bool(args) == (datasets is not None):
            raise TypeError("zip takes its datasets either by position or as datasets=...")
        nest = args[0] if len(args) == 1 else args or datasets
        stages = tuple(
            check.dataset(leaf, "zip takes a tuple or dict of") for leaf in flatten(nest)
        )
        if not stages:
            raise TypeError("zip needs at least one dataset")
        nest = pack(nest, [None] * len(stages))  # A copy, in case the caller changes the dict.
        count = counts.zipped(stage.cardinality for stage in stages)
        spec = partial(spec_rules.zipped, nest)
        return Dataset(Stage("zip", steps.zipped, {}, stages, count, spec, {"nest": nest}))

    @staticmethod
    def list_files(
        file_pattern: Any,
        shuffle: bool | None = None,
        seed: int | None = None,
        name: str | None = None,
    ) -> "Dataset":
        """List the paths that match glob patterns: shuffled, or sorted if `shuffle=False`."""
        paths = [] if find_placeholders(file_pattern) else sources.matching_files(file_pattern)
        count, spec = len(paths) or counts.UNKNOWN, partial(TensorSpec, (), string)
        arguments = {"file_pattern": file_pattern}
        files = _source("list_files", steps.listed, arguments, count, spec, paths=paths)
        if shuffle is None or check.flag("shuffle", shuffle):
            return files.shuffle(count, seed)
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
        arguments = {"map_func": map_func, "num_parallel_calls": calls}
        return self._then("map", steps.mapped, arguments, derive_spec=None)

    def filter(self, predicate: Function, name: str | None = None) -> "Dataset":
        """Keep the elements for which `predicate` is true."""
        check.function("predicate", predicate)
        return self._then("filter", steps.filtered, {"predicate": predicate}, counts.UNKNOWN)

    def flat_map(self, map_func: Function, name: str | None = None) -> "Dataset":
        """Make a dataset of each element, and chain them."""
        check.function("map_func", map_func)
        arguments = {"map_func": map_func}
        return self._then(
            "flat_map", steps.flat_mapped, arguments, counts.UNKNOWN, derive_spec=None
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
        check.function("map_func", map_func)
        block = 1 if block_length is None else block_length
        arguments = {
            "map_func": map_func,
            "cycle_length": check.tunable("cycle_length", cycle_length),
            "block_length": check.positive("block_length", block),
            "num_parallel_calls": check.tunable("num_parallel_calls", num_parallel_calls),
        }
        return self._then(
            "interleave",
            steps.interleaved,
            arguments,
            counts.UNKNOWN,
            derive_spec=None,
            has_threads=num_parallel_calls is not None,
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
            steps.batched,
            {"batch_size": size, "drop_remainder": drop},
            counts.batched(self.stage.cardinality, size, drop),
            derive_spec=partial(spec_rules.batched, rows),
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
            steps.padded,
            {
                "batch_size": size,
                "padded_shapes": padded_shapes,
                "padding_values": padding_values,
                "drop_remainder": drop,
            },
            counts.batched(self.stage.cardinality, size, drop),
            derive_spec=partial(padding.padded_spec, rows, padded_shapes, padding_values),
        )._checked()

    def unbatch(self, name: str | None = None) -> "Dataset":
        """Cut each element along its first axis: the reverse of `batch`."""
        count = counts.unbatched(self.stage.cardinality, specs.leading_size(self.stage.spec))
        rows = self._then("unbatch", steps.unbatched, {}, count, derive_spec=slicing.row_spec)
        return rows._checked()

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
        return self._then(
            "window",
            steps.windowed,
            {"size": length, "shift": move, "stride": gap, "drop_remainder": drop},
            counts.windowed(self.stage.cardinality, length, move, gap, drop),
            derive_spec=spec_rules.windowed,
            extras={"as_dataset": Dataset},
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
        size = check.positive("buffer_size", buffer_size, also=counts.UNKNOWN)
        again = reshuffle_each_iteration is None or check.flag(
            "reshuffle_each_iteration", reshuffle_each_iteration
        )
        seed = seeds.chosen_seed(check.seed(seed))
        arguments = {"buffer_size": size, "seed": seed, "reshuffle_each_iteration": again}
        return self._then(
            "shuffle", steps.shuffled, arguments, extras={"epochs": seeds.Epochs(seed)}
        )

    def repeat(self, count: Integer | None = None, name: str | None = None) -> "Dataset":
        """Make `count` passes; with `None` or -1, go on for ever."""
        times = None if count is None else check.integer("count", count)
        length = counts.repeated(self.stage.cardinality, -1 if times is None else times)
        return self._then("repeat", steps.repeated, {"count": times}, length)

    def take(self, count: Integer, name: str | None = None) -> "Dataset":
        """Keep the first `count` elements; -1 keeps all."""
        n = check.integer("count", count)
        split_warning.note_cut(self.stage, "take")
        length = counts.taken(self.stage.cardinality, n)
        return self._then("take", steps.taken, {"count": n}, length)

    def skip(self, count: Integer, name: str | None = None) -> "Dataset":
        """Leave out the first `count` elements; -1 leaves out all."""
        n = check.integer("count", count)
        split_warning.note_cut(self.stage, "skip")
        length = counts.skipped(self.stage.cardinality, n)
        return self._then("skip", steps.skipped, {"count": n}, length)

    def shard(self, num_shards: Integer, index: Integer, name: str | None = None) -> "Dataset":
        """Keep every `num_shards`-th element, starting from position `index`."""
        shards, mine = check.positive("num_shards", num_shards), check.integer("index", index)
        if isinstance(shards, int) and isinstance(mine, int):
            check.shard_index(shards, mine)
        length = counts.sharded(self.stage.cardinality, shards, mine)
        return self._then("shard", steps.sharded, {"num_shards": shards, "index": mine}, length)

    def concatenate(self, dataset: "Dataset", name: str | None = None) -> "Dataset":
        """Follow this dataset with another of the same structure and types."""
        pair = (self.stage, check.dataset(dataset, "concatenate joins"))
        count = counts.concatenated(pair[0].cardinality, pair[1].cardinality)
        stage = Stage("concatenate", steps.concatenated, {}, pair, count, joining.joined_spec)
        return Dataset(stage)._checked()

    def enumerate(self, start: Integer = 0, name: str | None = None) -> "Dataset":
        """Pair each element with its position, counted from `start`."""
        arguments = {"start": check.integer("start", start)}
        return self._then(
            "enumerate", steps.enumerated, arguments, derive_spec=spec_rules.enumerated
        )

    # Speed

    def cache(self, filename: Any = "", name: str | None = None) -> "Dataset":
        """Keep the first whole pass, and replay it from then on: in memory, or `filename.cache`."""
        if filename not in ("", b"", None):
            return self._then("cache", more_steps.cached_in_file, {"filename": filename})
        length = self.stage.cardinality
        memory = caching.Memory(length if length >= 0 else None)
        return self._then("cache", steps.cached, {}, extras={"memory": memory})

    def prefetch(self, buffer_size: Integer | None, name: str | None = None) -> "Dataset":
        """Have a thread prepare up to `buffer_size` elements before they are asked for."""
        size = check.tunable("buffer_size", buffer_size, least=0)
        return self._then("prefetch", steps.prefetched, {"buffer_size": size}, has_threads=True)

    # Using a dataset

    def apply(self, transformation_func: Callable[["Dataset"], "Dataset"]) -> "Dataset":
        """Return `transformation_func(self)`, so that a function can stand in a chain."""
        check.function("transformation_func", transformation_func)
        result = transformation_func(self)
        check.dataset(result, "apply's function must return")
        return result

    def reduce(self, initial_state: Any, reduce_func: Function, name: str | None = None) -> Any:
        """Fold the elements into one state, with `reduce_func(state, element)`."""
        check.function("reduce_func", reduce_func)
        return mapping.fold(self, initial_state, reduce_func)

    def __iter__(self) -> Pass:
        late_binding.warn(self.stage)
        return Pass(Runner(self.stage))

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
        return spec_probe.element_spec(self.stage)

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

    @classmethod
    def _of(cls, stage: Stage) -> "Dataset":
        return Dataset(stage)._checked()

    def _then(
        self,
        name: str,
        step: Function,
        arguments: dict[str, Any],
        count: int | None = None,
        **more: Any,
    ) -> "Dataset":
        """Add a stage. Its cardinality and spec are this dataset's unless they are given."""
        count = self.stage.cardinality if count is None else count
        stage = Stage(name, step, arguments, (self.stage,), count, **more)
        late_binding.note(stage)
        return Dataset(stage)

    def _checked(self) -> "Dataset":
        """Derive the spec now if that needs no reading, so that a misfit is refused at the call."""
        _ = self.stage.spec
        return self


def _source(
    name: str, step: Function, arguments: dict[str, Any], count: int, rule: Function, **extras: Any
) -> Dataset:
    return Dataset(Stage(name, step, arguments, (), count, rule, extras))
