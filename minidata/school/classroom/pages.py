"""`report`: a feedback page for each student, and one page for the instructor. All read offline."""

import html
import re
import shutil
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from minidata.school.catalogue import short_name
from minidata.school.classroom import collecting, summary
from minidata.school.classroom.course import Course
from minidata.school.classroom.marks import Mark
from minidata.school.classroom.spreadsheets import shown
from minidata.school.classroom.submissions import TIMESTAMP
from minidata.school.files import write_whole
from minidata.wording import backticks_as_code


def write_feedback(course: Course, marks: list[Mark]) -> int:
    """Write the pages where `nbgrader release_feedback` looks for them, and count them."""
    count = 0
    for mark in marks:
        folder = course.work("feedback", mark.student.id, mark.lesson)
        page = folder / f"{mark.lesson}.html"
        if mark.status in ("missing", "not graded"):
            page.unlink(missing_ok=True)  # It would be of other work.
            continue
        write_whole(page, _render("feedback.html", mark=mark))
        for name in (TIMESTAMP, collecting.FEEDBACK_KEY):
            path = course.work("submitted", mark.student.id, mark.lesson) / name
            if path.is_file() and not path.is_symlink():
                shutil.copyfile(path, folder / name)
        count += 1
    return count


def write_overview(course: Course, marks: list[Mark]) -> None:
    lessons = course.in_order({mark.lesson for mark in marks})[::-1]
    summaries = [summary.summarise([m for m in marks if m.lesson == name]) for name in lessons]
    unplaced = {
        lesson: sorted(path.name for path in collecting.unplaced(course, lesson).glob("*"))
        for lesson in lessons
    }
    page = _render("overview.html", course=course.id, summaries=summaries, unplaced=unplaced)
    write_whole(course.root / "reports" / "index.html", page)


def _without_docstring(code: str) -> str:
    """The contract is the lesson's text, not the student's."""
    return re.sub(r'(?s)(:\n) +r?""".*?"""\n', r"\1", code, count=1)


def _render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(template).render(values)


_TEMPLATES = Environment(
    loader=PackageLoader("minidata.school.classroom"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "points": shown,
    "short_name": short_name,
    "prose": lambda text: Markup(backticks_as_code(html.escape(text))),
    "own_lines": _without_docstring,
    "segment": lambda text: quote(text, safe=""),
}
