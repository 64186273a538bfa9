"""File names that match a pattern, as a tensor."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.io.paths import glob


def match_filenames_once(pattern: Any, name: str | None = None) -> NDArray[np.object_]:
    """Return the sorted names that match a pattern, or any of several, at this moment.

    Unlike `Dataset.list_files` it does not shuffle, and finding nothing is no error.

    >>> match_filenames_once("no-such-folder/*.tfrecord")
    array([], dtype=object)
    """
    patterns = np.asarray(pattern, dtype=object).flat
    return np.array(sorted(os.fsencode(path) for each in patterns for path in glob(each)), object)
