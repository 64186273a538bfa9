"""The first pass: read every row, to count them and to tally what their cells hold."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from minidata.errors import UsageError
from minidata.io.fields import shown
from minidata.tables.cells import Notation
from minidata.tables.layout import open_table
from minidata.tables.options import Options
from minidata.tables.reading import Table
from minidata.wording import counted

_TOTAL = re.compile(r"\W*((grand |sub-?)?totals?|sum|summe|gesamt|average|mean)\W*", re.IGNORECASE)
Tick = Callable[[], None]  # Called once a row, to show progress.


@dataclass
class Tally:
    """How many of a column's cells have each form and each doubt, and the first cell of each."""

    counts: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)
    firsts: dict[str, str] = field(default_factory=dict)

    def __add__(self, later: "Tally") -> "Tally":
        firsts = later.firsts | self.firsts
        return Tally(self.counts + later.counts, self.doubts + later.doubts, firsts)


@dataclass(frozen=True)
class Survey:
    """All that the first pass keeps of one file. Its size does not grow with the rows."""

    table: Table
    notation: Notation
    rows: int
    positions: dict[str, int]
    tallies: dict[str, Tally]
    notes: list[str]


def survey_file(name: str, options: Options, tick: Tick) -> Survey:
    """Read a whole file. One with semicolons and plain decimal commas is read again as such."""
    table = open_table(name, options)
    decimal = options.decimal or ("," if options.thousands == "." else ".")
    survey = _survey(table, Notation(decimal, options.thousands), tick)
    if table.delimiter == ";" and not (options.decimal or options.thousands):
        forms = [tally.counts.keys() for tally in survey.tallies.values()]
        if any("other decimal" in found and "text" not in found for found in forms):
            survey = _survey(table, Notation(","), lambda: None)
            survey.notes.append(f"{name}: read the comma as the decimal mark.")
    return survey


def _survey(table: Table, notation: Notation, tick: Tick) -> Survey:
    tallies, absent = [Tally() for _ in table.header], {"", *table.options.na}
    skipped: Counter[str] = Counter()
    count, line, cells, joined = 0, 0, [""], 0
    # Where commas part the cells, the point is hardly ever the mark of thousands.
    is_settled = table.delimiter == "," or table.options.decimal
    with closing(table.rows(skipped)) as rows:
        for line, cells in rows:
            for tally, cell in zip(tallies, cells, strict=True):
                if cell in absent:
                    continue
                form = "blank" if cell.strip() in absent else notation.form(cell)
                tally.counts[form] += 1
                if form not in tally.firsts:
                    tally.firsts[form] = f"{shown(cell)} ({table.name}, line {line})"
                if form == "text":
                    joined = joined or (line if _holds_rows(cell, table) else 0)
                elif form == "float" or (form == "int64" and len(cell) > 7):
                    doubt = notation.doubt(cell)
                    if doubt and not (doubt == "thousands" and is_settled):
                        tally.doubts[doubt] += 1
                        if doubt not in tally.firsts:
                            tally.firsts[doubt] = f"{shown(cell)} ({table.name}, line {line})"
            count += 1
            tick()
    notes = [f"{table.name}: skipped {counted(n, what)}." for what, n in skipped.items()]
    if joined:
        notes.append(
            f"{table.name}, line {joined}: a cell in quotes goes on over lines that look like "
            "rows. If quotes are ordinary characters in this file, pass --no-quotes."
        )
    if _TOTAL.fullmatch(label := next(filter(None, cells), "")):
        notes.append(
            f"{table.name}, line {line}: the last row, {label!r}, became a record like any other. "
            "If it sums up the table, delete it and convert again."
        )
    positions = _positions(table, tallies)
    for name, position in positions.items():
        if not table.header[position]:
            notes.append(f"{table.name}: column {position + 1} has no name, so it is {name!r}.")
    by_name = {name: tallies[position] for name, position in positions.items()}
    return Survey(table, notation, count, positions, by_name, table.notes + notes)


def _holds_rows(cell: str, table: Table) -> bool:
    """Tell whether a cell has a row's worth of delimiters for each of its line breaks."""
    breaks = cell.count("\n") or cell.count("\r")
    return breaks > 0 and cell.count(table.delimiter) == breaks * (len(table.header) - 1)


def _positions(table: Table, tallies: list[Tally]) -> dict[str, int]:
    """Find each column. One with no name is dropped if empty; an index may go without one."""
    positions = {name: position for position, name in enumerate(table.header) if name}
    filled = [at for at, tally in enumerate(tallies) if tally.counts.keys() - {"blank"}]
    unnamed = [position for position in filled if not table.header[position]]
    if len(unnamed) > 1:
        raise UsageError(
            f"{table.name}, line {table.start}: {len(unnamed)} columns have no name. If the real "
            "header is further down, pass --skip-rows with the number of lines above it."
        )
    for position in unnamed:
        name = f"column_{position + 1}"
        while name in positions:
            name += "_"
        positions[name] = position
    return dict(sorted(positions.items(), key=lambda item: item[1]))
