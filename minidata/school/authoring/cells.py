"""Expand the directives of `lesson.md` into the cells that nbgrader grades."""

import ast
import importlib
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from minidata.errors import UsageError
from minidata.school import catalogue
from minidata.school.checks.tasks import Checks, Contract, Question, digest, plain
from minidata.school.judge import questions
from minidata.school.source import BEGIN, END, Source, source_of
from minidata.school.workspace.matching import given_id
from minidata.wording import MAX_LINE_WIDTH

DIRECTIVE = re.compile(r"# (exercise|contract|question|worked): (\S+)")
GAP = re.compile(r"# gap: (?P<first>.+?)(?: \.\.\. (?P<last>.+?))?(?: => (?P<comment>.+))?")
KINDS = {"exercise": Checks, "contract": Contract, "question": Question}
SOLUTION = "# solution"  # In a contract's cell, the lines before this one are given.
WRITTEN_POINTS = 3


def expand(cell: NotebookNode, lesson: str) -> Iterator[NotebookNode]:
    """Yield the notebook cells that one cell of `lesson.md` stands for."""
    head, *rest = cell.source.strip().split("\n")
    if name := cell.metadata.get("written"):
        written = new_markdown_cell(f"{BEGIN}\n{cell.source.strip()}\n{END}")
        yield _graded(written, name, solution=True, grade=True, points=WRITTEN_POINTS)
    elif cell.cell_type == "markdown":
        yield _given(new_markdown_cell(cell.source.strip()))
    elif directive := DIRECTIVE.fullmatch(head):
        kind, name = directive.groups()
        if kind == "worked":
            yield _given(new_code_cell(_worked(name, lesson)))
        else:
            yield from _task(kind, name, rest, lesson)
    elif "tutor.open(" in cell.source:
        yield _graded(new_code_cell(cell.source.strip()), "setup", locked=True)
    else:
        yield _given(new_code_cell(cell.source.strip(), metadata=_demo_metadata(cell)))


def answer_cell(checks: Checks, gaps: Sequence[str] = ()) -> str:
    """Return an exercise's solution, with nbgrader's markers around what the learner writes."""
    source = source_of(checks.exercise)
    lines = source.text.split("\n")
    regions = [_region(source, gap) for gap in gaps] or [(source.body_start, len(lines), None)]
    for start, end, comment in sorted(regions, reverse=True):
        line = next(line for line in lines[start:end] if line.strip())
        indent = " " * (len(line) - len(line.lstrip()))
        opening = [f"{indent}# {comment}", indent + BEGIN] if comment else [indent + BEGIN]
        lines[start:end] = [*opening, *lines[start:end], indent + END]
    siblings = catalogue.exercises(catalogue.lesson_of(checks.name))
    imports = "\n".join(source.imports(without=siblings))
    return "\n\n\n".join(filter(None, [imports, "\n".join(lines)]))


def _task(kind: str, name: str, rest: list[str], lesson: str) -> Iterator[NotebookNode]:
    task = catalogue.tasks(lesson).get(name)
    if task is None or not isinstance(task, KINDS[kind]):
        raise UsageError(f"{lesson}: its module in minidata/school/lessons has no {kind} {name!r}.")
    if isinstance(task, Contract):
        asks = textwrap.wrap(task.asks, MAX_LINE_WIDTH, initial_indent="# ", subsequent_indent="# ")
        start = next((n for n, line in enumerate(rest) if line.strip() == SOLUTION), None)
        given, hidden = ([], rest) if start is None else (rest[:start], rest[start + 1 :])
        indent = "" if start is None else rest[start].removesuffix(SOLUTION)
        text = "\n".join([*asks, *given, indent + BEGIN, *hidden, indent + END])
    else:
        text = answer_cell(task, rest) if isinstance(task, Checks) else _question_cell(task, rest)
    yield _graded(new_code_cell(text), name, solution=True)
    test = new_code_cell(f'lesson.check("{name}")')
    yield _graded(test, f"check_{name}", grade=True, locked=True, points=task.points)


def _question_cell(question: Question, lines: list[str]) -> str:
    value = ast.literal_eval("\n".join(lines).partition("=")[2].strip())
    if not question.is_right(value):
        right = digest(question.name, value)
        raise UsageError(f'The Question {question.name!r} needs digest="{right}" for {value!r}.')
    kind = questions.kind(plain(value))
    if question.mistakes and kind not in map(questions.kind, questions.examples(question)):
        raise UsageError(f"The Question {question.name!r} must list a mistake that is {kind}.")
    answer = f"{question.name} = <{question.form}>"
    prompt = f"# Replace the two lines below with:  {answer}"
    if len(prompt) > MAX_LINE_WIDTH:
        margin = "#     "
        folded = textwrap.fill(
            answer, MAX_LINE_WIDTH, initial_indent=margin, subsequent_indent=margin
        )
        prompt = f"# Replace the last two lines with:\n{folded}"
    return "\n".join([prompt, BEGIN, *lines, END])


def _region(source: Source, gap: str) -> tuple[int, int, str | None]:
    """Find the lines of the statements that a `# gap:` line names by their first words."""
    match = GAP.fullmatch(gap)
    if not match:
        raise UsageError(f"{source.node.name}: expected a '# gap: ...' line, got {gap!r}.")
    lines = source.text.split("\n")

    def statement(start: str) -> ast.stmt:
        nodes = [node for node in ast.walk(source.node) if isinstance(node, ast.stmt)]
        found = [node for node in nodes if lines[node.lineno - 1].strip().startswith(start)]
        if len(found) != 1:
            raise UsageError(f"{source.node.name}: {len(found)} statements start with {start!r}.")
        return found[0]

    first, last = statement(match["first"]), statement(match["last"] or match["first"])
    return first.lineno - 1, last.end_lineno or 0, match["comment"]


def _worked(path: str, lesson: str) -> str:
    module, _, name = path.partition(":")
    function: Any = importlib.import_module(module)
    for part in name.split("."):
        function = getattr(function, part)
    return source_of(function).cell(without=catalogue.exercises(lesson))


def _demo_metadata(cell: NotebookNode) -> dict[str, list[str]]:
    """Tag a cell for grading to skip, unless it only defines things that an answer may use."""
    statements = ast.parse(cell.source).body
    imports = ast.Import | ast.ImportFrom
    tags = list(cell.metadata.get("tags", []))
    if not all(isinstance(s, imports | ast.FunctionDef | ast.ClassDef) for s in statements):
        if any(isinstance(statement, imports) for statement in statements):
            raise UsageError(
                "Grading skips demo cells, so an answer could not rely on this one's import. "
                f"Move the import to the first cell, or to a cell of its own:\n{cell.source}"
            )
        tags.append("demo")
    return {"tags": tags} if tags else {}


def _given(cell: NotebookNode) -> NotebookNode:
    cell.id = given_id(cell.source)
    return cell


def _graded(cell: NotebookNode, grade_id: str, **flags: bool | int) -> NotebookNode:
    defaults = {"grade": False, "locked": False, "solution": False, "task": False}
    cell.id = grade_id
    cell.metadata["nbgrader"] = {**defaults, **flags, "grade_id": grade_id, "schema_version": 3}
    return cell
