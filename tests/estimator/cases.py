"""Estimator programs that run on TensorFlow 1.15 and on minidata alike. Keep to Python 3.7.

Each takes `md`, which offers `Dataset`, `estimator` and `metrics`, and two stand-ins for what must
differ: `md.summing(...)` makes a model_fn whose one variable adds up all the features it is trained
on, and `md.saved_steps(folder)` lists the checkpoints after step 0.
"""

import functools

import numpy as np

CASES = {}


def case(function):
    CASES[function.__name__] = function
    return function


def numbers(md, count=5, size=2):
    values = np.arange(1, count + 1, dtype=np.float32)
    return lambda: md.Dataset.from_tensor_slices(values).batch(size)


def endless(md):
    return lambda: numbers(md)().repeat()


def labelled(md):
    scores = np.float32([0.1, 0.8, 0.35, 0.4, 0.9, 0.401, 0.0, 1.0, 0.62])
    labels = np.float32([0, 1, 1, 0, 0, 1, 0, 1, 1])
    return lambda: md.Dataset.from_tensor_slices((scores, labels)).batch(4)


def make(md, folder, config=None, **model):
    config = md.estimator.RunConfig(**config or {})
    return md.estimator.Estimator(md.summing(**model), folder, config=config)


def state(estimator):
    return [estimator.get_variable_value(name) for name in ("global_step", "total")]


def counting(input_fn, calls):
    return lambda: calls.append("called") or input_fn()


def two_keys(features):
    return {"double": features * 2, "next": features + 1}


@case
def steps_are_more_steps_and_the_data_starts_again(md, folder):
    estimator = make(md, folder)
    return [state(estimator.train(endless(md), steps=n)) for n in (2, 2, 4)]


@case
def max_steps_is_a_total(md, folder):
    estimator, calls = make(md, folder), []
    input_fn = counting(endless(md), calls)
    return [state(estimator.train(input_fn, max_steps=n)) for n in (3, 3, 2, 4)], len(calls)


@case
def training_stops_at_the_end_of_the_input(md, folder):
    limits = [{}, {"steps": 50}, {"max_steps": 50}]
    return [state(make(md, folder).train(numbers(md), **limit)) for limit in limits]


@case
def the_last_five_checkpoints_are_kept(md, folder):
    make(md, folder, {"save_checkpoints_steps": 2}).train(endless(md), steps=13)
    return md.saved_steps(folder)


@case
def saving_counts_from_where_the_run_began(md, folder):
    for steps in (4, 7):
        config = {"save_checkpoints_steps": 3, "keep_checkpoint_max": 0}
        make(md, folder, config).train(endless(md), steps=steps)
    return md.saved_steps(folder)


@case
def evaluate_takes_a_mean_of_batch_losses(md, folder):
    estimator = make(md, folder).train(numbers(md))
    return estimator.evaluate(numbers(md)), estimator.evaluate(endless(md), steps=2)


@case
def evaluate_and_predict_run_without_a_checkpoint(md, folder):
    estimator = make(md, folder)
    results = estimator.evaluate(numbers(md)), list(estimator.predict(numbers(md)))
    return results, estimator.latest_checkpoint()


@case
def evaluate_on_empty_input(md, folder):
    return make(md, folder, metrics=lambda features, labels: {}).evaluate(numbers(md, count=0))


@case
def metrics_are_added_up_over_batches(md, folder):
    def metrics(features, labels):
        return {
            "accuracy": md.metrics.accuracy(labels > 0.5, features > 0.5),
            "auc": md.metrics.auc(labels, features),
            "coarse_auc": md.metrics.auc(labels, features, num_thresholds=4),
            "error": md.metrics.mean_squared_error(labels, features),
            "weighted": md.metrics.mean(features, weights=labels),
            "weightless": md.metrics.mean(features, weights=0.0),
        }

    return make(md, folder, metrics=metrics).evaluate(labelled(md))


@case
def an_older_checkpoint_can_be_named(md, folder):
    estimator = make(md, folder)
    older = estimator.train(numbers(md), steps=1).latest_checkpoint()
    estimator.train(numbers(md))
    predictions = list(estimator.predict(numbers(md), checkpoint_path=older))
    return estimator.evaluate(numbers(md), checkpoint_path=older), predictions


@case
def predict_is_lazy_and_uses_the_checkpoint_of_its_first_row(md, folder):
    estimator, calls = make(md, folder), []
    rows = estimator.predict(counting(endless(md), calls))
    before = len(calls)
    estimator.train(numbers(md))
    first = next(rows)
    estimator.train(numbers(md))
    later = [next(rows) for _ in range(6)]
    rows.close()
    return before, first, later, len(calls)


@case
def predict_ignores_labels(md, folder):
    return list(make(md, folder).predict(labelled(md)))


@case
def predict_gives_dicts_batches_and_chosen_keys(md, folder):
    estimator = make(md, folder, predictions=two_keys)
    ways = [{}, {"yield_single_examples": False}, {"predict_keys": ["next", "unknown"]}]
    return [list(estimator.predict(numbers(md, 3), **way)) for way in ways]


