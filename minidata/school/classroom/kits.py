"""`release`: the package without the solutions that are still to be earned, and its zip."""

import ast
import compileall
import hashlib
import inspect
import json
import logging
import shutil
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError
from nbgrader.exchange.default import ExchangeReleaseAssignment

from minidata._moved import MOVED
from minidata.errors import UsageError
from minidata.school import rewriting, shipped
from minidata.school.catalogue import KIT_PATH, short_name
from minidata.school.classroom import assignments, deadlines, wheels
from minidata.school.classroom.course import FORMAT, Course
from minidata.school.classroom.sandbox import JUDGE
from minidata.school.files import new_folder, write_json, write_whole
from minidata.school.judge import saved
from minidata.school.workspace import hosting

HERE = Path(__file__).parent


def release(course: Course, lessons: list[str]) -> Path:
    """Generate these lessons, and return a kit that serves them and all others that are out."""
    for lesson in lessons:
        assignments.generate(course, lesson)
    number = len(course.settings.kits) + 1
    with tempfile.TemporaryDirectory() as folder:
        notebooks = {
            name: course.notebook("release", name).read_bytes() for name in course.released()
        }
        notebooks |= {
            name: assignments.unrecorded(course, name) for name in _skipped(course, lessons)
        }
        first = _first_withheld(course, lessons)
        _strip(course, Path(folder), [first, *course.later(first)], notebooks)
        _leave_out_planted(Path(folder), notebooks)
        for page in (course.frozen / "pages").glob("*.md"):
            write_whole(Path(folder, "minidata", "shipped", "course", page.name), page.read_bytes())
        version = f"{course.settings.version}.post{number}"  # So that pip sees a newer one.
        needs = json.loads((course.frozen / "needs.json").read_bytes())
        licence = (course.frozen / "LICENSE").read_bytes()
        wheel_name, wheel = wheels.wheel(Path(folder), version, needs, licence)
    about = {"format": FORMAT, "course": course.settings.uid, "number": number, "wheel": wheel_name}
    readme = (HERE / "templates" / "kit.txt").read_text(encoding="utf-8")
    files = {
        "README.txt": readme.format(
            lessons=", ".join(course.released()), wheel=wheel_name
        ).encode(),
        "run.py": (HERE / "kit_start.py").read_bytes(),
        "set_up.py": (course.frozen / "run.py").read_bytes(),
        "requirements.txt": (course.frozen / "requirements.txt").read_bytes(),
        "kit.json": json.dumps(about).encode(),
        wheel_name: wheel,
        **{
            f"hosted/{name}.ipynb": hosting.for_colab(notebook, wheel_name).encode()
            for name, notebook in notebooks.items()
        },
    }
    path = course.root / "kits" / f"{course.id}-{'-'.join(map(short_name, lessons))}.zip"
    write_whole(path, wheels.zipped({f"{course.id}/{name}": data for name, data in files.items()}))
    write_whole(path.with_name(wheel_name), wheel)
    course.settings.kits.append(lessons)
    course.save()
    return path


def warnings(course: Course, lessons: list[str]) -> Iterator[str]:
    """Yield what an instructor should know before handing out a kit of these lessons."""
    first = _first_withheld(course, lessons)
    shown = course.earlier(_first_withheld(course)) if course.settings.kits else []
    revealed = [name for name in course.earlier(first) if course.settings.exercises[name]]
    for other in (n for n in course.released() if n in revealed and n not in shown):
        due = deadlines.last_due(course, other)
        if due > deadlines.now() if due else not course.handed_in(other):
            until = (
                f"is due until {deadlines.shown(due)}" if due else "has no due date and no work yet"
            )
            names = course.in_order({other, *lessons})
            yield (
                f"This kit holds the solutions to {other}, which {until}. Wait, or release them "
                f"together: minidata class release {' '.join(map(short_name, names))}"
            )
    for lesson in (name for name in lessons if name in shown and name in revealed):
        yield f"An earlier kit has already shown the solutions to {lesson}, so this one does too."
    if skipped := _skipped(course, lessons):
        yield (
            f"The kit cannot hold the solutions to {', '.join(skipped)} either. Their notebooks "
            "are in it, since students may have to solve them to work on the lessons after them."
        )


