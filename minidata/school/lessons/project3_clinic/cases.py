"""The mend of each case. Only the last hint names the cause."""

import math
from collections import Counter

import numpy as np

from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project3_clinic import promises, reading
from minidata.school.lessons.project3_clinic.promises import Testing, Training

SIZES = "batch_size={batch_size}, epochs={epochs}"
MIN_TEST_LABELS = 8


def _mend(case: int, *, measure: str, narrow: str, cause: str) -> Contract:
    asks = f"The cause of case {case}, in your own words:"
    return reading.contract(f"mend_{case}", asks, (measure, narrow, cause))


mend_2 = _mend(
    2,
    measure="Count the examples that come with 1 epoch, and with 10.",
    narrow="Shrink it: take away `repeat`, `batch` and `shuffle`, and loop twice over what is "
    "left. Which line runs once, and which run in each pass?",
    cause="The cause is a spent generator, one that is exhausted (lesson 01). `scan()` is "
    "called once, so every pass reads the same generator, and the first exhausts it. Call `scan()` "
    "inside the function that `from_generator` calls.",
)
Training(f"mend_2(store.scan, {SIZES})").promise(mend_2)

mend_3 = _mend(
    3,
    measure="Look at a batch. What are its shapes, and how many batches are there?",
    narrow="Build the stages of `one_epoch` one at a time, and print the `len` and the "
    "`element_spec` of each. Which is the first that surprises you?",
    cause="The data is not sliced (lesson 03). `from_tensors` makes one element of all of it, so "
    "`shuffle` and `batch` have nothing to do, and `reshape` hides the extra axis. Use "
    "`from_tensor_slices`.",
)
Training(f"mend_3(store.arrays(), {SIZES})", by_label=True, in_memory=True).promise(mend_3)

mend_4 = _mend(
    4,
    measure="The model is the same each time. Is the data? Compare the ids for two batch sizes.",
    narrow="Shrink it to a store of 10 and batches of 4, and print the ids. Then read what each "
    "argument of each stage means.",
    cause="The remainder is dropped (lesson 06). `fixed_shapes` goes to `batch` as its "
    "`drop_remainder`, for test data too. Keep the short last batch.",
)
Testing("mend_4(store, batch_size={batch_size})").promise(mend_4)

mend_5 = _mend(
    5,
    measure="Look at a batch: draw its images with `viz.show_digits`, and print its labels.",
    narrow="Shrink it: put three copies of `md.Dataset.range(10)` in place of the columns, and "
    "print what comes. Then take lines away, even those that seem to do nothing.",
    cause="The columns are shuffled apart (lesson 08). One seed gives one series of orders, but "
    "the look at the first image starts a pass, and so the images are always one order ahead. "
    "`zip` the columns first, and shuffle once.",
)
Training(f"mend_5(store.columns(), {SIZES})").promise(mend_5)

mend_6 = _mend(
    6,
    measure="The batches differ, and the right number comes. How many different ids do they hold?",
    narrow="Shrink it: pass `md.Dataset.range(10).batch(2)`, which has no shuffle, and print "
    "three steps.",
    cause="Each step makes a new iterator (lesson 04), so each batch is the first of a pass. The "
    "shuffle makes them look different. Make one iterator, outside the loop, and keep it.",
)
ONE_EPOCH = "store.dataset().shuffle(50, seed=0).batch({batch_size})"
Training(f"mend_6({ONE_EPOCH}, steps={{steps}})").promise(mend_6)


@mend_6.add("stops after `steps` batches, even within an epoch")
def stops_on_time(bench: Bench, rng: Rng) -> None:
    for steps in 2, int(rng.choice([5, 7, 10])):
        reading.begin_with_store(bench, rng, 20)
        reading.read(bench, f"mend_6({ONE_EPOCH.format(batch_size=5)}, steps={steps})", steps)
        reading.count(bench, "len(batches)", steps, "That is not the number that was asked for.")


mend_7 = _mend(
    7,
    measure="Print the first few orders, and beside them what comes out. How do they differ?",
    narrow="Shrink it to one order, and take stages away from the end for as long as the number "
    "is wrong. Does it happen with the customer 1,001?",
    cause="The numbers are rounded (lesson 02). A list is one tensor with one dtype, so beside a "
    "price a customer becomes a float32, which keeps about seven digits. Give the customers an "
    "int64 array of their own, and do not let them pass through any float.",
)


