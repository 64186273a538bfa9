"""Pipelines that show only their behaviour: the patients, and those that try a learner's tests.

They deal arrays of ids by hand, so that `explain` sees only one stage.
If you are working on project 3, read no further: all of it can be found by measuring.
"""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng

from minidata.dataset import Dataset
from minidata.datasets.clinic.store import EXAMPLE, ROOM, Examples, Store
from minidata.datasets.trainer import Array
from minidata.elements.specs import TensorSpec

Patient = Callable[[Store, int, int], tuple[Dataset, Dataset]]

PATIENTS = 6
CAUSES = (
    *("batch before shuffle", "hiding default", "new iterator", "not sliced", "remainder dropped"),
    *("repeat before shuffle", "shuffled apart", "small buffer", "spent generator"),
    *("split after shuffle", "sound"),
)
BATCH = tuple(TensorSpec((None, *spec.shape), spec.dtype) for spec in EXAMPLE)

_is_barred = ContextVar("is_barred", default=False)


class BarredError(Exception):
    """One of these pipelines was called where the learner's own is due."""


@contextmanager
def barred() -> Iterator[None]:
    """Keep these pipelines from running while a mend is judged: a sound one would pass."""
    token = _is_barred.set(True)
    try:
        yield
    finally:
        _is_barred.reset(token)


def patient(cause: str, seed: int = 0) -> Patient:
    """Return a pipeline that is called as case 11 is, and has this one fault.

    >>> train, test = patient("spent generator")(Store(50), batch_size=10, epochs=3)
    >>> len(list(train)), len(list(test))
    (4, 1)
    """
    if cause not in CAUSES:
        raise ValueError(f"No patient has {cause!r}. Choose from: {', '.join(CAUSES)}.")

    def pipeline(store: Store, batch_size: int, epochs: int) -> tuple[Dataset, Dataset]:
        rng = default_rng(seed)
        fixed, fifth = rng.permutation(len(store)), len(store) // 5

        def part(places: slice) -> Array:
            order = rng.permutation(len(store)) if cause == "split after shuffle" else fixed
            return np.sort(order[places])

        def train() -> Iterator[Examples]:
            passes = [part(slice(fifth, None)) for _ in range(epochs)]
            for ids in _for_training(passes, batch_size, cause, rng, straddles=seed % 2 == 1):
                yield _read(store, ids, cause, rng)

        def test() -> Iterator[Examples]:
            for ids in _for_testing(part(slice(fifth)), batch_size, cause):
                yield store.read(ids)

        return _sealed(train), _sealed(test)

    return pipeline


def patients(name: str) -> list[Patient]:
    """Return the patients that belong to a name. No two have the same cause."""
    return [patient(cause, seed) for cause, seed in admitted(name)]


def admitted(name: str) -> list[tuple[str, int]]:
    """Draw each patient's cause and seed from a name, whatever its case and its spaces."""
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f'Give your name in quotes, as in "ada", not {name!r:.60}.')
    plain = unicodedata.normalize("NFKC", " ".join(name.split())).casefold()
    # NumPy's draws may change from version to version, and these must be the same everywhere.
    digests = sorted((hashlib.sha256(f"{plain}/{c}".encode()).digest(), c) for c in CAUSES)
    return [(cause, int.from_bytes(digest[-4:])) for digest, cause in digests[:PATIENTS]]


def sound(case: int, seed: int = 0) -> Callable[..., Any]:
    """Return a pipeline that is called as a case is, and keeps all that the case promises."""
    return _stand_in(case, seed, is_sound=True)


def faulty(case: int, seed: int = 0) -> Callable[..., Any]:
    """Return a pipeline that has the fault of a case, in other code."""
    return _stand_in(case, seed, is_sound=False)


