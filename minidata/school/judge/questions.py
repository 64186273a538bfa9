"""Judge the value given to a question, and say what kind of mistake it is."""

import ast
import contextlib

from minidata.school.checks.showing import show
from minidata.school.checks.tasks import Question, plain
from minidata.school.judge.report import Outcome, Report

TITLE = "is the right value"
KINDS = {
    bool: "True or False",
    int: "a number",
    float: "a number",
    str: "text",
    list: "a sequence of values",
    dict: "a dict",
}


def judge_question(question: Question, value: object) -> Report:
    if question.is_right(value):
        return Report(question.name, (Outcome(TITLE),), note="right")
    cause = question.mistakes.get(repr(plain(value))) or _other_cause(question, plain(value))
    return Report(question.name, (Outcome(TITLE, cause, got=show(value)),), note="not yet")


def borrowed_question(name: str) -> Report:
    note = "you have read its worked answer, so it earns nothing."
    return Report(name, status="borrowed", note=note)


def kind(value: object) -> str:
    """Name the kind of a plain value.

    >>> kind(2.5), kind([1, 2]), kind(print)
    ('a number', 'a sequence of values', 'a function')
    """
    other = "a function" if callable(value) else f"of type {type(value).__name__}"
    return KINDS.get(type(value), other)


def examples(question: Question) -> list[object]:
    """Return the listed wrong values, which show the kind of the right one."""
    return [_unquoted(text) for text in question.mistakes]


def _other_cause(question: Question, value: object) -> str:
    known, advice = examples(question), f"Answer with {question.form}."
    if isinstance(value, str) and str not in map(type, known) and _unquoted(value) != value:
        return f"That is text. Write {kind(_unquoted(value))}, without quotes."
    if known and kind(value) not in map(kind, known):
        return f"That is {kind(value)}. {advice}"
    if any(map(_is_quoted_number, _items(value))):
        return f"A number in quotes is text. Write each number without quotes. {advice}"
    for item in _items(value) if question.choices else ():
        if isinstance(item, str) and item not in question.choices:
            return f"{show(item)} is not one of the names. Check its spelling."
    return f"That is not the right value. {advice}"


def _items(value: object) -> list[object]:
    values = list(value.values()) if isinstance(value, dict) else value
    return [item for v in values for item in _items(v)] if isinstance(values, list) else [value]


def _is_quoted_number(item: object) -> bool:
    return isinstance(item, str) and isinstance(_unquoted(item), int | float)


def _unquoted(text: str) -> object:
    with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return plain(ast.literal_eval(text))
    return text
