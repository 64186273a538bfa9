"""The dataset of the records in TFRecord files."""

from typing import Any

from minidata.dataset import Dataset
from minidata.io.file_dataset import reader_stage
from minidata.io.record_file import read_record_file


class TFRecordDataset(Dataset):
    """Each record of each file as `bytes`, with its checksums verified.

    `filenames` is a path or URL, a list of them, a placeholder or a dataset. `buffer_size` is
    accepted and ignored.

    >>> from minidata.io.record_writer import TFRecordWriter
    >>> with TFRecordWriter("memory://letters.tfrecord") as writer:
    ...     writer.write(b"a")
    >>> list(TFRecordDataset(["memory://letters.tfrecord"] * 2))
    [b'a', b'a']
    """

    def __init__(
        self,
        filenames: Any,
        compression_type: str | None = None,
        buffer_size: int | None = None,
        num_parallel_reads: int | None = None,
        name: str | None = None,
    ) -> None:
        files = filenames, compression_type, num_parallel_reads
        super().__init__(reader_stage("TFRecordDataset", read_record_file, *files))
