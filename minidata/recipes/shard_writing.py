"""Writing records to several shards at once."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from minidata.io.record_writer import TFRecordWriter


def deal_records(records: Iterable[bytes], stem: Path, shards: int) -> list[Path]:
    """Deal records out in turn to the files `stem-0.tfrecord` and so on."""
    paths = [Path(f"{stem}-{shard}.tfrecord") for shard in range(shards)]
    with ExitStack() as stack:  # A `with` block for any number of files.
        writers = [stack.enter_context(TFRecordWriter(path)) for path in paths]
        for position, record in enumerate(records):
            writers[position % shards].write(record)
    return paths
