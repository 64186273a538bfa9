"""The buffer shuffle."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.exercise import exercise


@exercise
def shuffle(elements: Iterable[Any], buffer_size: int, rng: Any) -> Iterator[Any]:
    """Yield `elements` in random order, holding only about `buffer_size` of them at a time.

    Fill a buffer with the first `buffer_size` elements. At each step yield one of the elements
    in the buffer, each as likely as any other, and let the next input take its place. When the
    input has ended, go on in the same way until the buffer is empty.

    `elements` is any iterable, perhaps endless, of any values; leave it unchanged. When you have
    yielded k elements you have read at most `k + buffer_size`, and memory does not grow with k.
    `buffer_size` is at least 1. All randomness comes from `rng.integers(n)`, which needs n >= 1
    and gives one of 0, 1, ..., n - 1.

    >>> import numpy as np
    >>> list(shuffle("abc", 1, np.random.default_rng(0)))
    ['a', 'b', 'c']
    >>> sorted(shuffle(range(5), 3, np.random.default_rng(0)))
    [0, 1, 2, 3, 4]
    """
    source = iter(elements)
    buffer = deque(islice(source, buffer_size))
    while buffer:
        pick = rng.integers(len(buffer))
        buffer[0], buffer[pick] = buffer[pick], buffer[0]
        yield buffer.popleft()
        buffer.extend(islice(source, 1))
