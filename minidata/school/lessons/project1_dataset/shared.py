"""Promises that every method of a `Dataset` makes, and the spy that sees what is read."""

from typing import Any

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.wording import counted

EXHAUSTED = (
    "The second pass is empty: the first one exhausted something. Does the dataset keep an "
    "iterator or a generator? It must keep a way to start a new one."
)


def has_stage_1(bench: Bench) -> None:
    """Fail if the class has lost its first method, as it does when `tutor.extend` is forgotten."""
    if not hasattr(bench.subjects["Dataset"], "range"):
        fail(
            "This `Dataset` has no `range`, from stage 1. Is `@tutor.extend` missing above a later "
            "`class Dataset`? Then that cell has replaced your class. Add the line, and run all "
            "the stages' cells again, from stage 1.",
            expected=True,
            got=bench.value('hasattr(Dataset, "range")'),
        )


def spied(bench: Bench, stop: int, *lines: str) -> None:
    """Begin with `numbers`, a range that adds each element to the list `read` when it is read."""
    spy = "def note(x): read.append(int(x)); return x"
    bench.begin("read = []", spy, f"numbers = Dataset.range({stop}).map(note)", *lines)


def reads_nothing_yet(bench: Bench, call: str) -> None:
    spied(bench, 6, f"later = numbers.{call}")
    if bench.names["read"]:
        cause = (
            "Elements were read while the chain was being built. A method only stores what "
            "to do. The loop over the elements belongs in code that runs later, in a pass."
        )
        _fail_on_read(bench, cause)
    bench.run("iterator = iter(later)")
    if bench.names["read"]:
        cause = (
            "`iter` read elements before any `next` asked for one. The body of a generator "
            "function waits for the first `next`; that of a plain function does not."
        )
        _fail_on_read(bench, cause)


def _fail_on_read(bench: Bench, cause: str) -> None:
    fail(cause, expected=[], got=bench.value("read"))


def has_read(bench: Bench, count: int, stop: int, spare: int = 0) -> None:
    """Fail unless just the first `count` of `stop` spied elements were read, or `spare` more."""
    read = bench.value("read")
    if read == list(range(len(read))) and count <= len(read) <= count + spare:
        return
    if len(set(read)) < len(read):
        cause = "An element was read twice, or a function was called twice for one element."
    elif len(read) == stop:
        cause = "The whole input was read. It may be endless: read only as far as you need."
    elif len(read) > count:
        cause = "It read further than it needed to. Can it stop before it reads the next element?"
    else:
        cause = f"By now it must have read {counted(count, 'element')}."
    due = Words(f"the first {count} or {count + spare}") if spare else list(range(count))
    fail(cause, expected=due, got=read)


def starts_again(bench: Bench, chain: str, due: list[Any]) -> None:
    """Fail unless `chain` gives `due` in a second pass, and in two passes at once."""
    bench.begin(f"dataset = {chain}")
    bench.expect("list(dataset)", due)
    bench.expect(
        "list(dataset)", due, ([], EXHAUSTED), promise="Each pass must start from the beginning."
    )
    bench.begin(f"dataset = {chain}", "a, b = iter(dataset), iter(dataset)", "next(a)")
    promise = "Two passes must not share a position, a counter or a list."
    bench.expect("list(b)", due, promise=promise)
    bench.expect("list(a)", due[1:], promise=promise)


def leaves_its_parent(bench: Bench, call: str) -> None:
    for parent in "Dataset.range(4)", "Dataset.range(4).map(lambda x: x)":
        bench.begin(f"parent = {parent}", f"child = parent.{call}")
        if bench.names["child"] is bench.names["parent"]:
            cause = "The method returned `self`. Leave that as it is, and return a new dataset."
            fail(cause, expected=False, got=bench.value("child is parent"))
        promise = "A call must leave its parent as it was."
        bench.expect("list(parent)", [0, 1, 2, 3], promise=promise)
