"""Running a check on an answer, in a process of its own, and reporting on it."""
