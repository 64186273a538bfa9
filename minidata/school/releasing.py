"""nbgrader's steps that take the solutions out of a notebook, for a learner or for a class."""

from nbgrader import preprocessors

# What `nbgrader generate_assignment --no-db` applies, without its seconds of start-up.
RELEASE_STEPS = (
    preprocessors.LockCells,
    preprocessors.ClearSolutions,
    preprocessors.ClearOutput,
    preprocessors.CheckCellMetadata,
    preprocessors.ComputeChecksums,
)
