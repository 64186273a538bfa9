"""Whether the branches of a `zip` stay in step, and how to make them."""

from collections.abc import Iterator
from itertools import takewhile

from minidata.analysis.code_text import as_written, call, chain
from minidata.analysis.findings import Finding, fitted, with_seed
from minidata.analysis.routes import BATCHES, Route, buffer_of, epoch_length, names, shuffles
from minidata.elements.structure import outline, pack
from minidata.pipeline.stage import Stage

SHAREABLE = BATCHES | {"repeat", "prefetch", "take", "skip", "shard", "shuffle"}


def zip_out_of_step(join: Stage) -> Iterator[Finding]:
    branches = [_branch(stage) for stage in join.inputs]
    mixed = [route for route in branches if any(map(shuffles, route))]
    if not mixed or _holds_whole_examples(join):
        return
    paired = [route for route in branches if _are_paired(route, mixed[0])]
    paired_shuffles = [stage for route in paired for stage in route if shuffles(stage)]
    moving = [stage for stage in paired_shuffles if stage.arguments["reshuffle_each_iteration"]]
    # One shuffle that is read by two branches deals each of them an epoch of its own.
    if len(set(moving)) == len(moving) and len(set(map(_shuffle_key, paired))) == 1:
        return

    labels = [f"branch{number}" for number in range(1, len(branches) + 1)]
    tails = [_from_first_shuffle(route) for route in branches]
    sources = [t[0].inputs[0] if t else route[-1] for t, route in zip(tails, branches, strict=True)]
    written = [as_written(x, t) if t else x for x, t in zip(labels, tails, strict=True)]
    shuffle = fitted(paired_shuffles[0], epoch_length(paired_shuffles[0]))
    kept = [[stage for stage in tail if stage.name != "shuffle"] for tail in tails]
    own = [list(takewhile(lambda stage: stage.name == "map", stages)) for stages in kept]
    shared = [stages[len(maps) :] for stages, maps in zip(kept, own, strict=True)]
    if len({tuple(map(call, s)) for s in shared}) == 1 and names(shared[0]) <= SHAREABLE:
        joined = _zipped(join, list(map(chain, labels, sources, own)))
        mended = chain(joined, join, [shuffle, *shared[0]])
    else:  # What follows the shuffles differs, so it has to stay in the branches.
        same = with_seed(shuffle)
        mended = _zipped(join, list(map(chain, labels, sources, [[same, *k] for k in kept])))
    problem = (
        "zip joins branches that are shuffled separately, so elements that belong together, such "
        "as an image and its label, are separated."
    )
    inputs = dict(zip(labels, sources, strict=True))
    yield Finding("zip out of step", join, problem, _zipped(join, written), mended, inputs)


def _branch(stage: Stage) -> Route:
    """Return the route to a stage from its source, or from the last join before it."""
    route = [stage]
    while len(route[-1].inputs) == 1 and route[-1].name != "zip":
        route.append(route[-1].inputs[0])
    return route[::-1]


def _from_first_shuffle(route: Route) -> Route:
    return route[next((i for i, stage in enumerate(route) if shuffles(stage)), len(route)) :]


def _holds_whole_examples(join: Stage) -> bool:
    """Tell whether all branches give the same kind of nest, as when examples are blended."""
    first, *others = (stage.spec for stage in join.inputs)
    return isinstance(first, tuple | dict) and all(spec == first for spec in others)


def _are_paired(route: Route, mixed: Route) -> bool:
    """Tell whether a branch seems to hold one element for each of a shuffled branch's."""
    n = epoch_length(_from_first_shuffle(mixed)[0])
    if tail := _from_first_shuffle(route):
        m = epoch_length(tail[0])
        return m == n or min(m, n) < 0 or route[0].cardinality == mixed[0].cardinality
    is_counter = names(route) <= {"range", "repeat"}
    return not is_counter and epoch_length(route[-1]) == epoch_length(mixed[-1])


def _shuffle_key(route: Route) -> tuple[object, ...]:
    """Return something that is equal for two branches if their shuffles move elements alike."""
    return tuple(
        (
            stage if stage.arguments["seed"] is None else stage.arguments["seed"],
            stage.arguments["reshuffle_each_iteration"],
            buffer_of(stage) or stage.arguments["buffer_size"],
        )
        for stage in route
        if shuffles(stage)
    )


def _zipped(join: Stage, branches: list[str]) -> str:
    """Write a zip of these branches, in the user's nest."""
    return f"md.Dataset.zip({outline(pack(join.extras['nest'], branches), str)})"
