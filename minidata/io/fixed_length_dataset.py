"""The dataset of the records in files whose records all have one length."""

from typing import Any

from minidata.dataset import Dataset
from minidata.io.file_dataset import reader_stage
from minidata.io.fixed_length import read_fixed_length
from minidata.pipeline import arguments as check
from minidata.pipeline.arguments import Integer


class FixedLengthRecordDataset(Dataset):
    """Records of `record_bytes` each, as `bytes`. Every file has its own header and footer.

    `buffer_size` is checked and has no effect.

    >>> from minidata.datasets import penguins_csv
    >>> list(FixedLengthRecordDataset(penguins_csv(), 1, header_bytes=8).take(3))
    [b'i', b's', b'l']
    """

    def __init__(
        self,
        filenames: Any,
        record_bytes: Integer,
        header_bytes: Integer | None = None,
        footer_bytes: Integer | None = None,
        buffer_size: Integer | None = None,
        compression_type: str | None = None,
        num_parallel_reads: Integer | None = None,
        name: str | None = None,
    ) -> None:
        check.size("buffer_size", buffer_size)
        sizes: dict[str, Any] = {
            "record_bytes": check.positive("record_bytes", record_bytes),
            "header_bytes": check.size("header_bytes", header_bytes),
            "footer_bytes": check.size("footer_bytes", footer_bytes),
        }
        files = filenames, compression_type, num_parallel_reads
        super().__init__(
            reader_stage("FixedLengthRecordDataset", read_fixed_length, *files, **sizes)
        )
