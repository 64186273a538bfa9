"""Figures and widgets. Each figure function returns a `Picture`."""

from minidata.viz.buffer_steps import shuffle_steps, step_through
from minidata.viz.example_bytes import example_map
from minidata.viz.explorer import shuffle_explorer, shuffle_report
from minidata.viz.gallery import wrong_shuffles
from minidata.viz.picture import Picture
from minidata.viz.record_maps import damage_map, record_map
from minidata.viz.shuffle_law import landing_chances, position_scatter, probability_map, score_curve
from minidata.viz.shuffle_training import accuracy_by_buffer, batch_labels, label_mix_by_buffer
from minidata.viz.varints import varint_bits, varint_sizes

__all__ = [
    "Picture",
    "accuracy_by_buffer",
    "batch_labels",
    "damage_map",
    "example_map",
    "label_mix_by_buffer",
    "landing_chances",
    "position_scatter",
    "probability_map",
    "record_map",
    "score_curve",
    "shuffle_explorer",
    "shuffle_report",
    "shuffle_steps",
    "step_through",
    "varint_bits",
    "varint_sizes",
    "wrong_shuffles",
]