def to_exchange(course: Course, lesson: str) -> None:
    directory = CourseDirectory(config=course.config, assignment_id=lesson)
    exchange = ExchangeReleaseAssignment(coursedir=directory, config=course.config, force=True)
    exchange.root, exchange.log = str(course.exchange), logging.Logger("exchange", logging.CRITICAL)
    try:
        exchange.start()
    except ExchangeError as error:
        raise UsageError(f"The kit is made, but the exchange refused {lesson}: {error}") from None


def library(course: Course, lesson: str) -> Path:
    """Return a folder with the package that a lesson is graded on, compiled.

    It has no solution to that lesson or to a later one, and it has today's way to judge a text.
    """
    own = course.settings.on_own_answers.get(lesson, [])
    withheld = [*own, lesson, *course.later(lesson)]
    notebooks = {name: course.notebook("release", name).read_bytes() for name in own}
    added = {
        "given.py": _given_for(course.frozen / shipped.PACKAGE.name),
        f"{JUDGE}.py": inspect.getsource(saved),
    }
    key = hashlib.sha256(
        repr((withheld, notebooks, added, course.settings.upgrades)).encode()
    ).hexdigest()[:8]
    folder = course.root / ".libraries" / f"{lesson}-{key}"
    if not folder.exists():
        with new_folder(folder) as draft:
            _strip(course, draft, withheld, notebooks)
            _leave_out_planted(draft, [lesson])
            for name, text in added.items():
                write_whole(draft / shipped.PACKAGE.name / name, text)
            compileall.compile_dir(draft, quiet=2)  # A sandbox could not keep its bytecode.
    return folder


def _given_for(package: Path) -> str:
    """Return a package's `given.py`. One of 0.1.0 has none, yet may be handed a newer notebook."""
    if (package / "given.py").exists():
        return (package / "given.py").read_text(encoding="utf-8")
    old_names = {f"minidata.{new}": f"minidata.{old}" for old, new in MOVED.items()}
    lines = ["from contextlib import suppress"]
    for node in ast.parse((shipped.PACKAGE / "given.py").read_bytes()).body:
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            module = getattr(node, "module", "")
            line = f"from {old_names.get(module, module)} import {ast.unparse(alias)}"
            lines.append(f"with suppress(ImportError):\n    {line}")  # It may be a newer helper.
    return "\n".join(lines) + "\n"


def _strip(course: Course, folder: Path, lessons: list[str], notebooks: dict[str, bytes]) -> None:
    """Write the frozen package into `folder`, with these lessons' exercises blank."""
    package = folder / shipped.PACKAGE.name
    names = [name for lesson in lessons for name in course.settings.exercises[lesson]]
    blanks = {name: rewriting.blank_body(name) for name in names}
    rewriting.rewrite(package, blanks, ["fast"], source=course.frozen / package.name)
    write_json(package / KIT_PATH, {"format": FORMAT, "withheld": names})
    for lesson, notebook in notebooks.items():
        write_whole(package / "shipped" / "course" / lesson / f"{lesson}.ipynb", notebook)


def _leave_out_planted(folder: Path, served: Collection[str]) -> None:
    """A lesson that grades tests holds working code to try them on. It goes out with the lesson."""
    for planted in folder.glob("*/school/lessons/*/planted"):
        if planted.parent.name not in served:
            shutil.rmtree(planted)
            write_whole(planted / "__init__.py", "")


def _first_withheld(course: Course, *coming: list[str]) -> str:
    """Return the lesson from which on the newest kit has no solutions.

    A kit of new lessons moves it up to the first lesson that it names. A correction leaves it.
    """
    out, starts = set[str](), []
    for kit in (*course.settings.kits, *coming):
        if not out.issuperset(kit):
            starts.append(kit[0])
        out.update(kit)
    return course.in_order(starts)[-1]


def _skipped(course: Course, lessons: list[str]) -> list[str]:
    """List the lessons that are not out, but whose exercises a later one in the kit may need."""
    out = course.in_order({*course.released(), *lessons})
    between = set(course.later(_first_withheld(course, lessons))) & set(course.earlier(out[-1]))
    return [n for n in course.in_order(between) if n not in out and course.settings.exercises[n]]
