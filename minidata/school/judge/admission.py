"""What is settled before a contract's properties run: is there an answer, and whose is it?"""

from typing import Any

from minidata.school.checks.ownership import Reach
from minidata.school.checks.showing import show
from minidata.school.checks.tasks import Contract
from minidata.school.judge.report import Outcome, Report


def subjects_of(contract: Contract, answer: Any) -> dict[str, Any]:
    """Return a contract's subjects by name, given the only one, or a dict that holds them."""
    names = answer if isinstance(answer, dict) else {contract.subjects[0]: answer}
    return {name: names[name] for name in contract.subjects_in(names)}


def unanswered(contract: Contract, subjects: dict[str, Any]) -> Report | None:
    if not (lacking := contract.lacks(subjects)):
        return None
    *others, last = (f"`{name}`" for name in lacking)
    names = f"{', '.join(others)} or {last}" if others else last
    note = f"not answered yet: there is no {names}. If you have written the code, run its cell."
    return Report(contract.name, status="unanswered", note=note)


def refusal(contract: Contract, subjects: dict[str, Any]) -> Report | None:
    """Return the verdict on an answer that is missing, borrowed, or leans on another package."""
    if report := unanswered(contract, subjects):
        return report
    for name, subject in subjects.items():
        if name in contract.subjects and not callable(subject):
            cause = f"`{name}` is not a class or a function. Did a cell give it another value?"
            outcome = Outcome("can be called", cause, got=show(subject))
            return Report(contract.name, (outcome,), note="not passed")
    reach = Reach(contract.may_import)
    reach.follow(subjects)
    if reach.borrowed & {contract.name, *contract.covers}:
        note = "this runs borrowed code, which earns nothing. Write your own to try again."
        return Report(contract.name, status="borrowed", note=note)
    if reach.foreign:
        package, user = min(reach.foreign.items())
        allowed = " and ".join(f"`{name}`" for name in contract.may_import)
        cause = (
            f"Your `{user}` uses `{package}`. Here your code may use only Python's standard "
            f"library and {allowed}."
        )
        return Report(contract.name, (Outcome("is your own work", cause),), note="not passed")
    return None
