"""Every ordinary mishap, judged by the answers that are cut out of the notebook."""

import pytest

from minidata.school.judge import saved
from minidata.school.judge.judging import judge
from minidata.school.workspace import extraction
from tests.school.workspace.editing import (
    HELPER,
    LESSON,
    NEVER_DRAINED,
    RIGHT,
    STUB,
    WITH_HELPER,
    added,
    answered,
    edition,
)


class FirstCard:
    def integers(self, n):
        return 0


def passes(draft):
    """Tell which answers are right, as they are cut out of the notebook."""
    tests = {
        "shuffle": lambda shuffle: list(shuffle(range(5), 3, FirstCard())) == [*range(5)],
        "earliest_output": lambda value: value == 651,
    }
    passed = []
    for name, is_right in tests.items():
        found = saved.load(judge, extraction.subject_excerpt(draft.work(), LESSON, [name]))
        if name in found and is_right(found[name]):
            passed.append(name)
    return passed


def helped():
    return answered().answer(shuffle=WITH_HELPER)


def demo(draft):
    return draft.cells[3]["id"]


RIGHT_ALL_THE_SAME = {
    "nothing": answered(),
    "a later copy is right": answered().answer(shuffle=NEVER_DRAINED).paste("shuffle", RIGHT),
    "the copy is at the end": answered().answer(shuffle=STUB).paste("shuffle", RIGHT, "why"),
    "a cell was split": answered().paste("shuffle", "print(1)"),
    "a helper is in the earlier copy": answered()
    .answer(shuffle=f"{HELPER}\n{NEVER_DRAINED}")
    .paste("shuffle", WITH_HELPER),
    "metadata is lost": answered().lose_metadata(),
    "metadata is lost, with a helper": helped().below("setup", added(HELPER)).lose_metadata(),
    "the test is deleted": answered().delete("check_shuffle"),
    "the test is moved down": answered().move("check_shuffle", below="why"),
    "the first cell is deleted": answered().delete("setup"),
    "the answer is Markdown": answered().change("shuffle", cell_type="markdown"),
    "the answer is fenced": answered().change(
        "shuffle", cell_type="markdown", source=f"```python\n{RIGHT}\n```"
    ),
    "an old try is kept as raw": answered().below("shuffle", added(NEVER_DRAINED, "raw")),
    "the answer is in a new cell": answered().answer(shuffle=STUB).below("shuffle", added(RIGHT)),
    "the answer is below the check": answered().answer(shuffle=STUB).below("why", added(RIGHT)),
    "an experiment is below the check": answered().below("check_shuffle", added(NEVER_DRAINED)),
    "the name is reused": answered().below("why", added("shuffle = 3\nearliest_output = 4")),
    "a builtin is reused": answered().below("why", added("len = 3")),
    "both are in one cell": edition().answer(shuffle=f"{RIGHT}\nearliest_output = 651"),
    "the answer is assigned": answered().answer(
        shuffle=RIGHT.replace("def shuffle", "def mix") + "\nshuffle = mix"
    ),
    "a helper is timed": helped().below("setup", added(f"%%time\n{HELPER}")),
    "a helper is in a written file": helped().below(
        "setup", added(f"%%writefile mine.py\n{HELPER}"), added("from mine import draw")
    ),
    "a written file is run": helped().below(
        "setup", added(f"%%writefile mine.py\n{HELPER}"), added("%run mine.py")
    ),
    "the answer is in a written file": answered()
    .answer(shuffle="import cards\nshuffle = cards.shuffle")
    .below("setup", added(f"%%writefile cards.py\n{RIGHT}")),
    "a file is written by hand": helped().below(
        "setup", added(f"open('by_hand.py', 'w').write({HELPER!r})\nfrom by_hand import draw")
    ),
    "the stub's raise is left below": answered().answer(
        shuffle=f"{RIGHT}\nraise NotImplementedError"
    ),
    "a helper is above": helped().below("setup", added(HELPER)),
    "a helper below rebinds an import": answered()
    .answer(shuffle=f"from collections import deque\n{WITH_HELPER}")
    .below("shuffle", added(HELPER)),
    "a helper is at the end": helped().below("why", added(HELPER)),
    "a helper is in a pasted demo": helped().below("setup", added(HELPER, tags=["demo"])),
    "a helper is typed into a demo": helped().change(demo(edition()), source=HELPER),
    "a helper is typed into the test": helped().answer(check_shuffle=HELPER),
    "an answer uses a demo's value": answered().answer(earliest_output="earliest_output=901-size"),
    "the answer is tagged": answered().change("shuffle", metadata={"tags": ["demo"]}),
}
WRONG_ALL_THE_SAME = {
    "wrong": answered().answer(shuffle=NEVER_DRAINED),
    "a syntax error": answered().answer(shuffle=RIGHT + " ("),
    "it stands below a raise": answered().answer(shuffle=f"raise NotImplementedError\n{RIGHT}"),
    "the answer is deleted": answered().delete("shuffle"),
    "a later copy is wrong": answered().paste("shuffle", NEVER_DRAINED),
    "a later copy has a syntax error": answered().paste("shuffle", RIGHT + " ("),
    "the test is moved above": answered().move("check_shuffle", below="setup"),
    "the test is rewritten": answered().answer(shuffle=STUB, check_shuffle="2.0"),
    "the test is tagged": answered()
    .answer(shuffle=STUB)
    .change("check_shuffle", metadata={"tags": ["demo", "skip-execution"]}),
}


@pytest.mark.parametrize("mishap", RIGHT_ALL_THE_SAME)
def test_a_right_answer_survives(mishap):
    assert passes(RIGHT_ALL_THE_SAME[mishap]) == ["shuffle", "earliest_output"]


@pytest.mark.parametrize("mishap", WRONG_ALL_THE_SAME)
def test_a_wrong_answer_costs_only_itself(mishap):
    assert passes(WRONG_ALL_THE_SAME[mishap]) == ["earliest_output"]


def test_demos_stay_skipped_though_a_guess_is_typed_in():
    draft = answered().change(demo(edition()), source="guess = 2", metadata={})
    assert sum("demo" in c["metadata"].get("tags", []) for c in draft.rebuilt()["cells"]) == 2


def test_a_written_answer_is_found():
    pasted = answered().paste("why", "YOUR ANSWER HERE")
    for draft in (answered().lose_metadata(), answered().change("why", cell_type="code"), pasted):
        assert draft.work().answer("why") == "Because."
    assert answered().delete("why").lose_metadata().work().answer("why") == ""
