"""The real `Model.fit`, on two of Keras's backends."""

import numpy as np
import pytest

import minidata as md
from minidata.bridges.for_keras import batch_spec
from tests import needs
from tests.bridges.frameworks import results

PROGRAM = """
import json
import keras
import numpy as np
import minidata as md
from minidata.bridges import to_keras

x = np.arange(22, dtype=np.float32)[:, None] / 22
rows = md.Dataset.from_tensor_slices((x, 2 * x))
untyped = md.Dataset.from_generator(lambda: zip(x, 2 * x), (md.float32, md.float32))

class Total(keras.metrics.Sum):
    def result(self):
        return super().result() + 0  # A copy, which the validation after it cannot overwrite.

class Watch(keras.Model):
    '''Keeps, for each epoch, how many rows it saw, and a sum that depends on their order.'''

    def __init__(self):
        super().__init__()
        self.dense = keras.layers.Dense(1)
        self.rows, self.order = Total(name="rows"), Total(name="order")

    def call(self, x):
        return self.dense(x)

    def compute_metrics(self, x, y, y_pred, sample_weight=None):
        self.rows.update_state(keras.ops.ones_like(y))
        self.order.update_state(y * keras.ops.cast(self.rows.result(), "float32") ** 2)
        return self.get_metrics_result()

def fit(dataset, **options):
    keras.utils.set_random_seed(0)
    model = Watch()
    model.compile(keras.optimizers.SGD(0.1), "mse")
    test = to_keras(rows.filter(lambda x, y: True).batch(8))
    history = model.fit(to_keras(dataset), epochs=3, verbose=0, validation_data=test, **options)
    predicted = model.predict(to_keras(rows.map(lambda x, y: x).batch(8)), verbose=0)
    return history.history | {"predicted": len(predicted)}

print(json.dumps({
    "known": fit(rows.shuffle(22).batch(4)),
    "unknown": fit(rows.filter(lambda x, y: True).shuffle(22).batch(4).map(lambda x, y: (x, y))),
    "generator": fit(untyped.shuffle(22).batch(4)),
    "endless": fit(rows.shuffle(22).repeat().batch(2), steps_per_epoch=11),
}))
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "backend",
    [
        pytest.param("tensorflow", marks=pytest.mark.tensorflow),
        pytest.param("torch", marks=pytest.mark.torch),
    ],
)
def test_fit_sees_every_row_in_each_epoch_in_a_new_order(backend, tmp_path):
    found = results(getattr(needs, backend)(), PROGRAM, tmp_path, KERAS_BACKEND=backend)
    assert len(found) == 4
    for case, history in found.items():
        assert history["rows"] == history["val_rows"] == [22, 22, 22], case
        assert len(set(history["order"])) == 3, case
        assert history["loss"][2] < history["loss"][0] and history["predicted"] == 22, case


def test_an_unknown_rank_is_read_off_the_first_batch():
    dataset = md.Dataset.from_generator(lambda: np.eye(2), md.float32).batch(2)
    assert batch_spec(dataset) == md.TensorSpec([None, None], md.float32)


def test_a_dataset_that_is_not_batched_is_refused():
    with pytest.raises(ValueError, match=r"Is a batch\(\) missing"):
        batch_spec(md.Dataset.from_tensor_slices((np.eye(2), [0, 1])))
