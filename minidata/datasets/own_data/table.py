"""A CSV file as examples. `convert` reads it, and each column becomes one or more inputs."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from minidata.datasets.own_data.examples import Examples, split
from minidata.datasets.trainer import Array
from minidata.errors import OpError, UsageError
from minidata.io.csv_columns import names_to_try
from minidata.io.fields import shown
from minidata.io.record_file import read_record_file
from minidata.tables import convert
from minidata.train import Example
from minidata.wording import counted

MAX_BYTES, MAX_ROWS = 5_000_000, 50_000
MAX_CATEGORIES = 30
MAX_CAPTION_COLUMNS, MAX_CAPTION_CELL = 12, 40
MISSING = "NA", "N/A", "#N/A"
# The messages of `convert` name the command's flags. Here each is an argument.
ARGUMENTS = {
    "--columns": 'columns=["A", "B", "C"]',
    "--decimal": 'decimal=","',
    "--delimiter": 'delimiter=";"',
    "--encoding": 'encoding="cp1250"',
    "--na": 'na=["NA", "n/a"]',
    "--no-quotes": "quotes=False",
    "--skip-rows": "skip_rows=1",
    "--thousands": 'thousands=","',
    "--type": 'types={"A": "bytes"}',
}
NUMBER = re.compile(r"-?\d+([.,]\d+)?")
Cell = str | float | None


def read_table(path: Path, label: str | None, leave_out: Sequence[str], **options: Any) -> Examples:
    """Read a table whose column `label` is to be predicted. `options` go to `convert`."""
    columns, notes = _columns(path, options)
    for name in label, *leave_out:
        if name not in columns:
            alike = [other for other in columns if _plain(other) == _plain(str(name))]
            near = alike or names_to_try(str(name), columns)
            lack = f"has no column {name!r}" if name else "needs `label`, the column to predict"
            raise UsageError(f"{path.name} {lack}. Try {', '.join(map(repr, near))}.")
    cells = columns.pop(str(label))
    rows = [row for row, cell in enumerate(cells) if cell is not None]
    if unlabelled := len(cells) - len(rows):
        notes.append(f"Left out {counted(unlabelled, 'row')} with nothing in column {label!r}.")
    labels = [_text(cells[row]) for row in rows]
    notes += _spellings(str(label), labels)
    is_test = split(labels, f"{path.name}: column {label!r}")
    used = {}
    for name in [name for name in columns if name not in leave_out]:
        values = [columns[name][row] for row in rows]
        if reason := _useless(values):
            notes.append(f"Left out column {name!r}: {reason}.")
        else:
            used[name] = _inputs(values, ~is_test)
            notes += _spellings(name, values)
    if not used:
        raise UsageError(" ".join([f"{path.name} has no column to learn from.", *notes]))
    captions = [
        ", ".join(
            f"{name}: {_text(columns[name][row])[:MAX_CAPTION_CELL]}"
            for name in list(used)[:MAX_CAPTION_COLUMNS]
        )
        for row in rows
    ]
    description = f"{counted(len(used), 'column')}: {', '.join(used)}"
    inputs = np.hstack([used[name] for name in sorted(used)])
    return Examples(inputs, labels, is_test, captions, [], description, notes, f"column “{label}”")


def _columns(path: Path, options: dict[str, Any]) -> tuple[dict[str, list[Cell]], list[str]]:
    """Return each column's cells, and the notes of `convert`. No message names the folder."""
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path.name} is over the limit of {MAX_BYTES:,} bytes. Use fewer rows.")

    def worded(text: str) -> str:
        return _with_arguments(text.replace(str(path), path.name))

    def count(stage: str, rows: int, total: int | None) -> None:
        if rows > MAX_ROWS:
            raise UsageError(f"{path.name} is over the limit of {MAX_ROWS:,} rows.")

    options.setdefault("na", MISSING)
    with TemporaryDirectory() as folder:
        try:
            done = convert(path, folder, progress=count, **options)
        except (UsageError, OpError) as error:
            raise UsageError(worded(str(error))) from None
        columns: dict[str, list[Cell]] = {name: [] for name in done.columns}
        for record in read_record_file(done.files[0]):
            features = Example.FromString(record).features.feature
            for name, cells in columns.items():
                kind = f"{done.columns[name].kind}_list"
                cells.append(
                    _cell(getattr(features[name], kind).value[0]) if name in features else None
                )
    return columns, [worded(note) for note in done.notes]


def _with_arguments(text: str) -> str:
    """Add how to pass each flag that a message names."""
    ways = [f"{flag} as in `{way}`" for flag, way in ARGUMENTS.items() if flag in text]
    return f"{text} In `write_shards`, write {', and '.join(ways)}." if ways else text


def _cell(value: bytes | float) -> Cell:
    if isinstance(value, bytes):
        return unicodedata.normalize("NFC", value.decode()).strip() or None
    return value if np.isfinite(value) else None


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return str(np.float32(cell)).removesuffix(".0")
    return "(empty)" if cell is None else str(cell)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip(".' \0")


def _spellings(name: str, cells: Sequence[Cell]) -> list[str]:
    """Point out texts that may be one value. They are not joined: "Aa" and "AA" can differ."""
    firsts: dict[str, str] = {}
    for cell in cells:
        if isinstance(cell, str) and (first := firsts.setdefault(_plain(cell), cell)) != cell:
            return [
                f"Column {name!r} has both {shown(first)} and {shown(cell)}, which count as two "
                "values. If they are one, spell them alike in the file."
            ]
    return []


def _useless(cells: list[Cell]) -> str:
    """Say why the model should not see a column, if it should not."""
    different = set(cells)
    if len(different) == 1:
        return "it is the same in every row"
    if len(different) > MAX_CATEGORIES and any(isinstance(cell, str) for cell in different):
        reason = f"it is text, with more than {MAX_CATEGORIES} different values"
        numbers = sum(bool(NUMBER.fullmatch(str(cell))) for cell in cells)
        if len(cells) / 2 < numbers < len(cells) - cells.count(None):
            return f"{reason}. Most are numbers, so correct the other cells in the file to use it"
        return reason
    if all(isinstance(cell, int) for cell in cells) and (np.diff(np.array(cells)) > 0).all():
        return "it only counts upwards, so in a sorted table it would give the label away"
    return ""


def _inputs(cells: list[Cell], is_training: Array) -> Array:
    """Scale numbers, or give each text an input of its own. Only training rows decide how.

    >>> _inputs([1, 3, None, 5], np.array([True, True, True, False])).tolist()
    [[-1.0], [1.0], [0.0], [3.0]]
    """
    known = [cell for cell, is_seen in zip(cells, is_training, strict=True) if is_seen]
    known = [cell for cell in known if cell is not None]
    if any(isinstance(cell, str) for cell in cells):
        texts = sorted(set(map(str, known)))
        return np.array([[cell == text for text in texts] for cell in cells], float)
    sample = np.array(known or [0], float)
    scaled: Array = (np.array(cells, float) - sample.mean()) / (sample.std() or 1)
    return np.nan_to_num(scaled)[:, None]
