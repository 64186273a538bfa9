"""Stage 8: from TensorFlow's file to a model, through the learner's code alone."""

from typing import Any

import numpy as np

from minidata import datasets
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import diagnosing, fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project2_package import planted, shared

own_training = Contract(
    "own_training",
    ("train",),
    asks="Stage 8: train(path), which returns a function from pixels to labels.",
    seconds=35,
    hints=(
        "Build the pipeline first, and print the shapes in one batch. Which order of `shuffle`, "
        "`batch` and `repeat` did lesson 08 choose, and what buffer does a sorted file need?",
        "The labels of a batch have shape `(n, 1)`, and `ravel()` makes that `(n,)`. Try the five "
        "steps on one batch, and compare each shape with the table. Each row of `chances` must add "
        "up to 1, and each row of `errors` to 0.",
        "Make the weights. Loop over the records, parsed, shuffled with a buffer of 1,500, batched "
        "and repeated. In the loop, write one line for each of the five steps. After it, define a "
        "function of `pixels` that gives the `argmax` of their scores, and return that function.",
    ),
)
BAR = 0.9
SHAPES = (
    "Two arrays on this line have shapes that do not fit. Compare them with the table. The sums of "
    "the rows need `keepdims=True`, and the labels of a batch need `ravel()`."
)


def _begin(bench: Bench, *lines: str) -> None:
    bench.max_steps = None
    shared.begin(bench, *lines, datasets=datasets)


def _predictions(bench: Bench, path: str) -> tuple[Any, Any]:
    """Train, and return the labels that the model gives to the held-out digits, and the true."""
    with diagnosing(ValueError, "could not be broadcast", cause=SHAPES):
        bench.run(f"predict = train({path})")
    if not callable(bench.names["predict"]):
        cause = "`train` must return a function. Give its name, without parentheses."
        fail(cause, expected=Words("a function"), got=bench.value("predict"))
    bench.run("images, labels = datasets.held_out_digits(raw=True)")
    said = bench.value("predict(images.reshape(360, 64).astype(np.int64))")
    if not isinstance(said, np.ndarray) or said.shape != (360,):
        cause = "The function must give an array with one label for each row of pixels."
        fail(cause, expected=Words("an array of shape (360,)"), got=said)
    return said, bench.names["labels"]


def _expect_accuracy(said: Any, due: Any, advice: str) -> None:
    if (accuracy := np.mean(said == due)) <= BAR:
        fail(advice, expected=Words(f"over {BAR:.0%} right"), got=Words(f"{accuracy:.1%}"))


@own_training.add("gives the right label to over 90% of the held-out digits")
def learns(bench: Bench, rng: Rng) -> None:
    _begin(bench)
    said, labels = _predictions(bench, "datasets.digit_record_files()[0]")
    advice = "The model has learnt something, but too little. Compare each step with the table."
    if len(set(said.tolist())) == 1:
        advice = (
            f"Every digit gets the label {said[0]}. Print the shape of each step, and of a "
            "batch's labels, which come as `(n, 1)`. Print the weights too: have they changed, "
            "and are they `nan`?"
        )
    elif np.mean(said == labels) < 0.2:
        advice = "That is little better than a guess. Print the shape and the sign of each step."
    _expect_accuracy(said, labels, advice)


@own_training.add("learns from the file that it is given, even a sorted one")
def learns_from_sorted(bench: Bench, rng: Rng) -> None:
    shift = rng.integers(1, 10)
    _begin(bench, "images, labels = datasets.training_digits(by_label=True, raw=True)")
    bench.names |= planted.package()  # Pasted, the lines use the learner's own writer.
    bench.run(
        'with TFRecordWriter("sorted.tfrecord.gz", "GZIP") as writer:\n'
        f"    for image, label in zip(images, (labels + {shift}) % 10):\n"
        '        writer.write(serialize_example({"pixels": image, "label": label}))'
    )
    said, labels = _predictions(bench, 'Path("sorted.tfrecord.gz")')
    bench.note(f"# The right answers are now (labels + {shift}) % 10.")
    advice = (
        "This file is sorted by label, and a model forgets what it has not seen recently. Does "
        "your shuffle come before `batch`, with a buffer that holds all 1,437 digits?"
    )
    if np.mean(said == labels) > BAR:
        advice = "These are the labels of another file. Learn from `path`, and from nothing else."
    _expect_accuracy(said, (labels + shift) % 10, advice)


@own_training.add("raises `DataLossError` for a damaged file")
def verifies(bench: Bench, rng: Rng) -> None:
    _begin(
        bench, "data = bytearray(gzip.decompress(datasets.digit_record_files()[0].read_bytes()))"
    )
    bench.run("data[9] ^= 1", 'Path("damaged.tfrecord.gz").write_bytes(gzip.compress(data, 1))')
    cause = (
        "A bit of the file has changed. Read it with your `TFRecordDataset`, which notices that."
    )
    bench.raises('train(Path("damaged.tfrecord.gz"))', "DataLossError", cause)
