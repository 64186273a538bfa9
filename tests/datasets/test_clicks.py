import json

import numpy as np
import pytest

from minidata.datasets import (
    CLICK_HISTORIES,
    CLICK_IDS,
    CLICK_LOG_FIELDS,
    auc,
    click_columns,
    click_log_lines,
    train_click_model,
)


def test_the_seed_decides_the_clicks():
    assert list(click_log_lines(20, 1)) == list(click_log_lines(20, 1))
    assert list(click_log_lines(20, 1)) != list(click_log_lines(20, 2))
    assert list(click_log_lines(0)) == []


def test_ids_lie_in_their_ranges():
    columns = click_columns(2000)
    for name, count in CLICK_IDS.items():
        assert columns[name].dtype == np.int64
        assert 1 <= columns[name].min() < columns[name].max() <= count


def test_the_logs_hold_the_columns_with_uneven_histories():
    columns, lengths, orders = click_columns(300, 5), set(), set()
    for row, line in enumerate(click_log_lines(300, 5)):
        fields = dict(zip(CLICK_LOG_FIELDS, line.split("\t"), strict=True))
        context = json.loads(fields.pop("context"))
        assert all(int(text) == columns[name][row] for name, text in fields.items())
        assert context["query"].encode() == columns["query"][row]
        for name, length in CLICK_HISTORIES.items():
            assert (context[name] + [0] * length)[:length] == columns[name][row].tolist()
        lengths.add(len(context["item_history"]))
        orders.add(tuple(context))
    assert lengths == set(range(31))
    assert len(orders) == 6


def test_the_model_learns_the_signal_and_needs_the_history():
    model = train_click_model(click_columns(256, seed) for seed in range(1, 80))
    unseen = click_columns(5000, seed=0)
    assert auc(unseen["label"], model.predict(unseen)) > 0.8
    unseen["category_history"] = unseen["category_history"][::-1]
    assert auc(unseen["label"], model.predict(unseen)) < 0.72


def test_swapped_columns_are_noticed():
    columns = click_columns(50)
    with pytest.raises(ValueError, match="brand_id runs from 1 to 100"):
        train_click_model([columns | {"brand_id": columns["user_id"]}])


def test_auc_is_the_share_of_pairs_in_the_right_order():
    rng = np.random.default_rng(0)
    labels, scores = rng.integers(2, size=60), rng.integers(5, size=60)
    gaps = scores[labels == 1][:, None] - scores[labels == 0]
    assert auc(labels, scores) == pytest.approx((np.sign(gaps).mean() + 1) / 2)


@pytest.mark.parametrize(
    ("labels", "scores"), [([1, 1], [0, 1]), ([0, 2], [0, 1]), ([0, 1], [1]), ([0, 1], [0, np.nan])]
)
def test_auc_refuses_what_has_none(labels, scores):
    with pytest.raises(ValueError, match="labels"):
        auc(labels, scores)
