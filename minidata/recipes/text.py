"""Text into a pipeline: leaving out bad lines, and turning words into ids."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from minidata.errors import InvalidArgumentError
from minidata.exercise import exercise
from minidata.io.csv import decode_csv


@exercise
def is_good_line(line: bytes, record_defaults: list[object]) -> bool:
    """Return whether `decode_csv(line, record_defaults)` can read the line, and it is no comment.

    A comment starts with `#`. `decode_csv` raises `InvalidArgumentError` for a line that it
    cannot read. Catch no other error: that would hide a mistake in the program.

    >>> [is_good_line(line, ["", 0]) for line in (b"Adelie,3750", b"Adelie,heavy", b"# note,1")]
    [True, False, False]
    """
    if line.startswith(b"#"):
        return False
    try:
        decode_csv(line, record_defaults)
    except InvalidArgumentError:
        return False
    return True


def tokenize(text: bytes) -> list[bytes]:
    """Return a text's words in lower case. ASCII punctuation and spaces lie between words.

    >>> tokenize(b"Nest never observed; no eggs.")
    [b'nest', b'never', b'observed', b'no', b'eggs']
    """
    return re.findall(rb"[a-z0-9\x80-\xff]+", text.lower())


def build_vocabulary(texts: Iterable[bytes], size: int) -> dict[bytes, int]:
    """Give ids to the `size` commonest tokens, from 2 up. 0 is for padding, and 1 for unknown.

    >>> build_vocabulary([b"No blood.", b"No nest, no blood."], 2)
    {b'no': 2, b'blood': 3}
    """
    counts = Counter(token for text in texts for token in tokenize(text))
    commonest = [token for token, count in counts.most_common(size)]
    return {token: place + 2 for place, token in enumerate(commonest)}


@exercise
def text_to_ids(text: bytes, vocabulary: dict[bytes, int]) -> np.ndarray:
    """Return the ids of the tokens in `tokenize(text)`, in order, as an int64 array.

    A token that is not in the vocabulary gets the id 1. The vocabulary is left as it is. A text
    with no tokens gives an int64 array of length 0.

    >>> text_to_ids(b"No eggs, no nest.", {b"no": 2, b"nest": 3})
    array([2, 1, 2, 3])
    """
    return np.array([vocabulary.get(token, 1) for token in tokenize(text)], dtype=np.int64)
