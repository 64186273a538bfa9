"""Lesson 15: a training loop by hand, then the Estimator's three loops."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

import numpy as np

from minidata.errors import DataLossError, OutOfRangeError
from minidata.estimator import EstimatorSpec, loops, metrics
from minidata.recipes import training
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import (
    Slip,
    diagnosing,
    drain,
    expect,
    expect_raises,
    fail,
    first,
    iterator,
)
from minidata.school.checks.probes import CountingSource, TrackedSource, awkward_elements
from minidata.school.checks.probes import training as fake
from minidata.school.checks.scripts import script
from minidata.school.checks.showing import Words, shown_as
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.wording import counted

TITLE = "Training"

MANY_SPECS = 10_000
# A list takes 8 bytes for each spec. The judge's own thread may take some kB, and is counted too.
MAX_GROWTH_BYTES = 5 * MANY_SPECS

until_end_checks = Checks(
    training.run_until_end,
    hints=(
        "The iterator does not say how many batches it has. How do you learn that none is left?",
        "Put the call of `get_next` in a `try`, and nothing else. `except OutOfRangeError` is "
        "the loop's only way out.",
        "Inside `while True`: try to get `images, labels`; on `OutOfRangeError`, `return "
        "results`; after the `except` block, append `step(images, labels)` to `results`.",
    ),
)


def pair_up(images: Any, labels: Any) -> tuple[Any, Any]:
    return images, labels


@until_end_checks.add("returns the result of a step on each batch, in order")
@diagnosing(
    OutOfRangeError,
    cause="`get_next` raises this at the end, and it was not caught. Every call of "
    "`get_next` must be inside a `try`, with `except OutOfRangeError`.",
)
@diagnosing(
    TypeError,
    "pair_up() missing",
    cause="`step` takes two arguments. A batch is a pair: unpack it into `images, labels`.",
)
def steps_through(run_until_end: Answer, rng: Rng) -> None:
    for count in 2, 1, 0, int(rng.integers(20, 40)), 2_500:
        batches = [(x, y) for x, y in rng.permutation(2 * count).reshape(-1, 2).tolist()]
        expect(
            run_until_end(fake.Iterator(batches), pair_up),
            batches,
            ([(y, x) for x, y in batches], "The images come first, and then the labels."),
            (batches[:1], "Only one step ran. Return at `OutOfRangeError`, and not before."),
            promise="Call `step(images, labels)` once for each batch, and list what it returns.",
        )
    batches = [(element, 0) for element in awkward_elements()]
    results = run_until_end(fake.Iterator(batches), lambda images, labels: images)
    promise = "Keep every result of `step`, even if it is `None`, 0 or an array."
    expect(results, [images for images, _ in batches], promise=promise)


@until_end_checks.add("runs each step before it gets the next batch")
def holds_one_batch(run_until_end: Answer, rng: Rng) -> None:
    bench = script(run_until_end, "batches = tutor.fake.Iterator([(0, 0), (0, 0), (0, 0)])")
    expect(
        bench.value("run_until_end(batches, lambda images, labels: batches.position)"),
        [1, 2, 3],
        ([3, 3, 3], "All were read before the first step. They may not fit in memory."),
        of="the number of batches that had been read at each step",
    )


@until_end_checks.add("lets other errors through")
def hides_no_error(run_until_end: Answer, rng: Rng) -> None:
    error = shown_as("md.errors.DataLossError('damaged')", DataLossError("damaged"))
    damaged = fake.Iterator([(1, 2), error])
    cause = "The error of a damaged file was hidden. Catch only `OutOfRangeError`."
    expect_raises(DataLossError, lambda: run_until_end(damaged, pair_up), cause=cause)
    bench = script(
        run_until_end, "step = lambda images, labels: tutor.fake.Iterator([]).get_next()"
    )
    cause = "The step's own error was taken for the end. Move the step out of the `try`."
    bench.raises("run_until_end(tutor.fake.Iterator([(1, 2)]), step)", "OutOfRangeError", cause)


switching_checks = Checks(
    training.train_and_test,
    hints=(
        "After one pass the iterator is exhausted. What must happen before each pass, training or "
        "test?",
        "An epoch is four parts: `use_train()`, a pass of `model.train_step`, `use_test()`, and a "
        "pass that counts. `model.predict(images) == labels` is an array of True and False, and "
        "its `.sum()` counts the True ones.",
        "Write an inner function of `(images, labels)` that returns the number right and the "
        "number of images. In each epoch run the training pass, then run that function over the "
        "test set. Append the sum of the first numbers divided by the sum of the second.",
    ),
)


def _train(
    answer: Answer, count: int, sizes: list[int], epochs: int, rng: Rng
) -> tuple[Any, fake.Model]:
    settings = f"train_batches={count}, test_sizes={sizes}, seed={rng.integers(100)}"
    bench = script(answer, f"model = tutor.fake.Model({settings})")
    arguments = f"model.iterator, model.use_train, model.use_test, model, epochs={epochs}"
    return bench.value(f"train_and_test({arguments})"), bench.names["model"]


@switching_checks.add("trains on every training batch in each epoch, and on nothing else")
def trains_every_epoch(train_and_test: Answer, rng: Rng) -> None:
    for epochs, count in (1, 2), (2, 2), (0, 2), (int(rng.integers(3, 7)), int(rng.integers(3, 7))):
        _, model = _train(train_and_test, count, [2, 2], epochs, rng)
        if "test" in model.trained:
            cause = (
                "The model was trained on a test batch. `train_step` may run only after "
                "`use_train()`, and before the next `use_test()`."
            )
            fail(cause, got=model.trained)
        expect(
            model.trained,
            [f"epoch {e} batch {b}" for e in range(epochs) for b in range(count)],
            of="`model.trained`, the batches that it was trained on",
            promise="Call `use_train()` once in every epoch, and train on all its batches.",
        )


def _is_near(got: Any, due: Any) -> bool:
    is_number = np.asarray(got).dtype.kind in "iuf"
    return is_number and np.shape(got) == np.shape(due) and np.allclose(got, due, 0, 1e-6)


def _expect_accuracies(answer: Answer, sizes: list[int], epochs: int, rng: Rng) -> None:
    got, model = _train(answer, 2, sizes, epochs, rng)
    if not isinstance(got, list) or len(got) != epochs or any(map(np.ndim, got)):
        fail("Return one number for each epoch.", expected=Words(f"a list of {epochs}"), got=got)
    marks = [model.marks_after(count) for count in range(epochs + 1)]
    before, *due = [float(np.concatenate(each).mean()) for each in marks]
    if _is_near(got, due):
        return
    slips: list[Slip] = [
        (np.multiply(due, 100), "These are percentages. An accuracy goes from 0 to 1."),
        (np.multiply(due, sum(sizes)), "These are counts. Divide by the number of test images."),
        (np.multiply(due, sum(sizes) / len(sizes)), "Divide by the number of images, not batches."),
        (
            [np.mean([batch.mean() for batch in each]) for each in marks[1:]],
            "That is the mean of the batches' accuracies, and the last batch is short. Add up the "
            "images that are right and the images in all, and divide once.",
        ),
        (
            np.cumsum(due) / np.arange(1, epochs + 1),
            "Each includes the earlier epochs. Set your counts to 0 again in each epoch.",
        ),
        ([before, *due[:-1]], "These were measured before each epoch's training, not after it."),
    ]
    fitting = [cause for wrong, cause in slips if _is_near(got, wrong)]
    promise = "After each epoch, call `use_test()`, and find the share of all images that is right."
    fail(fitting[0] if len(fitting) == 1 else promise, expected=due, got=got)


@switching_checks.add("measures the test set after each epoch")
def measures(train_and_test: Answer, rng: Rng) -> None:
    for epochs, sizes in (1, [40, 40]), (0, [4]), (3, [40, 40]), (int(rng.integers(4, 8)), [4]):
        _expect_accuracies(train_and_test, sizes, epochs, rng)


@switching_checks.add("counts every test image alike, whatever its batch")
def weighs_by_size(train_and_test: Answer, rng: Rng) -> None:
    for sizes in [4, 1], [32, 32, int(rng.integers(1, 20))]:
        _expect_accuracies(train_and_test, sizes, 3, rng)


resume_checks = Checks(
    loops.resume_training,
    may_return_none=True,
    hints=(
        "The checkpoint is at step 10. How many batches do you need for `steps=3`, and how many "
        "for `max_steps=13`? And for `max_steps=8`?",
        "Turn `max_steps` into a number of `steps` first. Then `islice(batches, steps)` reads "
        "just enough, and `islice(batches, None)` reads them all.",
        "Restore the variables. If `max_steps` is not `None`, set `steps` to `max_steps` minus the "
        "global step, and return if that is 0 or less. For each batch of "
        "`islice(input_fn(), steps)`: take a step, and save if that is due. After the loop, save.",
    ),
)


def _set_up(
    answer: Answer, start: int, steps: int | None, max_steps: int | None = None, **settings: int
) -> tuple[Bench, str]:
    more = "".join(f", {name}={value}" for name, value in settings.items())
    call = f"resume_training(run.input_fn, run.train_step, run, {steps=}, {max_steps=})"
    return script(answer, f"run = tutor.fake.Run(global_step={start}{more})"), call


def _resume(
    answer: Answer, start: int, steps: int | None, max_steps: int | None = None, **settings: int
) -> Any:
    bench, call = _set_up(answer, start, steps, max_steps, **settings)
    if isinstance(bench.value(call), Iterator):
        fail("This made a generator, so nothing has run. The function needs no `yield`.")
    return bench.names["run"]


def _expect_trained(run: fake.Run, count: int, *slips: Slip, promise: str) -> None:
    if run.opened > 1:
        fail(f"`input_fn` was called {run.opened} times. Each call starts again, so call it once.")
    of = "`run.trained`, the batches that it was trained on"
    expect(run.trained, list(range(count)), *slips, of=of, promise=promise)


@resume_checks.add("takes `steps` more steps, from the restored variables")
@diagnosing(
    TypeError,
    "'method' object is not iterable",
    cause="`input_fn` is a function. Call it, as `input_fn()`, to get the batches.",
)
def takes_more_steps(resume_training: Answer, rng: Rng) -> None:
    for start, steps in (0, 3), (10, 3), (2, 1), rng.integers(5, 60, 2).tolist():
        run = _resume(resume_training, start, steps)
        _expect_trained(run, steps, promise="`steps` counts from where the checkpoint is.")
        of, promise = "the global step at the end", "`train_step` adds the 1 itself."
        expect(run.variables["global_step"], start + steps, of=of, promise=promise)


@resume_checks.add("stops when the global step is `max_steps`")
def stops_at_the_total(resume_training: Answer, rng: Rng) -> None:
    for start, more in (0, 3), (10, 3), (10, 1), rng.integers(5, 60, 2).tolist():
        run = _resume(resume_training, start, None, start + more)
        total = list(range(start + more)), "`max_steps` counts the steps of earlier runs too."
        _expect_trained(run, more, total, promise="Stop when the global step is `max_steps`.")
    for max_steps in 10, 9, 4:
        with diagnosing(
            ValueError,
            "islice",
            cause="The global step is past `max_steps` already, so the number of steps left is "
            "negative. Return if it is 0 or less.",
        ):
            if _resume(resume_training, 10, None, max_steps).opened:
                fail("`input_fn` was called, with no step left to take. Return before you call it.")


@resume_checks.add("stops quietly at the end of the batches")
def stops_with_the_data(resume_training: Answer, rng: Rng) -> None:
    promise = "Use each batch once, and stop when they end. If both limits are `None`, use all."
    for count in 3, 0, int(rng.integers(5, 30)):
        for steps, max_steps in (None, None), (50, None), (None, 50):
            run = _resume(resume_training, 10, steps, max_steps, batches=count)
            _expect_trained(run, count, promise=promise)
            expect(run.opened, 1, of="the number of calls of `input_fn`", promise="Call it once.")


@resume_checks.add("reads no batch that it does not train on")
def reads_no_more(resume_training: Answer, rng: Rng) -> None:
    extra = 4, "One more was read, and not used. Test the limit after a step, or use `islice`."
    for steps, max_steps in (3, None), (None, 13):
        run = _resume(resume_training, 10, steps, max_steps)
        expect(run.source.pulled, 3, extra, of="the number of batches read")


@resume_checks.add("saves when that is due, and at the end")
def saves(resume_training: Answer, rng: Rng) -> None:
    for start, steps, every in (0, 2, 9), (0, 5, 2), (10, 7, 3), rng.integers(2, 30, 3).tolist():
        end = start + steps
        on_the_way = [step for step in range(start + 1, end + 1) if step % every == 0]
        ways: list[tuple[int | None, int | None, dict[str, int]]]
        ways = [(steps, None, {}), (None, end, {}), (99, None, {"batches": steps})]
        for more, total, data in ways:
            run = _resume(resume_training, start, more, total, due_every=every, **data)
            expect(
                sorted(set(run.saved)),
                sorted({*on_the_way, end}),
                (on_the_way, "The last steps would be lost. Save after the loop, however it ends."),
                of="the list of the steps that were saved",
                promise="After each step, give `is_due` the new global step. Save at the end too.",
            )


@resume_checks.add("does not save after an error")
def keeps_a_bad_step_out(resume_training: Answer, rng: Rng) -> None:
    bench, call = _set_up(resume_training, 0, 9, due_every=2, fails_at=4)
    bench.raises(call, "FloatingPointError", "An error in `train_step` must reach your caller.")
    after = "It saved after the error. A failed step may have left the variables half changed."
    saved = sorted(set(bench.names["run"].saved))
    expect(saved, [2], ([2, 3], after), of="the list of the steps that were saved")


final_step = Question(
    "final_step",
    digest="9fa6b0c378192f97",
    form="a whole number",
    hints=(
        "Take the calls one at a time, and write down the global step after each.",
        "`steps` adds to the global step, and `max_steps` is a total. A call also ends when its "
        "input does, and each call starts the input again.",
    ),
    mistakes={
        "110": "The last call asks for 60 steps, but how many batches does its input have?",
        "105": "`max_steps=50` is a total. Where is the global step when that call begins?",
        "125": "`max_steps=50` is a total, and a call also ends when its input does.",
        "45": "Each call starts the input again, with all its 45 batches.",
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


def _spec(loss: float, size: list[int] | None = None) -> EstimatorSpec:
    if size is None:
        return shown_as(f"EstimatorSpec('eval', {loss=})", EstimatorSpec("eval", loss=loss))
    code = f"EstimatorSpec('eval', {loss=}, eval_metric_ops={{'size': metrics.mean({size})}})"
    named = {"size": metrics.mean(size)}
    return shown_as(code, EstimatorSpec("eval", loss=loss, eval_metric_ops=named))


def _expect_figures(got: Any, due: dict[str, float], *slips: Slip, promise: str) -> None:
    """Compare within rounding. A slip holds only the figures that it changes."""
    if not isinstance(got, dict) or got.keys() != due.keys():
        fail('Return a dict with "loss" and the name of each metric.', expected=due, got=got)
    if any(isinstance(value, metrics.Metric) or callable(value) for value in got.values()):
        fail("A metric is not a number yet. Call its `result()`.", expected=due, got=got)

    def fits(figures: dict[str, float]) -> bool:
        return all(np.ndim(got[k]) == 0 and abs(got[k] - figures[k]) < 1e-4 for k in due)

    if not fits(due):
        fail(
            next((why for wrong, why in slips if fits(due | wrong)), promise), expected=due, got=got
        )


@evaluate_checks.add("gives the mean of the batches' losses")
def averages_losses(evaluate_specs: Answer, rng: Rng) -> None:
    for losses in [1.0, 4.0], [3.0], [], [0.0, 0.0, 6.0], rng.random(5).round(2).tolist():
        _expect_figures(
            evaluate_specs([_spec(loss) for loss in losses]),
            {"loss": float(np.mean(losses or [0]))},
            ({"loss": sum(losses)}, "That is the sum. Divide by the number of specs."),
            promise='"loss" is the mean of all the specs\' losses. With no specs, it is 0.0.',
        )


@evaluate_checks.add("joins each metric over all batches before taking its result")
@diagnosing(
    TypeError,
    "'int' and 'Metric'",
    "'float' and 'Metric'",
    "'NoneType' and 'Metric'",
    cause="A metric can be added only to a metric. Start from the first spec's.",
)
def joins_metrics(evaluate_specs: Answer, rng: Rng) -> None:
    promise = "Join each name's metrics with `+`, each one once, and then take one `result()`."
    _expect_figures(
        evaluate_specs([_spec(0.0, size) for size in ([1, 2], [3, 4], [10])]),
        {"size": 4.0, "loss": 0.0},
        ({"size": 5}, f"That is the mean of the batches' results. {promise}"),
        ({"size": 15}, f"That is the sum of the batches' results. {promise}"),
        ({"size": 10}, f"That is the last spec's metric alone. {promise}"),
        ({"size": 1.5}, "That is the first spec's metric alone. Store what `+` returns."),
        ({"size": 23 / 7}, "The first spec's metric was counted twice."),
        promise=promise,
    )
    chances = rng.random(5).round(2).tolist()
    bench = script(
        evaluate_specs,
        "named = lambda y, p: {'auc': metrics.auc(y, p, 4), 'p': metrics.mean(p)}",
        f"batches = [([0, 1, 0], {chances[:3]}), ([1, 0], {chances[3:]})]",
        "specs = [EstimatorSpec('eval', loss=1.0, eval_metric_ops=named(*b)) for b in batches]",
        metrics=metrics,
        EstimatorSpec=EstimatorSpec,
    )
    whole = bench.names["named"]([0, 1, 0, 1, 0], chances)
    due = {name: float(metric.result()) for name, metric in whole.items()} | {"loss": 1.0}
    _expect_figures(bench.value("evaluate_specs(specs)"), due, promise=promise)


@evaluate_checks.add("reads the specs once, and changes none")
def reads_once(evaluate_specs: Answer, rng: Rng) -> None:
    specs = [_spec(2.0, [2]), _spec(4.0, [4])]
    before = repr(specs)
    promise = "An iterator can be read only once. Do all the adding in one loop."
    _expect_figures(evaluate_specs(iter(specs)), {"size": 3.0, "loss": 3.0}, promise=promise)
    if repr(specs) != before:
        fail("A spec was changed. Keep the joined metrics in a new dict of your own.")


@evaluate_checks.add("keeps only running totals")
def forgets(evaluate_specs: Answer, rng: Rng) -> None:
    source, used = TrackedSource(MANY_SPECS), list[int]()

    def specs() -> Iterator[EstimatorSpec]:
        one = metrics.mean([1])
        for n, token in enumerate(source):
            if n in (99, MANY_SPECS - 1):
                used.append(tracemalloc.get_traced_memory()[0])
            yield EstimatorSpec(
                "eval", predictions=token, loss=n / 7, eval_metric_ops={"size": one}
            )

    bench = script(evaluate_specs)
    bench.note(f"specs = (EstimatorSpec('eval', loss=n / 7) for n in range({MANY_SPECS}))")
    bench.names["specs"] = specs()
    tracemalloc.start()
    try:
        bench.run("evaluate_specs(specs)")
    finally:
        tracemalloc.stop()
    of = "the largest number of specs that were in memory at once"
    expect(source.most_alive, at_most=10, of=of, promise="Keep no list of the specs.")
    if len(used) == 2 and used[1] - used[0] > MAX_GROWTH_BYTES:
        fail(
            "The memory in use grew with the number of specs. Keep no list of losses or metrics: "
            "a sum, a count and one joined metric for each name are enough."
        )


predict_checks = Checks(
    loops.predict_rows,
    hints=(
        "One batch goes in and several rows come out. Which kind of function gives values "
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
    return {"x": np.asarray(batch), "pair": np.outer(batch, [1, 2])}


def _batchings(rng: Rng) -> list[list[Any]]:
    sizes = [[2, 1], [1], [], [1, 0, 2], rng.integers(1, 6, 4).tolist()]
    return [[rng.integers(10, size=size) for size in batches] for batches in sizes]


@predict_checks.add("yields the rows of an array")
def splits_arrays(predict_rows: Answer, rng: Rng) -> None:
    for batches in *_batchings(rng), [rng.integers(10, size=(2, 3))]:
        expect(
            drain(predict_rows(batches, doubled)),
            [2 * row for batch in batches for row in batch],
            (
                [2 * batch for batch in batches],
                "These are whole batches. Yield each of their rows.",
            ),
            promise="Yield one row for each example of each batch. A row may itself be an array.",
        )


@predict_checks.add("yields a dict for each example when the predictions are a dict")
@diagnosing(
    IndexError,
    "index 1 is out of bounds for axis 0 with size 1",
    cause="The last batch has one row, and a second was asked for. The number of rows is the "
    "`len` of one of the dict's values. The `len` of the dict itself counts its keys.",
)
def splits_dicts(predict_rows: Answer, rng: Rng) -> None:
    promise = "Each example gets a dict with the same keys, and its own row of every value."
    for batches in _batchings(rng):
        rows = drain(predict_rows(batches, named_columns))
        if len(rows) > 1 and isinstance(rows[0], dict) and rows[0] is rows[1]:
            fail("The same dict came out twice. Make a new one for each row.", got=rows)
        expect(
            rows,
            [{"x": x, "pair": np.array([x, 2 * x])} for batch in batches for x in batch],
            (["x", "pair"] * len(batches), "These are the keys, which a loop over a dict gives."),
            (list(map(named_columns, batches)), "These are whole batches. Yield each row's dict."),
            promise=promise,
        )
    rows = drain(predict_rows([[4, 5, 6]], lambda batch: {"only": np.array(batch)}))
    expect(rows, [{"only": x} for x in (4, 5, 6)], promise=promise)


@predict_checks.add("predicts a batch once, and only when a row of it is asked for")
@diagnosing(
    TypeError,
    "'int' has no len",
    cause="A batch can be anything, and here it is a number. Count the rows of the prediction.",
)
def is_lazy(predict_rows: Answer, rng: Rng) -> None:
    for model, code in (doubled, "np.array([n, n])"), (named_columns, "{'x': np.array([n, n])}"):
        source, calls = CountingSource(), list[int]()

        def two_rows(batch: int, model: Any = model, calls: list[int] = calls) -> Any:
            calls.append(batch)
            return model([batch, batch])

        rows = iterator(predict_rows(source, shown_as(f"lambda n: {code}", two_rows)))
        for count in range(6):
            needed, when = (count + 1) // 2, f"when {counted(count, 'row')} had been asked for"
            of, promise = f"the number of batches read {when}", "Do not read ahead."
            expect(source.pulled, at_most=needed, of=of, promise=promise)
            promise = "Call `predict_batch` once for each batch, and keep its result."
            of = f"the list of the batches predicted {when}"
            expect(calls, list(range(needed)), of=of, promise=promise)
            first(rows, 1)
