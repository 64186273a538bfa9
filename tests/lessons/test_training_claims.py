"""What the prose of lessons 12 and 15 says of their outputs. nbval keeps those outputs true."""

import re

import minidata as md
from minidata.school import catalogue
from tests.estimator.models import summing
from tests.lessons.test_form import cells


def found(lesson, pattern):
    outputs = [output for cell in cells(lesson) for output in cell.get("outputs", [])]
    text = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    return [tuple(map(float, match.groups())) for match in re.finditer(pattern, text)]


def test_both_ways_of_training_pass_95_percent():
    [(by_hand,)] = found("15_training", r"test accuracy from \d+% to (\d+)%")
    first, second = found("15_training", r"accuracy (\d+)%, loss ([\d.]+)")
    assert min(by_hand, first[0]) > 95
    assert first[0] == second[0], "the batch size must not move the accuracy"
    assert first[1] != second[1], "the batch size must move the loss"


def test_reinitialising_gives_the_better_loss_and_the_worse_accuracy():
    restarted, kept = found("12_switching", r"training loss ([\d.]+), test accuracy (\d+)%")
    assert restarted[0] < kept[0]
    assert restarted[1] < kept[1] - 5


def test_the_answer_to_final_step(tmp_path):
    estimator = md.estimator.Estimator(summing(), tmp_path)
    for limit in {"steps": 15}, {"max_steps": 50}, {"steps": 60}:
        estimator.train(lambda: md.Dataset.from_tensors([1.0]).repeat(45), **limit)
    question = catalogue.tasks("15_training")["final_step"]
    assert question.is_right(estimator.get_variable_value("global_step"))


def test_the_answer_to_last_batches():
    train, handle = md.Dataset.range(40).repeat(), md.placeholder(md.string, [])
    switch = md.Iterator.from_structure(md.int64)
    feedable = md.Iterator.from_string_handle(handle, md.int64)
    feed = {handle: train.make_one_shot_iterator().string_handle()}
    for _ in range(6):
        switch.make_initializer(train)()
        reads = [(switch.get_next(), feedable.get_next(feed)) for _ in range(15)]
    assert catalogue.tasks("12_switching")["last_batches"].is_right(reads[-1])
    assert catalogue.retired("12_switching")["batches_seen"].is_right([25, 100])
