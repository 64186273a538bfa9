"""A training loop written by hand, on one iterator that switches between two datasets."""

from collections.abc import Callable
from typing import Any

from minidata.errors import OutOfRangeError
from minidata.exercise import exercise


@exercise
def run_until_end(iterator: Any, step: Callable[[Any, Any], Any]) -> list[Any]:
    """Call `step(images, labels)` on each batch that is left, and return a list of the results.

    `iterator.get_next()` gives the next pair `(images, labels)`, or raises `OutOfRangeError` at
    the end. Use nothing else of the iterator, and run each step before you get the next batch.
    Any other error, and any error of `step`, must reach your caller.

    >>> import minidata as md
    >>> pairs = md.Dataset.from_tensor_slices(([1, 2, 3], [10, 20, 30]))
    >>> run_until_end(pairs.make_one_shot_iterator(), lambda x, y: int(x + y))
    [11, 22, 33]
    """
    results: list[Any] = []
    while True:
        try:
            images, labels = iterator.get_next()
        except OutOfRangeError:
            return results
        results.append(step(images, labels))


@exercise
def train_and_test(
    iterator: Any,
    use_train: Callable[[], None],
    use_test: Callable[[], None],
    model: Any,
    epochs: int,
) -> list[float]:
    """Train for `epochs` epochs, and return a list of the test accuracy after each of them.

    In each epoch, call `use_train()` once, and `model.train_step(images, labels)` on each batch of
    `iterator`. Then call `use_test()` once, and compare `model.predict(images)` with `labels` on
    each batch. The accuracy is the share of all test images that are right, from 0 to 1. Batches
    may differ in size. Read them with `run_until_end`.

    >>> import minidata as md
    >>> from minidata.datasets import Softmax, held_out_digits, training_digits
    >>> train = md.Dataset.from_tensor_slices(training_digits()).batch(32)
    >>> test = md.Dataset.from_tensor_slices(held_out_digits()).batch(32)
    >>> iterator = md.Iterator.from_structure(train.output_types, train.output_shapes)
    >>> use_train, use_test = iterator.make_initializer(train), iterator.make_initializer(test)
    >>> [round(a, 1) for a in train_and_test(iterator, use_train, use_test, Softmax(), epochs=2)]
    [0.9, 0.9]
    """

    def mark(images: Any, labels: Any) -> tuple[int, int]:
        return int((model.predict(images) == labels).sum()), len(labels)

    accuracies = []
    for _ in range(epochs):
        use_train()
        run_until_end(iterator, model.train_step)
        use_test()
        marks = run_until_end(iterator, mark)
        accuracies.append(sum(right for right, _ in marks) / sum(size for _, size in marks))
    return accuracies
