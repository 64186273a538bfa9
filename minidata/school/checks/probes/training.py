"""Stand-ins for an iterator, a model and a checkpoint folder, which note how they are used."""

from typing import Any

import numpy as np

from minidata.errors import OutOfRangeError
from minidata.school.checks.expectations import fail
from minidata.school.checks.probes.sources import CountingSource
from minidata.school.checks.showing import show

MAX_REFUSALS = 100


class Cursor:
    """An iterator that has only `get_next`. An error among its batches is raised in its place."""

    def __init__(self, batches: list[Any]) -> None:
        self.point_at(batches)

    def point_at(self, batches: list[Any]) -> None:
        self._batches, self.position, self._refusals = batches, 0, 0

    def get_next(self) -> Any:
        if self.position == len(self._batches):
            self._refusals += 1
            if self._refusals > MAX_REFUSALS:
                fail(
                    "Your loop goes on after `OutOfRangeError`. Leave it with `break` or `return`."
                )
            raise OutOfRangeError("End of sequence")
        self.position += 1
        if isinstance(batch := self._batches[self.position - 1], Exception):
            raise batch
        return batch

    def __repr__(self) -> str:
        return f"<an iterator over {show(self._batches)}>" if self._batches else "<an iterator>"


class Marker:
    """A model, with its two sets. Which test images it gets right changes as it is trained.

    Images are numbered: from 0 in the test set, and by negative numbers in the training set.
    """

    def __init__(self, train_batches: int, test_sizes: list[int], rng: np.random.Generator) -> None:
        self.cursor, self.trained = Cursor([]), list[str]()
        self._count, self._sizes, self._epochs = train_batches, test_sizes, 0
        self._right = rng.random((64, sum(test_sizes))) < 0.5
        self._right[:, 0], self._right[:, -1] = True, False

        def use_train() -> None:
            numbers = -1 - self._epochs * train_batches - np.arange(train_batches)
            self.cursor.point_at([(np.array([n]), np.array([7])) for n in numbers])
            self._epochs += 1

        def use_test() -> None:
            parts = np.split(np.arange(sum(test_sizes)), np.cumsum(test_sizes)[:-1])
            self.cursor.point_at([(images, (images + self._epochs) % 10) for images in parts])

        self.use_train, self.use_test = use_train, use_test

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
        return (images + self._epochs + ~self._right[len(self.trained), images]) % 10

    def accuracy_after(self, epoch: int) -> float:
        return float(self._right[(epoch + 1) * self._count].mean())

    def __repr__(self) -> str:
        return f"<a model; {self._count} training batches, test batches of sizes {self._sizes}>"


class Run:
    """Checkpoints at step `start`, with an `input_fn` of 0, 1, 2, ... and a `train_step`."""

    def __init__(
        self, start: int, *, batches: int | None = None, every: int = 1_000, fails_at: int = 0
    ) -> None:
        self.variables = {"global_step": start}
        self.source = CountingSource(None if batches is None else range(batches))
        self.trained, self.saved, self.opened = list[Any](), list[int](), 0
        self._start, self._every, self._batches = start, every, batches

        def input_fn() -> CountingSource:
            self.opened += 1
            return self.source

        def train_step(variables: Any, batch: Any) -> None:
            self._expect_own(variables)
            if variables["global_step"] + 1 == fails_at:
                raise FloatingPointError("the loss is NaN")
            self.trained.append(batch)
            variables["global_step"] += 1

        self.input_fn, self.train_step = input_fn, train_step

    def restore(self) -> dict[str, int]:
        self.variables = {"global_step": self.saved[-1] if self.saved else self._start}
        return self.variables

    def is_due(self, step: int) -> bool:
        return step % self._every == 0

    def save(self, variables: Any) -> None:
        self._expect_own(variables)
        if variables["global_step"] != self._start:
            self.saved.append(variables["global_step"])

    def _expect_own(self, variables: Any) -> None:
        if variables is not self.variables:
            fail("Pass on the very dict that `checkpoints.restore()` gave you.", got=variables)

    def __repr__(self) -> str:
        due = f", due every {self._every}" if self._every < 1_000 else ""
        data = "endless" if self._batches is None else self._batches
        return f"<checkpoints at step {self._start}{due}; {data} batches>"
