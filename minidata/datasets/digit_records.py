"""The digits as TFRecord files that real TensorFlow wrote."""

from pathlib import Path


def digit_record_files() -> tuple[Path, Path]:
    """Return the GZIP files of the training digits and of the held-out digits.

    Each record is an Example with one int64 `label`, and 64 int64 `pixels` from 0 to 16.

    >>> [path.name for path in digit_record_files()]
    ['digits-train.tfrecord.gz', 'digits-test.tfrecord.gz']
    """
    data = Path(__file__).parent / "data"
    return data / "digits-train.tfrecord.gz", data / "digits-test.tfrecord.gz"
