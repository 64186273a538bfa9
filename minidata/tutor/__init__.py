"""The course's teacher: it opens a lesson in a notebook, judges answers and gives hints."""

from minidata import console
from minidata.school.checks.probes import training as fake
from minidata.school.checks.probes.nests import Pair
from minidata.school.checks.probes.sources import CountingSource as stream
from minidata.school.judge.judging import judge
from minidata.school.judge.report import Report
from minidata.school.workspace.course_map import course_map
from minidata.school.workspace.own_answers import plug_earlier
from minidata.tutor.extending import extend
from minidata.tutor.lesson import Lesson
from minidata.tutor.lesson import open_lesson as open
from minidata.tutor.scoreboard import Scoreboard

__all__ = [
    "Lesson",
    "Pair",
    "Report",
    "Scoreboard",
    "course_map",
    "extend",
    "fake",
    "judge",
    "open",
    "plug_earlier",
    "stream",
]

console.allow_any_text()  # Or a script that prints a report could fail at its first ✗.
