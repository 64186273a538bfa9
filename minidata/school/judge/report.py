"""The verdict on one answer, as text, as HTML, and as the score that nbgrader reads."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from minidata.wording import backticks_as_code

Status = Literal["judged", "unanswered", "borrowed", "stopped", "waiting", "unchecked"]
BROKE = "But your code has changed, and what passed earlier no longer does:"
STARTS = "can be checked"  # All that fails if a check does not start. Saved outputs hold this text.


@dataclass(frozen=True)
class Outcome:
    """How one property fared. It holds if there is no `cause`."""

    title: str
    cause: str = ""
    call: str = ""
    expected: str = ""
    got: str = ""
    place: tuple[str, int] | None = None  # The learner's own line, as a file name and a number.
    line: str = ""
    printed: str = ""
    unsafe: bool = False  # Left to run, the answer would have hung or ended the kernel.
    values: str = ""  # Of the variables on that line.

    def details(self) -> list[str]:
        """Return the call, what was due and what came, as aligned lines."""
        rows = {"expected": self.expected, "got": self.got, "your line": self.line}
        rows["where"] = self.values if self.line else ""
        labelled = [f"{label:<9} {text}" for label, text in rows.items() if text]
        return [*self.call.splitlines(), *labelled]


@dataclass(frozen=True)
class Report:
    """What the checks found. `str(report)` is meant for the learner."""

    name: str
    outcomes: tuple[Outcome, ...] = ()
    status: Status = "judged"
    note: str = ""  # Stands in place of the count of properties.

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.cause]

    @property
    def passed(self) -> bool:
        return self.status == "judged" and bool(self.outcomes) and not self.failures

    @property
    def has_started(self) -> bool:
        """Tell whether the check got as far as the answer. If not, it says nothing about that."""
        return all(outcome.title != STARTS for outcome in self.outcomes)

    @property
    def can_run(self) -> bool:
        """Tell whether the answer, right or wrong, may be run in the notebook."""
        return self.status == "judged" and not any(outcome.unsafe for outcome in self.outcomes)

    @property
    def headline(self) -> str:
        total = len(self.outcomes)
        if self.note:
            return f"{self.name}: {self.note}"
        if self.passed:
            every = "both" if total == 2 else f"all {total}"
            return f"{self.name}: passed, {every} properties hold"
        return f"{self.name}: {total - len(self.failures)} of {total} properties hold"

    def _explained(self, outcome: Outcome) -> bool:
        """Explain the first failure, since later ones often follow from it, and a fatal one."""
        fatal = self.status == "stopped" and outcome is self.failures[-1]
        return fatal or outcome is self.failures[0]

    def _footer(self) -> list[str]:
        if self.passed or self.status in ("borrowed", "waiting", "unchecked"):
            return []
        return [f'Stuck? lesson.hint("{self.name}")'] if self.has_started else []

    def __str__(self) -> str:
        lines = [self.headline]
        for outcome in self.failures:
            lines.append(f"✗ {outcome.title}")
            if self._explained(outcome):
                lines += [f"    {line}" for line in (*outcome.details(), outcome.cause)]
        return "\n".join(lines + self._footer())

    def _repr_html_(self) -> str:
        colour = "#009E73" if self.passed else "#D55E00" if self.failures else "#999999"
        parts = [f"<b>{'✓ ' if self.passed else ''}{_markup(self.headline)}</b>"]
        for outcome in self.failures:
            parts.append(f'<div style="margin-top:.4em">✗ {_markup(outcome.title)}</div>')
            if self._explained(outcome):
                details = html.escape("\n".join(outcome.details()))
                style = "margin:.4em 0;white-space:pre-wrap"
                block = f'<pre style="{style}">{details}</pre>' if details else ""
                parts.append(
                    f'<div style="margin-left:1.2em">{block}{_markup(outcome.cause)}</div>'
                )
        parts += [f'<div style="margin-top:.4em">{_markup(text)}</div>' for text in self._footer()]
        return (
            '<div class="minidata-report tex2jax_ignore mathjax_ignore" '
            f'style="border-left:4px solid {colour};padding:.3em .8em">{"".join(parts)}</div>'
        )


class Score(float):
    """Points that a notebook shows as their report.

    nbgrader reads the plain text of a test cell's result, and gives full marks for anything
    that is not a bare number.
    """

    report: Report
    broke: Sequence[Report]  # Of earlier stages, which had passed.
    stamp: Sequence[str]  # Digests of the code that was judged.

    def __new__(
        cls, points: float, report: Report, broke: Sequence[Report] = (), stamp: Sequence[str] = ()
    ) -> Self:
        score = super().__new__(cls, points)
        score.report, score.broke, score.stamp = report, broke, stamp
        return score

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, str], dict[str, object]]:
        report = self.report
        shown = report._repr_html_()
        if self.broke:
            shown += f"<p>{BROKE}</p>{''.join(each._repr_html_() for each in self.broke)}"
        verdict: dict[str, object] = {
            "name": report.name,
            "passed": report.passed,
            "status": report.status,
            "failed": [outcome.title for outcome in report.failures],
            "text": str(report),
        }
        if self.stamp:
            verdict["stamp"] = list(self.stamp)
        if self.broke:
            verdict["broke"] = [each.name for each in self.broke]
        return {"text/plain": repr(float(self)), "text/html": shown}, {"minidata": verdict}


def _markup(text: str) -> str:
    """Escape text, and set what stands in backticks as code."""
    return backticks_as_code(html.escape(text, quote=False))
