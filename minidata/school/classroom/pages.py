"""`report`: a feedback page for each student, and one page for the instructor. All read offline."""

import base64
import hashlib
import html
import re
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote

import mistune
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from minidata.school.catalogue import short_name
from minidata.school.classroom import (
    collecting,
    deadlines,
    exports,
    submissions,
    summary,
    uploads,
    wheels,
)
from minidata.school.classroom.changes import Change
from minidata.school.classroom.course import Course
from minidata.school.classroom.hand_ins import History
from minidata.school.classroom.marks import Mark
from minidata.school.classroom.spreadsheets import shown
from minidata.school.files import write_whole
from minidata.school.shipped import NOTEBOOK_ONLY
from minidata.school.workspace import intake
from minidata.wording import backticks_as_code

NO_PAGE = ("missing", "not graded")
MOODLE_FOLDER = re.compile(r".+?_\d+_assignsubmission_file_?")
MAX_RENDERED = 20_000  # Characters of a written answer that are read as Markdown.


def write_feedback(course: Course, marks: list[Mark]) -> int:
    """Write the pages where `nbgrader release_feedback` looks for them, and a zip of them all."""
    questions = {lesson: _questions(course, lesson) for lesson in {mark.lesson for mark in marks}}
    pages = {}
    for mark in marks:
        page = course.work("feedback", mark.student.id, mark.lesson) / f"{mark.lesson}.html"
        if mark.status in NO_PAGE:
            page.unlink(missing_ok=True)  # It would be of other work.
            continue
        text = _render("feedback.html", mark=mark, questions=questions[mark.lesson])
        submissions.note_for_the_exchange(course, mark.student.id, mark.lesson, "feedback")
        if mark.result.status == "graded":  # The same work may have been handed in again since.
            submissions.note_for_the_exchange(course, mark.student.id, mark.lesson, "autograded")
        write_whole(page, text)
        pages[_name_in_zip(course, mark)] = text.encode(errors="replace")
    write_whole(course.root / "reports" / "feedback.zip", wheels.zipped(pages))
    return len(pages)


def write_overview(course: Course, marks: list[Mark], changes: list[Change]) -> None:
    lessons = course.in_order({mark.lesson for mark in marks})
    script = Path(__file__).with_name("templates").joinpath("sorting.js").read_text("utf-8")
    page = _render(
        "overview.html",
        course=course.id,
        lessons=lessons,
        students=summary.standings(exports.terms(marks, course.settings.weights)),
        summaries=[summary.summarise([m for m in marks if m.lesson == n]) for n in lessons[::-1]],
        changes=changes,
        unplaced={
            n: sorted(p.name for p in collecting.unplaced(course, n).glob("*")) for n in lessons
        },
        no_page=NO_PAGE,
        pass_mark=summary.PASS_MARK,
        recent=summary.RECENT,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_whole(course.root / "reports" / "index.html", page)


def _name_in_zip(course: Course, mark: Mark) -> str:
    """Moodle returns a file to a student if it comes back under the name that their work had."""
    counting = History(course, mark.lesson, mark.student.id).current
    for file in counting.files if counting else ():
        for part in file.split("/"):
            if found := MOODLE_FOLDER.match(part):
                folder = uploads.safe_name(found[0])
                return f"{folder}{'/' if found[0] == part else ''}{mark.lesson}.html"
    return f"{mark.student.id}/{mark.lesson}.html"


def _questions(course: Course, lesson: str) -> dict[str, str]:
    """Return the text above each answer that does not carry its own task in a docstring."""
    cells = intake.read(course.notebook("release", lesson)).cells
    return {
        slot.id: _question_in(above.source)
        for above, slot in pairwise(cells)
        if slot.flag("solution") and above.kind == "markdown" and '"""' not in slot.source
    }


def _question_in(text: str) -> str:
    """Leave out the end of the section before, and what is said only of the notebook."""
    last_section = re.split(r"(?m)^(?=#{2,3} )", NOTEBOOK_ONLY.sub("", text))[-1]
    return re.sub(r"(?s)<!--.*?-->", "", last_section)


def _without_docstring(code: str) -> str:
    """The contract is the lesson's text, not the student's."""
    return re.sub(r'(?s)(:\n) +r?""".*?"""\n', r"\1", code, count=1)


class _TextOnly(mistune.HTMLRenderer):
    """A page loads nothing, and leads nowhere that a student has chosen."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {html.escape(text)}]"


def _markdown(text: str) -> Markup:
    render = mistune.create_markdown(renderer=_TextOnly(escape=True), plugins=["table"])
    rest = text[MAX_RENDERED:] and f'<p class="written">{html.escape(text[MAX_RENDERED:])}</p>'
    return Markup(f"{render(text[:MAX_RENDERED])}{rest}")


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
    "time": deadlines.shown,
    "short_name": short_name,
    "prose": lambda text: Markup(backticks_as_code(html.escape(text))),
    "markdown": lru_cache(maxsize=64)(_markdown),
    "own_lines": _without_docstring,
    "segment": lambda text: quote(text, safe=""),
}
