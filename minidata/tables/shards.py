"""The second pass: rows to Examples, and Examples to shards. Both engines run this same code."""

import itertools
import math
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass

from minidata.errors import UsageError
from minidata.io.example import encode_example, encode_feature
from minidata.io.fields import shown
from minidata.io.record_writer import TFRecordWriter
from minidata.tables.columns import Column
from minidata.tables.output import draft_name
from minidata.tables.survey import Survey, Tick


@dataclass(frozen=True)
class Plan:
    """Which rows go where. Each shard takes an equal run of consecutive rows."""

    surveys: Sequence[Survey]
    columns: dict[str, Column]
    count: int
    folder: str
    run: str
    compression: str

    def first_row(self, shard: int) -> int:
        """Return how many rows, over all the files, come before a shard."""
        return math.ceil(shard * sum(survey.rows for survey in self.surveys) / self.count)


def write_shards(plan: Plan, shards: range, tick: Tick) -> list[str]:
    """Write consecutive shards, in one pass over the files of their rows. Return the drafts."""
    drafts = [draft_name(plan.folder, plan.run, shard) for shard in shards]
    examples = _examples(plan, plan.first_row(shards.start), plan.first_row(shards.stop))
    with closing(examples):
        for shard, draft in zip(shards, drafts, strict=True):
            count = plan.first_row(shard + 1) - plan.first_row(shard)
            with TFRecordWriter(draft, plan.compression) as writer:
                for example in itertools.islice(examples, count):
                    writer.write(example)
                    tick()
        next(examples, None)  # Lets it see whether the last file has grown.
    return drafts


def _examples(plan: Plan, start: int, stop: int) -> Generator[bytes, None, None]:
    for survey in plan.surveys:
        first, last = max(start, 0), min(stop, survey.rows)
        start, stop = start - survey.rows, stop - survey.rows
        if first >= last:
            continue
        with closing(survey.table.rows()) as rows:
            count = 0
            for line, cells in itertools.islice(rows, first, last):
                yield _example(survey, plan.columns, line, cells)
                count += 1
            if count < last - first or (last == survey.rows and next(rows, None)):
                raise UsageError(f"{survey.table.name} changed while it was being converted.")


def _example(survey: Survey, columns: dict[str, Column], line: int, cells: list[str]) -> bytes:
    features, na = {}, survey.table.options.na
    for name, column in columns.items():
        cell = cells[survey.positions[name]]
        if not cell or cell in na:
            continue
        if column.kind == "bytes":
            features[name] = encode_feature("bytes_list", [cell.encode()])
        elif cell.strip() and cell.strip() not in na:
            try:
                number = survey.notation.number(cell, column.kind)
            except ValueError:
                raise UsageError(
                    f"{survey.table.name}, line {line}: {shown(cell)} in column {name!r} is not a "
                    f"valid {column.kind}. If it means missing, name it with --na."
                ) from None
            features[name] = encode_feature(f"{column.kind}_list", [number])
    return encode_example(features)
