"""`decode_csv`: CSV records that are in memory, as typed columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.errors import InvalidArgumentError
from minidata.io.csv_layout import CsvLayout, csv_layout, rises_from_zero
from minidata.io.raw import as_strings
from minidata.runtime.fast_path import replaceable


def decode_csv(
    records: Any,
    record_defaults: Iterable[Any],
    field_delim: str | bytes = ",",
    use_quote_delim: bool = True,
    na_value: str | bytes = "",
    select_cols: Iterable[int] | None = None,
    name: str | None = None,
) -> list[Any]:
    """Parse a CSV record, or an array of them, into a list with one tensor for each column.

    Each default sets its column's type, and fills a field that is empty or `na_value`. An empty
    default makes the column required: `[]` for float32, or an empty array of another type.

    >>> decode_csv("Adelie,,3750", ["", -1.0, 0])
    [b'Adelie', np.float32(-1.0), np.int32(3750)]
    >>> decode_csv(["1,a", "2,b"], [0, ""])
    [array([1, 2], dtype=int32), array([b'a', b'b'], dtype=object)]
    """
    record_defaults = list(record_defaults)
    if select_cols is not None:
        select_cols = list(select_cols)
        if len(select_cols) != len(record_defaults) or not rises_from_zero(select_cols):
            raise ValueError(
                "select_cols must have one column for each default, counted from 0 and rising "
                f"strictly, not {select_cols}."
            )
    layout = csv_layout(record_defaults, field_delim, use_quote_delim, na_value, select_cols)
    lines = as_strings(records, "records")
    return decode_lines(lines, layout)


@replaceable
def decode_lines(lines: NDArray[Any], layout: CsvLayout) -> list[Any]:
    columns = [np.empty(lines.size, default.dtype) for default in layout.defaults]
    for row, line in enumerate(lines.flat):
        try:
            if not line:
                raise InvalidArgumentError("the line is empty. Filter out empty lines first.")
            for column, value in zip(columns, layout.parse(line), strict=True):
                column[row] = value
        except InvalidArgumentError as error:
            raise InvalidArgumentError(f"CSV record {row}: {error}") from None
    return [column.reshape(lines.shape)[()] for column in columns]
