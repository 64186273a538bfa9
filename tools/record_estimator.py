"""Record what TensorFlow 1.15 does with the programs of tests/estimator/cases.py.

Run it with a Python 3.7 that has TensorFlow 1.15: `python tools/record_estimator.py [OUTPUT]`.
"""

import json
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import tensorflow as tf

TESTS = Path(__file__).resolve().parents[1] / "tests" / "estimator"


def summing(metrics=None, predictions=None, shape=(), name="total"):
    def model_fn(features, labels, mode, params):
        total = tf.get_variable(name, shape, initializer=tf.zeros_initializer())
        with tf.control_dependencies([features]):  # Count no step when the input has ended.
            step = tf.train.get_global_step().assign_add(1)
        return tf.estimator.EstimatorSpec(
            mode,
            predictions=predictions(features) if predictions else features + total,
            loss=tf.reduce_mean(features),
            train_op=tf.group(total.assign(total + tf.reduce_sum(features)), step),
            eval_metric_ops=(metrics or mean_feature)(features, labels),
        )

    return model_fn


def mean_feature(features, labels):
    return {"mean": tf.metrics.mean(features)}


def saved_steps(folder):
    steps = (int(path.stem.split("-")[1]) for path in Path(folder).glob("model.ckpt-*.index"))
    return sorted(filter(None, steps))


def main(output=TESTS / "recorded.json"):
    tf.logging.set_verbosity(tf.logging.FATAL)
    md = SimpleNamespace(Dataset=tf.data.Dataset, estimator=tf.estimator, metrics=tf.metrics)
    md.summing, md.saved_steps = summing, saved_steps
    cases, lines = runpy.run_path(str(TESTS / "cases.py")), []
    for name in cases["CASES"]:
        with tempfile.TemporaryDirectory() as folder:
            lines.append(f'"{name}": {json.dumps(cases["outcome"](name, md, folder))}')
    Path(output).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{len(lines)} cases recorded from TensorFlow {tf.__version__}")


if __name__ == "__main__":
    main(*sys.argv[1:])