def _stand_in(case: int, seed: int, is_sound: bool) -> Callable[..., Any]:
    """An odd seed and an even one differ in a way that the case leaves open."""
    is_odd = seed % 2 == 1

    def like_4(store: Store, batch_size: int) -> Dataset:
        ids = default_rng(seed).permutation(len(store)) if is_odd else np.arange(len(store))
        groups = _for_testing(ids, batch_size, "sound" if is_sound else "remainder dropped")
        return _sealed(lambda: map(store.read, groups))

    def like_5(columns: Iterable[Dataset], batch_size: int, epochs: int) -> Dataset:
        if isinstance(columns, Store):
            raise TypeError("This pipeline takes store.columns(), not the store itself.")
        rng, torn = default_rng(seed), None if is_sound else 1 + is_odd

        def batches() -> Iterator[Examples]:
            passes = [_in_blocks(zip(*columns, strict=True), torn, rng) for _ in range(epochs)]
            for rows in [(row for each in passes for row in each)] if is_odd else passes:
                while group := list(islice(rows, batch_size)):
                    ids, images, labels = map(np.array, zip(*group, strict=True))
                    yield ids, images, labels

        return _sealed(batches)

    def like_8(store: Store, batch_size: int, epochs: int) -> Dataset:
        rng, passes = default_rng(seed), [np.arange(len(store))] * epochs
        cause = "sound" if is_sound else "repeat before shuffle"
        return _sealed(lambda: map(store.read, _for_training(passes, batch_size, cause, rng, True)))

    like_11 = patient("sound" if is_sound else "split after shuffle", seed)
    pipelines: dict[int, Callable[..., Any]] = {4: like_4, 5: like_5, 8: like_8, 11: like_11}
    if case not in pipelines:
        raise ValueError(f"Only cases 4, 5, 8 and 11 ask for a test, not {case!r}.")
    return pipelines[case]


def _for_training(
    passes: list[Array], size: int, cause: str, rng: Generator, straddles: bool
) -> list[Array]:
    """Deal the ids of each epoch, which come as they are stored, into batches."""
    orders = [rng.permutation(ids) for ids in passes]
    match cause:
        case "not sliced":
            return passes
        case "batch before shuffle":
            cuts = [_cut(ids, size) for ids in passes]
            return [cut[place] for cut in cuts for place in rng.permutation(len(cut))]
        case "new iterator":
            return [rng.permutation(ids)[:size] for ids in passes for _ in _cut(ids, size)]
        case "repeat before shuffle":
            orders = [_buffered(np.concatenate(passes), len(passes[0]), rng)]
        case "small buffer":
            orders = [_buffered(ids, ROOM, rng) for ids in passes]
        case "spent generator":
            orders = orders[:1]
    if straddles and orders:
        orders = [np.concatenate(orders)]
    return [ids for order in orders for ids in _cut(order, size)]


def _for_testing(ids: Array, size: int, cause: str) -> list[Array]:
    return [g for g in _cut(ids, size) if len(g) == size or cause != "remainder dropped"]


def _read(store: Store, ids: Array, cause: str, rng: Generator) -> Examples:
    _, images, labels = store.read(ids)
    if cause == "shuffled apart":
        images = rng.permutation(images)
    if cause == "hiding default":
        labels = np.where(ids % 3 == 0, 0, labels)
    return ids, images, labels


def _in_blocks(rows: Iterator[Any], torn: int | None, rng: Generator) -> Iterator[Any]:
    """Shuffle as many rows at a time as fit in memory, and the column `torn` in its own order."""
    while block := list(islice(rows, ROOM)):
        for place, other in rng.permuted([range(len(block))] * 2, axis=1).T:
            yield [block[other if column == torn else place][column] for column in range(3)]


def _buffered(ids: Array, size: int, rng: Generator) -> Array:
    shuffled = Dataset.from_tensor_slices(ids).shuffle(size, seed=int(rng.integers(2**31)))
    return np.array(list(shuffled))


def _cut(ids: Array, size: int) -> list[Array]:
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def _sealed(batches: Callable[[], Iterator[Examples]]) -> Dataset:
    if _is_barred.get():
        raise BarredError("This runs a ready-made pipeline of the clinic. Write your own fix.")
    return Dataset.from_generator(batches, output_signature=BATCH)
