"""How the contracts of an open lesson stand, judged on the names in its notebook."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from minidata import exercise
from minidata.exercise import UnsolvedError
from minidata.school import catalogue
from minidata.school.judge import admission, settings
from minidata.school.judge.judging import checks_at_once, judge
from minidata.school.judge.report import Report


class Stages:
    """The contracts of one lesson, and their latest verdicts in this kernel."""

    def __init__(self, lesson: str, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._contracts = catalogue.contracts(lesson)
        self._reports: dict[str, Report] = {}
        self._once_passed: set[str] = set()

    @property
    def borrowed(self) -> set[str]:
        return {name for name, report in self._reports.items() if report.status == "borrowed"}

    def judge(self, name: str, only: str | None = None) -> Report:
        """Judge what the notebook has now."""
        contract = self._contracts[name]
        subjects = admission.subjects_of(contract, self._namespace)
        if report := admission.unanswered(contract, subjects):
            return report
        # In a kit, the library runs on the student's own answers to the kit's earlier lessons.
        own = {n: answer for n, answer in exercise.answers().items() if n in catalogue.withheld()}
        return judge(name, subjects, settings.seed(), plugged=own, only=only)

    def check(self, name: str) -> tuple[Report, list[Report]]:
        """Judge a stage. If it passes, also return the verdicts on earlier ones that it broke."""
        self._reports[name] = report = self.judge(name)
        if not report.passed or settings.is_grading():
            return report, []
        self._once_passed.add(name)
        names, subjects = list(self._contracts), set(self._contracts[name].subjects)
        earlier = [
            other
            for other in names[: names.index(name)]
            if other in self._once_passed and subjects & set(self._contracts[other].subjects)
        ]
        with ThreadPoolExecutor(checks_at_once()) as pool:
            again = [each for each in pool.map(self.judge, earlier) if each.has_started]
        self._reports |= {each.name: each for each in again}
        return report, [each for each in again if not each.passed]

    def require(self, name: str) -> None:
        """Raise one line unless a demo may rely on this stage."""
        contract, report = self._contracts[name], self._reports.get(name)
        if report is None or not (report.passed or report.status == "borrowed"):
            state = "has not passed" if report else "has not passed since the kernel started"
            advice = f'Run the cell with your answer, then lesson.check("{name}").'
            raise UnsolvedError(name, f"This cell needs `{name}`, which {state}. {advice}")
        if lacking := contract.lacks(admission.subjects_of(contract, self._namespace)):
            advice = f"Run the cell of `{name}` again, and those after it."
            raise UnsolvedError(name, f"This cell needs `{lacking[0]}`, which is gone. {advice}")
