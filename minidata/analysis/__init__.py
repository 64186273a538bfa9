"""What a pipeline does to the order of its data: measured, predicted and explained.

`orders`, `measures`, `detectors` and `trace` measure what came out, `law` predicts it, and `sample`
sets the two side by side. The other modules make up `explain`; start from `explanation`.
"""

from minidata.analysis.detectors import blended_epochs, frozen_batches, leaked_ids
from minidata.analysis.law import (
    displacement_probabilities,
    expected_score,
    position_law,
    position_probabilities,
    reachable_orders,
    score_spread,
    smallest_buffer,
)
from minidata.analysis.measures import label_mix, shuffle_score
from minidata.analysis.orders import displacements, least_buffer, order_of
from minidata.analysis.runs import run_shuffle
from minidata.analysis.sample import Sample
from minidata.analysis.trace import trace_shuffle

__all__ = [
    "Sample",
    "blended_epochs",
    "displacement_probabilities",
    "displacements",
    "expected_score",
    "frozen_batches",
    "label_mix",
    "leaked_ids",
    "least_buffer",
    "order_of",
    "position_law",
    "position_probabilities",
    "reachable_orders",
    "run_shuffle",
    "score_spread",
    "shuffle_score",
    "smallest_buffer",
    "trace_shuffle",
]
