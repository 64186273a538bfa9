"""The course's data, all offline, and small given models to train on it. See CREDITS.md."""

from minidata.datasets.digits import held_out_digits, load_digits, training_digits
from minidata.datasets.network import Network, train_network
from minidata.datasets.trainer import Softmax, train_softmax

__all__ = [
    "Network",
    "Softmax",
    "held_out_digits",
    "load_digits",
    "train_network",
    "train_softmax",
    "training_digits",
]
