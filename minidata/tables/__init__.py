"""CSV and TSV tables to sharded TFRecords, on this machine or on Spark."""

from minidata.tables.conversion import convert
from minidata.tables.result import Conversion

__all__ = ["Conversion", "convert"]
