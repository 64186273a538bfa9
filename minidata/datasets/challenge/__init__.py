"""The game of project 4: a slow disk, the rules, and what a pipeline costs."""

from minidata.datasets.challenge.attempts import MEDALS, Attempt, attempt
from minidata.datasets.challenge.disk import RECORD_MS, REQUEST_MS, Disk
from minidata.datasets.challenge.records import EXAMPLE, parse
from minidata.datasets.challenge.rules import BATCH_SIZE, EPOCHS, ROOM

__all__ = [
    "BATCH_SIZE",
    "EPOCHS",
    "EXAMPLE",
    "MEDALS",
    "RECORD_MS",
    "REQUEST_MS",
    "ROOM",
    "Attempt",
    "Disk",
    "attempt",
    "parse",
]
