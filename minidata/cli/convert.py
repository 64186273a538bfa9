"""`minidata convert`: tables to sharded TFRecords."""

import argparse
import signal
import sys
from contextlib import ExitStack

from tqdm import tqdm

from minidata.errors import UsageError
from minidata.tables import convert
from minidata.wording import counted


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
    add("--encoding", metavar="NAME", help="if it is neither Unicode nor Windows-1252")
    add("--columns", metavar="A,B,C", help="names for the columns, if there is no header")
    add("--skip-rows", type=int, metavar="N", help="lines to drop at the top of each file")
    add("--decimal", metavar="CHAR", help="the decimal mark, '.' or ','")
    add("--thousands", metavar="CHAR", help="the mark between groups of three digits")
    add("--no-quotes", action="store_true", help="take quotes as ordinary characters")


def run(options: argparse.Namespace) -> int:
    """Convert. The program that reads the shards goes to stdout, and all else to stderr."""
    with ExitStack() as restoring, _Bars() as progress:
        # So that `kill`, like Ctrl-C, leaves no drafts.
        usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        restoring.callback(signal.signal, signal.SIGTERM, usual)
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
    for note in done.notes:
        print(f"Note: {note}", file=sys.stderr)
    rows, shards = counted(done.rows, "row"), counted(len(done.files), "shard")
    print(f"Wrote {rows} to {shards} in {options.out}. To read them:\n", file=sys.stderr)
    print(done.code)
    return 0


def _column_and_kind(text: str) -> tuple[str, str]:
    column, equals, kind = text.rpartition("=")
    if not equals:
        raise UsageError(f"--type takes COLUMN=KIND, as in zip=bytes, not {text!r}.")
    return column, kind


class _Bars(ExitStack):
    """A bar for each stage while it runs, and then one line. A log gets one every few seconds."""

    def show(self, stage: str, done: int, total: int | None) -> None:
        if done == 0:
            pause = 0.1 if sys.stderr.isatty() else 3
            bar = tqdm(
                desc=stage, total=total, unit=" rows", leave=False, delay=pause, mininterval=pause
            )
            self._bar = self.enter_context(bar)
        elif done == total:
            self.close()
            print(f"{stage}: {counted(done, 'row')} (100%)", file=sys.stderr)
        else:
            self._bar.update(done - self._bar.n)
