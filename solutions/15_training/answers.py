import contextlib
import functools
import itertools
import operator

import numpy as np

from minidata.errors import OutOfRangeError
from minidata.recipes.training import run_until_end
from tests.school.lessons.samples import equivalent, right, wrong

EACH = "returns the result of a step on each batch, in order"
ERRORS = "lets other errors through"


def remaining(iterator, ends=OutOfRangeError):
    while True:
        try:
            batch = iterator.get_next()
        except ends:
            break
        yield batch


@right("run_until_end")
def through_a_generator(iterator, step):
    return list(itertools.starmap(step, remaining(iterator)))


@right("run_until_end")
def with_a_sentinel(iterator, step):
    def fetch():
        with contextlib.suppress(OutOfRangeError):
            return iterator.get_next()

    return [step(batch[0], batch[1]) for batch in iter(fetch, None)]


@wrong("run_until_end", fails=ERRORS, says="Catch only")
def catches_everything(iterator, step):
    return [step(*batch) for batch in remaining(iterator, Exception)]


@wrong("run_until_end", fails=ERRORS, says="out of the `try`")
def steps_inside_the_try(iterator, step):
    results = []
    with contextlib.suppress(OutOfRangeError):
        while True:
            results.append(step(*iterator.get_next()))
    return results


@wrong(
    "run_until_end",
    fails="runs each step before it gets the next batch",
    says="before the first step",
)
def reads_everything_first(iterator, step):
    return [step(*batch) for batch in list(remaining(iterator))]


@wrong("run_until_end", fails=EACH, says="Keep every result")
def drops_none(iterator, step):
    return [result for result in through_a_generator(iterator, step) if result is not None]


@wrong("run_until_end", fails=EACH, says="Leave it with")
def never_leaves(iterator, step):
    while True:
        with contextlib.suppress(OutOfRangeError):
            step(*iterator.get_next())


TRAINS = "trains on every training batch in each epoch, and on nothing else"
MEASURES = "measures the test set after each epoch"


def marks(iterator, model):
    return run_until_end(iterator, lambda images, labels: model.predict(images) == labels)


@right("train_and_test")
def concatenates(iterator, use_train, use_test, model, epochs):
    def epoch():
        use_train()
        run_until_end(iterator, model.train_step)
        use_test()
        return np.concatenate(marks(iterator, model)).mean()

    return [epoch() for _ in range(epochs)]


@right("train_and_test")
def counts_by_hand(iterator, use_train, use_test, model, epochs):
    accuracies = []
    while len(accuracies) < epochs:
        use_train()
        for images, labels in remaining(iterator):
            model.train_step(images, labels)
        use_test()
        correct = seen = 0
        for images, labels in remaining(iterator):
            for guess, label in zip(model.predict(images), labels, strict=True):
                correct, seen = correct + (guess == label), seen + 1
        accuracies.append(correct / seen)
    return accuracies


@wrong("train_and_test", fails="counts every test image alike, whatever its batch", says="is short")
def mean_of_means(iterator, use_train, use_test, model, epochs):
    accuracies = []
    for _ in range(epochs):
        use_train()
        run_until_end(iterator, model.train_step)
        use_test()
        accuracies.append(np.mean([batch.mean() for batch in marks(iterator, model)]))
    return accuracies


@wrong("train_and_test", fails=TRAINS, says="once in every epoch")
def initialises_once(iterator, use_train, use_test, model, epochs):
    use_train()
    return concatenates(iterator, lambda: None, use_test, model, epochs)


@wrong("train_and_test", fails=TRAINS, says="trained on a test batch")
def swaps_the_sets(iterator, use_train, use_test, model, epochs):
    return concatenates(iterator, use_test, use_test, model, epochs)


@wrong("train_and_test", fails=MEASURES, says="from 0 to 1")
def gives_percent(iterator, use_train, use_test, model, epochs):
    return [100 * a for a in concatenates(iterator, use_train, use_test, model, epochs)]


@wrong("train_and_test", fails=MEASURES, says="to 0 again")
def keeps_counting(iterator, use_train, use_test, model, epochs):
    accuracies = concatenates(iterator, use_train, use_test, model, epochs)
    return [np.mean(accuracies[: end + 1]) for end in range(epochs)]


MORE = "takes `steps` more steps, from the restored variables"
TOTAL = "stops when the global step is `max_steps`"
SAVES = "saves when that is due, and at the end"


