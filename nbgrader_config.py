"""Lets stock nbgrader commands run in this checkout."""

c = get_config()  # noqa: F821
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "course"
c.CourseDirectory.ignore = [
    "lesson.md",
    "answers.py",
    "designs",
    "reference",
    ".ipynb_checkpoints",
    "__pycache__",
    "feedback",
]
c.Execute.skip_cells_with_tag = "demo"
c.Execute.timeout = 180  # A check has its own, shorter limits.
