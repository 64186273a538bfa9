"""Lesson 15: a training loop by hand, then the Estimator's three loops."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minidata.errors import DataLossError, OutOfRangeError
from minidata.estimator import EstimatorSpec, loops, metrics
from minidata.recipes import training
from minidata.school.checks.expectations import (
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
)
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes.training import Cursor, Marker, Run
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "Training"

until_end_checks = Checks(
    training.run_until_end,
    hints=(
        "The iterator does not say how many batches it has. How do you learn that the last has "
        "gone?",
        "Put the call of `get_next` in a `try`, and nothing else. `except OutOfRangeError` is "
        "the loop's only way out.",
        "Inside `while True`: try to get `images, labels`; on `OutOfRangeError` return the "
        "results; after the `try`, call `step` and append what it gives.",
    ),
)


def pair_up(images: Any, labels: Any) -> tuple[Any, Any]:
    return images, labels


@until_end_checks.add("returns the result of a step on each batch, in order")
def steps_through(run_until_end: Answer, rng: Rng) -> None:
    for count in 2, 1, 0, int(rng.integers(20, 40)), 1_200:
        batches = [(x, y) for x, y in rng.integers(10, size=(count, 2)).tolist()]
        cause = "Call `step(images, labels)` once for each batch, and list what it returns."
        expect(run_until_end(Cursor(batches), pair_up), equals=batches, cause=cause)
    batches = [(element, 0) for element in awkward_elements()]
    results = run_until_end(Cursor(batches), lambda images, labels: images)
    cause = "A step may return `None`, 0 or an array. Keep every result."
    expect(results, equals=[images for images, _ in batches], cause=cause)


@until_end_checks.add("runs each step before it gets the next batch")
def holds_one_batch(run_until_end: Answer, rng: Rng) -> None:
    cursor = Cursor([(0, 0)] * 3)

    def batches_read(images: Any, labels: Any) -> int:
        return cursor.position

    cause = "That many batches had been read at each step. Do you collect them all first?"
    expect(run_until_end(cursor, batches_read), equals=[1, 2, 3], cause=cause)


@until_end_checks.add("lets other errors through")
def hides_no_error(run_until_end: Answer, rng: Rng) -> None:
    damaged = Cursor([(1, 2), DataLossError("the file is cut short")])
    cause = "A damaged file was taken for the end of the data. Catch only `OutOfRangeError`."
    expect_raises(DataLossError, lambda: run_until_end(damaged, pair_up), cause=cause)

    def failing_step(images: Any, labels: Any) -> None:
        raise OutOfRangeError("another iterator, inside the step, has ended")

    sound = Cursor([(1, 2)])
    cause = "The step's own error was taken for the end. Move the step out of the `try`."
    expect_raises(OutOfRangeError, lambda: run_until_end(sound, failing_step), cause=cause)


switching_checks = Checks(
    training.train_and_test,
    hints=(
        "After one pass the iterator is spent. What must happen before each pass, training or "
        "test?",
        "An epoch is four moves: `use_train()`, a pass of `model.train_step`, `use_test()`, and a "
        "pass that counts. `model.predict(images) == labels` is an array of True and False, and "
        "its `.sum()` counts the True ones.",
        "Write an inner function of `(images, labels)` that returns the number right and the "
        "number of images. In each epoch run the training pass, then run that function over the "
        "test set. Append the sum of the first numbers divided by the sum of the second.",
    ),
)


@switching_checks.add("trains on every training batch in each epoch, and on nothing else")
def trains_every_epoch(train_and_test: Answer, rng: Rng) -> None:
    for epochs, count in (1, 2), (2, 2), (0, 2), (int(rng.integers(3, 7)), int(rng.integers(3, 7))):
        model = Marker(count, [2, 2], rng)
        train_and_test(model.cursor, model.use_train, model.use_test, model, epochs=epochs)
        if "test" in model.trained:
            cause = "The model was trained on a test batch. Which set is the iterator pointed at?"
            fail(cause, got=model.trained)
        cause = "These are the batches trained on. Is `use_train()` called once in every epoch?"
        due = [f"epoch {e} batch {b}" for e in range(epochs) for b in range(count)]
        expect(model.trained, equals=due, cause=cause)


def _expect_accuracies(train_and_test: Answer, model: Marker, epochs: int, cause: str) -> None:
    got = train_and_test(model.cursor, model.use_train, model.use_test, model, epochs=epochs)
    if not isinstance(got, list) or len(got) != epochs:
        fail("Return one accuracy for each epoch.", expected=Words(f"a list of {epochs}"), got=got)
    expect(got, near=[model.accuracy_after(epoch) for epoch in range(epochs)], cause=cause)


@switching_checks.add("measures the test set after each epoch")
def measures(train_and_test: Answer, rng: Rng) -> None:
    cause = (
        "Give the share labelled rightly, from 0 to 1. Do you call `use_test()` once after each "
        "epoch's training, and start counting afresh?"
    )
    for epochs, sizes in (1, [4]), (0, [4]), (3, [4, 4]), (int(rng.integers(4, 8)), [50] * 3):
        _expect_accuracies(train_and_test, Marker(2, sizes, rng), epochs, cause)


@switching_checks.add("counts every test image alike, whatever its batch")
def weighs_by_size(train_and_test: Answer, rng: Rng) -> None:
    cause = "The last batch is short. Add up images, not the accuracies of batches."
    for sizes in [4, 1], [32, 32, int(rng.integers(1, 20))]:
        _expect_accuracies(train_and_test, Marker(2, sizes, rng), 3, cause)


resume_checks = Checks(
    loops.resume_training,
    may_return_none=True,
    hints=(
        "The checkpoint is at step 10. How many batches do you need for `steps=3`, and how many "
        "for `max_steps=13`? And for `max_steps=8`?",
        "Turn `max_steps` into a number of `steps` first. Then `islice(batches, steps)` reads "
        "just enough, and `islice(batches, None)` reads them all.",
        "Restore. If `max_steps` is given, subtract the global step, and return unless something "
        "is left. For each batch of the slice: take a step, and save if that is due. After the "
        "loop, save.",
    ),
)


def _resume(answer: Answer, run: Run, steps: int | None, max_steps: int | None = None) -> Run:
    answer(run.input_fn, run.train_step, run, steps=steps, max_steps=max_steps)
    return run


@resume_checks.add("takes `steps` more steps, from the restored variables")
def takes_more_steps(resume_training: Answer, rng: Rng) -> None:
    for start, steps in (0, 3), (10, 3), (2, 1), rng.integers(5, 60, 2).tolist():
        run = _resume(resume_training, Run(start), steps)
        cause = "These are the batches trained on. `steps` counts from where the checkpoint is."
        expect(run.trained, equals=list(range(steps)), cause=cause)
        cause = "That is the global step at the end. `train_step` adds the 1 itself."
        expect(run.variables["global_step"], equals=start + steps, cause=cause)


@resume_checks.add("stops when the global step is `max_steps`")
def stops_at_the_total(resume_training: Answer, rng: Rng) -> None:
    for start, more in (0, 3), (10, 3), (10, 1), rng.integers(5, 60, 2).tolist():
        run = _resume(resume_training, Run(start), None, start + more)
        cause = "These are the batches trained on. `max_steps` counts the earlier runs' steps too."
        expect(run.trained, equals=list(range(more)), cause=cause)
    for max_steps in 10, 9, 4:
        run = _resume(resume_training, Run(10), None, max_steps)
        cause = "`input_fn` was called, with nothing left to do. Return before you call it."
        expect(run.opened, equals=0, cause=cause)


@resume_checks.add("stops quietly at the end of the batches")
@diagnosing(TypeError, "NoneType", cause="If both limits are `None`, train until the batches end.")
def stops_with_the_data(resume_training: Answer, rng: Rng) -> None:
    for count in 3, 0, int(rng.integers(5, 30)):
        for steps, max_steps in (None, None), (50, None), (None, 50):
            run = _resume(resume_training, Run(10, batches=count), steps, max_steps)
            cause = "These are the batches trained on. With no limit left, use each batch once."
            expect(run.trained, equals=list(range(count)), cause=cause)
            expect(run.opened, equals=1, cause="Call `input_fn` exactly once.")


@resume_checks.add("reads no batch that it does not train on")
def reads_no_more(resume_training: Answer, rng: Rng) -> None:
    for steps, max_steps in (3, None), (None, 13):
        run = _resume(resume_training, Run(10), steps, max_steps)
        cause = "That many batches were read. Test for the limit after a step, or use `islice`."
        expect(run.source.pulled, equals=3, cause=cause)


@resume_checks.add("saves when that is due, and at the end")
def saves(resume_training: Answer, rng: Rng) -> None:
    for start, steps, every in (0, 2, 9), (0, 5, 2), (10, 7, 3), rng.integers(2, 30, 3).tolist():
        for run, limits in [
            (Run(start, every=every), (steps, None)),
            (Run(start, every=every), (None, start + steps)),
            (Run(start, every=every, batches=steps), (99, None)),
        ]:
            saved, end = _resume(resume_training, run, *limits).saved, start + steps
            due = [step for step in range(start + 1, end + 1) if step % every == 0 or step == end]
            cause = "These steps were saved. After each step, ask `is_due` about the global step."
            if end not in saved:
                cause = "The last steps would be lost. Save after the loop, however it ends."
            expect(sorted(set(saved)), equals=due, cause=cause)


@resume_checks.add("does not save after an error")
def keeps_a_bad_step_out(resume_training: Answer, rng: Rng) -> None:
    run = Run(0, every=2, fails_at=4)
    cause = "An error in `train_step` must reach your caller."
    expect_raises(FloatingPointError, lambda: _resume(resume_training, run, 9), cause=cause)
    cause = "These steps were saved. A step that failed may have left the variables half changed."
    expect(sorted(set(run.saved)), equals=[2], cause=cause)


final_step = Question(
    "final_step",
    digest="9fa6b0c378192f97",
    form="a whole number",
    hints=(
        "Take the calls one at a time, and write down the global step after each.",
        "`steps` adds to the global step, and `max_steps` is a total. A call also ends when its "
        "input does, and each call gets the input afresh.",
    ),
    mistakes={
        "110": "The last call asks for 60 steps, but how many batches does its input have?",
        "105": "`max_steps=50` is a total. Where is the global step when that call begins?",
        "125": "`max_steps=50` is a total, and a call also ends when its input does.",
        "45": "Each call gets the input afresh, with all its 45 batches.",
    },
)


evaluate_checks = Checks(
    loops.evaluate_specs,
    hints=(
        "What must you remember between one spec and the next, for the loss and for each metric?",
        "Keep a sum of losses, a count, and a dict from each name to its joined metric. A name's "
        "first metric has nothing to be added to. Call `result()` only at the end.",
        "For each spec: add its loss, count it, and for each name either store the metric or add "
        "it to the stored one. Then make a new dict of each metric's `result()`, and put in the "
        "mean loss, or 0.0 if the count is 0.",
    ),
)


class _Spec(EstimatorSpec):
    def __repr__(self) -> str:
        named = "".join(f", {name} {metric}" for name, metric in self.eval_metric_ops.items())
        return f"<loss {self.loss:g}{named}>"


def _spec(loss: float, **named: metrics.Metric) -> EstimatorSpec:
    return _Spec("eval", loss=loss, eval_metric_ops=named)


def _expect_figures(got: Any, due: dict[str, float], cause: str) -> None:
    if not isinstance(got, dict) or got.keys() != due.keys():
        fail('Return a dict with "loss" and the name of each metric.', expected=due, got=got)
    if any(isinstance(value, metrics.Metric) for value in got.values()):
        fail("A metric is not a number yet. Call its `result()`.", expected=due, got=got)
    if not all(np.ndim(got[name]) == 0 and abs(got[name] - due[name]) < 1e-4 for name in due):
        fail(cause, expected=due, got=got)


@evaluate_checks.add("gives the mean of the batches' losses")
def averages_losses(evaluate_specs: Answer, rng: Rng) -> None:
    cause = "Add up the losses, and divide by the number of specs; with none, the loss is 0.0."
    for losses in [1.0, 2.0], [3.0], [], [0.0, 0.0, 6.0], rng.random(7).round(2).tolist():
        due = {"loss": float(np.mean(losses or [0]))}
        _expect_figures(evaluate_specs([_spec(loss) for loss in losses]), due, cause)


@evaluate_checks.add("joins each metric over all batches before taking its result")
@diagnosing(
    TypeError, "'Metric'", cause="A metric can be added only to a metric. Start from the first."
)
def joins_metrics(evaluate_specs: Answer, rng: Rng) -> None:
    cause = "Join the metrics with `+`, then take one result. A mean of results is not the same."
    specs = [_spec(0, size=metrics.mean(values)) for values in ([1, 2], [3, 4], [5])]
    _expect_figures(evaluate_specs(specs), {"size": 3.0, "loss": 0.0}, cause)
    labels, chances = np.arange(23) % 2, rng.random(23)

    def named(rows: slice) -> dict[str, metrics.Metric]:
        return {
            "auc": metrics.auc(labels[rows], chances[rows], 4),
            "p": metrics.mean(chances[rows]),
        }

    specs = [_spec(1, **named(slice(start, start + 10))) for start in (0, 10, 20)]
    due = {name: float(metric.result()) for name, metric in named(slice(None)).items()}
    _expect_figures(evaluate_specs(specs), due | {"loss": 1.0}, cause)


@evaluate_checks.add("reads the specs once, and changes none")
def reads_once(evaluate_specs: Answer, rng: Rng) -> None:
    specs = [_spec(value, size=metrics.mean([value])) for value in (2, 4)]
    before = repr(specs)
    cause = "This input can be read only once. Do all the adding in one loop."
    _expect_figures(evaluate_specs(iter(specs)), {"size": 3.0, "loss": 3.0}, cause)
    cause = "A spec was changed. Keep the joined metrics in a dict of your own."
    expect(Words(repr(specs)), equals=Words(before), cause=cause)


@evaluate_checks.add("keeps only running totals")
def forgets(evaluate_specs: Answer, rng: Rng) -> None:
    source = TrackedSource(300)

    def specs() -> Iterator[EstimatorSpec]:
        for token in source:
            yield EstimatorSpec("eval", predictions=token, loss=1.0)

    evaluate_specs(specs())
    cause = "That many specs were in memory at once. Are they turned into a list?"
    expect(source.most_alive, at_most=10, cause=cause)


predict_checks = Checks(
    loops.predict_rows,
    hints=(
        "One batch goes in and several rows come out. Which kind of function hands out values "
        "one at a time, and waits in between?",
        "`isinstance(predictions, dict)` tells the two cases apart. A loop over a dict gives its "
        "keys, so count through the rows instead, and take that row of every value.",
        "For each batch, call `predict_batch`. If it is no dict, yield from it. Otherwise find "
        "the length of one value, and for each row number yield a new dict of key: value[row].",
    ),
)


def doubled(batch: Any) -> Any:
    return 2 * np.asarray(batch)


def named_columns(batch: Any) -> dict[str, Any]:
    return {"x": np.asarray(batch), "pair": np.stack([batch, doubled(batch)], axis=1)}


def _batchings(rng: Rng) -> list[list[Any]]:
    sizes = [[2, 1], [1], [], [1, 0, 2], rng.integers(1, 6, 4).tolist()]
    return [[rng.integers(10, size=size) for size in batches] for batches in sizes]


@predict_checks.add("yields the rows of an array")
def splits_arrays(predict_rows: Answer, rng: Rng) -> None:
    for batches in *_batchings(rng), [rng.integers(10, size=(2, 3))]:
        cause = "Yield one row for each example of each batch. A row may itself be an array."
        due = [2 * row for batch in batches for row in batch]
        expect(drain(predict_rows(batches, doubled)), equals=due, cause=cause)


@predict_checks.add("yields a dict for each example when the predictions are a dict")
def splits_dicts(predict_rows: Answer, rng: Rng) -> None:
    for batches in _batchings(rng):
        rows = drain(predict_rows(batches, named_columns))
        cause = "Each example gets a dict of its own row of every value. Do you loop over the keys?"
        if len(rows) > 1 and isinstance(rows[0], dict) and rows[0] is rows[1]:
            cause = "The same dict came out twice, and was changed. Make a new one for each row."
        due = [{"x": x, "pair": np.array([x, 2 * x])} for batch in batches for x in batch]
        expect(rows, equals=due, cause=cause)
    rows = drain(predict_rows([[4, 5, 6]], lambda batch: {"only": np.array(batch)}))
    cause = "The dict may have any keys, and any number of them."
    expect(rows, equals=[{"only": x} for x in (4, 5, 6)], cause=cause)


@predict_checks.add("predicts a batch once, and only when a row of it is asked for")
@diagnosing(TypeError, "has no len", cause="A batch can be anything. Count the prediction's rows.")
def is_lazy(predict_rows: Answer, rng: Rng) -> None:
    for model in doubled, named_columns:
        source, calls = CountingSource(), list[int]()

        def two_rows(batch: int, model: Any = model, calls: list[int] = calls) -> Any:
            calls.append(batch)
            return model([batch, batch])

        rows = iterator(predict_rows(source, two_rows))
        for count in range(6):
            cause = f"That many batches of two were read for {count} rows. Do you read ahead?"
            expect(source.pulled, at_most=(count + 1) // 2, cause=cause)
            cause = "These batches were predicted. Call `predict_batch` once, and keep its result."
            expect(calls, equals=list(range((count + 1) // 2)), cause=cause)
            first(rows, 1)
