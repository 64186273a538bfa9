"""From a lesson's one source, `lesson.md`, to its solution notebook and the learner's."""
