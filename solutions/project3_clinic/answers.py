"""Sound mends unlike the provided ones, and mends that miss the cause or only hide the symptom."""

import textwrap

from minidata.school.lessons.project3_clinic.detectors import FAULTY, SOUND
from minidata.school.lessons.project3_clinic.promises import (
    MEMORY,
    MIXED,
    ONCE,
    ONCE_AN_EPOCH,
    SIZES,
    TRUE,
)
from tests.school.lessons.designs import (
    fewer_seeds,
    references,
    right_text,
    unmutated,
    whole,
    wrong_cell,
)
from tests.school.lessons.samples import equivalent

LESSON = "project3_clinic"
fewer_seeds(LESSON, 10, because="tests/lessons/test_clinic.py holds the margin against chance.")


def cell(contract, body):
    """Put a body under the given `def` line."""
    head = references(LESSON)[contract].partition("\n")[0]
    return f"{head}\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}"


def right(contract, name, body):
    right_text([contract], name, whole(LESSON, contract, **{contract: cell(contract, body)}))


def wrong(contract, name, fails, says, body):
    wrong_cell(contract, name, cell(contract, body), fails=fails, says=says)


def unchanged(case, fails, says):
    wrong_cell(f"mend_{case}", "unchanged", f"mend_{case} = case_{case}", fails=fails, says=says)


KEPT = "kept in memory"
FEW_LABELS = "too few different labels"
AGAIN = "same ids as an earlier one"
TWICE = "again, and others not at all"

unchanged(2, ONCE_AN_EPOCH, "as one epoch holds")
right(
    "mend_2",
    "calls scan in the function",
    """
    def with_ink():
        yield from (example for example in scan() if example[1].any())
    dataset = md.Dataset.from_generator(with_ink, output_signature=clinic.EXAMPLE)
    return dataset.shuffle(clinic.ROOM).repeat(epochs).batch(batch_size)
    """,
)
right(
    "mend_2",
    "a new case for each epoch",
    """
    for epoch in range(epochs):
        examples = md.Dataset.from_generator(scan, output_signature=clinic.EXAMPLE)
        yield from examples.shuffle(30, seed=epoch).batch(batch_size)
    """,
)
wrong(
    "mend_2",
    "loads everything",
    MEMORY,
    KEPT,
    """
    examples = list(scan())
    dataset = md.Dataset.from_generator(lambda: examples, output_signature=clinic.EXAMPLE)
    return dataset.shuffle(50).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_2",
    "tee",
    MEMORY,
    "keep them for the next epoch",
    """
    from itertools import tee
    copies = iter(tee(scan(), epochs))
    dataset = md.Dataset.from_generator(lambda: next(copies), output_signature=clinic.EXAMPLE)
    return dataset.shuffle(50).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_2",
    "one seed for each epoch",
    MIXED,
    AGAIN,
    """
    for epoch in range(epochs):
        yield from case_2(scan, batch_size, 1)
    """,
)
wrong(
    "mend_2",
    "another store",
    TRUE,
    "Nothing was read from this store",
    """
    return mend_1(clinic.Store(20), batch_size, epochs)
    """,
)
wrong(
    "mend_2",
    "for ever",
    TRUE,
    "Does the pipeline end",
    """
    dataset = md.Dataset.from_generator(scan, output_signature=clinic.EXAMPLE)
    return dataset.shuffle(50).batch(batch_size).repeat()
    """,
)
wrong(
    "mend_2",
    "wrong spec",
    TRUE,
    "while your pipeline was read",
    """
    return md.Dataset.from_generator(scan, md.int64).batch(batch_size).repeat(epochs)
    """,
)

