"""`explain`: a pipeline's stages and its faults of order, found without reading any data."""

import textwrap
from dataclasses import dataclass

from minidata.analysis import diagram
from minidata.analysis.findings import Finding
from minidata.analysis.repair import findings
from minidata.analysis.stage_rows import SOUND, StageRow, rows_of
from minidata.dataset import Dataset
from minidata.wording import aligned, printable


@dataclass(frozen=True, repr=False)
class Explanation:
    """Shows as a diagram in a notebook, and as text anywhere else."""

    steps: list[StageRow]
    findings: list[Finding]

    @property
    def advice(self) -> list[str]:
        """One text for each mended line, with its faults. It is empty for a sound pipeline."""
        return [str(finding) for finding in self.findings]

    def __repr__(self) -> str:
        rows = [("", "stage", "element", "count", "")]
        for step in self.steps:
            flag = f"<- {step.flag}" if step.flag else ""
            rows.append((f"#{step.number}", _with_inputs(step), step.spec, step.count, flag))
        lines = aligned(rows, max_width=64)
        for number, finding in enumerate(self.findings, 1):
            lines += ["", *textwrap.wrap(f"Advice {number}: {finding.problem}", 88)]
            lines += [f"    in place of  {finding.written}", f"    write        {finding.mended}"]
        if not self.findings:
            lines += ["", SOUND]
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        return diagram.as_html(self.steps, self.findings)


def explain(dataset: Dataset) -> Explanation:
    """Show each stage of a pipeline, and advise on faults in their order.

    It reads no element, calls none of your functions, and spends no epoch of a shuffle. So what
    only reading could tell is shown as `?`, and a pipeline inside a function is not seen.

    >>> explain(Dataset.range(100).batch(10).shuffle(10))
        stage        element   count
    #1  range(100)   int64[]   100
    #2  batch(10)    int64[?]  10
    #3  shuffle(10)  int64[?]  10     <- advice 1
    <BLANKLINE>
    Advice 1: batch comes before shuffle, so only whole batches move: the same elements
    share a batch in every epoch.
        in place of  dataset.batch(10).shuffle(10)
        write        dataset.shuffle(100).batch(10)
    >>> explain(Dataset.range(100).shuffle(100).batch(10)).advice
    []
    """
    if not isinstance(dataset, Dataset):
        kind = f"{type(dataset).__module__}.{type(dataset).__name__}".removeprefix("builtins.")
        raise TypeError(f"explain takes a minidata Dataset, got a {kind}")
    found = findings(dataset.stage)
    return Explanation(rows_of(dataset.stage, found), found)


def _with_inputs(step: StageRow) -> str:
    """Name a step's inputs, unless its one input is the line above."""
    if step.inputs in ((), (step.number - 1,)):
        return step.call
    return f"{step.call.removesuffix('()')} of {', '.join(f'#{n}' for n in step.inputs)}"
