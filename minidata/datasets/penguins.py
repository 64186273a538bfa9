"""344 penguins of the Palmer Archipelago, as the two CSV files in which they were published."""

from pathlib import Path


def penguins_csv(*, raw: bool = False) -> Path:
    """Return the path of the tidy table, or with `raw` of the field notes that it was made from.

    Both have a header, and write `NA` where a value is missing.

    >>> penguins_csv().read_text(encoding="utf-8").splitlines()[1]
    'Adelie,Torgersen,39.1,18.7,181,3750,male,2007'
    """
    return Path(__file__).parent / "data" / ("penguins-raw.csv" if raw else "penguins.csv")
