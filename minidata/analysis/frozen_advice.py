"""Batches that are cut from a shuffled order which never changes, and how to thaw them."""

from itertools import takewhile

from minidata.analysis.code_text import changed, draft
from minidata.analysis.findings import SOME_BUFFER, Fault, new_shuffle
from minidata.analysis.routes import (
    BATCHES,
    CUTS,
    OPENERS,
    Route,
    epoch_length,
    is_built_in,
    later,
    names,
    repeats,
    reshuffles,
    same_grain,
    shuffles,
)
from minidata.pipeline.stage import Stage

FROZEN = "frozen batches"
PROBLEM = (
    "The order is shuffled once and then fixed, so the same elements share a batch in every epoch."
)
RESHUFFLED = "The line also deals a new order on every pass, or its batches would be frozen."
SETTLERS = CUTS | {"cache", "shard"}  # A new order must not reach these: it would leak, or stick.


def frozen_order(chain: Route, last: Stage, even_once: bool) -> list[Fault]:
    """Find repeated batches whose order a fixed shuffle, or a cache, holds still.

    With `even_once`, no `repeat` is needed: a line that is offered must be sound in a `for` loop
    over epochs as well.
    """
    batch = next((s for s in reversed(chain) if s.name in BATCHES), None)
    if batch is None or batch.arguments["batch_size"] == 1:
        return []
    if names(later(batch, last)) & (BATCHES | OPENERS | {"zip"}):
        return []  # These are not the final batches, or they are paired with others.
    place = chain.index(batch)
    mixers = [s for s in takewhile(same_grain, reversed(chain[:place])) if shuffles(s)]
    if not mixers or is_built_in(mixers[0]):
        return []
    shuffle, *tail = chain[chain.index(mixers[0]) :]
    is_cached = "cache" in names(tail)
    moving = takewhile(lambda s: s.name != "cache" and same_grain(s), reversed(chain[:place]))
    if any(map(reshuffles, moving)) and not is_cached:
        return []
    is_repeated = any(map(repeats, later(shuffle, last))) and not any(map(shuffles, tail))
    if not even_once and not is_repeated:
        return []

    first_pass = list(takewhile(lambda s: not repeats(s), tail))
    settlers = [stage for stage in first_pass if stage.name in SETTLERS]
    if "cache" in names(tail[len(first_pass) :]):
        settlers.append(next(s for s in reversed(tail) if s.name == "cache"))
    if not settlers:
        if names(later(chain[-1], last)) & SETTLERS:
            return []
        thawed = changed(shuffle, reshuffle_each_iteration=True)
        return [Fault(FROZEN, shuffle, PROBLEM, [shuffle], [thawed])]
    settled, size = settlers[-1], batch.arguments["batch_size"]
    if not isinstance(size, int):
        return []
    is_batched = chain.index(settled) > place
    n = epoch_length(settled) * (size if is_batched else 1)
    if 0 <= n <= size or (is_batched and "enumerate" in names(tail)):
        return []  # One batch holds everything, or the batches cannot be opened.
    again = new_shuffle(n if n > 0 else SOME_BUFFER, shuffle.arguments["seed"])
    mended = [settled, draft("unbatch"), again, batch] if is_batched else [settled, again]
    return [Fault(FROZEN, shuffle, PROBLEM, [settled], mended)]
