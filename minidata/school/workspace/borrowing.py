"""Remember what a learner has borrowed, even after the cell that asked for it is deleted."""

from pathlib import Path

from minidata.school.workspace import storage


def recall(root: Path | None, lesson: str) -> set[str]:
    names = storage.recall(root, "borrowed").get(lesson)
    return {name for name in names if isinstance(name, str)} if isinstance(names, list) else set()


def remember(root: Path | None, lesson: str, name: str) -> None:
    storage.remember(root, "borrowed", {lesson: sorted({*recall(root, lesson), name})})


def forget(root: Path, lesson: str) -> None:
    storage.remember(root, "borrowed", {lesson: []})
