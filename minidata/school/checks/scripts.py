"""A bench for an exercise whose inputs take several lines to make. A report shows those lines."""

from types import SimpleNamespace
from typing import Any

import minidata
from minidata.school.checks.bench import Bench
from minidata.school.checks.probes import CountingSource, training


def lesson_names() -> dict[str, Any]:
    """Return stand-ins for the names that a lesson's first cell imports."""
    tutor = SimpleNamespace(stream=CountingSource, fake=training)
    return {"md": minidata, "tutor": tutor}


def script(answer: Any, *lines: str, **names: Any) -> Bench:
    """Run lines that may use `md`, `tutor`, these names, and the exercise by its own name."""

    def show(text: str) -> None:
        answer.script = answer.call = text

    bench = Bench({**lesson_names(), **names, answer.checks.name: answer}, show, may_call_ours=True)
    bench.max_steps = None
    bench.run(*lines)
    return bench
