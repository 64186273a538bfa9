"""The learner's edition as static pages: every figure, no solution, nothing from the network."""

import json
from html import escape
from pathlib import Path
from typing import Any

from minidata import __version__
from minidata.errors import UsageError
from minidata.school import catalogue, shipped
from minidata.school.authoring import rendering
from minidata.school.lessons import PARTS
from minidata.school.workspace import storage

INDEX, STYLE = "index.html", "book.css"
RECORD = ".minidata-book.json"  # The digest of each file that was written.
FORMAT = 1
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

A course in which you rebuild TensorFlow's `tf.data` in NumPy, one short function at a time.

These pages are for reading. The exercises are blank, and the outputs and figures are what right
answers give. To write your own, have them checked and move the sliders, run `minidata start`.
This is version {__version__}.
"""


def pages() -> dict[str, str]:
    """Return the text of each file of the book, by name. Nothing is executed."""
    lessons = shipped.lessons()
    chapters = [(f"{name}.html", _title(name), _lesson(name)) for name in lessons]
    extras = [_extra(path) for path in reversed(shipped.pages())]
    contents = (INDEX, "Contents", _contents(lessons))
    menu = " ".join(_link(name, title) for name, title, _ in [contents, *extras])
    order = [contents, *chapters, *extras]
    files = {STYLE: rendering.style_sheet()}
    for place, (name, title, body) in enumerate(order):
        turn = []
        if place > 0:
            to, text, _ = order[place - 1]
            turn.append(_link(to, f"← {text}", "prev"))
        if place + 1 < len(order):
            to, text, _ = order[place + 1]
            turn.append(_link(to, f"{text} →", "next"))
        files[name] = PAGE.format(
            title=escape(title), style=STYLE, menu=menu, body=body, turn=" ".join(turn)
        )
    return files


def write(files: dict[str, str], folder: Path) -> None:
    """Write the files, or none of them if one would replace something that is not the book's."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name a folder for the book.")
    digests = {name: storage.digest(text.encode()) for name, text in files.items()}
    recorded = _recorded(folder / RECORD)
    for name, digest in digests.items():
        path = folder / name
        found = storage.digest(path.read_bytes()) if path.is_file() else "no file"
        if path.exists() and found not in (digest, recorded.get(name)):
            raise _in_the_way(path)
    record = json.dumps({"format": FORMAT, "files": recorded | digests}, indent=1)
    for name, text in (files | {RECORD: record}).items():
        storage.refresh(folder / name, text)


def _recorded(path: Path) -> dict[str, str]:
    try:
        record = json.loads(path.read_bytes())
        if record["format"] == FORMAT:
            return dict(record["files"])
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError):
        pass
    raise _in_the_way(path)


def _in_the_way(path: Path) -> UsageError:
    return UsageError(
        f"{path} is not as this command left it, so nothing was written. "
        "Move it away, or name another folder."
    )


def _lesson(lesson: str) -> str:
    """Take every cell from the learner's notebook, and from the solution only demos' outputs."""
    solved = _cells(shipped.path(lesson, "solutions"))
    outputs = {c["id"]: c.get("outputs", []) for c in solved if not _gives_away(c, lesson)}
    cells = _cells(shipped.path(lesson))
    return "\n".join(rendering.cell(cell, outputs.get(cell["id"], [])) for cell in cells)


def _gives_away(cell: dict[str, Any], lesson: str) -> bool:
    """Tell whether a cell's output is a verdict, or the diagram of a pipeline that is an answer."""
    source = "".join(cell["source"])
    drawn = any(f"explain({name}(" in source for name in catalogue.exercises(lesson))
    return drawn or "nbgrader" in cell["metadata"]


def _cells(path: Path) -> list[dict[str, Any]]:
    try:
        return list(json.loads(path.read_bytes())["cells"])
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is damaged. Restore it, or run `minidata build`.") from None


def _extra(path: Path) -> tuple[str, str, str]:
    text = path.read_text(encoding="utf-8")
    return f"{path.stem}.html", text.partition("\n")[0].lstrip("# "), rendering.markdown(text)


def _contents(lessons: list[str]) -> str:
    lines = [WELCOME]
    for lesson in lessons:
        lines += [f"\n## {part}\n" for part, names in PARTS.items() if lesson == names[0]]
        built = ", ".join(f"`{name}`" for name in catalogue.exercises(lesson))
        lines.append(f"- [{_title(lesson)}]({lesson}.html)<br><small>{built}</small>")
    return rendering.markdown("\n".join(lines))


def _title(lesson: str) -> str:
    return f"{catalogue.short_name(lesson)} · {catalogue.title(lesson)}"


def _link(name: str, text: str, relation: str = "") -> str:
    rel = f' rel="{relation}"' if relation else ""
    return f'<a href="{name}"{rel}>{escape(text)}</a>'
