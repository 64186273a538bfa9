"""The methods of `Dataset` that no lesson builds. As there, each checks, and names its step."""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, Self

from minidata import left_out
from minidata.elements.specs import TensorSpec
from minidata.elements.tensors import int64
from minidata.errors import InvalidArgumentError
from minidata.ops import joining, mixing, padding, sources
from minidata.pipeline import arguments as check
from minidata.pipeline import cardinality as counts
from minidata.pipeline import seeds, spec_rules
from minidata.pipeline.arguments import Integer
from minidata.pipeline.options import Options
from minidata.pipeline.stage import Function, Stage
from minidata.runtime import more_steps, tolerance


class MoreMethods:
    """A part of `Dataset`, which is what `Self` stands for here."""

    if TYPE_CHECKING:  # What these methods use of the rest.
        stage: Stage

        def _then(self, *args: Any, **kwargs: Any) -> Self: ...
        def _checked(self) -> Self: ...
        def batch(self, *args: Any, **kwargs: Any) -> Self: ...
        def flat_map(self, *args: Any, **kwargs: Any) -> Self: ...
        def map(self, *args: Any, **kwargs: Any) -> Self: ...
        def unbatch(self) -> Self: ...
        @classmethod
        def _of(cls, stage: Stage) -> Self: ...
        def __iter__(self) -> Any: ...
        @property
        def output_shapes(self) -> Any: ...

    # Sources

    @classmethod
    def counter(
        cls, start: Integer = 0, step: Integer = 1, dtype: Any = int64, name: str | None = None
    ) -> Self:
        """Count for ever."""
        arguments = {"start": check.integer("start", start), "step": check.integer("step", step)}
        dtype = check.number_type("dtype", dtype)
        spec = partial(TensorSpec, (), dtype)
        count, extras = counts.INFINITE, {"dtype": dtype}
        return cls._of(Stage("counter", more_steps.counted_on, arguments, (), count, spec, extras))

    @classmethod
    def random(
        cls,
        seed: int | None = None,
        rerandomize_each_iteration: bool | None = None,
        name: str | None = None,
    ) -> Self:
        """Give random numbers from 0 to 2**32 - 1 for ever: by default, the same on each pass."""
        arguments, extras = _seeded(seed, rerandomize_each_iteration)
        spec = partial(TensorSpec, (), int64)
        count = counts.INFINITE
        return cls._of(Stage("random", more_steps.random_words, arguments, (), count, spec, extras))

    @classmethod
    def load(
        cls, path: Any, element_spec: Any = None, compression: Any = None, reader_func: Any = None
    ) -> Self:
        """Read what `save` wrote. That knows its own spec and compression, and is one file."""
        return cls._of(more_steps.loading(path, element_spec))

    # A function on each element

    def scan(self, initial_state: Any, scan_func: Function, name: str | None = None) -> Self:
        """Map with a state: `scan_func(state, element)` returns the new state and the result."""
        check.function("scan_func", scan_func)
        state = tuple(initial_state) if isinstance(initial_state, list) else initial_state
        arguments = {"initial_state": sources.snapshot(state), "scan_func": scan_func}
        return self._then("scan", more_steps.scanned, arguments, derive_spec=None)

    def take_while(self, predicate: Function, name: str | None = None) -> Self:
        """End before the first element for which `predicate` is false."""
        check.function("predicate", predicate)
        arguments = {"predicate": predicate}
        return self._then("take_while", more_steps.taken_while, arguments, counts.UNKNOWN)

    def unique(self, name: str | None = None) -> Self:
        """Keep the first of equal elements. All that differ are held in memory."""
        return self._then("unique", more_steps.without_repeats, {}, counts.UNKNOWN)

    def ignore_errors(self, log_warning: bool = False, name: str | None = None) -> Self:
        """Leave out each element that fails, and the rest of a file that cannot be read."""
        return self._of(
            tolerance.without_errors(self.stage, check.flag("log_warning", log_warning))
        )

    # Grouping

    def rebatch(
        self, batch_size: Integer, drop_remainder: bool = False, name: str | None = None
    ) -> Self:
        """Cut and join batches into batches of another size."""
        return self.unbatch().batch(batch_size, drop_remainder)

    def bucket_by_sequence_length(
        self,
        element_length_func: Function,
        bucket_boundaries: Iterable[int],
        bucket_batch_sizes: Iterable[int],
        padded_shapes: Any = None,
        padding_values: Any = None,
        pad_to_bucket_boundary: bool = False,
        no_padding: bool = False,
        drop_remainder: bool = False,
        name: str | None = None,
    ) -> Self:
        """Pad and batch elements of like length together. A boundary begins the next bucket."""
        check.function("element_length_func", element_length_func)
        boundaries, sizes = check.buckets(bucket_boundaries, bucket_batch_sizes)
        if pad_to_bucket_boundary and padded_shapes is None:
            padded_shapes = self.output_shapes
        arguments = {
            "element_length_func": element_length_func,
            "bucket_boundaries": boundaries,
            "bucket_batch_sizes": sizes,
            "padded_shapes": padded_shapes,
            "padding_values": padding_values,
            "pad_to_bucket_boundary": check.flag("pad_to_bucket_boundary", pad_to_bucket_boundary),
            "no_padding": check.flag("no_padding", no_padding),
            "drop_remainder": check.flag("drop_remainder", drop_remainder),
        }
        padded = partial(padding.padded_spec, None, padded_shapes, padding_values)
        rule = partial(spec_rules.batched, None) if no_padding else padded
        return self._then(
            "bucket_by_sequence_length",
            more_steps.bucketed,
            arguments,
            counts.UNKNOWN,
            derive_spec=rule,
        )._checked()

    def group_by_window(
        self,
        key_func: Function,
        reduce_func: Function,
        window_size: Integer | None = None,
        window_size_func: Function | None = None,
        name: str | None = None,
    ) -> Self:
        """Gather elements by a whole-number key, and chain each `reduce_func(key, window)`."""
        if (window_size is None) == (window_size_func is None):
            raise ValueError("group_by_window takes either window_size or window_size_func")
        check.function("key_func", key_func)
        check.function("reduce_func", reduce_func)
        if window_size_func is not None:
            check.function("window_size_func", window_size_func)
        size = None if window_size is None else check.positive("window_size", window_size)
        return self._then(
            "group_by_window",
            more_steps.grouped,
            {"key_func": key_func, "window_size": size, "window_size_func": window_size_func},
            counts.UNKNOWN,
            derive_spec=spec_rules.grouped,
            extras={"as_dataset": self._of},
        ).flat_map(reduce_func)

    # Mixing

    @classmethod
    def choose_from_datasets(
        cls, datasets: Any, choice_dataset: Any, stop_on_empty_dataset: bool = True
    ) -> Self:
        """Take each element from the dataset whose number comes next in `choice_dataset`."""
        name = "choose_from_datasets"
        inputs = *check.datasets(datasets, name), check.dataset(choice_dataset, "choices come in")
        stop = {"stop_on_empty_dataset": check.flag("stop_on_empty_dataset", stop_on_empty_dataset)}
        stage = Stage(name, more_steps.chosen, stop, inputs, derive_spec=joining.chosen_spec)
        return cls._of(stage)

    @classmethod
    def sample_from_datasets(
        cls,
        datasets: Any,
        weights: Any = None,
        seed: int | None = None,
        stop_on_empty_dataset: bool = False,
        rerandomize_each_iteration: bool | None = None,
    ) -> Self:
        """Take each element from a random dataset. `weights` is a vector, or a dataset of them."""
        name = "sample_from_datasets"
        inputs = check.datasets(datasets, name)
        stop = check.flag("stop_on_empty_dataset", stop_on_empty_dataset)
        rule, count, shares = joining.chosen_spec, counts.UNKNOWN, None
        if isinstance(weights, MoreMethods):
            inputs += (weights.stage,)
        else:
            given = [1] * len(inputs) if weights is None else weights
            shares = check.weights("weights", given, len(inputs))
            inputs, shares = tuple(compress(inputs, shares)), list(filter(None, shares))
            rule, count = joining.joined_spec, counts.mixed([s.cardinality for s in inputs], stop)
        seeded, extras = _seeded(seed, rerandomize_each_iteration)
        arguments = {"weights": shares, "stop_on_empty_dataset": stop, **seeded}
        stage = Stage(name, more_steps.sampled, arguments, inputs, count, rule, extras)
        return cls._of(stage)

    def rejection_resample(
        self,
        class_func: Function,
        target_dist: Any,
        initial_dist: Any = None,
        seed: int | None = None,
        name: str | None = None,
    ) -> Self:
        """Give `(class, element)` pairs, with the classes in about the shares of `target_dist`."""
        check.function("class_func", class_func)
        target = check.weights("target_dist", target_dist)
        if initial_dist is not None:
            initial_dist = check.weights("initial_dist", initial_dist, len(target))
        seed = seeds.chosen_seed(check.seed(seed))
        return self.map(partial(mixing.with_class, class_func, len(target)))._then(
            "rejection_resample",
            more_steps.resampled,
            {"target_dist": target, "initial_dist": initial_dist, "seed": seed},
            counts.UNKNOWN,
            extras={"epochs": seeds.Epochs(seed)},
        )

    # Other

    def with_options(self, options: Options, name: str | None = None) -> Self:
        """Attach TensorFlow's options, which change nothing here."""
        extras = {"options": Options().merge(options)}
        return self._then("with_options", more_steps.unchanged, {}, extras=extras)

    def options(self) -> Options:
        """Return all the options that were attached to this pipeline."""
        found = [s.extras["options"] for s in self.stage.walk() if s.name == "with_options"]
        return reduce(Options.merge, found, Options())

    def get_single_element(self, name: str | None = None) -> Any:
        """Return the element of a dataset that has exactly one."""
        if len(found := list(islice(self, 2))) != 1:
            raise InvalidArgumentError(
                f"the dataset has {'more than one' if found else 'no'} element"
            )
        return found[0]

    def save(self, path: Any, compression: str | None = None, shard_func: Any = None) -> None:
        """Write one pass into the folder `path`, for `Dataset.load`. It is never sharded."""
        more_steps.save(self, path, compression)

    fingerprint = left_out.Method()
    ragged_batch = left_out.Method()
    snapshot = left_out.Method()
    sparse_batch = left_out.Method()


def _seeded(seed: int | None, rerandomize: bool | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the arguments and the extras of a stage that draws random numbers."""
    again = rerandomize is not None and check.flag("rerandomize_each_iteration", rerandomize)
    seed = seeds.chosen_seed(check.seed(seed))
    return {"seed": seed, "rerandomize_each_iteration": again}, {"epochs": seeds.Epochs(seed)}
