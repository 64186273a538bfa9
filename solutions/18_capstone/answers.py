import json
from functools import partial

import numpy as np

from minidata.dataset import Dataset
from minidata.io.csv import decode_csv
from minidata.io.parsing import parse_example, parse_single_example
from minidata.io.record_dataset import TFRecordDataset
from minidata.recipes.clicks import CLICK_SPEC, NUMBER_NAMES, fit_history, read_context
from tests.school.lessons.samples import right, wrong

NUMBERS = "puts each number under its name, as an int64"
THREE = "gives the query as bytes, and both histories at their lengths"
MIXES = "shuffles the files, reads four at a time, and shuffles the records"
AHEAD = "parses each batch in one call, and prefetches the parsed batches"
CONTEXT = ["query", "item_history", "category_history"]


@right("fit_history")
def fills_zeros(ids, length):
    history = np.zeros(length, np.int64)
    history[: len(ids)] = ids[:length]
    return history


@right("fit_history")
def pads_then_cuts(ids, length):
    return np.pad(np.array(ids, np.int64), (0, length))[:length]


@wrong("fit_history", fails="keeps the newest of a long history", says="at the front")
def keeps_the_tail(ids, length):
    return fills_zeros(ids[-length:], length)


@wrong("fit_history", fails="pads a short history at the end", says="then zeros")
def pads_in_front(ids, length):
    return np.array([0] * (length - len(ids)) + ids[:length])


@wrong("fit_history", fails="gives int64 for an empty history too", says="float64")
def names_no_dtype(ids, length):
    return np.pad(np.array(ids), (0, length))[:length]


@wrong("fit_history", fails="leaves the list as it was", says="caller's list")
def pads_in_place(ids, length):
    ids += [0] * length
    return np.array(ids[:length])


@right("read_context")
def takes_keywords(text):
    def fitted(query, item_history, category_history, **others):
        return query.encode(), fit_history(item_history, 20), fit_history(category_history, 10)

    return fitted(**json.loads(text))


@right("read_context")
def loops_over_names(text):
    context = json.loads(text.decode("utf-8"))
    histories = [fit_history(context[k], n) for k, n in zip(CONTEXT[1:], (20, 10), strict=True)]
    return bytes(context["query"], "utf-8"), *histories


@wrong("read_context", fails="finds each value by its name", says="in the JSON's order")
def trusts_the_order(text):
    query, items, categories = json.loads(text).values()
    return query.encode(), fit_history(items, 20), fit_history(categories, 10)


@wrong("read_context", fails=THREE, says="as `bytes`")
def leaves_a_str(text):
    return json.loads(text)["query"], *takes_keywords(text)[1:]


@wrong("read_context", fails=THREE, says="comes second")
def swaps_the_histories(text):
    query, items, categories = takes_keywords(text)
    return query, categories, items


@wrong("read_context", fails="keeps any query as it is", says="UTF-8")
def encodes_as_latin(text):
    return json.loads(text)["query"].encode("latin-1"), *takes_keywords(text)[1:]


def named(numbers, text, number_names=NUMBER_NAMES, context_names=CONTEXT):
    return dict(zip([*number_names, *context_names], [*numbers, *read_context(text)], strict=True))


def fields(line, default):
    *numbers, text = decode_csv(line, [default] * 10 + [""], "\t", False)
    return numbers, text


@right("parse_log_line")
def has_zeros_as_defaults(line):
    return named(*fields(line, np.int64(0)))


@right("parse_log_line")
def splits_by_hand(line):
    *numbers, text = line.split(b"\t")
    return named([np.int64(int(number)) for number in numbers], text)


@wrong("parse_log_line", fails=NUMBERS, says="default sets the type")
def gives_int32(line):
    return named(*fields(line, 0))


@wrong("parse_log_line", fails=NUMBERS, says="has the order")
def sorts_the_names(line):
    return named(*fields(line, np.int64(0)), number_names=sorted(NUMBER_NAMES))