unchanged(3, SIZES, "too long")
right(
    "mend_3",
    "unbatches",
    """
    examples = md.Dataset.from_tensors(arrays).unbatch()
    return examples.shuffle(10_000).repeat(epochs).batch(batch_size).map(fit_shapes)
    """,
)
right(
    "mend_3",
    "numpy",
    """
    rng, batches = np.random.default_rng(), []
    for epoch in range(epochs):
        order = rng.permutation(len(arrays[0]))
        for start in range(0, len(order), batch_size):
            batches.append([array[order[start : start + batch_size]] for array in arrays])
    return batches
    """,
)
wrong(
    "mend_3",
    "cuts up what comes",
    MIXED,
    FEW_LABELS,
    """
    return case_3(arrays, batch_size, epochs).flat_map(
        lambda *parts: md.Dataset.from_tensor_slices(parts).batch(batch_size)
    )
    """,
)
wrong(
    "mend_3",
    "trains for longer",
    TRUE,
    "Far too many batches",
    "return case_3(arrays, batch_size, 50 * epochs)",
)
wrong(
    "mend_3",
    "no reshape",
    TRUE,
    "have the shape (1, 20)",
    "return md.Dataset.from_tensors(arrays).shuffle(1437).batch(batch_size).repeat(epochs)",
)
wrong(
    "mend_3",
    "no batch",
    TRUE,
    "a single example",
    "return md.Dataset.from_tensor_slices(arrays).shuffle(1437).repeat(epochs)",
)
wrong(
    "mend_3",
    "no ids",
    TRUE,
    "a tuple of 3 arrays",
    "return md.Dataset.from_tensor_slices(arrays[1:]).shuffle(1437).batch(batch_size)",
)

unchanged(4, ONCE, "2 examples too few")
right("mend_4", "the flag", "return prepare(store, batch_size, False, fixed_shapes=False)")
right(
    "mend_4",
    "reads backwards",
    """
    for stop in range(len(store), 0, -batch_size):
        yield store.read(np.arange(max(stop - batch_size, 0), stop))
    """,
)
wrong(
    "mend_4",
    "fills up from the start",
    ONCE,
    "2 examples too many",
    """
    steps = -(-len(store) // batch_size)
    return store.dataset().repeat().batch(batch_size, True).take(steps)
    """,
)
wrong("mend_4", "its own size", SIZES, "This batch is short", "return store.dataset().batch(5)")
wrong("mend_4", "one batch", SIZES, "too long", "return [store.arrays()]")
wrong("mend_4", "a list", MEMORY, KEPT, "return list(store.dataset().batch(batch_size))")
wrong("mend_4", "nothing", TRUE, "No batch came", "return []")
wrong("mend_4", "no return", TRUE, "`return` missing", "store.dataset().batch(batch_size)")

