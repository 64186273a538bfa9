"""A piece of advice: a fault, and the stages that mend it."""

from dataclasses import dataclass

from minidata.analysis.code_text import as_written, chain, changed, draft
from minidata.analysis.law import expected_score
from minidata.analysis.routes import Route
from minidata.pipeline.stage import Stage

MIN_SCORE = 0.5  # Under this, the output still looks more like the input than like a shuffle.
SOME_BUFFER = 10_000  # For a mended line, where the number of elements is unknown.


@dataclass(frozen=True, eq=False)
class Fault:
    """What one rule finds at one stage: the stages of `route` should be those of `mended`."""

    kind: str
    stage: Stage
    problem: str
    route: Route
    mended: Route
    remark: str = ""


@dataclass(frozen=True)
class Finding:
    """One or more faults, the first of them at `stage`, and the line that mends them all.

    `inputs` says which stage each name in the two lines stands for.
    """

    kind: str
    stage: Stage
    problem: str
    written: str
    mended: str
    inputs: dict[str, Stage]
    other_stages: tuple[Stage, ...] = ()

    def __str__(self) -> str:
        return f"{self.problem} In place of `{self.written}` write `{self.mended}`."


def finding(faults: list[Fault], route: Route, mended: Route) -> Finding:
    """Advise that the stages of `route` be replaced by those of `mended`."""
    source = route[0].inputs[0]
    lines = as_written("dataset", route), chain("dataset", source, mended)
    kind = " and ".join(dict.fromkeys(fault.kind for fault in faults))
    texts = [text for fault in faults for text in (fault.problem, fault.remark) if text]
    first, *others = (fault.stage for fault in faults)
    return Finding(
        kind, first, " ".join(dict.fromkeys(texts)), *lines, {"dataset": source}, (*others,)
    )


def new_shuffle(size: int, seed: int | None = None) -> Stage:
    """Return a shuffle for a mended line."""
    return draft("shuffle", buffer_size=size, seed=seed, reshuffle_each_iteration=True)


def is_too_small(size: object, n: int) -> bool:
    """Tell whether a buffer is known to leave `n` elements close to their order."""
    return isinstance(size, int) and 0 < size < n and expected_score(n, size) < MIN_SCORE


def with_seed(stage: Stage, **arguments: bool) -> Stage:
    """Give a shuffle a seed, if it has none. Any other stage stays as it is."""
    if stage.name != "shuffle":
        return stage
    return changed(stage, seed=stage.arguments["seed"] or 0, **arguments)


def fitted(shuffle: Stage, n: int, scale: int = 1) -> Stage:
    """Copy a shuffle for `n` elements, `scale` of which weigh as much as one of its own."""
    size = shuffle.arguments["buffer_size"]
    if not isinstance(size, int) or size < 0:
        return shuffle
    size *= scale
    return changed(shuffle, buffer_size=n if 0 < n < size or is_too_small(size, n) else size)
