"""The Estimator: checks arguments, and wires a model and its input to the loops."""

import copy
import math
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np

from minidata.dataset import INFINITE_CARDINALITY, Dataset
from minidata.errors import NotFoundError
from minidata.estimator import calls
from minidata.estimator.checkpoints import Checkpoints, check_savable, read_checkpoint
from minidata.estimator.config import RunConfig, check_count
from minidata.estimator.loops import evaluate_specs, predict_rows, resume_training
from minidata.estimator.progress import Progress
from minidata.estimator.spec import EstimatorSpec, ModeKeys, NanLossDuringTrainingError
from minidata.estimator.variables import Variables
from minidata.io.paths import PathLike, explained, is_url, path_text
from minidata.pipeline.seeds import seeded

InputFn = Callable[..., Iterable[Any]]


class Estimator:
    """Trains, evaluates and predicts with `model_fn`, keeping all it learns in `model_dir`.

    `model_fn` returns an `EstimatorSpec` for one batch. It takes `features`, and any of `labels`,
    `mode`, `params`, `config` and `variables`. An `input_fn` returns a dataset or an iterator of
    features, or of `(features, labels)`. It may take `mode`, `params` and `config`.
    """

    def __init__(
        self,
        model_fn: Callable[..., EstimatorSpec],
        model_dir: PathLike | None = None,
        params: Any = None,
        config: RunConfig | None = None,
    ) -> None:
        if not isinstance(config, RunConfig | None):
            raise ValueError(f"config must be a RunConfig, but got {config!r:.60}.")
        if isinstance(params, RunConfig):
            raise ValueError("params is a RunConfig. Pass it by name, as config=...")
        config = config or RunConfig()
        self._arguments = calls.model_arguments(model_fn, has_params=params is not None)
        self.model_fn = model_fn
        self.model_dir = _folder(model_dir, config.model_dir)
        self.params: Any = copy.deepcopy({} if params is None else params)
        self.config = config.replace(model_dir=self.model_dir)

    def train(
        self, input_fn: InputFn, steps: int | None = None, max_steps: int | None = None
    ) -> Self:
        """Train for `steps` more steps, up to the global step `max_steps`, or to the input's end.

        The variables go on from the newest checkpoint. The input starts from its beginning.
        """
        if steps is not None and max_steps is not None:
            raise ValueError("Give steps (so many more) or max_steps (so many in all), not both.")
        check_count("steps", steps)
        check_count("max_steps", max_steps)
        with explained(self.model_dir):
            Path(self.model_dir).mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.model_dir).close()  # Fail now, not after the run.
        if "variables" not in self._arguments:
            warnings.warn("model_fn takes no `variables`, so no weights are saved.", stacklevel=2)
        progress = Progress(self.config.log_step_count_steps, steps, max_steps)

        def train_step(variables: Variables, batch: Any) -> None:
            step = int(variables["global_step"]) + 1
            spec = self._ask(ModeKeys.TRAIN, variables, *calls.split_labels(batch))
            if math.isnan(spec.loss):
                raise NanLossDuringTrainingError(
                    f"The loss is NaN at step {step:,}. Is the learning rate too high, or is "
                    "there a NaN in the input? Earlier checkpoints are kept."
                )
            assert spec.train_op is not None
            spec.train_op()
            variables["global_step"] = np.int64(step)
            if not progress.taken:
                check_savable(variables)  # Fail now, not after the run.
            progress.count(step, spec.loss)

        def batches() -> Iterator[Any]:
            yield from self._input(input_fn, ModeKeys.TRAIN)
            if not progress.taken:
                warnings.warn("input_fn gave no batches, so nothing was trained.", stacklevel=4)

        resume_training(batches, train_step, self._checkpoints(), steps, max_steps)
        return self

    def evaluate(
        self, input_fn: InputFn, steps: int | None = None, checkpoint_path: PathLike | None = None
    ) -> dict[str, Any]:
        """Return the metrics, `loss` and `global_step`, over the input or its first `steps`."""
        check_count("steps", steps)
        variables, batches = self._restore(checkpoint_path), self._input(input_fn, ModeKeys.EVAL)
        endless = isinstance(batches, Dataset) and batches.cardinality() == INFINITE_CARDINALITY
        if endless and steps is None:
            raise ValueError("The input is endless. Pass `steps`, or do not repeat it.")
        pairs = map(calls.split_labels, islice(batches, steps))
        results = evaluate_specs(self._ask(ModeKeys.EVAL, variables, *pair) for pair in pairs)
        step = np.int64(variables["global_step"])
        return results | {"loss": np.float32(results["loss"]), "global_step": step}

    def predict(
        self,
        input_fn: InputFn,
        predict_keys: Sequence[str] | None = None,
        checkpoint_path: PathLike | None = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Lazily yield the prediction for each example, or for each batch. Labels are ignored."""
        variables, batches = self._restore(checkpoint_path), self._input(input_fn, ModeKeys.PREDICT)

        def predict_batch(batch: Any) -> Any:
            spec = self._ask(ModeKeys.PREDICT, variables, calls.split_labels(batch)[0], None)
            return calls.select_predictions(spec.predictions, predict_keys, yield_single_examples)

        if yield_single_examples:
            yield from predict_rows(batches, predict_batch)
        else:
            yield from map(predict_batch, batches)

    def latest_checkpoint(self) -> str | None:
        """Return the path of the newest checkpoint, or None if there is none."""
        paths = self._checkpoints().paths()
        return str(paths[-1]) if paths else None

    def get_variable_names(self) -> list[str]:
        """Return the sorted names of the variables in the newest checkpoint."""
        return sorted(self._trained())

    def get_variable_value(self, name: str) -> Any:
        """Return one variable of the newest checkpoint."""
        variables = self._trained()
        if name not in variables:
            raise NotFoundError(f"There is no variable {name!r}, only {sorted(variables)}.")
        return variables[name][()]

    def __repr__(self) -> str:
        return f"<Estimator of {getattr(self.model_fn, '__name__', 'a model_fn')}>"

    def _checkpoints(self) -> Checkpoints:
        return Checkpoints(Path(self.model_dir), self.config)

    def _restore(self, path: PathLike | None) -> Variables:
        if path is None:
            return self._checkpoints().restore()
        return read_checkpoint(Path(path_text(path)))

    def _trained(self) -> Variables:
        if self.latest_checkpoint() is None:
            raise ValueError(f"There is no checkpoint in {self.model_dir}. Call train first.")
        return self._checkpoints().restore()

    def _input(self, input_fn: InputFn, mode: str) -> Iterable[Any]:
        with seeded(self.config.tf_random_seed):
            return calls.call_input_fn(input_fn, mode=mode, params=self.params, config=self.config)

    def _ask(self, mode: str, variables: Variables, features: Any, labels: Any) -> EstimatorSpec:
        known = set(variables)
        offered = {"mode": mode, "params": self.params, "config": self.config}
        offered |= {"features": features, "labels": labels, "variables": variables}
        spec = calls.call_model_fn(self.model_fn, self._arguments, **offered)
        if variables["global_step"] and (new := sorted(variables.keys() - known)):
            raise NotFoundError(
                f"model_fn asks for the variables {new}, which the trained model does not have. "
                "If the model has changed, give it a new model_dir."
            )
        return spec


def _folder(*given: PathLike | None) -> str:
    """Return the one folder that was named, or a new temporary one."""
    names = [path_text(path) for path in given if path is not None]
    if any(is_url(name) or not name for name in names):
        raise ValueError(f"model_dir must name a local folder, but got {names}.")
    folders = {str(Path(name).expanduser().absolute()) for name in names}
    if len(folders) > 1:
        raise ValueError(f"The Estimator and its RunConfig name different folders: {names}.")
    return folders.pop() if folders else tempfile.mkdtemp(prefix="minidata-model-")
