"""What `convert` wrote, and how to read it back."""

from dataclasses import dataclass

from minidata.io import spec_text
from minidata.io.features import DTYPES, FixedLenFeature
from minidata.tables.columns import Column

# For each kind: the value that fills an empty cell, as an object and as code.
_FILLERS = {"int64": (0, "0"), "float": (float("nan"), 'float("nan")'), "bytes": (b"", 'b""')}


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
            filler = _FILLERS[column.kind][0] if column.missing else None
            spec[name] = FixedLenFeature([], DTYPES[f"{column.kind}_list"], filler)
        return spec

    @property
    def code(self) -> str:
        """A program, ready to paste, that defines `spec` and the `dataset` of all the rows."""
        lines = []
        for name, column in self.columns.items():
            options = [f"default_value={_FILLERS[column.kind][1]}"] if column.missing else []
            line = spec_text.entry(name, "FixedLenFeature", [], f"{column.kind}_list", *options)
            lines.append(f"{line}  # {column.missing:,} empty" if column.missing else line)
        files = f"md.io.match_filenames_once({self.pattern!r})"
        return spec_text.program({"spec": lines}, files, self.compression)
