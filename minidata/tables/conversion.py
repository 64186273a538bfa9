"""`convert`: check the request, and run the two passes."""

import itertools
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from minidata.errors import UsageError
from minidata.io.compression import compression_name
from minidata.io.paths import PathLike, glob, inside, is_url, path_text
from minidata.tables.columns import KINDS, choose_columns
from minidata.tables.engines import local_engine, spark_engine
from minidata.tables.options import Options
from minidata.tables.output import check_is_free, shard_pattern, staged
from minidata.tables.result import Conversion
from minidata.tables.shards import Plan, write_shards
from minidata.tables.survey import Tick, survey_file

MAX_SHARDS = 99_999
_MASTER = re.compile(r"local(\[(\*|[1-9]\d*)(, *\d+)?\]|-cluster\[.+\])?|yarn|(spark|k8s)://.+")
Progress = Callable[[str, int, int | None], None]


def convert(
    tables: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    shards: int = 1,
    types: Mapping[str, str] | None = None,
    compression_type: str | None = None,
    engine: str = "local",
    master: str | None = None,
    progress: Progress | None = None,
    na: str | Sequence[str] = (),
    columns: Sequence[str] | None = None,
    **options: Any,
) -> Conversion:
    """Write CSV or TSV tables to `out/*.tfrecord`: an Example a row, a feature a column.

    A column is "int64", "float" or "bytes", as all its cells allow or as `types` says. An empty
    cell, or one in `na`, is left out. `columns` names the columns of files that have no header.
    `options` are `delimiter`, `encoding`, `skip_rows`, `quotes`, `decimal` and `thousands`.
    `progress(stage, rows so far, rows in all or None)` is called now and then.

    The shards, read in order of name, hold the rows in their order. A failure leaves no shard,
    and a folder that has shards already is refused.

    >>> from tempfile import TemporaryDirectory
    >>> from minidata.datasets import penguins_csv
    >>> with TemporaryDirectory() as folder:
    ...     done = convert(penguins_csv(), folder, shards=4, na="NA")
    >>> done.rows, len(done.files), done.columns["body_mass_g"]
    (344, 4, Column(kind='int64', missing=2))
    """
    settings = Options(
        na=(na,) if isinstance(na, str) else tuple(na),
        columns=None if columns is None else tuple(columns),
        **options,
    )
    folder, compression = path_text(out), compression_name(compression_type)
    _check_request(folder, shards, types or {}, engine, master)
    names = _input_names(tables)
    check_is_free(folder)
    if engine == "spark":  # An executor has a working folder of its own.
        names, folder = [_absolute(name) for name in names], _absolute(folder)
    files = [inside(folder, f"part-{i:05d}-of-{shards:05d}.tfrecord") for i in range(shards)]
    starting = spark_engine(master, progress is not None) if engine == "spark" else local_engine()
    report = progress or (lambda stage, done, total: None)

    with staged(folder, files) as (run, drafts), starting as running:
        surveys = running.run(
            lambda name, tick: survey_file(name, settings, tick), names, _ticker(report, "Reading")
        )
        rows = sum(survey.rows for survey in surveys)
        if rows == 0:
            raise UsageError(f"{names[0]} has a header but no rows: there is nothing to convert.")
        report("Reading", rows, rows)
        chosen, notes = choose_columns(surveys, types or {})
        plan = Plan(surveys, chosen, shards, folder, run, compression)
        parts = min(running.workers, shards)
        tasks = [range(i * shards // parts, (i + 1) * shards // parts) for i in range(parts)]
        for written in running.run(
            partial(write_shards, plan), tasks, _ticker(report, "Writing", rows)
        ):
            drafts += written
        report("Writing", rows, rows)
    notes = [note for survey in surveys for note in survey.notes] + notes
    return Conversion(files, shard_pattern(folder), rows, chosen, compression, notes)


def _check_request(
    folder: str, shards: int, types: Mapping[str, str], engine: str, master: str | None
) -> None:
    if not folder:
        raise UsageError("--out must name a folder.")
    if not 1 <= shards <= MAX_SHARDS:
        raise UsageError(f"--shards must be from 1 to {MAX_SHARDS:,}, not {shards}.")
    for name, kind in types.items():
        if kind not in KINDS:
            raise UsageError(f"The type of {name!r} must be int64, float or bytes, not {kind!r}.")
    if engine not in ("local", "spark"):
        raise UsageError(f"--engine must be local or spark, not {engine!r}.")
    if master is not None and engine != "spark":
        raise UsageError("--master needs --engine spark.")
    if master is not None and not _MASTER.fullmatch(master):
        raise UsageError(
            f"--master must be local[N], spark://HOST:PORT, k8s://URL or yarn, not {master!r}."
        )


def _input_names(tables: PathLike | Iterable[PathLike]) -> list[str]:
    """List the files. Patterns are expanded here, as Windows leaves that to the program."""
    names = []
    for table in [tables] if isinstance(tables, str | bytes | os.PathLike) else tables:
        name = path_text(table)
        if os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name)):
            raise UsageError(f"{name} can be read only once. Save it as a file first.")
        names += [name] if os.path.exists(name) else glob(name) or [name]
    if not names:
        raise UsageError("There are no tables to convert.")
    return names


def _absolute(name: str) -> str:
    return name if is_url(name) else os.path.abspath(name)


def _ticker(report: Progress, stage: str, total: int | None = None) -> Tick:
    """Announce a stage, and return a function that reports at every thousandth call."""
    report(stage, 0, total)
    counter = itertools.count(1)

    def tick() -> None:
        if (done := next(counter)) % 1000 == 0 and done != total:
            report(stage, done, total)

    return tick
