import os

import numpy as np
import pytest

import minidata as md
from minidata.estimator import Estimator, EstimatorSpec, RunConfig, metrics
from tests.estimator.models import ones, saved_steps, slow_ones, summing


def three():
    return md.Dataset.from_tensor_slices([1.0, 2.0, 3.0]).batch(1)


def test_input_fn_may_return_an_iterator(estimator):
    estimator.train(lambda: three().make_one_shot_iterator())
    assert estimator.get_variable_value("total") == 6


@pytest.mark.parametrize("dataset", [three, lambda: md.Dataset.zip((three(), three()))])
def test_one_batch_is_not_taken_for_the_whole_input(estimator, dataset):
    with pytest.raises(TypeError, match="return the iterator itself"):
        estimator.train(lambda: dataset().make_one_shot_iterator().get_next())


def test_evaluating_endless_input_needs_steps(estimator):
    with pytest.raises(ValueError, match="endless"):
        estimator.evaluate(ones)


def test_empty_input_warns_and_saves_nothing(estimator):
    with pytest.warns(UserWarning, match="nothing was trained"):
        estimator.train(lambda: three().take(0))
    assert estimator.latest_checkpoint() is None


def test_a_model_that_keeps_its_weights_elsewhere_is_warned(tmp_path):
    def model_fn(features, mode):
        return EstimatorSpec(mode, loss=0, train_op=lambda: None)

    with pytest.warns(UserWarning, match="no weights are saved"):
        Estimator(model_fn, tmp_path).train(three)


def test_a_nan_loss_leaves_the_last_good_checkpoint(tmp_path):
    estimator = Estimator(summing(), tmp_path, config=RunConfig(save_checkpoints_steps=2))
    with pytest.raises(md.estimator.NanLossDuringTrainingError, match="at step 4"):
        estimator.train(lambda: three().concatenate(md.Dataset.from_tensors([np.nan])))
    assert (saved_steps(tmp_path), estimator.get_variable_value("total")) == ([2], 3)


def test_a_train_op_that_counts_the_step_as_in_tensorflow_does_not_count_twice(tmp_path):
    def model_fn(features, mode, variables):
        def train_op():
            variables["global_step"] += 1

        return EstimatorSpec(mode, loss=variables["global_step"], train_op=train_op)

    estimator = Estimator(model_fn, tmp_path).train(ones, steps=2).train(ones, steps=3)
    assert estimator.evaluate(three) == {"loss": 5, "global_step": 5}


def test_a_variable_that_cannot_be_saved_is_refused_at_the_first_step(tmp_path):
    steps = []

    def model_fn(features, mode, variables):
        variables.setdefault("table", {"a": 1})
        return EstimatorSpec(mode, loss=0, train_op=lambda: steps.append(1))

    with pytest.raises(TypeError, match="cannot be saved"):
        Estimator(model_fn, tmp_path).train(ones, steps=100)
    assert len(steps) == 1


def test_only_training_runs_the_train_op(estimator):
    estimator.train(three).evaluate(three)
    assert list(estimator.predict(three)) == [7, 8, 9]


def test_a_spec_made_for_another_mode_must_still_serve(tmp_path):
    estimator = Estimator(lambda features, variables: EstimatorSpec("infer", features), tmp_path)
    with pytest.raises(ValueError, match="In mode 'train' the EstimatorSpec needs train_op"):
        estimator.train(three)


def test_predicting_unbatched_input_says_so(estimator):
    with pytest.raises(ValueError, match="Batch the input"):
        next(estimator.predict(lambda: three().unbatch()))


def test_predicted_strings_are_whole_bytes(tmp_path):
    estimator = Estimator(summing(predictions=lambda features: [b"a\0", "é"]), tmp_path)
    assert list(estimator.predict(three))[:2] == [b"a\0", "é".encode()]


@pytest.mark.parametrize("spell", [str, os.fsencode, lambda path: path])
def test_the_folder_may_have_any_name(tmp_path, spell):
    folder = tmp_path / "modèle [1]" / "数据"
    Estimator(summing(), spell(folder)).train(ones, steps=2)
    estimator = Estimator(summing(), config=RunConfig(model_dir=folder))
    assert estimator.get_variable_value("total") == 2


def test_a_folder_that_cannot_be_used_is_refused_before_training(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(md.errors.FailedPreconditionError, match="file"):
        Estimator(summing(), tmp_path / "file").train(lambda: pytest.fail("read the input"))
    with pytest.raises(ValueError, match="local folder"):
        Estimator(summing(), "memory://model")


def test_with_no_folder_each_estimator_gets_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    assert Estimator(summing()).train(three).latest_checkpoint().startswith(str(tmp_path))
    assert Estimator(summing()).latest_checkpoint() is None


def test_the_random_seed_does_not_outlast_the_input_fn(tmp_path):
    def orders():
        return [list(md.Dataset.range(30).shuffle(30, seed=1)) for _ in range(2)]

    before = orders()
    Estimator(summing(), tmp_path, config=RunConfig(tf_random_seed=5)).train(three)
    assert orders() == before


def test_progress_by_steps(tmp_path, capsys):
    estimator = Estimator(summing(), tmp_path, config=RunConfig(log_step_count_steps=2))
    estimator.train(ones, steps=3).train(ones, steps=2).train(ones, max_steps=6).train(three)
    lines = ["2 of 3: loss 1", "4 of 5: loss 1", "6 of 6: loss 1", "8: loss 2"]
    assert capsys.readouterr().out.splitlines() == [f"step {line}" for line in lines]


@pytest.mark.parametrize(("every", "shown"), [(None, [3, 6]), (0, [])])
def test_long_training_shows_progress_unasked(tmp_path, capsys, monkeypatch, every, shown):
    slow_batches = slow_ones(monkeypatch, 2)
    Estimator(summing(), tmp_path, config=RunConfig(log_step_count_steps=every)).train(
        slow_batches, steps=7
    )
    assert capsys.readouterr().out.splitlines() == [f"step {n} of 7: loss 1" for n in shown]


def test_a_column_of_labels_is_paired_with_a_vector_not_broadcast():
    assert metrics.accuracy([[0], [1]], [0, 1]).result() == 1
    with pytest.raises(ValueError, match=r"shape \(2,\).*shape \(2, 10\)"):
        metrics.accuracy([0, 1], np.zeros((2, 10)))


def test_small_integers_do_not_overflow_in_a_metric():
    assert metrics.mean_squared_error(np.uint8([0]), np.uint8([200])).result() == 40_000


@pytest.mark.parametrize(
    ("fields", "error", "message"),
    [
        ({"loss": [1, 2]}, ValueError, r"shape \(2,\)"),
        ({"loss": 1, "train_op": 0.3}, TypeError, "train_op=lambda"),
        ({"loss": 1, "eval_metric_ops": {"a": 0.9}}, TypeError, r"metrics\.mean"),
    ],
)
def test_a_bad_spec_says_what_to_write(fields, error, message):
    with pytest.raises(error, match=message):
        EstimatorSpec("eval", **fields)
