"""The three loops of an Estimator."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from minidata.exercise import exercise


@exercise
def resume_training(
    input_fn: Callable[[], Iterable[Any]],
    train_step: Callable[[Any, Any], None],
    checkpoints: Any,
    steps: int | None,
    max_steps: int | None,
) -> None:
    """Go on training from the newest checkpoint, and save on the way and at the end.

    `checkpoints.restore()` returns the variables: a dict, in which `"global_step"` counts the
    steps of all runs so far. `input_fn()` returns the batches, perhaps endless; call it once.
    `train_step(variables, batch)` takes one step, and itself adds 1 to the global step.

    Take `steps` more steps, or go on until the global step is `max_steps`. At most one of the
    two is given, and it is at least 1; the other is None. If both are None, there is no limit.
    Stop quietly if the batches end first, and read no batch that you do not train on. If the
    global step has reached or passed `max_steps` already, return without calling `input_fn`.

    After each step, call `checkpoints.save(variables)` if `checkpoints.is_due(global_step)`.
    Call it at the end too, due or not, but not after an error. Saving one step twice is harmless.

    >>> from types import SimpleNamespace
    >>> checkpoints = SimpleNamespace(
    ...     restore=lambda: {"global_step": 10}, is_due=lambda step: step == 11, save=print
    ... )
    >>> def train_step(variables, batch):
    ...     variables["global_step"] += 1
    >>> resume_training(lambda: "abcde", train_step, checkpoints, steps=None, max_steps=13)
    {'global_step': 11}
    {'global_step': 13}
    """
    variables = checkpoints.restore()
    if max_steps is not None:
        steps = max_steps - variables["global_step"]
        if steps <= 0:
            return
    for batch in islice(input_fn(), steps):
        train_step(variables, batch)
        if checkpoints.is_due(variables["global_step"]):
            checkpoints.save(variables)
    checkpoints.save(variables)


@exercise
def evaluate_specs(specs: Iterable[Any]) -> dict[str, Any]:
    """Sum up a model's answers for many batches: return each metric's result, and `"loss"`.

    Each spec has `spec.loss`, a number, and `spec.eval_metric_ops`, a dict of metrics that has
    the same names in every spec, and may be empty. Two metrics are joined with `a + b`, and
    `metric.result()` gives the number for all that were joined. There is no zero metric to start
    from, so start from the first spec's. Change no spec.

    `"loss"` is the plain mean of the batches' losses, as in TensorFlow. With no specs, return
    `{"loss": 0.0}`. `specs` can be read only once, and may be long: keep only running totals.

    >>> from minidata.estimator import EstimatorSpec, metrics
    >>> full = EstimatorSpec("eval", loss=1.0, eval_metric_ops={"size": metrics.mean([1, 1, 1])})
    >>> short = EstimatorSpec("eval", loss=5.0, eval_metric_ops={"size": metrics.mean([5])})
    >>> evaluate_specs([full, short])
    {'size': np.float32(2.0), 'loss': 3.0}
    """
    joined: dict[str, Any] = {}
    loss, count = 0.0, 0
    for spec in specs:
        loss += spec.loss
        count += 1
        for name, metric in spec.eval_metric_ops.items():
            joined[name] = joined[name] + metric if name in joined else metric
    results = {name: metric.result() for name, metric in joined.items()}
    results["loss"] = loss / count if count else 0.0
    return results


@exercise
def predict_rows(batches: Iterable[Any], predict_batch: Callable[[Any], Any]) -> Iterator[Any]:
    """Lazily yield one prediction for each example, from a model that works on whole batches.

    `predict_batch(batch)` returns an array with a row for each example: yield its rows. Or it
    returns a dict of one or more such arrays, all equally long: yield a new dict for each example,
    with the same keys. There may be no rows. Count the rows in the prediction, since a batch can
    be anything.

    `batches` may be endless. Call `predict_batch` once for each batch, and read a batch only when
    a row of it is asked for.

    >>> list(predict_rows([[1, 2], [3]], lambda batch: [10 * x for x in batch]))
    [10, 20, 30]
    >>> list(predict_rows([[1, 2]], lambda batch: {"x": batch, "odd": [True, False]}))
    [{'x': 1, 'odd': True}, {'x': 2, 'odd': False}]
    """
    for batch in batches:
        predictions = predict_batch(batch)
        if isinstance(predictions, dict):
            length = min(len(column) for column in predictions.values())
            for row in range(length):
                yield {key: column[row] for key, column in predictions.items()}
        else:
            yield from predictions
