"""The datasets that read text files: as lines, or as CSV records.

Both stream. `buffer_size` is checked and has no effect: files are read 128 KiB at a time.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any

from minidata.dataset import Dataset
from minidata.elements.specs import TensorSpec
from minidata.io.csv_file import read_csv
from minidata.io.csv_layout import csv_layout
from minidata.io.file_dataset import reader_stage
from minidata.io.lines import read_lines
from minidata.pipeline import arguments as check
from minidata.pipeline.arguments import Integer


class TextLineDataset(Dataset):
    """The lines of one or more text files, as `bytes` without their endings.

    >>> from minidata.datasets import penguins_csv
    >>> list(TextLineDataset(penguins_csv()).skip(1).take(1))
    [b'Adelie,Torgersen,39.1,18.7,181,3750,male,2007']
    """

    def __init__(
        self,
        filenames: Any,
        compression_type: str | None = None,
        buffer_size: Integer | None = None,
        num_parallel_reads: Integer | None = None,
        name: str | None = None,
    ) -> None:
        check.size("buffer_size", buffer_size)
        files = filenames, compression_type, num_parallel_reads
        super().__init__(reader_stage("TextLineDataset", read_lines, *files))


class CsvDataset(Dataset):
    """The records of one or more CSV files, each a tuple with one value for each default.

    Defaults work as in `decode_csv`, and a bare dtype makes a required column. A quoted field may
    span lines. A byte-order mark, and blank lines at the end of a file, are dropped.

    >>> from minidata.datasets import penguins_csv
    >>> masses = CsvDataset(penguins_csv(), ["", 0], header=True, select_cols=[0, 5])
    >>> next(iter(masses))
    (b'Adelie', np.int32(3750))
    """

    def __init__(
        self,
        filenames: Any,
        record_defaults: Iterable[Any],
        compression_type: str | None = None,
        buffer_size: Integer | None = None,
        header: bool = False,
        field_delim: str | bytes = ",",
        use_quote_delim: bool = True,
        na_value: str | bytes = "",
        select_cols: Iterable[int] | None = None,
        exclude_cols: Iterable[int] | None = None,
    ) -> None:
        header = check.flag("header", header)
        if buffer_size is not None:
            check.positive("buffer_size", buffer_size)
        layout = csv_layout(
            record_defaults, field_delim, use_quote_delim, na_value, select_cols, exclude_cols
        )
        read_file = partial(read_csv, layout=layout, header=header)
        spec = tuple(TensorSpec((), default.dtype) for default in layout.defaults)
        super().__init__(
            reader_stage("CsvDataset", read_file, filenames, compression_type, spec=spec)
        )
