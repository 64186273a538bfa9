"""The course's data, all offline, and small given models to train on it. See CREDITS.md."""

from minidata.datasets.click_model import ClickModel, auc, train_click_model
from minidata.datasets.clicks import (
    CLICK_HISTORIES,
    CLICK_IDS,
    CLICK_LOG_FIELDS,
    click_columns,
    click_log_lines,
)
from minidata.datasets.digit_files import write_cifar_digits, write_digit_folders
from minidata.datasets.digit_records import digit_record_files
from minidata.datasets.digits import held_out_digits, load_digits, training_digits
from minidata.datasets.network import Network, train_network
from minidata.datasets.penguins import penguins_csv
from minidata.datasets.trainer import Softmax, train_softmax

__all__ = [
    "CLICK_HISTORIES",
    "CLICK_IDS",
    "CLICK_LOG_FIELDS",
    "ClickModel",
    "Network",
    "Softmax",
    "auc",
    "click_columns",
    "click_log_lines",
    "digit_record_files",
    "held_out_digits",
    "load_digits",
    "penguins_csv",
    "train_click_model",
    "train_network",
    "train_softmax",
    "training_digits",
    "write_cifar_digits",
    "write_digit_folders",
]
