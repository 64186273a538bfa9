"""The graded questions of lessons 01 to 08: the stored answer is what the printed code gives."""

import ast
import re
from itertools import islice
from pathlib import Path

import pytest

import minidata as md
from minidata.analysis import position_probabilities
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


def test_flat_leaves():
    nest = ({"size": (4, [1, 2]), "ids": {"y": 9, "x": 5}}, (), 6)
    assert question("flat_leaves").is_right(flatten(nest))


def test_second_slice():
    dataset = md.Dataset.from_tensor_slices(([[1, 2], [3, 4]], {"a": ([5, 6], [7, 8])}))
    assert question("second_slice").is_right(list(dataset)[1])


def test_three_readers():
    assert question("three_readers").is_right(last_value("three_readers", md=md))


def test_map_calls():
    calls = []
    last_value("map_calls", md=md, noted=lambda x: calls.append(x) or x)
    assert question("map_calls").is_right(len(calls))


def test_batch_counts():
    numbers = md.Dataset.range(50)
    pipelines = numbers.batch(8).repeat(3), numbers.repeat(3).batch(8)
    assert question("batch_counts").is_right([len(list(each)) for each in pipelines])


def test_earliest_output():
    chances = position_probabilities(1_000, 250)[900]
    assert question("earliest_output").is_right(chances.nonzero()[0][0])


def test_straddling_batches():
    batches = last_value("straddling_batches", md=md)
    epochs = iter(place // 90 for place in range(5 * 90))
    found = [k for k, batch in enumerate(batches) if len({next(epochs) for _ in batch}) > 1]
    assert question("straddling_batches").is_right(found)


@pytest.mark.parametrize(
    "name",
    [
        *("left_over", "flat_leaves", "second_slice", "three_readers", "map_calls"),
        *("batch_counts", "earliest_output", "gallery_letters", "straddling_batches"),
    ],
)
def test_no_listed_mistake_is_right(name):
    mistakes = question(name).mistakes
    assert mistakes
    assert not any(question(name).is_right(ast.literal_eval(text)) for text in mistakes)