unchanged(5, TRUE, "the image is not the one")
right(
    "mend_5",
    "no look at the first",
    "return md.Dataset.zip(*map(mix_column, columns)).batch(batch_size).repeat(epochs)",
)
right(
    "mend_5",
    "looks before the shuffle",
    """
    ids, images, labels = columns
    if next(iter(images)).max() > 1:
        images = images.map(lambda image: image / 16)
    pairs = md.Dataset.from_generator(
        lambda: zip(ids, images, labels), output_signature=clinic.EXAMPLE
    )
    return pairs.shuffle(64).repeat(epochs).batch(batch_size)
    """,
)
wrong(
    "mend_5",
    "no shuffle",
    MIXED,
    AGAIN,
    "return md.Dataset.zip(*columns).batch(batch_size).repeat(epochs)",
)
wrong(
    "mend_5",
    "one order for ever",
    MIXED,
    AGAIN,
    """
    still = [column.shuffle(40, seed=0, reshuffle_each_iteration=False) for column in columns]
    return md.Dataset.zip(*still).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_5",
    "looks at the labels too",
    TRUE,
    "the label is not the one",
    """
    ids, images, labels = map(mix_column, columns)
    next(iter(images)), next(iter(labels))
    return md.Dataset.zip(ids, images, labels).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_5",
    "a larger buffer for the small parts",
    TRUE,
    "the image is not the one",
    """
    mixed = [column.shuffle(size, seed=0) for column, size in zip(columns, (500, 40, 500))]
    return md.Dataset.zip(*mixed).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_5",
    "a buffer for everything",
    MEMORY,
    KEPT,
    "return md.Dataset.zip(*columns).shuffle(1437).batch(batch_size).repeat(epochs)",
)

unchanged(6, ONCE_AN_EPOCH, TWICE)
right(
    "mend_6",
    "one iterator",
    """
    iterator = dataset.repeat().make_one_shot_iterator()
    for step in range(steps):
        yield iterator.get_next()
    """,
)
right(
    "mend_6",
    "two loops",
    """
    while True:
        for batch in dataset:
            if not steps:
                return
            steps -= 1
            yield batch
    """,
)
wrong(
    "mend_6",
    "cycle",
    MIXED,
    AGAIN,
    """
    from itertools import cycle
    return islice(cycle(dataset), steps)
    """,
)
wrong("mend_6", "one pass", ONCE_AN_EPOCH, "as one epoch holds", "return dataset.take(steps)")
wrong(
    "mend_6",
    "skips ahead",
    ONCE_AN_EPOCH,
    TWICE,
    """
    for step in range(steps):
        yield next_batch(dataset.repeat().skip(step))
    """,
)
wrong(
    "mend_6",
    "whole epochs",
    "stops after `steps` batches, even within an epoch",
    "not the number that was asked for",
    "return dataset.repeat(-(-steps // len(dataset)))",
)

wrong_cell(
    "mend_6",
    "never yields",
    cell("mend_6", "while steps:\n    next_batch(dataset)"),
    fails=TRUE,
    says="did not finish",
    hangs=True,
)

CUSTOMERS = "gives each order's customer"
unchanged(7, CUSTOMERS, "is expected")
right(
    "mend_7",
    "a generator with two specs",
    """
    spec = md.TensorSpec((), md.int64), md.TensorSpec((), md.float32)
    rows = md.Dataset.from_generator(lambda: map(tuple, orders), output_signature=spec)
    return rows.batch(batch_size)
    """,
)
right(
    "mend_7",
    "two lists",
    """
    columns = tuple(list(column) for column in zip(*orders))
    return md.Dataset.from_tensor_slices(columns).batch(batch_size)
    """,
)
wrong(
    "mend_7",
    "float64",
    "works for any customer",
    "may be any int64",
    "return case_7(np.array(orders), batch_size)",
)
wrong(
    "mend_7",
    "leaves out the strangers",
    CUSTOMERS,
    "orders too few",
    """
    known = {customer for customer, price in orders}
    bills = md.Dataset.from_tensor_slices(orders).map(as_bill)
    return bills.filter(lambda customer, price: int(customer) in known).batch(batch_size)
    """,
)
wrong(
    "mend_7",
    "all integers",
    "gives each order's price",
    "is expected",
    "return case_7(np.array(orders, np.int64), batch_size)",
)
wrong(
    "mend_7",
    "customers stay floats",
    CUSTOMERS,
    "must be integers",
    """
    rows = md.Dataset.from_tensor_slices(np.array(orders))
    return rows.map(lambda row: (row[0], row[1])).batch(batch_size)
    """,
)

unchanged(8, ONCE_AN_EPOCH, TWICE)
right(
    "mend_8",
    "shuffles within the schedule",
    """
    n = len(store)
    ids = md.Dataset.range(epochs).flat_map(lambda e: md.Dataset.range(n).shuffle(n, seed=e))
    return ids.batch(batch_size).map(store.read)
    """,
)
right(
    "mend_8",
    "batches again",
    "return mend_1(store, 7, epochs).unbatch().batch(batch_size)",
)
wrong(
    "mend_8", "as case 1", SIZES, "only the very last", "return mend_1(store, batch_size, epochs)"
)
wrong(
    "mend_8",
    "no shuffle",
    MIXED,
    FEW_LABELS,
    "return schedule(store, epochs).map(store.read).batch(batch_size)",
)
wrong(
    "mend_8",
    "drops the remainder",
    ONCE_AN_EPOCH,
    "12 examples too few",
    "return prepare(store, batch_size, training=True).repeat(epochs)",
)
wrong(
    "mend_8",
    "a larger buffer",
    ONCE_AN_EPOCH,
    TWICE,
    "return schedule(store, epochs).shuffle(100_000).map(store.read).batch(batch_size)",
)
wrong(
    "mend_8",
    "shuffles the images",
    MEMORY,
    KEPT,
    "return store.dataset().shuffle(len(store)).repeat(epochs).batch(batch_size)",
)

COPIES = "gives every example once for each shift, with its label"
MOVES = "moves the images as `shifts` says"
unchanged(9, MOVES, "must come once with the shift 0")
right(
    "mend_9",
    "a default",
    """
    changes = [lambda images, shift=shift: np.roll(images, shift, axis=2) for shift in shifts]
    def copies(ids, images, labels):
        changed = np.concatenate([change(images) for change in changes])
        return np.tile(ids, len(shifts)), changed, np.tile(labels, len(shifts))
    return batches.map(copies)
    """,
)
right(
    "mend_9",
    "a pass for each shift",
    """
    def moved(shift):
        examples = batches.unbatch()
        return examples.map(lambda i, image, label: (i, np.roll(image, shift, axis=1), label))
    return md.Dataset.from_tensor_slices(shifts).flat_map(moved).batch(1)
    """,
)
wrong("mend_9", "no copies", COPIES, "12 examples too few", "return batches")
wrong("mend_9", "nothing moves", MOVES, "with the shift 0", "return batches.repeat(len(shifts))")
wrong(
    "mend_9",
    "the same in a loop",
    MOVES,
    "with the shift 0",
    """
    parts = [batches.map(lambda i, x, y: (i, np.roll(x, shift, axis=2), y)) for shift in shifts]
    return (batch for part in parts for batch in part)
    """,
)
wrong(
    "mend_9",
    "up and down",
    MOVES,
    "with the shift -1",
    "return ((i, np.roll(x, s, axis=1), y) for i, x, y in batches for s in shifts)",
)
wrong(
    "mend_9",
    "a list",
    MEMORY,
    KEPT,
    "return [(i, np.roll(x, s, axis=2), y) for i, x, y in batches for s in shifts]",
)
wrong(
    "mend_9",
    "rolls a batch along the axis of one image",
    "moves the images as `shifts` says",
    "moved up or down",
    "return ((i, np.roll(x, s, axis=1), y) for i, x, y in batches for s in shifts)",
)

WHOLE = "raises an error at a record that is not a whole example"
BOTH = """
    spec = {"id": int_feature(None), "image": md.io.FixedLenFeature([8, 8], md.float32)}
    spec |= {"label": int_feature(-1), "lable": int_feature(-1)}
    parsed = records.map(lambda record: md.io.parse_single_example(record, spec))
    examples = parsed.map(lambda p: (p["id"], p["image"], max(p["label"], p["lable"])))
"""
unchanged(10, TRUE, "the label is not the one")
right(
    "mend_10",
    "two defaults and a guard",
    f"""{BOTH}
    for batch in examples.batch(batch_size):
        if batch[2].min() < 0:
            raise ValueError("a record has no label")
        yield batch
    """,
)
right(
    "mend_10",
    "whatever else is there",
    """
    def read(record):
        stored = dict(md.train.Example.FromString(record).features.feature)
        i, image = stored.pop("id"), stored.pop("image")
        [label] = stored.values()
        pixels = np.array(image.float_list.value, np.float32).reshape(8, 8)
        return i.int64_list.value[0], pixels, label.int64_list.value[0]
    return records.map(read).batch(batch_size)
    """,
)
wrong(
    "mend_10",
    "keeps the default of the id",
    WHOLE,
    "has no id",
    f"""{BOTH.replace("int_feature(None)", "int_feature()")}
    for batch in examples.batch(batch_size):
        if batch[2].min() < 0:
            raise ValueError("a record has no label")
        yield batch
    """,
)
wrong(
    "mend_10",
    "two defaults",
    WHOLE,
    "an example was made",
    f"{BOTH}\n    return examples.batch(batch_size)",
)
wrong(
    "mend_10",
    "skips what has no label",
    WHOLE,
    "left out with no error",
    f"{BOTH}\n    return examples.filter(lambda i, image, label: label >= 0).batch(batch_size)",
)
wrong(
    "mend_10",
    "leaves out the zeros",
    ONCE,
    "too few",
    "return records.map(parse).filter(lambda i, image, label: label != 0).batch(batch_size)",
)
wrong(
    "mend_10",
    "only takes the default away",
    TRUE,
    "is absent and has no default",
    """
    def strict(record):
        md.io.parse_single_example(record, {"label": int_feature(None)})
        return parse(record)
    return records.map(strict).batch(batch_size)
    """,
)

FIFTH = "tests on a fifth of the store, in test batches"
NEW = "tests only on examples that are new to the model"
PARTS = """
    def batches(ids):
        return ids.map(store.read).batch(batch_size)
    ids, n = md.Dataset.range(len(store)), len(store)
"""
unchanged(11, NEW, "were trained on")
right(
    "mend_11",
    "by id",
    f"""{PARTS}
    train, test = ids.filter(lambda i: i % 5 != 0), ids.filter(lambda i: i % 5 == 0)
    return batches(train.shuffle(n).repeat(epochs)), batches(test)
    """,
)
right(
    "mend_11",
    "numpy and generators",
    """
    rng = np.random.default_rng()
    test, train = np.split(rng.permutation(len(store)), [len(store) // 5])
    def batches(orders):
        for order in orders:
            yield from map(store.read, np.split(order, range(batch_size, len(order), batch_size)))
    return [batches(rng.permutation(train) for _ in range(epochs)), batches([test])]
    """,
)
wrong(
    "mend_11", "no test set", FIFTH, "No batch came", "return mend_1(store, batch_size, epochs), []"
)
wrong("mend_11", "one pipeline", FIFTH, "two pipelines", "return mend_1(store, batch_size, epochs)")
wrong(
    "mend_11",
    "cuts the stored order",
    "tests on a fair sample",
    "Most labels are not tested",
    f"""{PARTS}
    return batches(ids.skip(n // 5).shuffle(n)).repeat(epochs), batches(ids.take(n // 5))
    """,
)
wrong(
    "mend_11",
    "holds only the test still",
    NEW,
    "were trained on",
    """
    train, test = case_11(store, batch_size, epochs)
    return train, list(test)
    """,
)
wrong(
    "mend_11",
    "one order for ever",
    MIXED,
    AGAIN,
    f"""{PARTS}
    fixed = ids.shuffle(n, seed=0, reshuffle_each_iteration=False)
    return batches(fixed.skip(n // 5)).repeat(epochs), batches(fixed.take(n // 5))
    """,
)

unchanged(12, MIXED, FEW_LABELS)
right(
    "mend_12",
    "in turns and through a buffer",
    """
    from itertools import zip_longest
    def examples():
        return (example for row in zip_longest(*files) for example in row if example)
    dataset = md.Dataset.from_generator(examples, output_signature=clinic.EXAMPLE)
    return dataset.shuffle(50).repeat(epochs).batch(batch_size)
    """,
)
right(
    "mend_12",
    "any open file",
    """
    import random
    for epoch in range(epochs):
        readers, group = [iter(file) for file in files], []
        while readers:
            reader = random.choice(readers)
            try:
                group.append(next(reader))
            except StopIteration:
                readers.remove(reader)
            if len(group) == batch_size or (group and not readers):
                yield tuple(map(np.array, zip(*group)))
                group = []
    """,
)
CHAINED = "\n    examples = md.Dataset.range(len(files)).flat_map(lambda number: files[number])\n"
wrong(
    "mend_12",
    "a buffer for everything",
    MEMORY,
    KEPT,
    f"{CHAINED}    return examples.shuffle(1437).batch(batch_size).repeat(epochs)",
)
wrong(
    "mend_12",
    "a buffer for half",
    MEMORY,
    KEPT,
    f"""{CHAINED}
    return examples.shuffle(sum(map(len, files)) // 2).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_12",
    "shuffles the batches too",
    SIZES,
    "This batch is short",
    f"{CHAINED}    return examples.batch(batch_size).shuffle(99, seed=1).repeat(epochs)",
)
wrong(
    "mend_12",
    "ends with the shortest file",
    ONCE_AN_EPOCH,
    "too few",
    """
    def examples():
        return (example for row in zip(*files) for example in row)
    dataset = md.Dataset.from_generator(examples, output_signature=clinic.EXAMPLE)
    return dataset.shuffle(50).batch(batch_size).repeat(epochs)
    """,
)
wrong(
    "mend_12",
    "only in turns",
    MIXED,
    AGAIN,
    """
    from itertools import zip_longest
    def examples():
        return (example for row in zip_longest(*files) for example in row if example)
    dataset = md.Dataset.from_generator(examples, output_signature=clinic.EXAMPLE)
    return dataset.batch(batch_size).repeat(epochs)
    """,
)

for case, fails in (4, TRUE), (5, TRUE), (8, TRUE), (11, FIFTH):
    text = f"mend_{case} = clinic.sound({case})"
    wrong_cell(f"mend_{case}", "ready-made", text, fails=fails, says="Write your own fix")

REJECTS = "rejects a sound pipeline"
MISSES = "lets this pipeline pass"
for case in 4, 5, 8, 11:
    wrong(f"test_{case}", "always fails", SOUND, REJECTS, "assert False")
    wrong(f"test_{case}", "knows the name", FAULTY, MISSES, f"assert pipeline is not case_{case}")

right(
    "test_4",
    "counts at several sizes",
    """
    store = clinic.Store()
    for size in 8, 100, 200:
        assert sum(len(ids) for ids, _, _ in pipeline(store, size)) == len(store)
    """,
)
right(
    "test_4",
    "compares two sizes",
    """
    one, other = (set(joined(pipeline(clinic.Store(101), size))[0]) for size in (1, 10))
    assert one == other
    """,
)
wrong(
    "test_4",
    "a size that divides",
    FAULTY,
    MISSES,
    "assert len(joined(pipeline(clinic.Store(100), 10))[0]) == 100",
)
wrong(
    "test_4",
    "demands the stored order",
    SOUND,
    "in any order",
    "assert joined(pipeline(clinic.Store(100), 32))[0].tolist() == list(range(100))",
)
wrong(
    "test_4",
    "returns",
    FAULTY,
    "returns a value",
    "return len(joined(pipeline(clinic.Store(100), 32))[0]) == 100",
)

right(
    "test_5",
    "trains",
    "assert accuracy(trained(pipeline(clinic.Store(300).columns(), 16, 2))) > 0.5",
)
right(
    "test_5",
    "numpy's assertions",
    """
    store = clinic.Store(100)
    ids, images, labels = joined(pipeline(store.columns(), 10, 1))
    np.testing.assert_array_equal(images, store.arrays()[1][ids])
    np.testing.assert_array_equal(labels, store.arrays()[2][ids])
    """,
)
wrong(
    "test_5",
    "only the images",
    FAULTY,
    "caught one faulty pipeline, but not this one",
    """
    store = clinic.Store(100)
    ids, images, labels = joined(pipeline(store.columns(), 10, 1))
    assert np.array_equal(images, store.read(ids)[1])
    """,
)
wrong(
    "test_5",
    "counts the labels",
    FAULTY,
    MISSES,
    """
    store = clinic.Store(100)
    assert sorted(joined(pipeline(store.columns(), 10, 1))[2]) == sorted(store.arrays()[2])
    """,
)

right(
    "test_8",
    "every epoch",
    """
    ids = joined(pipeline(clinic.Store(150), 32, 3))[0]
    for epoch in ids.reshape(3, 150):
        assert sorted(epoch) == list(range(150))
    """,
)
right(
    "test_8",
    "the log",
    """
    store = clinic.Store(200, by_label=True)
    labels = joined(pipeline(store, 32, 2))[2]
    assert sorted(labels[:200]) == store.arrays()[2].tolist()
    """,
)
wrong(
    "test_8",
    "counts over all epochs",
    FAULTY,
    MISSES,
    "assert set(np.bincount(joined(pipeline(clinic.Store(100), 8, 3))[0])) == {3}",
)
wrong(
    "test_8",
    "takes whole batches for an epoch",
    SOUND,
    "straddle",
    """
    ids = joined(islice(pipeline(clinic.Store(100), 32, 2), 4))[0]
    assert len(set(ids)) == len(ids)
    """,
)

right(
    "test_11",
    "counts the training ids",
    """
    train, _ = pipeline(clinic.Store(100), 10, 4)
    assert len(set(joined(train)[0])) == 80
    """,
)
right(
    "test_11",
    "one epoch of each part makes up the store",
    """
    train, test = pipeline(clinic.Store(200), 16, 1)
    assert sorted(joined([*test, *train])[0]) == list(range(200))
    """,
)
wrong(
    "test_11",
    "only the sizes",
    FAULTY,
    MISSES,
    """
    train, test = pipeline(clinic.Store(100), 10, 2)
    assert (len(joined(train)[0]), len(joined(test)[0])) == (160, 20)
    """,
)
wrong(
    "test_11",
    "demands one fifth",
    SOUND,
    "Any fifth",
    "assert set(joined(pipeline(clinic.Store(100), 10, 2)[1])[0]) == set(range(0, 100, 5))",
)

COMPLETE = "gives a name, and one of `clinic.CAUSES` for each patient"
RIGHT = "is right for all the patients of that name"
ADA = [
    *("repeat before shuffle", "spent generator", "new iterator", "hiding default"),
    *("batch before shuffle", "shuffled apart"),
]
# The order of the third hint.
MEASURING = """
    def diagnose(patient):
        store = clinic.Store(500, by_label=True)
        train, test = map(list, patient(store, 30, 3))
        (ids, images, labels), tested = joined(train), joined(test)[0]
        signs = {
            "not sliced": len(train[0][0]) == 400,
            "shuffled apart": np.any(images != store.read(ids)[1]),
            "hiding default": np.any(labels != store.read(ids)[2]),
            "remainder dropped": len(tested) < 100,
            "split after shuffle": set(ids) & set(tested),
            "spent generator": len(ids) == 400,
            "new iterator": np.bincount(ids).max() > 3,
            "repeat before shuffle": len(set(ids[:400])) < 400,
            "batch before shuffle": len({frozenset(batch[0]) for batch in train}) < len(train),
            "small buffer": np.mean([len(set(batch[2])) for batch in train]) < 8,
            "sound": True,
        }
        return next(cause for cause in signs if signs[cause])
"""
right("diagnoses", "another name, loosely typed", f'return " Ada ", {tuple(map(str.title, ADA))}')
right(
    "diagnoses",
    "measures",
    f'{MEASURING}    return "Zoë", [diagnose(patient) for patient in clinic.patients("zoë")]',
)
wrong("diagnoses", "a neighbour's", RIGHT, "clinic.patients('bob')", f'return "bob", {ADA}')
wrong("diagnoses", "one wrong", RIGHT, "not tell which", f'return "ada", {[*ADA[:5], "sound"]}')
wrong("diagnoses", "no name", COMPLETE, "your name and a list", f"return {ADA}")
wrong("diagnoses", "five", COMPLETE, "for each patient", f'return "ada", {ADA[:5]}')
wrong("diagnoses", "misspelt", COMPLETE, "have 'leak'", f'return "ada", {[*ADA[:5], "leak"]}')
unmutated("diagnoses", because="Its cell holds only names.")


def near(*numbers):
    return [f"{number} -> {number + step}" for number in numbers for step in (-1, 1)]


def off_by_one(call, again=""):
    return [f"{call} -> {call} {sign} 1{again}" for sign in "+-"]


for contract in "mend_2", "mend_3", "mend_5", "mend_8", "mend_11":
    equivalent(contract, *near(0), because="Any seed will do.")
equivalent("mend_11", *near(1), because="Any seed will do.")
equivalent("mend_12", "0 -> 1", because="Any seed will do.")
for contract, mutants in {
    "mend_2": near(50),
    "mend_3": off_by_one("len(examples)"),
    "mend_5": near(40),
    "mend_8": off_by_one("len(store)", " (#2)"),
    "mend_11": off_by_one("len(store)", " (#2)") + off_by_one("len(store)", " (#4)"),
}.items():
    equivalent(contract, *mutants, because="A buffer of nearly that size mixes as well.")
equivalent("mend_11", "len(store) -> len(store) + 1 (#3)", because="A fifth may be rounded up.")
for contract, mutants in {
    "test_4": near(32),
    "test_5": near(2, 10, 100),
    "test_8": [*near(8), "2 -> 3", "100 -> 101", "100 -> 101 (#2)"],
    "test_11": near(3, 10, 100),
}.items():
    equivalent(contract, *mutants, because="The fault shows at this size too.")
equivalent("test_4", *off_by_one("len(ids)"), because="Only the message changes.")
equivalent("test_11", *off_by_one("len(shared)"), because="Only the message changes.")
for part in "images", "labels":
    swapped = f"np.array_equal({part}, true_{part}) -> np.array_equal(true_{part}, {part})"
    equivalent("test_5", swapped, because="Equality has no order.")
