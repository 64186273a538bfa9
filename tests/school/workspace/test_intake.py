import ast
import json

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minidata.school import shipped
from minidata.school.workspace import extraction, intake, matching, merging, rebuilding
from minidata.school.workspace.intake import NotebookError
from tests.fuzzing import fuzzing
from tests.school.workspace.editing import HELPER, LESSON, RIGHT, STUB, added, answered, edition

FUZZ = fuzzing(100)
RELEASED, WHOLE = intake.parse(edition().data()), answered().data()
CELL = b'{"cell_type": "code", "source": "%s"}'
REFUSED = {
    "it is empty": b" \n",
    "not UTF-8": b"PK\x03\x04\xff\xfe\x80",
    "damaged or cut short": WHOLE[:-9],
    "not a Jupyter notebook": b'{"worksheets": []}',
    "cell 1 has no type or no text": b'{"cells": [{"cell_type": "code", "source": 3}]}',
    "nested more than 100": b"[" * 1_000_000,
    "more than 5,000 cells": b'{"cells": [%s]}' % b",".join([CELL % b""] * 5001),
    "characters of code": b'{"cells": [%s]}' % (CELL % (b"x" * 1_000_001)),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_the_file_and_the_cause(cause):
    with pytest.raises(NotebookError, match=f"^mine.ipynb cannot be read: .*{cause}"):
        intake.parse(REFUSED[cause], "mine.ipynb")


def test_size_and_parts_are_limited(tmp_path, monkeypatch):
    with (tmp_path / "big.ipynb").open("wb") as file:
        file.truncate(intake.MAX_BYTES + 1)
    with pytest.raises(NotebookError, match="larger than 50 MB"):
        intake.read(tmp_path / "big.ipynb")
    monkeypatch.setattr(intake, "MAX_PARTS", 1000)
    with pytest.raises(NotebookError, match="1,000 parts"):
        intake.parse(b"[" + b"{}," * 1000)
    with pytest.raises(NotebookError, match="no such file"):
        intake.read(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_what_windows_editors_do_is_undone(encoding):
    text = WHOLE.decode().replace("\\n", "\\r\\n")
    assert RIGHT in [cell.source for cell in intake.parse(text.encode(encoding)).cells]


def test_brackets_in_text_are_not_nesting():
    assert intake.parse(b'{"cells": [%s]}' % (CELL % (b'\\"[' * 500))).cells[0].source == '"[' * 500


def test_a_lesson_is_recognised_by_any_of_its_signs():
    only_answer = {"cells": [added(RIGHT)]}
    for data in (answered().lose_metadata().data(), json.dumps(only_answer).encode()):
        assert intake.recognise(intake.parse(data, "06_repeat_batch (1).ipynb")) == LESSON
    with pytest.raises(NotebookError, match="not recognisable"):
        intake.recognise(intake.parse(b'{"cells": []}', f"{LESSON}.ipynb"))


@pytest.mark.parametrize("lesson", shipped.lessons())
def test_each_released_lesson_is_recognised_and_known_to_be_untouched(lesson):
    notebook = intake.read(shipped.path(lesson))
    assert intake.recognise(notebook) == lesson
    assert all(map(matching.is_as_given, notebook.cells))
    work = rebuilding.work_of(notebook)
    assert not work.added
    assert [s.source for s in rebuilding.steps(work)] == [c.source for c in notebook.cells]


KEYS = st.sampled_from(
    [
        *("cell_type", "source", "id", "metadata", "outputs", "execution_count", "attachments"),
        *("nbgrader", "tags", "grade_id", "checksum", "points", "solution", "grade", "locked"),
        *("minidata", "kernelspec"),
    ]
)
WORDS = st.sampled_from(
    ["code", "markdown", "raw", "demo", "shuffle", "check_shuffle", "setup", "why", "\ud800"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)
LINES = [RIGHT, STUB, HELPER, "earliest_output = size", "%time x", "def (", "\0", "return", "\f"]
LINES += ["shuffle = draw", "x = 1; y = 'é'", "from os import *", "```", "global x", "@draw", "\\"]
TEXT = st.lists(st.sampled_from(LINES) | st.text(max_size=8), max_size=3).map("\n".join)
PLACE = st.integers(0, 11)
EDIT = st.one_of(
    st.tuples(st.just("set"), PLACE, st.tuples(KEYS, JUNK)),
    st.tuples(st.just("set"), PLACE, st.tuples(st.just("source"), TEXT)),
    st.tuples(st.just("nbgrader"), PLACE, st.tuples(KEYS, JUNK)),
    st.tuples(st.sampled_from(["copy", "move"]), PLACE, PLACE),
    st.tuples(st.just("add"), PLACE, TEXT),
)


@st.composite
def damaged_bytes(draw):
    start = draw(st.integers(0, len(WHOLE)))
    end = draw(st.integers(start, start + 20) | st.just(len(WHOLE)))
    return WHOLE[:start] + draw(st.binary(max_size=4)) + WHOLE[end:]


@st.composite
def damaged_cells(draw):
    stored = json.loads(WHOLE)
    cells = stored["cells"]
    for kind, place, what in draw(st.lists(EDIT, min_size=1, max_size=5)):
        if kind == "set":
            cells[place][what[0]] = what[1]
        elif kind == "nbgrader" and isinstance(
            intake.at(cells[place], "metadata", "nbgrader"), dict
        ):
            cells[place]["metadata"]["nbgrader"][what[0]] = what[1]
        elif kind in ("copy", "move"):
            cells.insert(what, dict(cells[place]) if kind == "copy" else cells.pop(place))
        elif kind == "add":
            cells.insert(place, {"cell_type": "code", "source": what})
    stored["metadata"] = draw(st.just(stored["metadata"]) | JUNK)
    return json.dumps(stored).encode()


@FUZZ
@given(damaged_cells() | damaged_bytes() | JUNK.map(lambda value: json.dumps(value).encode()))
def test_any_input_is_refused_or_rebuilt_and_carried_over_whole(data):
    try:
        notebook = intake.parse(data)
        intake.recognise(notebook)
    except NotebookError:
        return
    assert len(notebook.cells) == len(json.loads(data)["cells"])
    work = matching.match(notebook, RELEASED)
    for names in ["shuffle"], ["draw", "test_*"]:
        ast.parse(extraction.module_text(extraction.subject_excerpt(work, LESSON, names)))

    rebuilt = rebuilding.rebuild(work)
    nbformat.validate(rebuilt)
    graded = [cell for cell in rebuilt["cells"] if "nbgrader" in cell["metadata"]]
    due = [cell.stored for cell in RELEASED.cells if cell.checksum]
    assert len(graded) == len(due)  # In any order: a test may have been moved above its answer.
    assert {c["id"]: c["metadata"] for c in graded} == {c["id"]: c["metadata"] for c in due}
    assert [c for c in graded if c["id"].startswith("check_")] == [due[2], due[4]]

    merged = merging.merge(work).data
    nbformat.validate(json.loads(merged))
    kept = {cell.source.strip() for cell in intake.parse(merged).cells}
    handed_out = {"", *(cell.source.strip() for cell in RELEASED.cells)}  # An emptied test returns.
    assert {cell.source.strip() for cell in notebook.cells} - handed_out <= kept


def test_text_typed_into_a_test_survives_a_changed_contract():
    stored = json.loads(WHOLE)
    cells = {cell["id"]: cell for cell in stored["cells"]}
    cells["shuffle"]["source"] = 'def shuffle(cards):\n    """An older contract."""'
    cells["shuffle"]["metadata"]["nbgrader"]["checksum"] = "0" * 32
    cells["check_shuffle"]["source"] = "mine = 1"
    merged = merging.merge(matching.match(intake.parse(json.dumps(stored).encode()), RELEASED))
    assert merged.changes[0].startswith("CHANGED: what `shuffle` asks")
    assert "mine = 1" in [cell.source for cell in intake.parse(merged.data).cells]