def _billed(bench: Bench, orders: str, size: int) -> list[list[float]]:
    """Read the batches for these orders, and see that each order came."""
    reading.begin(bench, f"orders = {orders}")
    due = [list(order) for order in bench.names["orders"]]
    call = f"mend_7(orders, batch_size={size})"
    reading.read(bench, call, math.ceil(len(due) / size), ("customers", "prices"))
    reading.total(bench, len(due), "customers", "order")
    return due


@mend_7.add("gives each order's customer")
def keeps_customers(bench: Bench, rng: Rng) -> None:
    for n in 3, 30:
        orders = _billed(bench, f"clinic.orders({n}, seed={rng.integers(1000)})", 4)
        bench.expect("customers.tolist()", [customer for customer, _ in orders])


@mend_7.add("gives each order's price")
def keeps_prices(bench: Bench, rng: Rng) -> None:
    orders = _billed(bench, f"clinic.orders(5, seed={rng.integers(1000)})", 4)
    bench.expect("[round(float(price), 2) for price in prices]", [price for _, price in orders])


@mend_7.add(promises.SIZES)
def batches_orders(bench: Bench, rng: Rng) -> None:
    _billed(bench, "clinic.orders(17)", size := int(rng.integers(2, 9)))
    reading.full_batches(bench, size, 17)


@mend_7.add("works for any customer")
def keeps_any_customer(bench: Bench, rng: Rng) -> None:
    customers = [7, int(rng.integers(2**60, 2**63)) | 1]
    _billed(bench, str([[customer, 2.5] for customer in customers]), 1)
    bench.expect("customers.tolist()", customers, promise="A customer may be any int64.")


mend_8 = _mend(
    8,
    measure="Draw `viz.arrivals` of the batches, or count the different ids among the first "
    "`len(store)`.",
    narrow="Shrink it to 5 ids and 2 epochs, and print them before and after each stage. Where "
    "is the border between the epochs lost?",
    cause="This is repeat before shuffle (lesson 08). The `flat_map` is a `repeat` under another "
    "name, so the epochs blend. Shuffle first. Then repeat, and batch last, so that the batches "
    "stay full.",
)
Training(f"mend_8(store, {SIZES})", by_label=True, all_full=True).promise(mend_8)

mend_9 = _mend(
    9,
    measure="Look at what comes: draw all the copies of one image with `viz.show_digits`.",
    narrow="Shrink it until no dataset is left. Call each function that `shifters([0, 1, 2])` "
    "gives on one small array.",
    cause="The cause is a late variable. A function looks `shift` up when it is called, not when "
    "it is made, and by then the loop has ended. So all of them use the last value. Pass the "
    "shift as an argument, or keep it as a default: `lambda images, shift=shift: ...`.",
)


def _shifted(bench: Bench, rng: Rng, shifts: list[int]) -> None:
    reading.begin_with_store(bench, rng, 6)
    reading.read(bench, f"mend_9(store.dataset().batch(4), shifts={shifts})", 6 * len(shifts))
    reading.known_ids(bench)


@mend_9.add("gives every example once for each shift, with its label")
def copies_examples(bench: Bench, rng: Rng) -> None:
    for shifts in [0, -1, 1], [2]:
        _shifted(bench, rng, shifts)
        reading.total(bench, 6 * len(shifts))
        bench.expect("np.bincount(ids).tolist()", [len(shifts)] * 6)
        reading.true_labels(bench)


@mend_9.add("moves the images as `shifts` says")
def shifts_images(bench: Bench, rng: Rng) -> None:
    for shifts in [0, -1, 1], [int(s) for s in rng.choice(range(-3, 4), 4, replace=False)]:
        _shifted(bench, rng, shifts)
        ids, images, store = (bench.names[name] for name in ("ids", "images", "store"))
        for number in range(6):
            due = [np.roll(store.read(number)[1], shift, axis=1) for shift in shifts]
            found = Counter(image.astype(np.float32).tobytes() for image in images[ids == number])
            for shift, image in zip(shifts, due, strict=True):
                if found[image.tobytes()] != 1:
                    bench.run(f"moved = np.roll(store.read({number})[1], {shift}, axis=1)")
                    line = f"sum(np.array_equal(image, moved) for image in images[ids == {number}])"
                    cause = f"Example {number} must come once with the shift {shift}."
                    if found[np.roll(store.read(number)[1], shift, axis=0).tobytes()] and shift:
                        cause += " It came moved up or down. In a batch, roll along axis 2."
                    reading.count(bench, line, 1, cause)


