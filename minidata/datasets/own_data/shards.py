"""From a learner's file or folder to shards for training and for testing."""

import os
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np

from minidata.datasets.own_data.examples import Examples
from minidata.datasets.own_data.pictures import read_pictures, spelt
from minidata.datasets.own_data.table import read_table
from minidata.errors import UsageError
from minidata.io.features import FixedLenFeature
from minidata.io.record_writer import TFRecordWriter
from minidata.io.serializing import serialize_examples
from minidata.wording import MAX_LINE_WIDTH, counted

TRAINING_SHARDS = 4


@dataclass(frozen=True, repr=False)
class Shards:
    """The files that were written. A record's "label" is a place in `labels`."""

    name: str
    train: list[str]
    test: list[str]
    labels: list[str]
    notes: list[str]
    examples: Examples

    @property
    def spec(self) -> dict[str, FixedLenFeature]:
        """The features for `parse_example`."""
        inputs = FixedLenFeature([self.examples.inputs.shape[1]], np.float32)
        return {"inputs": inputs, **dict.fromkeys(("id", "label"), FixedLenFeature([], np.int64))}

    def __repr__(self) -> str:
        is_test = self.examples.is_test
        lines = [
            f"{self.name}: {(~is_test).sum():,} examples for training and {is_test.sum():,} for "
            f"testing, in {len(self.train)} + {len(self.test)} shards.",
            f"The labels are {', '.join(self.labels)}.",
            f"The model sees {self.examples.description}.",
            *self.notes,
        ]
        return "\n".join(textwrap.fill(line, MAX_LINE_WIDTH) for line in lines)


def write_shards(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    label: str | None = None,
    leave_out: Sequence[str] = (),
    **options: Any,
) -> Shards:
    """Write a CSV file, or a folder with a folder of pictures for each label, to shards in `out`.

    A table needs `label`, the column to predict. The model does not see the columns in `leave_out`,
    and `options` go to `convert`. Shards that this function wrote to `out` before are replaced.
    """
    path = Path(source).expanduser()
    try:
        if path.is_dir():
            examples = read_pictures(path)
        elif path.is_file():
            unwanted = [leave_out] if isinstance(leave_out, str) else leave_out
            examples = read_table(path, label, unwanted, **options)
        else:
            beside = os.listdir(path.parent) if path.parent.is_dir() else []
            near = get_close_matches(path.name, beside, n=1)
            advice = f" Did you mean {near[0]!r}?" if near else ""
            raise UsageError(f"There is no file or folder at {path.absolute()}.{advice}")
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename or path}: {error.strerror}.") from None
    labels = sorted(set(examples.labels))
    training = np.random.RandomState(0).permutation(np.flatnonzero(~examples.is_test))
    parts = {f"train-{n}": training[n::TRAINING_SHARDS] for n in range(TRAINING_SHARDS)}
    parts["test-0"] = np.flatnonzero(examples.is_test)
    places = np.array([labels.index(label) for label in examples.labels])
    out = os.path.expanduser(out)
    Path(out).mkdir(parents=True, exist_ok=True)
    *train, test = files = [os.path.join(out, f"{part}.tfrecord") for part in parts]
    for file, rows in zip(files, parts.values(), strict=True):
        columns = {"id": rows, "inputs": examples.inputs[rows], "label": places[rows]}
        with TFRecordWriter(file) as writer:
            for record in serialize_examples(columns):
                writer.write(record)
    name = spelt(path.resolve().name)
    return Shards(name, train, [test], labels, examples.notes + _warnings(examples), examples)


def _warnings(examples: Examples) -> list[str]:
    """Name what makes the test accuracy say less than it seems to."""
    notes = []
    seen = {inputs.tobytes() for inputs in examples.inputs[~examples.is_test]}
    if twins := sum(inputs.tobytes() in seen for inputs in examples.inputs[examples.is_test]):
        notes.append(
            f"For {counted(twins, 'test example')}, a training example has the same inputs. "
            "If those are copies, the test accuracy is too high."
        )
    tested = {examples.labels[row] for row in np.flatnonzero(examples.is_test)}
    for label in sorted(set(examples.labels) - tested):
        count = counted(examples.labels.count(label), "example")
        notes.append(f"The label {label!r} has only {count}, so it is not tested.")
    return notes
