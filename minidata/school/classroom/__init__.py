"""A class: hand out kits, collect work, grade it and report, on nbgrader's own folders."""
