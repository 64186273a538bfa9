from minidata.io.record_file import read_record_file
from minidata.train import Example


def rows_in(files, compression=""):
    """Return each record as {name: value}, where an int64 is an int and a float a float."""
    return [
        {
            name: getattr(feature, feature.WhichOneof("kind")).value[0]
            for name, feature in Example.FromString(record).features.feature.items()
        }
        for file in files
        for record in read_record_file(str(file), compression)
    ]


def typed(rows):
    """Python calls 1 and 1.0 equal. This does not."""
    return [{name: repr(value) for name, value in row.items()} for row in rows]
