"""What a table and a folder of pictures have in common: examples with labels, and their split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minidata.datasets.trainer import CLASSES, Array
from minidata.errors import UsageError
from minidata.io.fields import shown
from minidata.wording import counted

TEST_EVERY = 5


@dataclass(frozen=True)
class Examples:
    """Each example's inputs, label and side of the split, and how a person would know it."""

    inputs: Array
    labels: list[str]
    is_test: Array
    captions: list[str]
    thumbnails: list[bytes]  # A PNG for each example, or none at all.
    description: str  # Of the inputs.
    notes: list[str]
    target: str  # What is predicted.


def split(labels: Sequence[str], source: str) -> Array:
    """Mark a fifth of each label's examples, drawn at random, as test data.

    >>> int(split(["a"] * 10 + ["b"] * 5, "A table").sum())
    3
    """
    counts = Counter(labels)
    if not 2 <= len(counts) <= CLASSES:
        some = ", ".join(shown(label) for label in sorted(counts)[:3])
        raise UsageError(
            f"{source} has {counted(len(counts), 'label')}{some and f' (such as {some})'}. "
            f"The model chooses among 2 to {CLASSES} labels."
        )
    if counts.most_common(2)[1][1] < TEST_EVERY:
        raise UsageError(
            f"{source} has too few examples. Two labels or more need at least {TEST_EVERY} each, "
            "so that some can be held out."
        )
    rng, is_test = np.random.RandomState(0), np.zeros(len(labels), bool)
    for label in sorted(counts):
        rows = [row for row, other in enumerate(labels) if other == label]
        is_test[rng.permutation(rows)[: len(rows) // TEST_EVERY]] = True
    return is_test
