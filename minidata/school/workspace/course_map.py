"""The course map: the lessons, what has been passed, and what comes next."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from minidata.errors import UsageError
from minidata.school import catalogue, shipped, tracks
from minidata.school.lessons import PARTS
from minidata.school.workspace import progress, storage
from minidata.school.workspace.intake import text_at
from minidata.school.workspace.progress import Standing
from minidata.wording import aligned

PAGE = "course-map.md"
KEY = "● passed  ○ to do"
UPLOADED = (
    "Here the map counts only the notebooks that you have uploaded to Files. "
    "To count this one, download it and upload it."
)
PLACES = {"tour": "on the tour", "core": "in the core", "all": "in all"}


@dataclass(frozen=True)
class CourseMap:
    """The map as text for a terminal (`str`), as a Markdown page, and as a notebook's output."""

    standings: list[Standing]
    track: str = tracks.DEFAULT  # The one that these lessons were chosen by.
    paths: dict[str, str] = field(default_factory=dict)  # By lesson, within the workspace.
    remarks: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<the course map: {_count(self.standings)}>"  # nbval compares this, not the HTML.

    def __str__(self) -> str:
        rows = list(self._rows())
        table = aligned([row for _, _, row in rows])
        lines = []
        for (part, _, _), line in zip(rows, table, strict=True):
            if part:
                lines.append(part)
            lines.append(f"  {line}")
        return "\n".join([*lines, "", *self.remarks, self.summary()])

    def summary(self) -> str:
        """Say how much has been passed, of the core first, and what to do next."""
        core = _on("core", self.standings)
        count = f"{_count(self.standings)} {PLACES[self.track]}."
        following = progress.next_lesson(self.standings)
        if 0 < len(core) < len(self.standings):
            count = f"{_count(core)} in the core, and {count}"
            if following and not progress.next_lesson(core):
                count += f" You have finished the core. {self._reward()} The rest is optional."
        if following:
            return f"{count} Next: `{following.to_do[0]}` in {following.lesson}."
        return f"{count} {self._reward()}"

    def page(self, others: list[str]) -> str:
        """Return the workspace's first page, with links to its `others`."""
        lines = ["# Course map", "", self.summary(), ""]
        lines += [line for remark in self.remarks for line in (_as_markdown(remark), "")]
        lines += [f"| Lesson | {KEY} | Passed | |", "|:--|:--|:--|:--|"]
        for part, lesson, (title, dots, count, note) in self._rows():
            link = f"[{title}]({quote(self.paths.get(lesson, f'{lesson}/{lesson}.ipynb'))})"
            if part:
                lines.append(f"| **{part}** | | | |")
            lines.append(f"| {link} | {dots} | {count} | {note} |")
        links = " · ".join(f"[{Path(n).stem.replace('-', ' ').capitalize()}]({n})" for n in others)
        footer = "This page shows your notebooks as you last saved them."
        choice = [
            f"- `minidata start --track {track}`: {purpose}"
            for track, purpose in tracks.PURPOSES.items()
        ]
        lines += ["", f"Your track is `{self.track}`. You can change it, and lose nothing.", ""]
        return "\n".join([*lines, *choice, "", *([links, ""] if links else []), footer, ""])

    def _repr_html_(self) -> str:
        rows = []
        for part, _, row in self._rows():
            if part:
                rows.append(f'<th colspan="4" style="text-align:left">{part}</th>')
            rows.append("".join(f'<td style="text-align:left">{html.escape(c)}</td>' for c in row))
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        notes = "".join(f"<p>{html.escape(remark)}</p>" for remark in self.remarks)
        return f"<table>{table}</table>{notes}<p>{KEY}. {self.summary().replace('`', '')}</p>"

    def _reward(self) -> str:
        if self.track == "tour":
            return "To go on to a package of your own: `minidata start --track core`."
        if any(catalogue.is_project(standing.lesson) for standing in self.standings):
            return "To make your package: `minidata export mydata --own`."
        return "To make a package of your answers: `minidata export my-minidata`."

    def _rows(self) -> Iterator[tuple[str, str, tuple[str, str, str, str]]]:
        """Yield for each lesson the heading above it, if any, its name, and its row."""
        following, before = progress.next_lesson(self.standings), ""
        for standing in self.standings:
            lesson, required = standing.lesson, standing.required
            part = next(title for title, lessons in PARTS.items() if lesson in lessons)
            extras = [name for name, r in standing.results.items() if r.stretch and r.passed]
            new = [name for name in standing.offered if name not in extras]
            notes = {
                "next": standing is following,
                "done": standing.passed == len(required),
                "some borrowed": any(result.status == "borrowed" for result in required.values()),
                "stretch passed": any(name not in standing.offered for name in extras),
                f"new and optional: {' and '.join(new)}": bool(new),
                "cannot be graded": bool(standing.problem),
            }
            row = (
                f"{catalogue.label(lesson)} {catalogue.title(lesson)}",
                "".join("●" if result.passed else "○" for result in required.values()),
                f"{standing.passed} of {len(required)}",
                ", ".join(note for note, holds in notes.items() if holds),
            )
            yield "" if part == before else tracks.heading(part, lesson), lesson, row
            before = part


