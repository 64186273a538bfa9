"""Iterators and placeholders, beyond what was recorded from TensorFlow 1."""

import functools

import numpy as np
import pytest

import minidata as md
from minidata.errors import InvalidArgumentError
from minidata.tf1.placeholder_search import find_placeholders

D = md.Dataset
GLOBAL = md.placeholder(md.int64, shape=[], name="shift")


def fed(dataset, feed):
    iterator = dataset.make_initializable_iterator()
    iterator.initializer(feed_dict=feed)
    return iterator


def shifted(x):
    return x + GLOBAL


def test_placeholders_are_found_wherever_a_function_keeps_them():
    z = md.placeholder(md.int64)
    assert find_placeholders(D.range(1).map(lambda x: shifted(x))) == [GLOBAL]
    for function in (lambda x: x + z, lambda x, y=z: x + y, functools.partial(np.add, z)):
        assert find_placeholders(D.range(1).map(function)) == [z]
    assert find_placeholders(D.range(1).map(lambda x: x.GLOBAL)) == []


def test_a_hidden_placeholder_is_fed_all_the_same():
    hidden = {"z": md.placeholder(md.int64)}
    dataset = D.range(2).map(lambda x: x + hidden["z"])
    assert list(fed(dataset, {hidden["z"]: 5})) == [5, 6]
    with pytest.raises(InvalidArgumentError, match="has no value"):
        list(fed(dataset, {}))


def test_a_plain_loop_names_the_unfed_placeholder():
    with pytest.raises(InvalidArgumentError, match=r"'shift'.*make_initializable_iterator"):
        list(D.range(2).map(shifted))


def test_the_feed_is_copied_in_and_out():
    x, data = md.placeholder(md.float64), np.ones(2)
    iterator = fed(D.range(2).map(lambda _: x).concatenate(D.from_tensors(x).repeat(2)), {x: data})
    data += 1
    for element in iterator:
        assert element.tolist() == [1, 1]
        element *= 3


def test_arithmetic_and_lists_of_placeholders_serve_as_data():
    x = md.placeholder(md.float32, shape=[None])
    dataset = D.zip((D.from_tensor_slices(x / 2), D.from_tensor_slices([GLOBAL, 7])))
    assert dataset.output_types == (md.float32, md.int64)
    assert list(fed(dataset, {x: [2, 4], GLOBAL: 3})) == [(1, 3), (2, 7)]


def test_padding_can_be_fed():
    dataset = D.range(1).batch(1).padded_batch(1, [GLOBAL], GLOBAL)
    assert fed(dataset, {GLOBAL: 2}).get_next().tolist() == [[0, 2]]


def test_reinitialising_moves_a_seeded_shuffle_on():
    iterator = D.range(10).shuffle(3, seed=42).make_initializable_iterator()
    for order in ([0, 3, 4, 2, 1, 5, 8, 6, 7, 9], [0, 1, 4, 2, 5, 7, 8, 3, 9, 6]):
        iterator.initializer()
        assert list(iterator) == order


def test_the_spec_behind_fed_file_names_is_known_once_they_are_fed(tmp_path):
    (tmp_path / "a").write_text("1\n")
    names = md.placeholder(md.string, shape=[None])
    dataset = md.TextLineDataset(names).map(float)
    assert dataset.output_types is None
    switchable = md.Iterator.from_structure(dataset.output_types, dataset.output_shapes)
    switchable.make_initializer(dataset)({names: [tmp_path / "a"]})
    assert switchable.get_next() == 1
    assert fed(dataset, {names: [tmp_path / "a"]}).output_types == md.float32


def test_a_handle_outlives_the_variable_and_may_be_given_directly():
    handle = D.range(3).make_one_shot_iterator().string_handle()
    assert list(md.Iterator.from_string_handle(handle, md.int64)) == [0, 1, 2]


def test_feed_keys_must_be_placeholders():
    with pytest.raises(TypeError, match="placeholders as keys"):
        fed(D.range(1), {"z": 1})
