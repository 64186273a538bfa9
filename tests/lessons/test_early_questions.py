"""The graded questions of lessons 01 to 05: the stored answer is what the printed code gives."""

import ast
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import minidata as md
from minidata.elements.structure import flatten
from minidata.ops.basics import count_up
from minidata.school import catalogue

SOLUTIONS = Path(__file__).parents[2] / "solutions"


def question(name):
    return catalogue.tasks(catalogue.lesson_of(name))[name]


def last_value(name, **namespace):
    """Run the code under a question's heading, and return the value of its last line."""
    text = (SOLUTIONS / catalogue.lesson_of(name) / "lesson.md").read_text(encoding="utf-8")
    code = re.search(rf"### Question: `{name}`.*?~~~python\n(.*?)~~~", text, re.S)[1]
    *statements, last = map(ast.unparse, ast.parse(code).body)
    exec("\n".join(statements), namespace)
    return eval(last, namespace)


def test_left_over():
    assert question("left_over").is_right(last_value("left_over", count_up=count_up, islice=islice))


def test_leaf_count():
    assert question("leaf_count").is_right(len(flatten(last_value("leaf_count"))))


def test_clip_slices():
    clips = md.Dataset.from_tensor_slices(np.zeros((20, 30, 8, 6)))
    assert question("clip_slices").is_right((len(clips), next(iter(clips)).shape))


def test_three_readers():
    assert question("three_readers").is_right(last_value("three_readers", md=md))


def test_map_calls():
    calls = []
    last_value("map_calls", md=md, noted=lambda x: calls.append(x) or x)
    assert question("map_calls").is_right(len(calls))


@pytest.mark.parametrize(
    "name", ["left_over", "leaf_count", "clip_slices", "three_readers", "map_calls"]
)
def test_no_listed_mistake_is_right(name):
    mistakes = question(name).mistakes
    assert mistakes
    assert not any(question(name).is_right(ast.literal_eval(text)) for text in mistakes)
