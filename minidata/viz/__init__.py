"""Figures and widgets. Each figure function returns a `Picture`."""

from minidata.viz.buffer_steps import shuffle_steps, step_through
from minidata.viz.explorer import shuffle_explorer, shuffle_report
from minidata.viz.gallery import wrong_shuffles
from minidata.viz.picture import Picture
from minidata.viz.shuffle_law import landing_chances, position_scatter, probability_map, score_curve
from minidata.viz.shuffle_training import accuracy_by_buffer, batch_labels, label_mix_by_buffer

__all__ = [
    "Picture",
    "accuracy_by_buffer",
    "batch_labels",
    "label_mix_by_buffer",
    "landing_chances",
    "position_scatter",
    "probability_map",
    "score_curve",
    "shuffle_explorer",
    "shuffle_report",
    "shuffle_steps",
    "step_through",
    "wrong_shuffles",
]
