"""`minidata convert`: tables to sharded TFRecords."""

import argparse
import sys
import time

from minidata.errors import UsageError
from minidata.tables import convert


def configure(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("tables", nargs="+", metavar="CSV", help="files, URLs or patterns; may be gzipped")
    add("--out", required=True, metavar="DIR", help="the folder or URL for the shards")
    add("--shards", type=int, default=1, metavar="N", help="how many files to write (default 1)")
    add("--type", action="append", metavar="COLUMN=KIND", help="int64, float or bytes; repeatable")
    add("--compression", metavar="KIND", help="GZIP or ZLIB (default: none)")
    add("--engine", choices=["local", "spark"], default="local", help="default: local")
    add("--master", metavar="URL", help="Spark's master (default local[*])")
    add = parser.add_argument_group("how the tables are written").add_argument
    add("--na", action="append", metavar="TEXT", help="a cell that means missing; repeatable")
    add("--delimiter", metavar="CHAR", help="a character, or tab (default: found in each file)")
    add("--encoding", metavar="NAME", help="default: UTF-8, or what a byte-order mark says")
    add("--columns", metavar="A,B,C", help="names for the columns, if there is no header")
    add("--skip-rows", type=int, metavar="N", help="lines to drop at the top of each file")
    add("--decimal", metavar="CHAR", help="the decimal mark, '.' or ','")
    add("--thousands", metavar="CHAR", help="the mark between groups of three digits")
    add("--no-quotes", action="store_true", help="take quotes as ordinary characters")


def run(options: argparse.Namespace) -> int:
    """Convert. The program that reads the shards goes to stdout, and all else to stderr."""
    progress = _ProgressLine()
    try:
        done = convert(
            options.tables,
            options.out,
            shards=options.shards,
            types=dict(map(_column_and_kind, options.type or ())),
            compression_type=options.compression,
            engine=options.engine,
            master=options.master,
            progress=progress.show,
            na=options.na or (),
            columns=None if options.columns is None else options.columns.split(","),
            delimiter="\t" if options.delimiter in ("tab", r"\t") else options.delimiter,
            encoding=options.encoding,
            skip_rows=options.skip_rows,
            decimal=options.decimal,
            thousands=options.thousands,
            quotes=not options.no_quotes,
        )
    finally:
        progress.end()
    for note in done.notes:
        print(f"Note: {note}", file=sys.stderr)
    rows, shards = _counted(done.rows, "row"), _counted(len(done.files), "shard")
    print(f"Wrote {rows} to {shards} in {options.out}. To read them:\n", file=sys.stderr)
    print(done.code)
    return 0


def _column_and_kind(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise UsageError(f"--type takes COLUMN=KIND, as in zip=bytes, not {text!r}.")
    return column, kind


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class _ProgressLine:
    """One line that is rewritten in a terminal; in a log, a new line every few seconds."""

    def __init__(self) -> None:
        self._rewrites = sys.stderr.isatty()
        self._is_open = False
        self._shown_at = time.monotonic()

    def show(self, stage: str, done: int, total: int | None) -> None:
        if done != total and time.monotonic() - self._shown_at < (0.1 if self._rewrites else 3):
            return
        self._shown_at, self._is_open = time.monotonic(), self._rewrites
        text = f"{stage}: {_counted(done, 'row')}" + (f" ({done / total:.0%})" if total else "")
        start, end = ("\r", "") if self._rewrites else ("", "\n")
        print(start + text, end=end, file=sys.stderr, flush=True)
        if done == total:
            self.end()

    def end(self) -> None:
        if self._is_open:
            print(file=sys.stderr)
        self._is_open = False
