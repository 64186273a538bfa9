"""What is asked of an answer that builds a dataset from a dataset of numbers.

A verdict rests on the elements alone. The buffers of the answer's shuffles are read only to choose
a size to try, and to explain a failure.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from minidata.dataset import Dataset
from minidata.school.checks.chance import surprise
from minidata.school.checks.expectations import Endless, expect, fail, first
from minidata.school.checks.showing import Words, show, show_call, shown_as
from minidata.school.checks.tasks import Answer

MAX_ELEMENTS = 300
LARGE = 20_000
MAX_CONSTANT = 1_000_000


def numbers(*bounds: int) -> Dataset:
    return shown_as(show_call("Dataset.range", bounds, {}), Dataset.range(*bounds))


def read(result: Any, if_endless: str = "", limit: int = MAX_ELEMENTS) -> list[Any]:
    """Make one pass over an answer's dataset of numbers, or of batches of them."""
    if not isinstance(result, Dataset):
        cause = "That is not a dataset. Return what the methods of `dataset` give."
        fail(cause, expected=Words("a Dataset"), got=result)
    elements = [np.asarray(each).tolist() for each in first(iter(result), limit + 1)]
    if len(elements) > limit:
        got = f"over {limit:,} elements, starting {show(elements[:4])}"
        raise Endless(f"The dataset does not end. {if_endless}".strip(), got=got)
    return elements


def expect_unread(build: Answer, *arguments: int) -> None:
    """Fail if building on a stream of six elements reads it, or needs its length."""
    seen = []

    def keep(x: Any) -> bool:
        seen.append(x)
        return True

    data = shown_as("Dataset.range(6).filter(lambda x: True)", Dataset.range(6).filter(keep))
    build(data, 6, *arguments)
    of = "the number of elements that were read before anyone looped over the result"
    expect(len(seen), 0, of=of, promise="Only chain the dataset's methods.")


def _largest_buffer(result: Any) -> int:
    stages = result.stage.walk() if isinstance(result, Dataset) else ()
    return max((s.arguments["buffer_size"] for s in stages if s.name == "shuffle"), default=0)


def buffer_advice(result: Any, n: int, seed: int) -> str:
    """Say that the buffer is too small for `n` elements, or return "" if that is not seen."""
    if not 0 < (size := _largest_buffer(result)) < n:
        return ""
    advice = f"Your shuffle has a buffer of {size:,}, and it must hold all `n` elements."
    return (
        f"{advice} Its first argument is the buffer size, not the seed." if size == seed else advice
    )


def size_beyond_constants(build: Callable[[Dataset, int], Any]) -> int:
    """Choose a large `n`. If the answer's buffer does not grow with `n`, go beyond that buffer."""
    one, other = (_largest_buffer(build(numbers(n), n)) for n in (100_000, 100_001))
    return max(LARGE, 2 * one) if one == other <= MAX_CONSTANT else LARGE


def expect_full_shuffle(sample: Dataset, n: int, seed: int, what: str) -> None:
    """Fail unless the ids in `sample` come evenly from all of `range(n)`."""
    ids = np.ravel(read(sample, limit=n))
    # They are drawn without replacement, for which the bound of `surprise` holds too.
    tenths = Counter((10 * ids // n).tolist())
    if tenths and (odd := surprise(tenths, dict.fromkeys(range(10), 0.1))) is not None:
        advice = buffer_advice(sample, n, seed) or "Each element must be as likely as any other."
        fail(
            f"With this much data, {what} do not come evenly from all of it. {advice}",
            expected=Words(f"about {len(ids) // 10:,} from each tenth of the data"),
            got=Words(f"{tenths[odd]:,} from tenth {odd + 1}"),
        )
