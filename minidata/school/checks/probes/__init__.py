"""What checks give to an answer, to see how it behaves. Each module serves one kind of answer.

The inputs that most checks need are offered here.
"""

from minidata.school.checks.probes.sources import CountingSource, TrackedSource, awkward_elements

__all__ = ["CountingSource", "TrackedSource", "awkward_elements"]