@mend_9.add(promises.MEMORY)
def shifts_lazily(bench: Bench, rng: Rng) -> None:
    reading.begin_with_store(bench, rng, 150)
    reading.within_memory(bench, "mend_9(store.dataset().batch(10), [0, 1])", 30, rereads=False)


mend_10 = _mend(
    10,
    measure="Count each label that comes. Then find the ids whose label is not the store's.",
    narrow="Take one record that comes out right and one that does not, and look inside both with "
    "`md.train.Example.FromString`.",
    cause="The cause is a hiding default (lesson 11). The later records have their label under a "
    "misspelt name, so the default of 0 is used. Read the label under the name that the record "
    "has, and give no feature a default.",
)
Testing("mend_10(store.records(), batch_size={batch_size})").promise(mend_10)


@mend_10.add("raises an error at a record that is not a whole example")
def refuses_a_part(bench: Bench, rng: Rng) -> None:
    for part, other in ("label", "id"), ("id", "label"):
        _refuses(bench, part, f'{{"{other}": [0], "image": np.zeros((1, 64), np.float32)}}')


def _refuses(bench: Bench, part: str, columns: str) -> None:
    reading.begin(bench, f"record = md.io.serialize_examples({columns})")
    try:
        got = bench.value("list(islice(mend_10(md.Dataset.from_tensor_slices(record), 1), 3))")
    except NotImplementedError:
        raise
    except Exception:
        return
    outcome = "an example was made of it" if got else "it was left out with no error"
    fail(f"This record has no {part}, and {outcome}.", expected=Words("an error"), got=got)


mend_11 = _mend(
    11,
    measure="Which ids does the model train on, and which is it tested on? Read `test` twice.",
    narrow="Shrink it to 10 ids. Print what `numbered` gives, in two passes.",
    cause="This is a split after a shuffle (lesson 08), with `filter` in place of `take` and "
    "`skip`. Each pass has a new order, so every id gets a new place. Cut both parts from one "
    "fixed order, and shuffle the training part afterwards.",
)


def _split(bench: Bench, rng: Rng, n: int, size: int, epochs: int) -> None:
    """Make `train` and `test`, and read `test`."""
    reading.begin_with_store(bench, rng, n, by_label=True)
    reading.run(bench, f"parts = mend_11(store, batch_size={size}, epochs={epochs})")
    if not isinstance(parts := bench.names["parts"], tuple | list) or len(parts) != 2:
        cause = "Return two pipelines, with a comma between them."
        fail(cause, expected=Words("(train, test)"), got=Words(f"a {type(parts).__name__}"))
    bench.run("train, test = parts")
    reading.read(bench, "test", math.ceil(n / 5 / size))


@mend_11.add("tests on a fifth of the store, in test batches")
def tests_on_a_fifth(bench: Bench, rng: Rng) -> None:
    n = 5 * int(rng.choice([9, 10, 11, 13]))
    _split(bench, rng, n, 4, epochs=2)
    promises.each_once(bench, n // 5)
    reading.full_batches(bench, 4, n // 5)
    reading.true_examples(bench)


@mend_11.add("tests on a fair sample")
def tests_fairly(bench: Bench, rng: Rng) -> None:
    _split(bench, rng, 400, 20, epochs=1)
    if (got := bench.value("len(set(labels))")) < MIN_TEST_LABELS:
        cause = "Most labels are not tested." if got < 5 else "Some labels are not tested."
        fail(cause, expected=Words(f"at least {MIN_TEST_LABELS}"), got=got)


@mend_11.add("tests only on examples that are new to the model")
def keeps_apart(bench: Bench, rng: Rng) -> None:
    _split(bench, rng, 50, 10, epochs=3)
    bench.run("tested = set(ids)")
    reading.read(bench, "train", 12)
    reading.count(bench, "len(tested & set(ids))", 0, "{} of the test examples were trained on.")


Training(f"mend_11(store, {SIZES})[0]", by_label=True, holds_out=True).promise(mend_11)

mend_12 = _mend(
    12,
    measure="Draw `viz.batch_labels` for last month and for this month. Then look into each file.",
    narrow="A batch can only hold examples that have been read. How many files does the pipeline "
    "have open at a time, and how many labels is that?",
    cause="The cause is a small buffer (lesson 07): each file now holds one label, and is longer "
    "than the buffer. No larger one fits, so mix as you read. Keep an iterator for every file, and "
    "take each example from another one: in turns and then through a buffer, or at random.",
)
Training(f"mend_12(store.files(), {SIZES})", by_label=True).promise(mend_12)
