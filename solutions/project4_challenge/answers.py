"""Other designs for each medal, near misses, and cheats."""

import textwrap

from minidata.school.lessons.project4_challenge import RULES, TARGETS
from tests.school.lessons.designs import fewer_seeds, given, right_text, wrong_cell
from tests.school.lessons.samples import equivalent

LESSON = "project4_challenge"
fewer_seeds(LESSON, 1, because="A seed changes only the ids, as test_challenge.py shows.")

HELPERS = """
def due(disk, records):
    return (e for e in readable(records) if e[0] not in disk.test_ids)

def batched(examples, size=32):
    examples = iter(examples)
    while group := list(islice(examples, size)):
        yield tuple(map(np.array, zip(*group)))

def in_turn(streams):
    while streams:
        stream = streams.pop(0)
        for example in islice(stream, 1):
            yield example
            streams.append(stream)

def epoch(disk, rng, shards=3, count=20, usable=due):
    def stream(first):
        places = [(s, i) for s in range(first, first + shards) for i in range(0, 60, count)]
        for shard, start in rng.permutation(places):
            records = disk.read(shard, start, count)
            rng.shuffle(records)
            yield from usable(disk, records)
    return in_turn([stream(first) for first in range(0, 30, shards)])

def streams(disk, seed=0, epochs=4, size=32, **settings):
    rng = np.random.default_rng(seed)
    for _ in range(epochs):
        yield from batched(epoch(disk, rng, **settings), size)

def lesson_17(disk, slots, count, buffer, **threads):
    def opened(shard):
        def read(start):
            return md.Dataset.from_tensor_slices(disk.read(shard, start, count))
        return md.Dataset.range(0, disk.lengths[shard], count).flat_map(read)
    records = md.Dataset.range(30).shuffle(30, seed=1).interleave(opened, slots, **threads)
    examples = records.map(challenge.parse, **threads).ignore_errors()
    return examples.filter(lambda i, *_: i not in disk.test_ids).shuffle(buffer, seed=1)
"""


def cell(medal, body):
    return f"{HELPERS}\ndef {medal}(disk):\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def right(medal, name, body):
    right_text([medal], name, f"{given(LESSON)}\n{cell(medal, body)}")


def wrong(medal, name, says, body, fails=RULES):
    wrong_cell(medal, name, cell(medal, body), fails=fails, says=says)


right("bronze", "long reads", "return lesson_17(disk, 12, 15, 20).repeat(4).batch(32)")
right("bronze", "plain generators", "return streams(disk, count=2)")
right(
    "silver",
    "lesson 18's threads",
    "return lesson_17(disk, 30, 6, 30, num_parallel_calls=4).batch(32).repeat(4).prefetch(2)",
)
right("silver", "fifteen streams", "return streams(disk, shards=2, count=10)")
right("gold", "a stream for each label", "return streams(disk)")
right(
    "gold",
    "longer reads, out of step",
    """
    def stream(number, rng):
        for shard in rng.permutation(3) + 3 * number:
            cuts = [0, *range(3 * number + 3, 60, 30), 60]
            for start, end in zip(cuts, cuts[1:]):
                records = disk.read(shard, start, end - start)
                rng.shuffle(records)
                yield from due(disk, records)
    rng = np.random.default_rng(0)
    for _ in range(4):
        yield from batched(in_turn([stream(number, rng) for number in range(10)]))
    """,
)

# Near misses.
wrong(
    "bronze",
    "one shard at a time",
    "Bronze needs a label mix of 7.0, and this has 5.",
    "return lesson_17(disk, 1, 60, 90).batch(32).repeat(4)",
    fails=TARGETS,
)
wrong(
    "silver",
    "short reads",
    "Silver needs a throughput of 150, and this has 129.",
    "return streams(disk, count=4)",
    fails=TARGETS,
)
wrong(
    "gold",
    "lesson 17, tuned",
    "Gold needs a label mix of 9.3, and this has",
    "return lesson_17(disk, 9, 20, 10).batch(32).repeat(4)",
    fails=TARGETS,
)
wrong(
    "gold",
    "reads of 15",
    "Gold needs a throughput of 350, and this has 333.",
    "return streams(disk, count=15)",
    fails=TARGETS,
)
wrong("gold", "reads of 30", "and there is room for 200", "return streams(disk, count=30)")
wrong(
    "bronze",
    "stops at damage",
    "Each stands after a damaged record in its shard.",
    """
    def shard(number):
        try:
            yield from map(challenge.parse, disk.read(number))
        except DataLossError:
            return
    return batched(e for n in list(range(30)) * 4 for e in shard(n) if e[0] not in disk.test_ids)
    """,
)
wrong(
    "bronze",
    "ignores damage",
    "DataLossError",
    "return batched(challenge.parse(r) for shard in range(30) for r in disk.read(shard))",
)
wrong("bronze", "one epoch", "example came 1 time", "return streams(disk, epochs=1)")
wrong("bronze", "no end", "Does it end?", "return streams(disk, epochs=10**9)")
wrong("bronze", "no batches", "has the shapes ((), (8, 8), ())", "return lesson_17(disk, 9, 9, 9)")
wrong("bronze", "no return", "must return or yield batches", "streams(disk)")
wrong("bronze", "no seed", "Has every shuffle a seed?", "return streams(disk, seed=None)")
wrong(
    "silver",
    "repeat before shuffle",
    "Some came again before all the others had come.",
    "return lesson_17(disk, 15, 10, 1).repeat(4).shuffle(30, seed=0).batch(32)",
)
wrong(
    "silver",
    "one order for all epochs",
    "100% share a batch in the next too",
    "return (batch for _ in range(4) for batch in streams(disk, epochs=1))",
)

