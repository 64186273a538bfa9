"""Random pipelines of whole numbers. One seed builds the same pipeline as often as it is asked."""

import json
import random

import numpy as np

import minidata as md

D = md.Dataset


def write_files(folder):
    for number, size in enumerate([3, 0, 5, 2]):
        lines = [str(100 * number + line) for line in range(size)]
        (folder / f"{number}.txt").write_text("".join(f"{line}\n" for line in lines))


def number(line):
    return np.int64(int(line))


def total(*parts):
    """Make one number of several, which tells their order too."""
    values = np.concatenate([np.ravel(part) for part in parts])
    return np.int64(sum((place + 1) * int(value) for place, value in enumerate(values)) % 9973)


def shuffled(rng, dataset):
    return dataset.shuffle(rng.choice([1, 2, 3, 9, 50]), rng.choice([None, 7]), rng.random() < 0.8)


def source(rng, folder):
    size, pattern = rng.randrange(9), str(folder / "*.txt")
    names = sorted(map(str, folder.glob("*.txt")))
    return rng.choice(
        [
            lambda: D.range(size),
            lambda: D.range(20, 20 - 2 * size, -2),
            lambda: D.from_tensor_slices(np.arange(size + 1) * 3),
            lambda: D.from_tensor_slices(np.arange(size + 1) * 3),
            lambda: D.from_tensor_slices(np.arange(2 * size).reshape(size, 2)).map(total),
            lambda: D.from_tensors(np.int64(size)),
            lambda: D.from_generator(lambda: range(size), md.int64, ()),
            lambda: md.TextLineDataset(names).map(number),
            lambda: md.TextLineDataset(names, num_parallel_reads=2).map(number),
            lambda: md.TextLineDataset(D.list_files(pattern).repeat(size % 3 + 1)).map(number),
            lambda: D.list_files(pattern).interleave(
                lambda name: md.TextLineDataset(name).map(number), 2
            ),
        ]
    )()


def transformations(rng, folder, dataset, threads):
    """List ways to go on. None gives an endless dataset, on which `filter` might never return."""
    n, drop = rng.randint(1, 3), rng.random() < 0.3
    seed, calls = rng.choice([None, None, 3]), rng.choice([None, 2])

    def other():
        return dataset if rng.random() < 0.3 else pipeline(rng, folder, rng.randrange(3), False)

    def inner(x):
        return D.range(x, x + x % 4).map(lambda y: y + 1).shuffle(3, seed).repeat(n)

    def captured():
        outside = shuffled(rng, D.range(3))
        return dataset.flat_map(lambda x: outside.map(lambda y: x + y))

    ways = [
        lambda: dataset.map(lambda x: x + 1, calls),
        lambda: dataset.filter(lambda x: x % 3 != 0),
        *[lambda: shuffled(rng, dataset)] * 3,
        *[lambda: dataset.repeat(n)] * 3,
        lambda: dataset.take(rng.randint(-1, 9)),
        lambda: dataset.skip(rng.randint(0, 3)),
        lambda: dataset.shard(n, rng.randrange(n)),
        lambda: dataset.batch(n, drop).map(total),
        lambda: shuffled(rng, dataset.batch(n, drop)).unbatch(),
        lambda: dataset.map(lambda x: np.arange(x % 3)).padded_batch(n, [2]).map(total),
        lambda: dataset.window(n, rng.randint(1, 3), 1, drop).flat_map(lambda window: window),
        lambda: dataset.enumerate(5).map(total),
        lambda: dataset.cache(),
        lambda: dataset.concatenate(other()),
        lambda: other().concatenate(dataset),
        lambda: D.zip(dataset, other()).map(total),
        lambda: dataset.flat_map(inner),
        lambda: dataset.interleave(inner, n, rng.randint(1, 2), calls),
        captured,
        lambda: D.from_tensor_slices([dataset, other()]).flat_map(lambda part: part).repeat(n),
        lambda: D.sample_from_datasets([dataset, other()], None, seed, False, drop),
        lambda: dataset.scan(np.int64(0), lambda sum, x: (sum + x, sum)),
        lambda: dataset.map(lambda x: x + np.int64(1 // (int(x) % 4))).ignore_errors(),
        lambda: dataset.with_options(md.Options()),
    ]
    return [*ways, lambda: dataset.prefetch(n)] if threads else ways


def pipeline(rng, folder, length, threads=True):
    dataset = source(rng, folder)
    for _ in range(length):
        longer = rng.choice(transformations(rng, folder, dataset, threads))()
        dataset = dataset if is_a_race(longer) else longer
    return dataset


def is_a_race(dataset):
    """Tell whether the order depends on how far a thread has read, as it would in TensorFlow.

    It does when a `prefetch` that shuffles is cut off, or runs beside another use of its shuffle.
    """
    cuts = [stage for stage in dataset.stage.walk() if stage.name in ("take", "zip")]
    threaded = [stage for cut in cuts for stage in cut.walk() if stage.name == "prefetch"]
    beneath = {stage.name for each in threaded for stage in each.walk()}
    return bool(beneath & {"shuffle", "cache", "flat_map"})


def built(seed, folder):
    rng = random.Random(seed)
    dataset = pipeline(rng, folder, rng.randint(1, 6))
    return dataset.repeat() if rng.random() < 0.3 else dataset


def through_json(state):
    return json.loads(json.dumps(state))
