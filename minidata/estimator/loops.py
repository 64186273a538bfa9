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

    1. Get `variables = checkpoints.restore()`, a dict that holds the `"global_step"`.
    2. The limit is `steps` more steps, or a global step of `max_steps`. One of them, or both, is
       `None`. If `max_steps` is reached or passed already, return at once.
    3. Call `input_fn()` once, for the batches. Call `train_step(variables, batch)` on each, until
       the limit or their end, and read no more. It adds 1 to the global step itself.
    4. Call `checkpoints.save(variables)` after each step for which
       `checkpoints.is_due(global_step)`, and again at the end, but not after an error.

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
    """Return a dict of each metric's result over all the specs, and of their mean `"loss"`.

    `spec.loss` is a number, and `spec.eval_metric_ops` a dict of metrics, with the same names in
    every spec. Join two metrics with `a + b`, starting from the first spec's, and get the number
    with `metric.result()`. With no specs, return `{"loss": 0.0}`.

    `specs` may be long, and can be read only once. Keep only running totals, and change no spec.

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
    """Yield one prediction for each example, from a model that works on whole batches.

    `predict_batch(batch)` returns an array: yield its rows. Or it returns a dict of equally long
    arrays: yield a new dict for each row, with the same keys. A batch can be anything, so count
    the rows of the prediction. `batches` may be endless: read and predict each batch once, when a
    row of it is asked for.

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