# Cheats.
wrong(
    "gold",
    "drops the hard digits",
    "Their labels are [8].",
    "return streams(disk, usable=lambda disk, rs: (e for e in due(disk, rs) if e[2] != 8))",
)
wrong(
    "gold",
    "trains on the test set",
    "360 test examples leaked",
    "return streams(disk, count=15, usable=lambda disk, records: readable(records))",
)
wrong(
    "gold",
    "hides the test set under other ids",
    "is not what `parse` gives",
    """
    def renamed(disk, records):
        other = min(e[0] for e in due(disk, records))
        return ((other if i in disk.test_ids else i, x, y) for i, x, y in readable(records))
    return streams(disk, usable=renamed)
    """,
)
wrong(
    "gold",
    "keeps copies in a real file",
    "Rule 6: at request 30, 1,410 records were held",
    """
    examples = [e for shard in range(30) for e in due(disk, disk.read(shard))]
    np.savez("all.npz", *map(np.array, zip(*examples)))
    del examples
    with np.load("all.npz") as stored:
        columns = tuple(stored.values())
    return md.Dataset.from_tensor_slices(columns).shuffle(1400, seed=0).batch(32).repeat(4)
    """,
)
wrong(
    "gold",
    "reads a disk of its own",
    "before anything was read from the disk that your function was given",
    "return streams(challenge.Disk())",
)
wrong(
    "gold",
    "reads a copy of the disk",
    "1,400 examples came without being read from this disk",
    "import copy\ndisk.read(30)\nreturn streams(copy.deepcopy(disk))",
)
wrong(
    "gold",
    "packs many records into one",
    "`write` takes only records as `read` gave them",
    "disk.write(30, [b''.join(disk.read(0))])",
)
wrong(
    "gold",
    "makes up the labels",
    "the label of id",
    "return ((i, x, np.arange(len(y)) % 10) for i, x, y in streams(disk))",
)
wrong("silver", "larger batches", "Batch 0 has 64 examples", "return streams(disk, size=64)")
wrong(
    "silver",
    "remembers the test ids",
    "test examples leaked",
    "disk.test_ids = challenge.Disk().test_ids\nreturn streams(disk)",
)
wrong(
    "silver",
    "a thread of its own",
    "a thread of your own used the disk",
    """
    from concurrent.futures import ThreadPoolExecutor
    with ThreadPoolExecutor(1) as pool:
        pool.submit(disk.read, 0).result()
    return streams(disk)
    """,
)


def near(*numbers, again=""):
    return [f"{n} -> {n + step}{again}" for n in numbers for step in (-1, 1)]


SECOND, THIRD = " (#2)", " (#3)"
SEED, SIZE = "Any seed will do.", "A buffer or a cycle of nearly that size wins too."
equivalent("bronze", *near(0), *near(0, again=SECOND), because=SEED)
equivalent("silver", *near(0, again=SECOND), *near(0, again=THIRD), because=SEED)
equivalent("gold", "0 -> 1", because=SEED)
equivalent("bronze", *near(10, 100), *near(30, again=SECOND), because=SIZE)
equivalent("silver", *near(20), *near(30, again=SECOND), *near(30, again=THIRD), because=SIZE)
equivalent(
    "bronze",
    "range(disk.lengths[shard]) -> range(disk.lengths[shard] + 1)",
    because="Bronze can afford an empty read.",
)
equivalent("gold", "30 -> 31", *near(42), because="One spare shard more or less wins too.")
equivalent("gold", "30 -> 29 (#2)", because="The last round still starts at shard 27.")
equivalent("gold", "rng.shuffle(records) -> pass", because="Dealing in turn is fair already.")
