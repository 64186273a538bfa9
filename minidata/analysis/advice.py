"""The faults of order that can be seen in a pipeline's stages alone.

Each rule takes one stage, and the pipeline's last so that it can tell what follows. A rule is
silent where the same stages have a common, sound use, and where a needed size is unknown.
"""

import math
from collections.abc import Callable, Iterator

from minidata.analysis.code_text import draft
from minidata.analysis.findings import (
    SOME_BUFFER,
    Fault,
    fitted,
    is_too_small,
    new_shuffle,
    with_seed,
)
from minidata.analysis.law import expected_score
from minidata.analysis.routes import (
    BATCHES,
    CUTS,
    FILTERS,
    JOINS,
    OPENERS,
    WALLS,
    Route,
    epoch_length,
    is_built_in,
    later,
    names,
    repeats,
    reshuffles,
    routes,
    same_grain,
    shuffles,
    was_split,
)
from minidata.pipeline.cardinality import INFINITE
from minidata.pipeline.stage import Stage

CACHE, REPEAT, SPLIT = "cache after shuffle", "repeat before shuffle", "leaking split"
WORK = FILTERS | {"map", "flat_map", "interleave"}  # What a cache is there to save.
# A shuffle that is moved ahead of one of these changes which elements are kept, or paired.
SELECTORS = CUTS | JOINS | FILTERS | {"cache", "shard"}
BARRIERS = JOINS | CUTS | OPENERS | WALLS  # Neither a cache nor a shard is moved ahead of these.


def faults_in(last: Stage) -> list[Fault]:
    """Apply every rule to each stage of a pipeline, from the sources on."""
    return [
        fault
        for stage in last.walk()
        for rule in RULES.get(stage.name, ())
        for fault in rule(stage, last)
    ]


def batch_before_shuffle(shuffle: Stage, last: Stage) -> Iterator[Fault]:
    for route in _frozen_batches(shuffle, last)[:1]:
        batch, size = route[0], route[0].arguments["batch_size"]
        problem = (
            f"{batch.name} comes before shuffle, so only whole batches move: the same elements "
            "share a batch in every epoch."
        )
        if not names(route) & SELECTORS:
            yield Fault("batch before shuffle", shuffle, problem, *_shuffle_first(route))
        elif "enumerate" not in names(route):  # A batch's number cannot be unbatched.
            scale = size if isinstance(size, int) else 1
            mixed = fitted(shuffle, epoch_length(shuffle) * scale, scale)
            mended = [draft("unbatch"), mixed, batch]
            yield Fault("batch before shuffle", shuffle, problem, [shuffle], mended)


def repeat_before_shuffle(shuffle: Stage, last: Stage) -> Iterator[Fault]:
    # Behind a join, a repeat gives one branch more weight, or makes it last as long as another.
    found = routes(shuffle, lambda s: s.name not in JOINS | WALLS and not shuffles(s))
    loops = [route for route in found if repeats(route[0]) and epoch_length(route[0]) not in (0, 1)]
    if not loops or not shuffles(shuffle):
        return
    route = loops[-1]
    batches = [r for r in _frozen_batches(shuffle, last) if not names(r) & SELECTORS]
    if batches or names(route) & (BATCHES | CUTS | {"enumerate", "shard", "window"}):
        route, mended = _shuffle_first(max([route, *batches], key=len))
    else:
        inside = [stage for stage in route[:-1] if stage.name != "repeat"]
        outside = [stage for stage in route if stage.name == "repeat"]
        mended = [*inside, fitted(shuffle, epoch_length(shuffle)), *outside]
    problem = (
        "repeat comes before shuffle, so the epochs blend: an element can come twice before "
        "another has come once."
    )
    yield Fault(REPEAT, shuffle, problem, route, mended)


def small_buffer(shuffle: Stage, last: Stage) -> Iterator[Fault]:
    size, n = shuffle.arguments["buffer_size"], epoch_length(shuffle)
    if not is_too_small(size, n) or _frozen_batches(shuffle, last):
        return
    others = [*shuffle.walk(), *later(shuffle, last, same_grain)]
    if any(map(_mixes_well, others)):
        return
    score = expected_score(n, size)
    digits = max(2, 1 - math.floor(math.log10(score))) if score else 0
    problem = (
        f"A buffer of {size:,} is too small for {n:,} elements: the predicted shuffle score is "
        f"{score:.{digits}f}, where 0 is no shuffle and 1 a full one. That does harm unless the "
        "data is stored in random order. If it does not all fit in memory, store it so."
    )
    yield Fault("small buffer", shuffle, problem, [shuffle], [fitted(shuffle, n)])


def leaking_split(cut: Stage, last: Stage) -> Iterator[Fault]:
    if cut.arguments["count"] in (0, -1):
        return
    # A cut after a repeat counts steps. A cut after a cut is mended with the first.
    found = routes(cut, lambda s: s.name not in CUTS | {"cache"} and not repeats(s))
    leaks = [r for r in found if reshuffles(r[0]) and (cut.name == "skip" or was_split(r[0]))]
    problem = (
        f"{cut.name} cuts a dataset that is shuffled anew on every pass, so it keeps other "
        "elements each time, and a take/skip split leaks test data into training. Cut both "
        "parts from one fixed order, and shuffle the training part afterwards."
    )
    joined = any(names(route) & JOINS for route in leaks)
    for route in [route[:1] for route in leaks] if joined else leaks[-1:]:
        mended = [with_seed(stage, reshuffle_each_iteration=False) for stage in route]
        yield Fault(SPLIT, cut, problem, route, mended)


