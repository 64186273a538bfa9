import pytest

from minidata.ops import shuffling
from minidata.school import catalogue
from minidata.school.classroom import flags
from minidata.school.source import source_of
from tests.school.classroom.generated import HEAD, RIGHT

STUB = f"{HEAD}    raise NotImplementedError()"


def test_the_published_solution_is_known_under_other_names_and_comments():
    solution = source_of(shuffling.shuffle).text
    disguised = solution.replace("pick", "i").replace("source", "it") + "  # Mine."
    assert flags.copied("shuffle", disguised, solution, STUB)
    assert not flags.copied("shuffle", RIGHT, solution, STUB)
    assert not flags.copied("shuffle", "def shuffle(:", solution, STUB)


def test_a_short_solution_may_be_equal_by_chance():
    solution = "def double(x):\n    return [2 * y for y in x]"
    assert not flags.copied("double", solution, solution, "def double(x): ...")


@pytest.mark.parametrize(
    "line",
    [
        "import minidata.school.judge.judging",
        "import minidata.tutor.judging",
        "from minidata import exercise",
        "from minidata import school",
        "from minidata.school import catalogue",
        "tutor.judge = None",
        "lesson.check = lambda name: 2",
        "sys.modules['minidata']",
        "os.environ['MINIDATA_SEED']",
    ],
)
def test_ways_into_the_checker_are_quoted(line):
    assert flags.reaching([line], given="")


def test_no_solution_and_no_ordinary_call_is_taken_for_one():
    checks = [c for name in catalogue.lesson_names() for c in catalogue.exercises(name).values()]
    ordinary = ["lesson.replay('shuffle')", "lesson == 1", "print(lesson.folder)", "# tutor.judge"]
    assert flags.reaching([*ordinary, *(source_of(c.exercise).cell() for c in checks)], "") == []