def course_map() -> CourseMap:
    """Show the lessons, and your progress as of each notebook's last save."""
    root = storage.around(Path.cwd())
    blank = [progress.standing_of(lesson, {}) for lesson in catalogue.lesson_names()]
    if root and storage.is_hosted(root):
        uploaded = storage.notebooks_in(root)
        graded = [
            progress.grade(uploaded[s.lesson], s.lesson) if s.lesson in uploaded else s
            for s in blank
        ]
        return CourseMap(graded, remarks=(UPLOADED,))
    return _map_of(root) if root else CourseMap(blank)


def track_of(root: Path | None) -> str:
    """Return the track that was last chosen in a workspace."""
    track = text_at(storage.recall(root, "settings"), "track")
    return track if track in tracks.PURPOSES else tracks.DEFAULT


def choose_track(root: Path, track: str) -> None:
    if not any(tracks.holds(track, lesson) for lesson in storage.lessons_in(root)):
        raise UsageError(f"{root} has no lesson of the track `{track}`. Try --track all.")
    storage.remember(root, "settings", {"track": track})


def twice(root: Path) -> dict[str, str]:
    """Say for each lesson that has several notebooks which of them counts."""
    found = {}
    for lesson, copies in storage.copies_in(root).items():
        first, *rest = (path.relative_to(root).as_posix() for path in copies)
        if rest:
            found[lesson] = (
                f"{lesson} has {len(copies)} notebooks. {first} counts, not {' or '.join(rest)}. "
                f"To choose, move the others to {storage.BACKUPS}/."
            )
    return found


def write_page(root: Path) -> CourseMap:
    """Bring the workspace's first page up to date."""
    found = _map_of(root)
    others = [path.name for path in shipped.pages()]
    storage.refresh(root / PAGE, found.page(others))
    return found


def _map_of(root: Path) -> CourseMap:
    track = track_of(root)
    paths = {n: path.relative_to(root).as_posix() for n, path in storage.notebooks_in(root).items()}
    return CourseMap(_on(track, progress.glance(root)), track, paths, tuple(twice(root).values()))


def _as_markdown(text: str) -> str:
    """Keep a file's name from being read as markup."""
    return re.sub(r"[\\`*_<>\[\]$&|~]", lambda sign: f"&#{ord(sign[0])};", text)


def _on(track: str, standings: list[Standing]) -> list[Standing]:
    return [standing for standing in standings if tracks.holds(track, standing.lesson)]


def _count(standings: list[Standing]) -> str:
    passed = sum(standing.passed for standing in standings)
    return f"{passed} of {sum(len(standing.required) for standing in standings)} passed"
