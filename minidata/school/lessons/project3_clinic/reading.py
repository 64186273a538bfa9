"""Reading a learner's pipeline on the bench, in lines that they can paste."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import minidata as md
from minidata.datasets import clinic
from minidata.datasets.clinic import sealed
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.wording import counted

PARTS = "ids", "images", "labels"
ROW_SHAPES = {"images": (8, 8)}


def contract(name: str, asks: str, hints: tuple[str, str, str], points: int = 2) -> Contract:
    """Ask for one function, which may use minidata, and has the time to read a whole store."""
    allowed = "numpy", "minidata"
    return Contract(name, (name,), asks, hints, may_import=allowed, points=points, seconds=10)


def begin(bench: Bench, *lines: str) -> None:
    """Begin with the names that the notebook imports."""
    bench.max_steps = None  # In a kit the whole library is the learner's code, and counts.
    bench.begin(*lines, md=md, clinic=clinic)


def begin_with_store(bench: Bench, rng: Rng, n: int, by_label: bool = False) -> None:
    order = ", by_label=True" if by_label else ""
    begin(bench, f"store = clinic.Store({n}, seed={rng.integers(1000)}{order})")


def run(bench: Bench, line: str) -> None:
    """Run a line that reads a pipeline."""
    with bench.reading_a_pipeline():
        try:
            with sealed.barred():
                bench.run(line)
        except sealed.BarredError as error:
            fail(str(error))


def read(bench: Bench, pipeline: str, due: int, parts: Sequence[str] = PARTS) -> list[Any]:
    """Read about `due` batches into `batches`, and join each of their parts under its name."""
    limit = 2 * due + 5
    run(bench, f"batches = list(islice({pipeline}, {limit}))")
    batches: list[Any] = bench.names["batches"]
    if not batches:
        fail("No batch came.", expected=Words("one or more batches"), got=batches)
    for number, batch in enumerate(batches):
        if fault := _misshapen(batch, parts):
            got = bench.value(f"batches[{number}]")
            fail(fault, expected=Words(f"({', '.join(parts)})"), got=got)
    if len(batches) == limit:
        cause = "Far too many batches came. Does the pipeline end? Are its batches large enough?"
        fail(cause, expected=Words(f"about {due}"), got=Words(f"{limit} or more"))
    bench.run(f"{', '.join(parts)} = map(np.concatenate, zip(*batches))")
    return batches


def _misshapen(batch: Any, parts: Sequence[str]) -> str:
    if not isinstance(batch, tuple | list) or len(batch) != len(parts):
        return f"A batch must be a tuple of {len(parts)} arrays."
    if np.isscalar(batch[0]):
        return "This is a single example. Join the examples into batches."
    for name, part in zip(parts, batch, strict=True):
        if not isinstance(part, np.ndarray) or not part.ndim:
            return f"The {name} of a batch must be one NumPy array."
        if name == parts[0] and part.ndim > 1:
            return f"The {name} of this batch have the shape {part.shape}, but must have one axis."
        due = len(batch[0]), *ROW_SHAPES.get(name, ())
        if part.shape != due:
            return f"The {name} of this batch have the shape {part.shape}, but must have {due}."
        if name in ("ids", "labels", "customers") and part.dtype.kind not in "iu":
            return f"The {name} must be integers, and these are {part.dtype}."
    return "" if len(batch[0]) else "This batch is empty."


def count(bench: Bench, line: str, due: int, cause: str) -> None:
    """Fail unless a line gives this number. What it gave takes the place of `{}` in the cause."""
    if (got := int(bench.value(line))) != due:
        fail(cause.format(got), expected=due, got=got)


def known_ids(bench: Bench) -> None:
    ids, n = bench.names["ids"], len(bench.names["store"])
    if ids.min() < 0 or ids.max() >= n:
        got = bench.value("int(ids.min()), int(ids.max())")
        fail("The store has no such id.", expected=Words(f"from 0 to {n - 1}"), got=got)


def true_labels(bench: Bench) -> None:
    known_ids(bench)
    cause = "For {} of the ids, the label is not the one that the store has."
    count(bench, "np.sum(labels != store.read(ids)[2])", 0, cause)


def true_examples(bench: Bench) -> None:
    if not bench.names["store"].reads:
        cause = "Nothing was read from this store. Does your function use its own arguments?"
        fail(cause, expected=Words("more than 0"), got=bench.value("store.reads"))
    true_labels(bench)
    cause = "For {} of the ids, the image is not the one that the store has."
    count(bench, "np.any(images != store.read(ids)[1], axis=(1, 2)).sum()", 0, cause)


def total(bench: Bench, due: int, name: str = "ids", noun: str = "example") -> None:
    """Fail unless `due` examples came."""
    if (got := len(bench.names[name])) != due:
        some = counted(abs(got - due), noun)
        count(bench, f"len({name})", due, f"It gave {some} too {'few' if got < due else 'many'}.")


def full_batches(bench: Bench, size: int, period: int, rule: str = "Only the last may be.") -> None:
    """Fail unless each batch is full, or is shorter and ends at a multiple of `period`."""
    given = 0
    for number, batch in enumerate(bench.names["batches"]):
        given += (length := len(batch[0]))
        if length > size or (length < size and given % period):
            cause = "This batch is too long." if length > size else f"This batch is short. {rule}"
            count(bench, f"len(batches[{number}][0])", size, cause)


def within_memory(bench: Bench, pipeline: str, due: int, rereads: bool = True) -> None:
    """Fail if the reads run too far ahead of what is handed out or, if it `rereads`, behind."""
    bench.run("given, ahead = 0, []")
    run(
        bench,
        f"for ids, _, _ in islice({pipeline}, {due}):\n"
        "    given += len(ids)\n"
        "    ahead.append(store.reads - given)",
    )
    if (most := max(bench.names["ahead"], default=0)) > clinic.ROOM:
        cause = (
            f"It had read {most} more images than it had given. Are they kept in memory, "
            "or read and thrown away?"
        )
        fail(cause, expected=Words(f"at most {clinic.ROOM}"), got=bench.value("max(ahead)"))
    if rereads and bench.names["store"].reads < bench.names["given"]:
        cause = "It gave more images than it read. Does it keep them for the next epoch?"
        due_reads = Words(f"at least {bench.names['given']}")
        fail(cause, expected=due_reads, got=bench.value("store.reads"))