def cache_after_shuffle(cache: Stage, last: Stage) -> Iterator[Fault]:
    if any(endless_cache(cache, last)) or any(map(reshuffles, later(cache, last))):
        return
    if names(later(cache, last, lambda s: same_grain(s) and not repeats(s))) & CUTS:
        return  # It holds the order still for a split.
    # A cache after a cut holds a random sample still, on purpose.
    found = routes(cache, lambda s: s.name not in CUTS | {"cache"})
    frozen = [route for route in found if reshuffles(route[0]) and not is_built_in(route[0])]
    if not frozen:
        return
    problem = "cache comes after shuffle, so it keeps the first epoch's order and replays it."
    if names(frozen[-1]) & (JOINS | OPENERS | WALLS | {"window", "shard"}):
        n = cache.cardinality
        lines = [cache], [cache, new_shuffle(n if n > 0 else SOME_BUFFER)]
    else:
        lines = frozen[-1], _cache_first(frozen[-1])
    yield Fault(CACHE, cache, problem, *lines)


def endless_cache(cache: Stage, last: Stage) -> Iterator[Fault]:
    def stays_endless(stage: Stage) -> bool:
        return stage.cardinality == INFINITE or stage.name not in {"take", "zip"}

    found = list(routes(cache, lambda s: s.name != "cache" and stays_endless(s)))
    loops = [r for r in found if r[0].name == "repeat" and r[0].cardinality == INFINITE]
    if not loops:
        return
    problem = (
        "cache comes after an endless repeat, so its first pass never ends: it fills the memory "
        "and never replays anything."
    )
    if names(loops[-1]) & (JOINS | WALLS):
        yield Fault("endless cache", cache, problem, [cache], [])
        return
    mixed = [r for r in found if reshuffles(r[0]) and not names(r) & BARRIERS]
    route = max([loops[-1], *mixed], key=len)
    yield Fault("endless cache", cache, problem, route, _cache_first(route))


def shard_after_shuffle(shard: Stage, last: Stage) -> Iterator[Fault]:
    found = [r for r in routes(shard) if shuffles(r[0]) and r[0].arguments["seed"] is None]
    if not found or shard.arguments["num_shards"] == 1:
        return
    problem = (
        "shard comes after a shuffle with no seed, so each worker cuts its share from another "
        "order: some elements go to several workers, and some to none."
    )
    kind = "shard after shuffle"
    if not any(names(r[:-1]) & (BARRIERS | {"window", "enumerate"}) for r in found):
        yield Fault(kind, shard, problem, found[-1], [shard, *found[-1][:-1]])
        return
    for shuffle, *_ in found:
        yield Fault(kind, shard, problem, [shuffle], [with_seed(shuffle)])


def _frozen_batches(shuffle: Stage, last: Stage) -> list[Route]:
    """List the routes by which batches whose members never change reach a shuffle."""
    if names(later(shuffle, last)) & (BATCHES | OPENERS | WALLS):
        return []  # The groups are sequences, or blocks that are opened again: not the batches.
    found = routes(shuffle, lambda s: same_grain(s) and s.name != "shuffle")
    batched = [r for r in found if r[0].name in BATCHES and r[0].arguments["batch_size"] != 1]
    return [route for route in batched if "cache" in names(route) or not _is_reshuffled(route[0])]


def _is_reshuffled(batch: Stage) -> bool:
    """Tell whether the elements that reach a batch come in a new order on every pass."""
    found = routes(batch, lambda s: same_grain(s) and s.name != "cache")
    return any(reshuffles(route[0]) for route in found)


def _mixes_well(stage: Stage) -> bool:
    return shuffles(stage) and not is_too_small(stage.arguments["buffer_size"], epoch_length(stage))


def _shuffle_first(route: Route) -> tuple[Route, Route]:
    """Extend a route over any repeat just before it, and move its shuffle to the front."""
    found = routes(route[0], lambda s: s.name in ("repeat", "map", "prefetch"))
    if earlier := [r for r in found if repeats(r[0])]:
        route = earlier[-1][:-1] + route
    *rest, shuffle = route
    sizes = [stage.arguments["batch_size"] for stage in rest if stage.name in BATCHES]
    scale = math.prod(size for size in sizes if isinstance(size, int))
    moved = fitted(shuffle, epoch_length(route[0].inputs[0]), scale)
    caches = [stage for stage in rest if stage.name == "cache"]
    return route, [*caches, moved, *(stage for stage in rest if stage not in caches)]


def _cache_first(route: Route) -> Route:
    """Move a route's cache ahead of all but the work that is done on single elements."""
    *rest, cache = route
    work = []
    for stage in rest:
        if stage.name in WORK:
            work.append(stage)
        elif stage.name not in ("shuffle", "repeat", "prefetch"):
            break
    return [*work, cache, *(stage for stage in rest if stage not in work)]


RULES: dict[str, tuple[Callable[[Stage, Stage], Iterator[Fault]], ...]] = {
    "shuffle": (batch_before_shuffle, repeat_before_shuffle, small_buffer),
    "take": (leaking_split,),
    "skip": (leaking_split,),
    "cache": (cache_after_shuffle, endless_cache),
    "shard": (shard_after_shuffle,),
}
