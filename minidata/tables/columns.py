"""Between the two passes: choose each column's type, and say why where that is in doubt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from minidata.errors import UsageError
from minidata.io.csv_columns import names_to_try
from minidata.io.fields import shown
from minidata.tables.survey import Survey, Tally
from minidata.wording import counted

KINDS = ("int64", "float", "bytes")


@dataclass(frozen=True)
class Column:
    """One feature of the Examples: its kind, and how many of them leave it out."""

    kind: str
    missing: int


def choose_columns(
    surveys: Sequence[Survey], types: Mapping[str, str]
) -> tuple[dict[str, Column], list[str]]:
    """Return each column's kind, as given or as inferred, and notes on doubtful choices."""
    first, rows = surveys[0], sum(survey.rows for survey in surveys)
    for other in surveys:
        if odd := sorted(first.tallies.keys() ^ other.tallies.keys()):
            raise UsageError(
                f"{first.table.name} and {other.table.name} have different columns: "
                f"{shown(odd[0])} is in only one of them."
            )
    if unknown := [name for name in types if name not in first.tallies]:
        name = unknown[0]
        near = names_to_try(name, first.tallies)
        raise UsageError(f"There is no column {name!r}. Try {', '.join(map(repr, near))}.")
    columns, notes = {}, []
    for name in first.tallies:
        tally = sum((survey.tallies[name] for survey in surveys), Tally())
        kind = types.get(name) or _infer_kind(name, tally)
        blank = tally.counts["blank"] if kind != "bytes" else 0
        columns[name] = Column(kind, rows - tally.counts.total() + blank)
        if name not in types and kind == "bytes":
            notes += _why_text(name, tally)
        elif name not in types and kind == "float":
            notes += _doubts_about_floats(name, tally)
    return columns, notes


def _infer_kind(name: str, tally: Tally) -> str:
    forms = tally.counts.keys() - {"blank"}
    if forms <= {"int64", "float", "not finite"} and forms - {"not finite"}:
        return "int64" if forms == {"int64"} else "float"
    dressed = sorted(forms & {"grouped", "other decimal"})
    if dressed and not forms & {"text", "code", "with unit"}:
        raise UsageError(
            f"Column {name!r} holds {tally.firsts[dressed[-1]]}, which can be read in more than "
            "one way. Name the marks in its numbers, as in --decimal , or --thousands , or keep "
            f"it as text with --type {name + '=bytes'!r}."
        )
    return "bytes"


def _why_text(name: str, tally: Tally) -> list[str]:
    """Explain a column that has numbers in it and is text nonetheless."""
    numbers = sum(tally.counts[form] for form in ("int64", "float", "grouped", "other decimal"))
    if numbers and "text" in tally.firsts:
        return [
            f"Column {name!r} has {counted(numbers, 'number')}, but is text because of "
            f"{tally.firsts['text']}. If that means missing, name it with --na."
        ]
    if "code" in tally.firsts and "text" not in tally.firsts:
        return [
            f"Column {name!r} is text, to keep {tally.firsts['code']} as written. "
            "--type can make it a number."
        ]
    if "with unit" in tally.firsts and "text" not in tally.firsts:
        return [
            f"Column {name!r} is text, because {tally.firsts['with unit']} is not only a number."
        ]
    return []


def _doubts_about_floats(name: str, tally: Tally) -> list[str]:
    """Point out floats that lose what tells them apart, or that may be no floats at all."""
    as_text, floats = f"--type {name + '=bytes'!r}", tally.counts["float"]
    if floats and tally.doubts["exponent"] == floats:
        return [
            f"Column {name!r} is float: {tally.firsts['exponent']} was read as a number with an "
            f"exponent. If it is a code, pass {as_text}."
        ]
    if floats and tally.doubts["thousands"] == floats:
        return [
            f"Column {name!r} is float: the point in {tally.firsts['thousands']} was read as the "
            "decimal mark. If it marks thousands, pass --thousands . and if not, --decimal ."
        ]
    if tally.doubts["rounded"]:
        return [
            f"Column {name!r} is float32, which changes {tally.firsts['rounded']} and can make "
            f"two values one. Keep whole numbers with --type {name + '=int64'!r} (and --na for "
            f"any NaN), or the text with {as_text}."
        ]
    return []
