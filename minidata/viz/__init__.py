"""Figures and widgets. Each figure function returns a `Picture`."""

from minidata.viz.arrivals import arrivals
from minidata.viz.authorship import whose_code
from minidata.viz.buffer_steps import shuffle_steps, step_through
from minidata.viz.cursors import two_cursors
from minidata.viz.example_bytes import example_map
from minidata.viz.explorer import shuffle_explorer, shuffle_report
from minidata.viz.first_look import show_batches, show_digits
from minidata.viz.gallery import wrong_shuffles
from minidata.viz.images import augmentation_scores, image_rows
from minidata.viz.nests import first_axis_cut, nest_tree
from minidata.viz.orders import batch_strips, batches_over_epochs, order_playground, six_orders
from minidata.viz.padding import padded_batches
from minidata.viz.picture import Picture
from minidata.viz.pull_figures import element_flow, pull_trace
from minidata.viz.record_maps import damage_map, record_map
from minidata.viz.shard_mixing import shard_mixer
from minidata.viz.shards import file_turns, mixing_compared, worker_shares
from minidata.viz.shuffle_law import landing_chances, position_scatter, probability_map, score_curve
from minidata.viz.shuffle_training import accuracy_by_buffer, batch_labels, label_mix_by_buffer
from minidata.viz.split_map import split_by_epoch
from minidata.viz.switching import input_routes, taking_turns
from minidata.viz.text import field_cuts, penguin_scatter, token_grid
from minidata.viz.timing import pass_times, timeline
from minidata.viz.training import resumed_run, training_curves
from minidata.viz.varints import varint_bits, varint_sizes

__all__ = [
    "Picture",
    "accuracy_by_buffer",
    "arrivals",
    "augmentation_scores",
    "batch_labels",
    "batch_strips",
    "batches_over_epochs",
    "damage_map",
    "element_flow",
    "example_map",
    "field_cuts",
    "file_turns",
    "first_axis_cut",
    "image_rows",
    "input_routes",
    "label_mix_by_buffer",
    "landing_chances",
    "mixing_compared",
    "nest_tree",
    "order_playground",
    "padded_batches",
    "pass_times",
    "penguin_scatter",
    "position_scatter",
    "probability_map",
    "pull_trace",
    "record_map",
    "resumed_run",
    "score_curve",
    "shard_mixer",
    "show_batches",
    "show_digits",
    "shuffle_explorer",
    "shuffle_report",
    "shuffle_steps",
    "six_orders",
    "split_by_epoch",
    "step_through",
    "taking_turns",
    "timeline",
    "token_grid",
    "training_curves",
    "two_cursors",
    "varint_bits",
    "varint_sizes",
    "whose_code",
    "worker_shares",
    "wrong_shuffles",
]