def train_on(batches, train_step, checkpoints, variables):
    for batch in batches:
        train_step(variables, batch)
        if checkpoints.is_due(variables["global_step"]):
            checkpoints.save(variables)


def steps_left(variables, steps, max_steps):
    return steps if max_steps is None else max(0, max_steps - variables["global_step"])


@right("resume_training")
def aims_at_a_last_step(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    last = variables["global_step"] + steps if steps else max_steps or float("inf")
    if variables["global_step"] < last:
        for batch in input_fn():
            train_on([batch], train_step, checkpoints, variables)
            if variables["global_step"] == last:
                break
    checkpoints.save(variables)


@right("resume_training")
def zips_with_a_count(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    left = steps_left(variables, steps, max_steps)
    if left != 0:
        turns = zip(range(left) if left else itertools.count(), input_fn(), strict=False)
        train_on((batch for _, batch in turns), train_step, checkpoints, variables)
        checkpoints.save(variables)
    return variables


@wrong("resume_training", fails=MORE, says="counts from where the checkpoint is")
def steps_as_a_total(input_fn, train_step, checkpoints, steps, max_steps):
    zips_with_a_count(input_fn, train_step, checkpoints, None, steps or max_steps)


@wrong("resume_training", fails=TOTAL, says="earlier runs")
def max_steps_as_more(input_fn, train_step, checkpoints, steps, max_steps):
    zips_with_a_count(input_fn, train_step, checkpoints, steps or max_steps, None)


@wrong("resume_training", fails=TOTAL, says="Return before")
def opens_the_input_first(input_fn, train_step, checkpoints, steps, max_steps):
    batches = input_fn()
    zips_with_a_count(lambda: batches, train_step, checkpoints, steps, max_steps)


@wrong("resume_training", fails="reads no batch that it does not train on", says="use `islice`")
def tests_the_limit_too_late(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    left = steps_left(variables, steps, max_steps)
    for taken, batch in enumerate(input_fn() if left != 0 else []):
        if taken == left:
            break
        train_on([batch], train_step, checkpoints, variables)
    checkpoints.save(variables)


@wrong("resume_training", fails=SAVES, says="would be lost")
def forgets_the_last_save(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    if (left := steps_left(variables, steps, max_steps)) != 0:
        train_on(itertools.islice(input_fn(), left), train_step, checkpoints, variables)


@wrong("resume_training", fails="does not save after an error", says="half changed")
def saves_in_finally(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    try:
        if (left := steps_left(variables, steps, max_steps)) != 0:
            train_on(itertools.islice(input_fn(), left), train_step, checkpoints, variables)
    finally:
        checkpoints.save(variables)


LOSSES = "gives the mean of the batches' losses"
JOINS = "joins each metric over all batches before taking its result"


def gathered(specs):
    losses, named = [], {}
    for spec in specs:
        losses.append(spec.loss)
        for name, metric in spec.eval_metric_ops.items():
            named.setdefault(name, []).append(metric)
    return float(np.mean(losses or [0])), named


@right("evaluate_specs")
def starts_from_the_first(specs):
    specs = iter(specs)
    if (head := next(specs, None)) is None:
        return {"loss": 0.0}
    joined, loss = dict(head.eval_metric_ops), head.loss
    for count, spec in enumerate(specs, 2):
        loss += (spec.loss - loss) / count
        for name in joined:
            joined[name] += spec.eval_metric_ops[name]
    return {"loss": loss, **{name: float(metric.result()) for name, metric in joined.items()}}


@right("evaluate_specs")
def folds(specs):
    def join(state, spec):
        loss, count, old = state
        new = {k: old[k] + m if old else m for k, m in spec.eval_metric_ops.items()}
        return loss + spec.loss, count + 1, new

    loss, count, joined = functools.reduce(join, specs, (0, 0, {}))
    return {name: joined[name].result() for name in joined} | {"loss": loss / max(count, 1)}


@right("evaluate_specs")
def takes_some_memory_once(specs):
    """As the judge's own thread does, at any moment."""
    room = []

    def noted():
        for number, spec in enumerate(specs):
            if number == 300:
                room.append(bytearray(20_000))
            yield spec

    return folds(noted())


@wrong("evaluate_specs", fails=JOINS, says="mean of the batches' results")
def averages_results(specs):
    loss, named = gathered(specs)
    return {k: np.mean([m.result() for m in ms]) for k, ms in named.items()} | {"loss": loss}


@wrong("evaluate_specs", fails=JOINS, says="Call its `result()`")
def leaves_metrics_unfinished(specs):
    loss, named = gathered(specs)
    return {k: functools.reduce(operator.add, ms) for k, ms in named.items()} | {"loss": loss}


@wrong("evaluate_specs", fails=LOSSES, says="Divide by the number")
def sums_the_losses(specs):
    return {"loss": sum(spec.loss for spec in specs)}


@wrong("evaluate_specs", fails="reads the specs once, and changes none", says="only once")
def loops_twice(specs):
    return folds(specs) | {"loss": gathered(specs)[0]}


@wrong("evaluate_specs", fails="keeps only running totals", says="no list of the specs")
def lists_the_specs(specs):
    return folds(list(specs))


ARRAY = "yields the rows of an array"
DICT = "yields a dict for each example when the predictions are a dict"
LAZY = "predicts a batch once, and only when a row of it is asked for"


def rows_of(predictions):
    if not isinstance(predictions, dict):
        return predictions
    rows = zip(*predictions.values(), strict=True)
    return [dict(zip(predictions, row, strict=True)) for row in rows]


@right("predict_rows")
def chains(batches, predict_batch):
    return itertools.chain.from_iterable(map(rows_of, map(predict_batch, batches)))


@right("predict_rows")
def takes_turns_with_iterators(batches, predict_batch):
    for batch in batches:
        result = predict_batch(batch)
        columns = result if isinstance(result, dict) else {None: result}
        cursors = {key: iter(column) for key, column in columns.items()}
        for _ in next(iter(columns.values())):
            row = {key: next(cursor) for key, cursor in cursors.items()}
            yield row.get(None, row)


@wrong("predict_rows", fails=ARRAY, says="whole batches")
def yields_batches(batches, predict_batch):
    return map(predict_batch, batches)


@wrong("predict_rows", fails=DICT, says="These are the keys")
def forgets_dicts(batches, predict_batch):
    for batch in batches:
        yield from predict_batch(batch)


@wrong("predict_rows", fails=DICT, says="Make a new one")
def reuses_one_dict(batches, predict_batch):
    shared = {}
    for row in chains(batches, predict_batch):
        if isinstance(row, dict):
            shared.update(row)
        yield shared or row


@wrong("predict_rows", fails=LAZY, says="may be endless")
def predicts_everything_first(batches, predict_batch):
    return chains(list(batches), predict_batch)


@wrong("predict_rows", fails=LAZY, says="keep its result")
def predicts_twice(batches, predict_batch):
    for batch in batches:
        if isinstance(predict_batch(batch), dict):
            yield from rows_of(predict_batch(batch))
        else:
            yield from predict_batch(batch)


equivalent("predict_rows", "min -> max", because="The arrays of a dict are all equally long.")


@wrong(
    "evaluate_specs",
    fails="joins each metric over all batches before taking its result",
    says="Start from the first",
)
def starts_from_zero(specs):
    totals, losses = {}, []
    for spec in specs:
        losses.append(spec.loss)
        for name, metric in spec.eval_metric_ops.items():
            totals[name] = totals.get(name, 0) + metric
    return {name: m.result() for name, m in totals.items()} | {"loss": np.mean(losses or [0])}


@wrong("evaluate_specs", fails="keeps only running totals", says="no list of losses")
def keeps_every_loss(specs):
    losses = []
    results = folds(losses.append(float(spec.loss)) or spec for spec in specs)
    return results | {"loss": np.mean(losses or [0])}


@wrong("run_until_end", fails=EACH, says="it was not caught")
def catches_the_wrong_error(iterator, step):
    return [step(*batch) for batch in remaining(iterator, StopIteration)]


@wrong("resume_training", fails=MORE, says="so call it once")
def opens_the_input_at_each_step(input_fn, train_step, checkpoints, steps, max_steps):
    variables = checkpoints.restore()
    for _ in range(steps_left(variables, steps, max_steps)):
        train_step(variables, next(iter(input_fn())))


@wrong("predict_rows", fails=DICT, says="counts its keys")
def counts_the_keys(batches, predict_batch):
    for result in map(predict_batch, batches):
        for row in range(len(result)):
            yield {k: v[row] for k, v in result.items()} if type(result) is dict else result[row]
