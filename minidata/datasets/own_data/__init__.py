"""The end of project 4: a learner's table or pictures, to shards, a small model and a page."""

from minidata.datasets.own_data.page import Page, report
from minidata.datasets.own_data.shards import Shards, write_shards
from minidata.datasets.own_data.training import train

__all__ = ["Page", "Shards", "report", "train", "write_shards"]
