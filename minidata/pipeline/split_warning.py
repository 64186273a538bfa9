"""Noticing a `take` and a `skip` that are cut from one reshuffled dataset."""

import warnings
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from minidata.pipeline.stage import Stage

# For each reshuffle, the cuts that have been made in each of its branches.
_cuts: WeakKeyDictionary[Stage, dict[int, set[str]]] = WeakKeyDictionary()


def note_cut(stage: Stage, cut: str) -> None:
    """Record that `take` or `skip` was called on a stage, and warn when that completes a split."""
    for shuffle, branch in _reshuffles(stage):
        warned = is_split(shuffle)
        _cuts.setdefault(shuffle, {}).setdefault(id(branch), set()).add(cut)
        if is_split(shuffle) and not warned:
            warnings.warn(
                f"take and skip are both cut from {shuffle.call()}, which deals a new order on "
                "every pass, so the two parts will overlap. Split before shuffling, or pass a seed "
                "and reshuffle_each_iteration=False.",
                stacklevel=3,
            )
            return


def is_split(shuffle: Stage) -> bool:
    """Tell whether both a `take` and a `skip` have been cut from a reshuffling stage."""
    return {"take", "skip"} in _cuts.get(shuffle, {}).values()


def _reshuffles(last: Stage) -> Iterator[tuple[Stage, Stage]]:
    """Yield each reshuffle upstream, with the nearest cut on the way to it, or else itself."""
    pending: list[tuple[Stage, Stage | None]] = [(last, None)]
    seen = set()
    while pending:
        stage, branch = pending.pop()
        if stage in seen or stage.name == "cache":
            continue
        seen.add(stage)
        if stage.name in ("take", "skip"):
            branch = branch or stage
        if stage.arguments.get("reshuffle_each_iteration"):
            size = stage.arguments["buffer_size"]
            if not isinstance(size, int) or size != 1:
                yield stage, branch or stage
        pending.extend((source, branch) for source in stage.inputs)
