"""A piece of advice: a fault, and the stages that mend it."""

from dataclasses import dataclass

from minidata.analysis.code_text import as_written, chain, changed
from minidata.analysis.law import expected_score
from minidata.analysis.routes import Route
from minidata.pipeline.stage import Stage

MIN_SCORE = 0.5  # Under this, the output still looks more like the input than like a shuffle.


@dataclass(frozen=True)
class Finding:
    """A fault at one stage. `inputs` says which stage each name in the two lines stands for."""

    kind: str
    stage: Stage
    problem: str
    written: str
    mended: str
    inputs: dict[str, Stage]

    def __str__(self) -> str:
        return f"{self.problem} In place of `{self.written}` write `{self.mended}`."


def finding(kind: str, stage: Stage, problem: str, route: Route, mended: Route) -> Finding:
    """Advise that the stages of `route` be replaced by those of `mended`."""
    source = route[0].inputs[0]
    lines = as_written("dataset", route), chain("dataset", source, mended)
    return Finding(kind, stage, problem, *lines, {"dataset": source})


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
