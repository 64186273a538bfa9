"""Each operation reads only what its first element needs, even from an endless input."""

import itertools

import pytest

import minidata as md


@pytest.mark.parametrize(
    ("operation", "reads"),
    [
        (lambda d: d.map(abs), 1),
        (lambda d: d.filter(lambda x: x > 1), 3),
        (lambda d: d.flat_map(md.Dataset.range), 2),
        (lambda d: d.interleave(md.Dataset.from_tensors, cycle_length=4), 1),
        (lambda d: d.batch(3).unbatch(), 3),
        (lambda d: d.padded_batch(3), 3),
        (lambda d: d.window(3, stride=2), 5),
        (lambda d: d.shuffle(4), 4),
        (lambda d: d.repeat().take(1).enumerate().cache(), 1),
        (lambda d: d.skip(2).shard(3, 1), 4),
        (lambda d: d.concatenate(d), 1),
    ],
)
def test_reads_only_what_is_needed(operation, reads):
    counter = itertools.count()
    endless = md.Dataset.from_generator(lambda: (n for n in counter), md.int64, [])
    next(iter(operation(endless)))
    assert next(counter) == reads
