"""The course's teacher: it opens a lesson in a notebook, judges answers and gives hints."""

from minidata.tutor.judging import judge
from minidata.tutor.lesson import Lesson
from minidata.tutor.lesson import open_lesson as open
from minidata.tutor.report import Report

__all__ = ["Lesson", "Report", "judge", "open"]
