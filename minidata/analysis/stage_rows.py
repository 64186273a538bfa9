"""What `explain` shows of each stage, in text and in HTML alike."""

from dataclasses import dataclass

from minidata.analysis.findings import Finding
from minidata.elements.specs import describe
from minidata.pipeline.cardinality import INFINITE, UNKNOWN
from minidata.pipeline.stage import Stage

SOUND = "No advice: nothing in the order of these stages looks wrong."


@dataclass(frozen=True)
class StageRow:
    """What is shown of one stage. Steps and advice are numbered from 1."""

    number: int
    inputs: tuple[int, ...]
    call: str
    spec: str
    count: str
    advice: tuple[int, ...]

    @property
    def flag(self) -> str:
        return f"advice {', '.join(map(str, self.advice))}" if self.advice else ""


def rows_of(last: Stage, findings: list[Finding]) -> list[StageRow]:
    """Describe each stage once, after its inputs."""
    numbers = {stage: number for number, stage in enumerate(last.walk(), 1)}
    words = {INFINITE: "endless", UNKNOWN: "?"}
    return [
        StageRow(
            number,
            tuple(numbers[source] for source in stage.inputs),
            stage.call(),
            describe(stage.spec),
            words.get(stage.cardinality, f"{stage.cardinality:,}"),
            tuple(k for k, f in enumerate(findings, 1) if stage in (f.stage, *f.other_stages)),
        )
        for stage, number in numbers.items()
    ]