@wrong("parse_log_line", fails="puts each part of the JSON under its name", says="'item_history'")
def swaps_the_names(line):
    names = "query", "category_history", "item_history"
    return named(*fields(line, np.int64(0)), context_names=names)


@wrong("parse_log_line", fails=NUMBERS, says="missing")
def leaves_the_label_out(line):
    return {name: value for name, value in splits_by_hand(line).items() if name != "label"}


parse = partial(parse_example, features=CLICK_SPEC)


def records(pattern, seed, **options):
    return Dataset.list_files(pattern, **{"seed": seed} | options).interleave(TFRecordDataset, 4)


@right("click_batches")
def lets_the_reader_interleave(pattern, batch_size, seed):
    read = TFRecordDataset(Dataset.list_files(pattern, True, seed), num_parallel_reads=4)
    return read.shuffle(500, seed).batch(batch_size).map(parse).prefetch(2)


@right("click_batches")
def parses_in_parallel(pattern, batch_size, seed):
    return records(pattern, seed).shuffle(500, seed).batch(batch_size).map(parse, 2).prefetch(2)


@wrong("click_batches", fails=MIXES, says="one after another")
def chains_the_files(pattern, batch_size, seed):
    read = TFRecordDataset(Dataset.list_files(pattern, seed=seed))
    return read.shuffle(500, seed).batch(batch_size).map(parse).prefetch(2)


@wrong("click_batches", fails=MIXES, says="Shuffle the files")
def leaves_the_files_sorted(pattern, batch_size, seed):
    read = records(pattern, seed, shuffle=False)
    return read.shuffle(500, seed).batch(batch_size).map(parse).prefetch(2)


@wrong("click_batches", fails=MIXES, says="not batches")
def shuffles_batches(pattern, batch_size, seed):
    return records(pattern, seed).batch(batch_size).shuffle(500, seed).map(parse).prefetch(2)


@wrong("click_batches", fails=AHEAD, says="in one call")
def parses_one_by_one(pattern, batch_size, seed):
    parsed = records(pattern, seed).map(lambda record: parse_single_example(record, CLICK_SPEC))
    return parsed.shuffle(500, seed).batch(batch_size).prefetch(2)


@wrong(
    "click_batches",
    fails="gives every visit once, in parsed batches",
    says="short last batch is missing",
)
def drops_the_last(pattern, batch_size, seed):
    return records(pattern, seed).shuffle(500, seed).batch(batch_size, True).map(parse).prefetch(2)


@right("click_batches")
def repeats_once(pattern, batch_size, seed):
    parsed = records(pattern, seed).shuffle(500, seed).batch(batch_size).map(parse)
    return parsed.repeat(1).prefetch(2)


@wrong("click_batches", fails=MIXES, says="the same seed gave different orders")
def seeds_only_the_files(pattern, batch_size, seed):
    return records(pattern, seed).shuffle(500).batch(batch_size).map(parse).prefetch(2)


@wrong("click_batches", fails=AHEAD, says="consumer's own thread")
def prefetches_before_parsing(pattern, batch_size, seed):
    return records(pattern, seed).shuffle(500, seed).batch(batch_size).prefetch(2).map(parse)


@wrong("click_batches", fails="gives every visit once, in parsed batches", says="Read each file")
def parses_the_names(pattern, batch_size, seed):
    return Dataset.list_files(pattern, seed=seed).batch(batch_size).map(parse)


@wrong("parse_log_line", fails=NUMBERS, says="use_quote_delim=False")
def leaves_quoting_on(line):
    *numbers, text = decode_csv(line, [np.int64(0)] * 10 + [""], "\t")
    return named(numbers, text)


@wrong("click_batches", fails=MIXES, says="`cycle_length=4`")
def swaps_cycle_and_block(pattern, batch_size, seed):
    read = Dataset.list_files(pattern, seed=seed).interleave(TFRecordDataset, 1, 4)
    return read.shuffle(500, seed).batch(batch_size).map(parse).prefetch(2)
