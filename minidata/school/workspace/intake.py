"""Read a notebook that anyone may have written. Any input gives a `Notebook` or `NotebookError`."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minidata.errors import UsageError
from minidata.school import catalogue

MAX_BYTES = 50_000_000
MAX_NESTING = 100
MAX_PARTS = 3_000_000  # Strings and brackets: parsing costs memory for each.
MAX_CELLS = 5_000
MAX_CODE = 1_000_000  # Characters, in all code cells together.

PART = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
OPENED = re.compile(r"""tutor\.open\(\s*["'](\w+)["']""")
CHECKED = re.compile(r"""lesson\.check\(\s*["'](\w+)["']\s*[,)]""")
BORROWED = re.compile(r"""lesson\.borrow\(\s*["'](\w+)["']""")
DEFINED = re.compile(r"^(?:def|class)[ \t]+(\w+)", re.MULTILINE)


class NotebookError(UsageError):
    """A file is no notebook of this course, or is past a limit. The message says which."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One cell. `stored` is its JSON as it was found, of which nothing can be relied on."""

    kind: str
    source: str
    stored: dict[str, Any]

    @property
    def id(self) -> str:
        return text_at(self.stored, "id")

    @property
    def label(self) -> str:
        """The name under which nbgrader knows the cell, or else its id."""
        return text_at(self.stored, "metadata", "nbgrader", "grade_id") or self.id

    @property
    def checksum(self) -> str:
        """nbgrader's digest of the cell as it was handed out."""
        return text_at(self.stored, "metadata", "nbgrader", "checksum")

    def flag(self, name: str) -> bool:
        """Tell whether nbgrader's `solution`, `grade` or `locked` is set."""
        return at(self.stored, "metadata", "nbgrader", name) is True

    @property
    def is_demo(self) -> bool:
        tags = at(self.stored, "metadata", "tags")
        return isinstance(tags, list) and "demo" in tags


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]
    metadata: dict[str, Any]


def at(value: Any, *keys: str) -> Any:
    """Follow keys through JSON of any shape; `None` where they lead nowhere."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def read(path: Path) -> Notebook:
    """Read a notebook file, of which no more than the limit is ever loaded."""
    try:
        if not path.is_file():
            raise NotebookError(f"{path}: there is no such file.")
        with path.open("rb") as file:
            return parse(file.read(MAX_BYTES + 1), path.name)
    except OSError as error:
        raise NotebookError(f"{path}: {error.strerror}.") from None


def parse(data: bytes, name: str = "notebook") -> Notebook:
    """Turn a file's bytes into a notebook.

    >>> parse(b'{"cells": [{"cell_type": "code", "source": ["x = ", "1"]}]}').cells[0].source
    'x = 1'
    """
    try:
        stored = _load(data)
        if not isinstance(cells := at(stored, "cells"), list):
            raise ValueError("it is JSON, but not a Jupyter notebook of format 4")
        if len(cells) > MAX_CELLS:
            raise ValueError(f"it has more than {MAX_CELLS:,} cells")
        found = tuple(_cell(cell, number) for number, cell in enumerate(cells, 1))
        if sum(len(cell.source) for cell in found if cell.kind == "code") > MAX_CODE:
            raise ValueError(f"it has more than {MAX_CODE:,} characters of code")
    except ValueError as error:
        raise NotebookError(f"{name} cannot be read: {error}.") from None
    metadata = at(stored, "metadata")
    return Notebook(name, found, metadata if isinstance(metadata, dict) else {})


def recognise(notebook: Notebook) -> str:
    """Tell which lesson a notebook is from its content. Its file name is not looked at."""
    stated = text_at(notebook.metadata, "minidata", "lesson")
    opened = {name for cell in notebook.cells for name in OPENED.findall(cell.source)}
    checked = {name for cell in notebook.cells for name in CHECKED.findall(cell.source)}
    named = {cell.label for cell in notebook.cells}
    defined = {name for cell in notebook.cells for name in DEFINED.findall(cell.source)}
    votes: Counter[str] = Counter()
    for lesson in catalogue.lesson_names():
        tasks = catalogue.declared(lesson).keys()
        votes[lesson] = 3 * (lesson in opened) + 2 * (lesson == stated)
        votes[lesson] += sum(len(tasks & names) for names in (checked, named, defined))
    (best, most), (_, second) = votes.most_common(2)
    if most == second:
        raise NotebookError(f"{notebook.name} is not recognisable as a lesson of this course.")
    return best


def _load(data: bytes) -> Any:
    if len(data) > MAX_BYTES:
        raise ValueError(f"it is larger than {MAX_BYTES // 10**6} MB. Clear its outputs")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise ValueError("it is not UTF-8 text") from None
    if not text.strip():
        raise ValueError("it is empty")
    depth = 0
    for count, part in enumerate(PART.finditer(text)):
        first = text[part.start()]
        depth += (first in "[{") - (first in "]}")
        if depth > MAX_NESTING:
            raise ValueError(f"it is nested more than {MAX_NESTING} deep")
        if count >= MAX_PARTS:
            raise ValueError(f"it has more than {MAX_PARTS:,} parts. Clear its outputs")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"its JSON is damaged or cut short at line {error.lineno}") from None


def _cell(stored: Any, number: int) -> Cell:
    kind, source = at(stored, "cell_type"), at(stored, "source")
    if isinstance(source, list) and all(isinstance(line, str) for line in source):
        source = "".join(source)
    if kind not in ("code", "markdown", "raw") or not isinstance(source, str):
        raise ValueError(f"cell {number} has no type or no text")
    source = source.encode(errors="replace").decode()  # JSON can spell half a surrogate pair.
    return Cell(kind, source.replace("\r\n", "\n").replace("\r", "\n"), stored)
