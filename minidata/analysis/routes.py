"""Finding one's way along a pipeline's stages, without starting any."""

from collections import Counter
from collections.abc import Callable, Iterator

from minidata.pipeline.cardinality import UNKNOWN
from minidata.pipeline.split_warning import is_split
from minidata.pipeline.stage import Stage

Route = list[Stage]  # Stages that follow one another, in the order in which elements pass them.

BATCHES = {"batch", "padded_batch"}
JOINS = {"zip", "concatenate", "sample_from_datasets", "choose_from_datasets"}
CUTS = {"take", "skip", "take_while"}
FILTERS = {"filter", "ignore_errors", "rejection_resample"}
# What these give depends on all that came before, so no stage is moved across one.
WALLS = {"scan", "unique", "group_by_window", "bucket_by_sequence_length", "assert_cardinality"}
OPENERS = {"flat_map", "interleave", "unbatch"}
ONE_FOR_ONE = {"map", "prefetch", "cache", "enumerate", "shuffle", "with_options"}
# After one of these an element is still one element: it is neither grouped nor opened up.
SAME_GRAIN = ONE_FOR_ONE | CUTS | JOINS | FILTERS | {"shard", "repeat"}


def routes(last: Stage, through: Callable[[Stage], bool] = lambda _: True) -> Iterator[Route]:
    """Yield a route to `last` from each stage upstream, passing only where `through` allows.

    >>> from minidata.dataset import Dataset
    >>> last = Dataset.range(9).skip(1).batch(2).take(3).stage
    >>> [[stage.name for stage in route] for route in routes(last, lambda s: s.name == "batch")]
    [['batch', 'take'], ['skip', 'batch', 'take']]
    """
    pending, seen = [[last]], set()
    for route in pending:
        for source in route[0].inputs:
            if source not in seen:
                seen.add(source)
                yield [source, *route]
                if through(source):
                    pending.append([source, *route])


def later(first: Stage, last: Stage, through: Callable[[Stage], bool] = lambda _: True) -> Route:
    """List the stages that `first` feeds on the way to `last`, as far as `through` allows."""
    feeding, found = {first}, []
    for stage in last.walk():
        if feeding.intersection(stage.inputs):
            found.append(stage)
            if through(stage):
                feeding.add(stage)
    return found


def chains(last: Stage) -> list[Route]:
    """Cut a pipeline at its sources, joins and forks, into routes that have none."""
    readers = Counter(source for stage in last.walk() for source in stage.inputs)
    by_end: dict[Stage, Route] = {}
    for stage in last.walk():
        if len(stage.inputs) == 1 and stage.name not in JOINS:
            [source] = stage.inputs
            by_end[stage] = by_end.pop(source, []) if readers[source] == 1 else []
            by_end[stage].append(stage)
    return list(by_end.values())


def was_split(shuffle: Stage) -> bool:
    """Tell whether a `take` and a `skip` were cut from a shuffle, or from what it is a copy of."""
    return is_split(shuffle) or shuffle.extras.get("was_split", False)


def names(stages: Route) -> set[str]:
    return {stage.name for stage in stages}


def same_grain(stage: Stage) -> bool:
    return stage.name in SAME_GRAIN


def epoch_length(stage: Stage) -> int:
    """Return how many elements a stage gives before they come again; negative if unknown."""
    while stage.name in ONE_FOR_ONE | {"repeat"}:
        stage = stage.inputs[0]
    return stage.cardinality


def buffer_of(shuffle: Stage) -> int | None:
    """Return how many elements a shuffle really holds, or `None` if that cannot be told."""
    size, n = shuffle.arguments["buffer_size"], shuffle.inputs[0].cardinality
    if not isinstance(size, int):
        return None
    if size == UNKNOWN:
        return n if n >= 0 else None
    return min(size, n) if n >= 0 else size


def shuffles(stage: Stage) -> bool:
    """Tell whether this is a shuffle that can move anything."""
    return stage.name == "shuffle" and buffer_of(stage) not in (0, 1)


def reshuffles(stage: Stage) -> bool:
    """Tell whether this is a shuffle that deals a new order on every pass."""
    return shuffles(stage) and stage.arguments["reshuffle_each_iteration"]


def repeats(stage: Stage) -> bool:
    """Tell whether this is a repeat that is known to make several passes."""
    count = stage.arguments.get("count")
    return stage.name == "repeat" and (
        count is None or (isinstance(count, int) and count not in (0, 1))
    )


def is_built_in(stage: Stage) -> bool:
    """Tell whether this is the shuffle that `list_files` adds by itself, or just like it."""
    return (
        stage.name == "shuffle"
        and stage.inputs[0].name == "list_files"
        and stage.arguments["buffer_size"] == stage.inputs[0].cardinality
        and stage.arguments["reshuffle_each_iteration"]
    )
