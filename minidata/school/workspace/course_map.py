"""The course map: the lessons, what has been passed, and what comes next."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from minidata.school import catalogue, shipped
from minidata.school.lessons import PARTS
from minidata.school.workspace import progress, storage
from minidata.school.workspace.progress import Standing
from minidata.wording import aligned

PAGE = "course-map.md"
KEY = "● passed  ○ to do"


@dataclass(frozen=True)
class CourseMap:
    """The map as text for a terminal (`str`), as a Markdown page, and as a notebook's output."""

    standings: list[Standing]

    def __repr__(self) -> str:
        return "<the course map>"

    def __str__(self) -> str:
        rows = list(self._rows())
        table = aligned([row for _, _, row in rows])
        lines = []
        for (part, _, _), line in zip(rows, table, strict=True):
            if part:
                lines.append(part)
            lines.append(f"  {line}")
        return "\n".join([*lines, "", self.summary()])

    def summary(self) -> str:
        passed = sum(standing.passed for standing in self.standings)
        total = sum(len(standing.required) for standing in self.standings)
        if following := progress.next_lesson(self.standings):
            step = f"Next: `{following.to_do[0]}` in {following.lesson}."
        else:
            step = "To make a package of your answers: `minidata export my-minidata`"
        return f"{passed} of {total} passed. {step}"

    def page(self, others: list[str]) -> str:
        """Return the workspace's first page, with links to its `others`."""
        lines = ["# Course map", "", self.summary(), ""]
        lines += [f"| Lesson | {KEY} | Passed | |", "|:--|:--|:--|:--|"]
        for part, lesson, (title, dots, count, note) in self._rows():
            link = f"[{title}]({lesson}/{lesson}.ipynb)"
            if part:
                lines.append(f"| **{part}** | | | |")
            lines.append(f"| {link} | {dots} | {count} | {note} |")
        links = " · ".join(f"[{Path(n).stem.replace('-', ' ').capitalize()}]({n})" for n in others)
        footer = (
            "This page is rewritten each time you save a notebook: reopen it to see the change. "
            "It shows your checks as you last ran them. `minidata check` grades the code itself."
        )
        return "\n".join([*lines, "", *([links, ""] if links else []), footer, ""])

    def _repr_html_(self) -> str:
        rows = []
        for part, _, row in self._rows():
            if part:
                rows.append(f'<th colspan="4" style="text-align:left">{part}</th>')
            rows.append("".join(f'<td style="text-align:left">{html.escape(c)}</td>' for c in row))
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{table}</table><p>{KEY}. {self.summary().replace('`', '')}</p>"

    def _rows(self) -> Iterator[tuple[str, str, tuple[str, str, str, str]]]:
        """Yield for each lesson the heading above it, if any, its name, and its row."""
        following, before = progress.next_lesson(self.standings), ""
        for standing in self.standings:
            lesson, required = standing.lesson, standing.required
            part = next(title for title, lessons in PARTS.items() if lesson in lessons)
            notes = {
                "next": standing is following,
                "done": standing.passed == len(required),
                "some borrowed": any(result.status == "borrowed" for result in required.values()),
                "stretch passed": any(r.stretch and r.passed for r in standing.results.values()),
                "cannot be graded": bool(standing.problem),
            }
            row = (
                f"{catalogue.short_name(lesson)} {catalogue.title(lesson)}",
                "".join("●" if result.passed else "○" for result in required.values()),
                f"{standing.passed} of {len(required)}",
                ", ".join(note for note, holds in notes.items() if holds),
            )
            yield "" if part == before else part, lesson, row
            before = part


def course_map() -> CourseMap:
    """Show the lessons, and your progress as of each notebook's last save."""
    root = storage.around(Path.cwd())
    blank = [progress.standing_of(lesson, {}) for lesson in catalogue.lesson_names()]
    return CourseMap(progress.glance(root) if root else blank)


def write_page(root: Path) -> CourseMap:
    """Bring the workspace's first page up to date."""
    found = CourseMap(progress.glance(root))
    others = [path.name for path in shipped.pages()]
    storage.refresh(root / PAGE, found.page(others))
    return found
