"""The buffer shuffle."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.exercise import exercise


@exercise
def shuffle(elements: Iterable[Any], buffer_size: int, rng: Any) -> Iterator[Any]:
    """Yield `elements` in random order, through a buffer that holds `buffer_size` of them.

    Fill the buffer with the first inputs. At each step, yield one element of the buffer, each as
    likely as any other, and put the next input in its place. When the input has ended, go on
    picking until the buffer is empty.

    Pick only with `rng.integers(n)`, which gives one of 0 to n - 1. `elements` is any iterable,
    perhaps endless, of any values; do not change it. After k outputs, you have read at most
    `k + buffer_size` inputs. Keep none that you have yielded. `buffer_size` is at least 1.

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