@case
def input_fn_may_take_mode_params_and_config(md, folder):
    seen, summing = [], md.summing()

    def input_fn(mode, params, config, other=1):
        seen.append([mode, params, config.keep_checkpoint_max, config.model_dir == folder, other])
        return numbers(md)()

    model_fn = functools.partial(summing, labels=None)
    estimator = md.estimator.Estimator(model_fn, folder, params={"size": 3})
    estimator.train(input_fn).evaluate(input_fn)
    list(estimator.predict(input_fn))
    return seen


@case
def the_random_seed_fixes_an_unseeded_shuffle(md, folder):
    estimator = make(md, folder, {"tf_random_seed": 3})
    orders = [list(estimator.predict(lambda: numbers(md, 40)().shuffle(20))) for _ in range(2)]
    return orders[0] == orders[1], orders[0] == sorted(orders[0])


@case
def variable_names(md, folder):
    return make(md, folder).train(numbers(md)).get_variable_names()


def _train(md, folder, model_fn):
    return md.estimator.Estimator(model_fn, folder).train(numbers(md))


def _predict(md, folder, predictions, **options):
    return list(make(md, folder, predictions=predictions).predict(numbers(md), **options))


def _evaluate(md, folder, metrics):
    return make(md, folder, metrics=lambda features, _: metrics(features)).evaluate(numbers(md))


MISTAKES = {
    "both_limits": lambda md, f: make(md, f).train(numbers(md), steps=1, max_steps=1),
    "zero_steps": lambda md, f: make(md, f).train(numbers(md), steps=0),
    "zero_max_steps": lambda md, f: make(md, f).train(numbers(md), max_steps=0),
    "negative_steps": lambda md, f: make(md, f).train(numbers(md), steps=-1),
    "zero_evaluation_steps": lambda md, f: make(md, f).evaluate(numbers(md), steps=0),
    "nan_loss": lambda md, f: make(md, f).train(lambda: md.Dataset.from_tensors([np.nan])),
    "value_before_training": lambda md, f: make(md, f).get_variable_value("total"),
    "unknown_variable": lambda md, f: make(md, f).train(numbers(md)).get_variable_value("w"),
    "dataset_as_input_fn": lambda md, f: make(md, f).train(numbers(md)()),
    "input_fn_wants_more": lambda md, f: make(md, f).train(lambda size: numbers(md)()),
    "triples": lambda md, f: make(md, f).train(lambda: md.Dataset.from_tensors((1.0, 2.0, 3.0))),
    "unknown_model_argument": lambda md, f: _train(md, f, lambda features, size=1: None),
    "no_features_argument": lambda md, f: _train(md, f, lambda labels: None),
    "no_model_fn": lambda md, f: _train(md, f, None),
    "no_spec": lambda md, f: _train(md, f, lambda features: features),
    "no_train_op": lambda md, f: _train(
        md, f, lambda features, mode: md.estimator.EstimatorSpec(mode, loss=features[0])
    ),
    "no_loss": lambda md, f: md.estimator.EstimatorSpec(md.estimator.ModeKeys.EVAL),
    "no_predictions": lambda md, f: md.estimator.EstimatorSpec(md.estimator.ModeKeys.PREDICT),
    "unwanted_labels": lambda md, f: md.estimator.Estimator(
        functools.partial(md.summing(), labels=None), f
    ).evaluate(labelled(md)),
    "unwanted_params": lambda md, f: md.estimator.Estimator(lambda features: 0, params={"a": 1}),
    "metric_named_loss": lambda md, f: _evaluate(md, f, lambda x: {"loss": md.metrics.mean(x)}),
    "number_as_metric": lambda md, f: _evaluate(md, f, lambda x: {"first": x[0]}),
    "unknown_predict_keys": lambda md, f: _predict(md, f, two_keys, predict_keys=["unknown"]),
    "keys_of_an_array": lambda md, f: _predict(md, f, lambda x: x, predict_keys=["x"]),
    "uneven_predictions": lambda md, f: _predict(md, f, lambda x: {"a": x, "b": x[:1]}),
    "two_folders": lambda md, f: make(md, f, {"model_dir": f + "-other"}),
    "config_as_dict": lambda md, f: md.estimator.Estimator(md.summing(), f, config={}),
    "negative_keep": lambda md, f: md.estimator.RunConfig(keep_checkpoint_max=-1),
    "steps_and_seconds": lambda md, f: md.estimator.RunConfig(
        save_checkpoints_steps=1, save_checkpoints_secs=1
    ),
    "changed_shape": lambda md, f: [make(md, f, shape=s).train(numbers(md)) for s in ([], [2])],
    "changed_name": lambda md, f: [make(md, f, name=n).train(numbers(md)) for n in "ab"],
}
CASES.update(MISTAKES)


def plain(value):
    """Describe a result as JSON data, with dtypes, and numbers to four decimals."""
    if isinstance(value, dict):
        return {key: plain(value[key]) for key in sorted(value)}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if hasattr(value, "dtype"):
        return f"{value.dtype} {np.round(np.asarray(value, np.float64), 4).tolist()}"
    return value


def outcome(name, md, folder):
    try:
        return plain(CASES[name](md, folder))
    except Exception as error:
        return {"error": type(error).__name__}
