"""A student's hand-ins to one lesson, as events.

`collected/LESSON/STUDENT/N/` holds the files of the N-th as they came, and `N.json` describes it.
"""

import dataclasses
import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from minidata.errors import UsageError
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.classroom.labels import label_of
from minidata.school.files import write_json


@dataclass
class HandIn:
    digest: str  # Of the files that came.
    files: list[str]  # Their paths in the download.
    placed: str = ""  # A digest of what it put into `submitted`; "" if a later one was there.
    time: str | None = None  # When it was handed in, in UTC, if that is known.
    late: bool = False  # By Canvas's word.
    source: str = ""  # The file or folder that it was collected from,
    download: str = ""  # and a digest of that.
    collected: str | None = None
    by_hand: bool = False  # The instructor said whose it is.
    number: int = field(default=0, compare=False)

    @property
    def canvas_file(self) -> int:
        labels = (label_of(part) for file in self.files for part in file.split("/")[:2])
        return max((label.file for label in labels if label), default=0)

    def came_before(self, other: "HandIn") -> bool:
        """Tell whether this is known to be the earlier. Otherwise the one collected last counts."""
        if self.canvas_file and other.canvas_file:
            return self.canvas_file < other.canvas_file
        if self.time and other.time:
            return datetime.fromisoformat(self.time) < datetime.fromisoformat(other.time)
        return False


class History:
    def __init__(self, course: Course, lesson: str, student: str) -> None:
        self.folder = course.root / "collected" / lesson / student
        paths = (path for path in self.folder.glob("*.json") if path.stem.isdecimal())
        self.events = sorted(map(_read, paths), key=lambda event: event.number)

    @property
    def current(self) -> HandIn | None:
        """The hand-in that counts."""
        return next((event for event in reversed(self.events) if event.placed), None)

    def next_folder(self) -> Path:
        numbers = [int(path.name) for path in self.folder.glob("*") if path.name.isdecimal()]
        return self.folder / str(max(numbers, default=0) + 1)

    def save(self, event: HandIn) -> None:
        stored = {"format": FORMAT, **dataclasses.asdict(event)}
        write_json(self.folder / f"{stored.pop('number')}.json", stored)


def _read(path: Path) -> HandIn:
    try:
        stored = json.loads(path.read_bytes())
        del stored["format"]
        return HandIn(**stored | {"number": int(path.stem)})
    except (ValueError, TypeError, KeyError) as error:
        raise UsageError(f"{path} is damaged: {error}") from None
