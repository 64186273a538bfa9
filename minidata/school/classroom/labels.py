"""What a school's system has written into the name of a file or a folder that it hands over."""

import contextlib
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from minidata.school import catalogue

FORMS = {
    "Moodle": r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_[a-z]+(_.*)?",
    "Blackboard": r"(?P<name>.+)_attempt_(?P<time>\d{4}(-\d\d){5})([_.].*)?",
    "Brightspace": r"\d+-\d+ - (?P<name>.+?) ?- (?P<time>\w+ \d+, \d{4} \d+ [AP]M)( - .*)?",
    "anonymous": r"((?i:late)_)?anon_\w{5}_(\d+_.+|link\.html|text\.html)",
    "Canvas": r"(?P<name>\d*[^\d_].*?)_(?P<late>(?i:late)_)?(?P<number>\d+)_"
    r"(?P<rest>(?P<file>\d+)_.+|link\.html|text\.html)",
}
TIMES = "%Y-%m-%d-%H-%M-%S", "%b %d, %Y %I%M %p"


@dataclass(frozen=True)
class Label:
    system: str
    name: str = ""  # Blackboard's is the assignment's title, and then the user name.
    number: str = ""  # Canvas numbers its users; Moodle numbers them anew for each assignment.
    late: bool = False
    file: int = 0  # Canvas numbers files in the order in which they were uploaded.
    time: datetime | None = None


def label_of(name: str) -> Label | None:
    """Read a name, if it has the form that Canvas, Moodle, Blackboard or Brightspace gives.

    >>> label = label_of("doe2jane_LATE_4711_900_07_shuffle-1.ipynb")
    >>> label.system, label.name, label.number, label.late, label.file
    ('Canvas', 'doe2jane', '4711', True, 900)
    >>> label_of("jane_4711_07_shuffle.ipynb")  # The second number is only the lesson's.
    """
    for system, form in FORMS.items():
        if found := re.fullmatch(form, name[:500]):
            parts = found.groupdict("")
            if parts.get("rest", "").startswith(catalogue.lesson_names()):
                return None
            return Label(
                system,
                parts.get("name", ""),
                parts.get("number", ""),
                bool(parts.get("late")),
                int(parts.get("file") or 0),
                _local_time(parts.get("time", "")),
            )
    return None


def _local_time(text: str) -> datetime | None:
    for form in TIMES:
        with contextlib.suppress(ValueError, OverflowError):
            return datetime.strptime(text, form).astimezone(UTC).replace(tzinfo=None)
    return None
