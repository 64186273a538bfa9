"""Naming the causes: of the cases, and of the patients that belong to one name."""

from typing import Any

from minidata.datasets.clinic import sealed
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Question, Rng, plain
from minidata.school.lessons.project3_clinic import reading

case_causes = Question(
    "case_causes",
    digest="7325fb0e0259aaf5",
    form="a dict from each of the numbers 2 to 12, without 1, to a name from the table",
    choices=(*sealed.CAUSES, "cut file", "late variable", "rounded", "same order", "shared view"),
    mistakes={
        "{2: 'cut file', 3: 'same order'}": "That example only shows the form. Name the cause "
        "that you found for each case, from 2 to 12.",
    },
    hints=(
        "No cause is used twice, and case 1 has one of them. Copy each name exactly.",
        "Look for the smallest change that fixes each case. What did that change remove?",
        'The third hint of each fix names its cause, as in `lesson.hint("mend_2")`.',
    ),
)

diagnoses = reading.contract(
    "diagnoses",
    asks="Your own patients.",
    points=8,
    hints=(
        "Write one function that measures a patient in every way that this project has used, and "
        'prints the numbers. Try it on `clinic.patient("sound")` first.',
        "Run it on `clinic.patient(cause)` for each of `clinic.CAUSES`, and note which numbers "
        "change. Some faults show only on a large store that is stored by label, with several "
        "epochs, and with a batch size that divides neither part.",
        "Ask in this order. Is one batch a whole epoch (not sliced)? Are images wrong (shuffled "
        "apart), or labels (hiding default)? Are test examples missing (remainder dropped), or "
        "trained on (split after shuffle)? Is there only one epoch (spent generator)? Does an id "
        "come more often than there are epochs (new iterator), or only too soon (repeat before "
        "shuffle)? Do batches come again (batch before shuffle), or are they new but hold few "
        "labels (small buffer)?",
    ),
)


def _answer(bench: Bench) -> tuple[str, list[Any]]:
    reading.begin(bench)
    answer = bench.value("diagnoses()")
    match answer:
        case [str(name), [*causes]] if name.strip():
            return name, [plain(cause) for cause in causes]
    cause = "Return your name and a list, with a comma between them."
    fail(cause, expected=Words('("your name", [...])'), got=answer)


@diagnoses.add("gives a name, and one of `clinic.CAUSES` for each patient")
def is_complete(bench: Bench, rng: Rng) -> None:
    _, causes = _answer(bench)
    if len(causes) != sealed.PATIENTS:
        cause = "Give one cause for each patient, in their order."
        fail(cause, expected=Words(f"{sealed.PATIENTS} causes"), got=causes)
    for cause in causes:
        if cause not in sealed.CAUSES:
            fail(f"No patient can have {show(cause)}. Copy a name from `clinic.CAUSES`.", got=cause)


@diagnoses.add("is right for all the patients of that name")
def is_right(bench: Bench, rng: Rng) -> None:
    name, causes = _answer(bench)
    if causes != [cause for cause, _ in sealed.admitted(name)]:
        cause = (
            "At least one is wrong, and the check does not tell which. Are these the patients of "
            f"`clinic.patients({show(name)})`? Compare each with `clinic.patient(cause)` for "
            "the cause that you gave it."
        )
        fail(cause, got=causes)
