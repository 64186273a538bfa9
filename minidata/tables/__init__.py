"""CSV and TSV tables to sharded TFRecords, on this machine or on Spark."""

from minidata.tables.conversion import Conversion, convert

__all__ = ["Conversion", "convert"]
