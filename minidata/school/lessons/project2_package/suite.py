"""Run a learner's tests on a package that is not theirs."""

import contextlib
import inspect
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Any

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import Failure, fail
from minidata.school.checks.showing import Words
from minidata.school.lessons.project2_package import planted
from minidata.wording import counted, error_text

Test = Callable[..., Any]
SOUND: tuple[tuple[str, ...], ...] = (), ("other",)
OPEN_CHOICES = (
    "It passes on one sound package and fails on another, so it asks for more than is promised. "
    "They differ in their random numbers, in giving Python's or NumPy's integers, in the words of "
    "their errors, in whether they pack numbers, and in the order of an Example's names."
)


def passes_on_sound_packages(bench: Bench) -> None:
    """Fail, with the learner's line, at the first test that accuses a sound package."""
    if not (tests := _tests(bench)):
        fail("A test is a function. None of these names holds one.", got=list(bench.subjects))
    for name, test in tests.items():
        bench.begin()
        bench.note(f"{name}{inspect.signature(test)}")
        _require_plain(test)
        errors = [error for traits in SOUND if (error := _error(test, traits))]
        if errors:
            try:
                raise errors[0]  # So that the report finds their line.
            except BaseException as error:
                fail(_cause(error, len(errors) == len(SOUND)), got=Words(error_text(error)))


def catches(bench: Bench, fault: str, advice: str) -> None:
    """Fail unless a test fails on the package with this fault, and passes on every sound one."""
    tests = _tests(bench)
    for name, test in tests.items():
        bench.begin()
        bench.note(f"{name}{inspect.signature(test)}")
        if _error(test, [fault]) and not any(_error(test, traits) for traits in SOUND):
            return
    bench.begin()
    ran = counted(len(tests), "test")
    fail(f"A package breaks this promise, and it passed your {ran}. {advice}")


def _tests(bench: Bench) -> dict[str, Test]:
    return {name: test for name, test in bench.subjects.items() if inspect.isfunction(test)}


def _require_plain(test: Test) -> None:
    if set(inspect.signature(test).parameters) - {"tmp_path"}:
        fail("A test takes no parameter, or only `tmp_path`. If this is a helper, rename it.")
    if inspect.isgeneratorfunction(test):
        fail("This test has a `yield`, so a call runs none of its lines.")


def _error(test: Test, traits: Collection[str]) -> BaseException | None:
    """Run a test in a new folder, on a new package with these traits, and return what it raised."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.chdir(folder),
        _exchanged(inspect.unwrap(test).__globals__, planted.package(traits)),
    ):
        try:
            if "tmp_path" in inspect.signature(test).parameters:
                test(tmp_path=Path(folder))
            else:
                test()
        except (Failure, KeyboardInterrupt, NotImplementedError):
            raise
        except BaseException as error:
            return error
    return None


@contextlib.contextmanager
def _exchanged(names: dict[str, Any], package: dict[str, Any]) -> Iterator[None]:
    own = {name: names[name] for name in package if name in names}
    names.update(package)
    try:
        yield
    finally:
        for name in package:
            del names[name]
        names.update(own)


def _cause(error: BaseException, always: bool) -> str:
    if use := _use_of_insides(error):
        return f"This test {use}, which no contract promises. Other packages are built differently."
    if isinstance(error, planted.TooLong):
        return "This test reads too many elements. Is a dataset endless? Cut it with `take`."
    if isinstance(error, NameError):
        return "Check the spelling, and that the cell which defines this name has been run."
    if isinstance(error, ValueError) and "truth value of an" in str(error):
        return "`==` on arrays gives an array, not one answer. Compare lists, made by `tolist()`."
    if always and not isinstance(error, AssertionError):
        return (
            "On every sound package, this line raises an error that the test does not catch. If "
            "that error is what you test for, the call must run inside the `try`. For a helper, "
            "pass the function without calling it, or a `lambda`."
        )
    if always:
        return (
            "This test fails on every sound package, so it can catch no fault. Is what it expects "
            "really promised? Which order a seed gives, for example, is not."
        )
    return OPEN_CHOICES


def _use_of_insides(error: BaseException) -> str:
    if isinstance(error, planted.OutsideContract):
        return str(error)
    if isinstance(error, AttributeError):
        owner = error.obj if isinstance(error.obj, type) else type(error.obj)
        if owner.__module__.startswith(planted.__name__):
            return f"uses `.{error.name}`"
    return ""
