"""Stand-ins for an iterator, a model and a checkpoint folder, which note how they are used.

A notebook has them as `tutor.fake`, so that a report's lines can be pasted.
"""

from typing import Any, NoReturn

import numpy as np

from minidata.errors import OutOfRangeError
from minidata.school.checks.expectations import Endless, fail
from minidata.school.checks.probes.sources import CountingSource
from minidata.school.checks.showing import show

MAX_REFUSALS = 100
MAX_STEPS = 5_000


class Iterator:
    """An iterator that has only `get_next`. An error among its batches is raised in its place."""

    def __init__(self, batches: list[Any]) -> None:
        self.point_at(batches)

    def point_at(self, batches: list[Any]) -> None:
        self._batches, self.position, self._refusals = batches, 0, 0

    def get_next(self) -> Any:
        if self.position == len(self._batches):
            self._refusals += 1
            if self._refusals > MAX_REFUSALS:
                raise Endless(
                    "Your loop goes on after `OutOfRangeError`. Leave it with `break` or `return`."
                )
            raise OutOfRangeError("End of sequence")
        self.position += 1
        if isinstance(batch := self._batches[self.position - 1], Exception):
            raise batch
        return batch

    def __iter__(self) -> NoReturn:
        fail("This iterator has only `get_next()`, as in TensorFlow 1, so `for` cannot read it.")

    def __repr__(self) -> str:
        return f"tutor.fake.Iterator({show(self._batches)})"


class Model:
    """A model, with its two sets. Which test images it gets right changes as it is trained.

    Images are numbered: from 0 in the test set, and by negative numbers in the training set.
    """

    def __init__(self, train_batches: int, test_sizes: list[int], seed: int = 0) -> None:
        self.iterator, self.trained = Iterator([]), list[str]()
        self._count, self._epochs = train_batches, 0
        self._test = np.split(np.arange(sum(test_sizes)), np.cumsum(test_sizes)[:-1])
        self._right = np.random.default_rng(seed).random((64, sum(test_sizes))) < 0.5
        self._right[:, 0], self._right[:, -1] = True, False

    def use_train(self) -> None:
        numbers = -1 - self._epochs * self._count - np.arange(self._count)
        self.iterator.point_at([(np.array([n]), np.array([7])) for n in numbers])
        self._epochs += 1

    def use_test(self) -> None:
        self.iterator.point_at([(images, (images + self._epochs) % 10) for images in self._test])

    def train_step(self, images: Any, labels: Any) -> float:
        if images[0] >= 0:
            self.trained.append("test")
        else:
            epoch, batch = divmod(-1 - images[0], self._count)
            self.trained.append(f"epoch {epoch} batch {batch}")
        return 1.0

    def predict(self, images: Any) -> Any:
        if images[0] < 0:
            fail("A training batch was measured. Call `use_test()` before you measure.")
        return (images + self._epochs + ~self._right[len(self.trained) % 64, images]) % 10

    def marks_after(self, epochs: int) -> list[Any]:
        """Tell, for each test batch, which images it gets right after so many epochs."""
        return [self._right[epochs * self._count, images] for images in self._test]

    def __repr__(self) -> str:
        return "model"


class Run:
    """Checkpoints at `global_step`, with an `input_fn` of 0, 1, 2, ... and a `train_step`."""

    def __init__(
        self,
        global_step: int,
        *,
        batches: int | None = None,
        due_every: int = 1_000,
        fails_at: int = 0,
    ) -> None:
        self.variables = {"global_step": global_step}
        self.source = CountingSource(None if batches is None else range(batches))
        self.trained, self.saved, self.opened = list[Any](), list[int](), 0
        self._start, self._every, self._fails_at = global_step, due_every, fails_at

    def input_fn(self) -> CountingSource:
        self.opened += 1
        return self.source

    def train_step(self, variables: Any, batch: Any) -> None:
        self._expect_own(variables)
        if variables["global_step"] + 1 == self._fails_at:
            raise FloatingPointError("the loss is NaN")
        if len(self.trained) == MAX_STEPS:
            raise Endless(
                f"It was still training after {MAX_STEPS:,} steps. These batches are endless, so "
                "only the limit can end the loop."
            )
        self.trained.append(batch)
        variables["global_step"] += 1

    def restore(self) -> dict[str, int]:
        self.variables = {"global_step": self.saved[-1] if self.saved else self._start}
        return self.variables

    def is_due(self, step: int) -> bool:
        if isinstance(step, dict):
            fail("`is_due` takes a number, `variables['global_step']`, and it got the whole dict.")
        return step % self._every == 0

    def save(self, variables: Any) -> None:
        self._expect_own(variables)
        if variables["global_step"] != self._start:
            self.saved.append(variables["global_step"])

    def _expect_own(self, variables: Any) -> None:
        if variables is not self.variables:
            cause = "The first argument must be the dict that `checkpoints.restore()` gave you."
            fail(cause, got=variables)

    def __repr__(self) -> str:
        return "run"
