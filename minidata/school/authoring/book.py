"""The learner's edition as static pages: every figure, no solution, nothing from the network."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import address, catalogue, shipped, tracks
from minidata.school.authoring import essay, rendering
from minidata.school.lessons import PARTS
from minidata.wording import backticked

INDEX, STYLE, ESSAY = "index.html", "book.css", "shuffle.html"
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · minidata</title>
<link rel="stylesheet" href="{style}">
</head>
<body>
<nav>{menu}</nav>
<main>
{body}
</main>
<nav class="turn">{turn}</nav>
</body>
</html>
"""
WELCOME = f"""# minidata

A course in which you rebuild TensorFlow's `tf.data` in NumPy. Parts I and II are the core: they
end in a small package that is all your own. The other parts are electives. For a short tour of why
order and buffer size matter, read lessons 00, 01, 06, 07 and 08, or start with the essay
[{essay.TITLE}]({ESSAY}).

These pages are for reading. The exercises are blank, and the outputs and figures are what right
answers give. To write your own and have them checked, run `minidata start`.
This is version {__version__}.
"""
READING = """<p class="reading">This is the reading copy. Cells are run in the notebook, which
<code>minidata start</code> opens. Here, “your” code stands for the provided solution.</p>"""
ASSIGNMENT = re.compile(r"^(\w+(?:, \w+)*) = (\w+)\(", re.MULTILINE)
TERM = re.compile(r"<tr>\s*<td[^>]*><strong>(.*?)</strong>")


def pages(url: str = "") -> dict[str, str]:
    """Return the text of each file of the book, by name.

    The essay links to `url`, or else to the repository, or else to the pages beside it.
    """
    lessons = shipped.lessons()
    extras = [_extra(path) for path in reversed(shipped.pages())]
    terms = {term for _, _, body in extras for term in re.findall(r'<tr id="(.+?)"', body)}
    chapters = [
        (f"{name}.html", _title(name), _top(name) + _lesson(name, terms)) for name in lessons
    ]
    contents = (INDEX, "Contents", _contents(lessons))
    menu = " ".join(_link(name, title) for name, title, _ in [contents, *extras])
    menu += f" {_link(ESSAY, 'Essay')}"
    order = [contents, *chapters, *extras]
    files = {STYLE: rendering.style_sheet(), ESSAY: essay.page(url or address.REPOSITORY or INDEX)}
    for place, (name, title, body) in enumerate(order):
        turn = []
        if place > 0:
            to, text, _ = order[place - 1]
            turn.append(_link(to, f"← {text}", "prev"))
        if place + 1 < len(order):
            to, text, _ = order[place + 1]
            turn.append(_link(to, f"{text} →", "next"))
        body = rendering.with_unique_ids(body)
        files[name] = PAGE.format(
            title=escape(title), style=STYLE, menu=menu, body=body, turn=" ".join(turn)
        )
    return files


def _top(lesson: str) -> str:
    return READING + rendering.markdown(address.buttons(lesson))


def _lesson(lesson: str, terms: set[str]) -> str:
    """Take every cell from the learner's notebook, and from the solution only demos' outputs."""
    solved = _cells(shipped.path(lesson, "solutions"))
    answers = _answers(lesson, solved)
    outputs = {cell["id"]: _shown_outputs(cell, answers) for cell in solved}
    cells = _cells(shipped.path(lesson))
    return "\n".join(rendering.cell(cell, outputs.get(cell["id"], []), terms) for cell in cells)


def _answers(lesson: str, cells: list[dict[str, Any]]) -> set[str]:
    """Name the lesson's exercises, and the variables that are given what one of them returns."""
    names = set(catalogue.exercises(lesson))
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    for targets, called in ASSIGNMENT.findall(code):
        if called in names:
            names.update(targets.split(", "))
    return names


def _shown_outputs(cell: dict[str, Any], answers: set[str]) -> list[dict[str, Any]] | None:
    """Leave out verdicts, and withhold the diagram of a pipeline that is an answer."""
    source = "".join(cell["source"])
    if answers.intersection(re.findall(r"explain\(\s*(\w+)", source)):
        return None
    return [] if "nbgrader" in cell["metadata"] else list(cell.get("outputs", []))


def _cells(path: Path) -> list[dict[str, Any]]:
    try:
        return list(json.loads(path.read_bytes())["cells"])
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is damaged. Restore it, or run `minidata build`.") from None


def _extra(path: Path) -> tuple[str, str, str]:
    text = path.read_text(encoding="utf-8")
    name, body = f"{path.stem}.html", rendering.markdown(text)
    if name == rendering.GLOSSARY:
        body = _with_term_anchors(body)
    return name, text.partition("\n")[0].lstrip("# "), body


def _with_term_anchors(glossary: str) -> str:
    """Give each term's row an anchor. A term with two meanings has it at the first."""
    seen = set()

    def anchored(row: re.Match[str]) -> str:
        if (term := rendering.term_id(row[1])) in seen:
            return row[0]
        seen.add(term)
        return row[0].replace("<tr", f'<tr id="{term}"')

    return TERM.sub(anchored, glossary)


def _contents(lessons: list[str]) -> str:
    lines = [WELCOME]
    for lesson in lessons:
        parts = [part for part, names in PARTS.items() if lesson == names[0]]
        lines += [f"\n## {tracks.heading(part, lesson)}\n" for part in parts]
        tasks = [*catalogue.exercises(lesson), *catalogue.contracts(lesson)]
        built = backticked(tasks)
        lines.append(f"- [{_title(lesson)}]({lesson}.html)<br><small>{built}</small>")
    return rendering.markdown("\n".join(lines))


def _title(lesson: str) -> str:
    return f"{catalogue.label(lesson)} · {catalogue.title(lesson)}"


def _link(name: str, text: str, relation: str = "") -> str:
    rel = f' rel="{relation}"' if relation else ""
    return f'<a href="{name}"{rel}>{escape(text)}</a>'
