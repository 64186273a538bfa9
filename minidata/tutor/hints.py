"""What a learner may see of a provided solution: its lines scrambled, or beside their own."""

import html
import inspect
import random
import sys
from dataclasses import dataclass

from minidata.school.checks.tasks import Answer, Checks
from minidata.school.source import Source, source_of


def scrambled(checks: Checks) -> str:
    """Return the solution's lines out of order and without their indentation."""
    lines = [line.strip() for line in source_of(checks.exercise).body.split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    if len(set(lines)) == 1:
        pieces, intro = lines[0].split(), "The solution is one line. Its pieces, out of order:"
    else:
        pieces, intro = lines, "The solution's lines, out of order. Sort them and indent them:"
    mixed, rng = list(pieces), random.Random(checks.name)
    while mixed == pieces:
        rng.shuffle(mixed)
    return "\n    ".join([intro, *mixed])


@dataclass(frozen=True)
class Comparison:
    """Two versions of one function, side by side in a notebook."""

    yours: str
    provided: str

    def _columns(self) -> list[tuple[str, str]]:
        return [(t, c) for t, c in (("Yours", self.yours), ("Provided", self.provided)) if c]

    def __repr__(self) -> str:
        return "\n\n".join(f"{title}:\n{code}" for title, code in self._columns())

    def _repr_html_(self) -> str:
        columns = (
            f"<div><b>{title}</b><pre>{html.escape(code)}</pre></div>"
            for title, code in self._columns()
        )
        return f'<div style="display:flex;flex-wrap:wrap;gap:1em 3em">{"".join(columns)}</div>'


@dataclass(frozen=True)
class Prose:
    """Markdown, which a notebook renders and a terminal prints."""

    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


def display(prose: Prose) -> None:
    """Show it now, even if it is not the last line of its cell."""
    (sys.modules["IPython.display"].display if "IPython.display" in sys.modules else print)(prose)


def compare(checks: Checks, answer: Answer | None) -> Comparison:
    """Set an answer, if there is one, beside the provided solution, without their docstrings."""
    try:
        yours = inspect.getsource(answer) if answer else ""
    except (OSError, TypeError):
        yours = "(its text is not available)"
    return Comparison(
        _without_docstring(yours), _without_docstring(source_of(checks.exercise).text)
    )


def _without_docstring(text: str) -> str:
    if not text.startswith("def ") or '"""' not in text:
        return text.rstrip()
    source, lines = Source("", text), text.split("\n")
    docstring = source.node.body[0]
    if not lines[docstring.lineno - 1].lstrip().startswith(('"""', 'r"""')):
        return text.rstrip()
    return "\n".join(lines[: docstring.lineno - 1] + lines[source.body_start :]).rstrip()
