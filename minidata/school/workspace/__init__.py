"""A learner's notebooks: reading, grading, updating and exporting them.

Import from the modules: `running` loads nbgrader, which takes seconds.
"""
