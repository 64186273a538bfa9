"""Every ordinary mishap, judged by what the rebuilt notebook would run."""

import contextlib
import io

import pytest

from tests.school.workspace.editing import (
    HELPER,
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
    """Run the rebuilt cells as a kernel would, and tell which answers are right at their checks."""
    names, passed = {}, []
    tests = {
        "check_shuffle": lambda: list(names["shuffle"](range(5), 3, FirstCard())) == [*range(5)],
        "check_earliest_output": lambda: names["earliest_output"] == 651,
    }
    for cell in draft.rebuilt()["cells"]:
        if cell["cell_type"] != "code" or "demo" in cell["metadata"].get("tags", []):
            continue
        with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
            if cell["id"] in tests:
                passed += [cell["id"].removeprefix("check_")] * tests[cell["id"]]()
            elif "tutor.open" not in cell["source"]:
                exec(cell["source"], names)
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
