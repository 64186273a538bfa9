"""What `convert` wrote, and how to read it back."""

from dataclasses import dataclass

import numpy as np

from minidata.io.features import FixedLenFeature
from minidata.tables.columns import Column

# For each kind: its dtype and the value that fills an empty cell, as objects and as code.
_READ_AS = {
    "int64": (np.int64, 0, "md.int64", "0"),
    "float": (np.float32, float("nan"), "md.float32", 'float("nan")'),
    "bytes": (object, b"", "md.string", 'b""'),
}


@dataclass(frozen=True)
class Conversion:
    """What `convert` wrote. `notes` tell what it skipped, and where it had to choose."""

    files: list[str]
    pattern: str
    rows: int
    columns: dict[str, Column]
    compression: str
    notes: list[str]

    @property
    def spec(self) -> dict[str, FixedLenFeature]:
        """The features for `parse_example`. An empty cell reads as 0, NaN or `b""`."""
        spec = {}
        for name, column in self.columns.items():
            dtype, filler, _, _ = _READ_AS[column.kind]
            spec[name] = FixedLenFeature([], dtype, filler if column.missing else None)
        return spec

    @property
    def code(self) -> str:
        """A program, ready to paste, that defines `spec` and the `dataset` of all the rows."""
        lines = ["import minidata as md", "", "spec = {"]
        for name, column in self.columns.items():
            _, _, dtype, filler = _READ_AS[column.kind]
            end = f", default_value={filler}),  # {column.missing:,} empty"
            lines.append(
                f"    {name!r}: md.io.FixedLenFeature([], {dtype}{end if column.missing else '),'}"
            )
        compression = f", compression_type={self.compression!r}" if self.compression else ""
        lines += [
            "}",
            f"records = md.TFRecordDataset(md.io.match_filenames_once({self.pattern!r})"
            f"{compression})",
            "dataset = records.map(lambda record: md.io.parse_single_example(record, spec))",
        ]
        return "\n".join(lines)
