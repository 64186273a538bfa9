"""Calling the user's two functions with the arguments they declare, and checking their answers."""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import shape_of
from minidata.estimator.spec import EstimatorSpec

MODEL_ARGUMENTS = ("features", "labels", "mode", "params", "config", "variables")


def declared(function: Callable[..., Any]) -> list[str]:
    """Return the names of a function's parameters, but for those that a partial has filled.

    >>> declared(functools.partial(lambda features, mode, size, **rest: None, size=3))
    ['features', 'mode']
    """
    filled = function.keywords if isinstance(function, functools.partial) else {}
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in filled
        and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    ]


def model_arguments(model_fn: Callable[..., Any], has_params: bool) -> list[str]:
    """Return the arguments that `model_fn` asks for, all of which an Estimator can give."""
    if not callable(model_fn):
        raise ValueError(f"model_fn must be a function, but got {model_fn!r:.60}.")
    names = declared(model_fn)
    if unknown := [name for name in names if name not in MODEL_ARGUMENTS]:
        raise ValueError(f"model_fn takes {unknown}, but can take only {list(MODEL_ARGUMENTS)}.")
    if "features" not in names:
        raise ValueError("model_fn must take an argument named `features`.")
    if has_params and "params" not in names:
        raise ValueError("The Estimator was given params, but model_fn takes no `params`.")
    return names


def call_model_fn(model_fn: Callable[..., Any], names: list[str], **offered: Any) -> EstimatorSpec:
    """Return the model's answer for one batch."""
    if offered["labels"] is not None and "labels" not in names:
        raise ValueError("input_fn gives (features, labels), but model_fn takes no `labels`.")
    spec = model_fn(**{name: offered[name] for name in names})
    if not isinstance(spec, EstimatorSpec):
        raise ValueError(f"model_fn must return an EstimatorSpec, but returned {spec!r:.60}.")
    if spec.mode == offered["mode"]:
        return spec
    return EstimatorSpec(**vars(spec) | {"mode": offered["mode"]})


def call_input_fn(input_fn: Any, **offered: Any) -> Iterable[Any]:
    """Return the dataset or iterator that `input_fn` makes."""
    if not callable(input_fn):
        raise TypeError(
            f"input_fn must be a function that makes the dataset, not a {type(input_fn).__name__}. "
            "Pass its name without (), or write lambda: dataset."
        )
    arguments = {name: offered[name] for name in declared(input_fn) if name in offered}
    try:
        inspect.signature(input_fn).bind(**arguments)
    except TypeError as error:
        raise TypeError(
            f"input_fn can ask only for {list(offered)}, and is {error}. "
            "Give the others yourself: lambda: input_fn(...)."
        ) from None
    batches = input_fn(**arguments)
    if isinstance(batches, tuple | dict | np.ndarray) or not isinstance(batches, Iterable):
        raise TypeError(
            f"input_fn must return a dataset or an iterator, not a {type(batches).__name__}. "
            "Here iterator.get_next() is the first batch alone: return the iterator itself."
        )
    return batches


def split_labels(batch: Any) -> tuple[Any, Any]:
    """Return a batch's features and its labels, or None for the labels if it is no tuple.

    >>> split_labels(("x", "y")), split_labels({"x": 1})
    (('x', 'y'), ({'x': 1}, None))
    """
    if not isinstance(batch, tuple):
        return batch, None
    if len(batch) != 2:
        raise ValueError(
            f"input_fn must give features or (features, labels), not a tuple of {len(batch)}. "
            "Put several features in a dict."
        )
    return batch[0], batch[1]


def select_predictions(predictions: Any, keys: Sequence[str] | None, by_row: bool) -> Any:
    """Return the predictions as tensors, only those of `keys` if any are given."""
    if not isinstance(predictions, dict):
        if keys:
            raise ValueError("predict_keys needs predictions that are a dict.")
        return select_predictions({"predictions": predictions}, None, by_row)["predictions"]
    wanted = [keys] if isinstance(keys, str) else keys or predictions
    chosen = {key: to_tensor(value) for key, value in predictions.items() if key in wanted}
    if not chosen:
        raise ValueError(f"Asked for the predictions {keys}, but there are {list(predictions)}.")
    shapes = {key: shape_of(value) for key, value in chosen.items()}
    if by_row and (() in shapes.values() or len({shape[0] for shape in shapes.values()}) > 1):
        raise ValueError(
            f"Each prediction needs one row an example, but their shapes are {shapes}. Batch the "
            "input, or pass yield_single_examples=False."
        )
    return chosen
