import copy
import pickle

import pytest

from minidata import train
from tests.io.records import example


def test_reading_a_part_does_not_set_it_and_changing_it_does():
    message = train.Example()
    features = message.features
    assert len(features.feature) == 0 and "x" not in features.feature
    assert features.feature.get("x") is None
    assert not message.HasField("features") and message.SerializeToString() == b""
    feature = features.feature["x"]
    assert feature.int64_list.value == [] and feature.WhichOneof("kind") is None
    feature.int64_list.value.append(1)
    feature.int64_list.value.extend(range(2, 4))
    assert message.HasField("features") and feature.WhichOneof("kind") == "int64_list"
    assert message.SerializeToString() == example(x=[1, 2, 3])


def test_a_feature_holds_one_kind():
    feature = train.Feature(int64_list={"value": [1]})
    old = feature.int64_list
    feature.float_list.value[:] = [0.5]
    old.value.append(2)
    assert feature == train.Feature(float_list={"value": [0.5]})
    assert feature.int64_list.value == []


def test_parts_are_copied_in():
    values = train.Int64List(value=[1])
    feature = train.Feature(int64_list=values)
    features = train.Features(feature={"a": feature})
    features.feature["b"].CopyFrom(feature)
    values.value.append(2)
    feature.int64_list.value.append(3)
    assert train.Example(features=features).SerializeToString() == example(a=[1], b=[1])


def test_parse_replaces_and_merge_adds():
    message = train.Example.FromString(example(a=[1], b=[2]))
    message.MergeFromString(example(a=[b"x"]))
    assert message.SerializeToString() == example(a=[b"x"], b=[2])
    message.ParseFromString(example(c=[0.5]))
    assert list(message.features.feature) == ["c"]
    with pytest.raises(train.DecodeError, match="Not a serialized Example"):
        message.ParseFromString(example(d=[1])[:-1])
    assert message.ByteSize() == len(example(c=[0.5]))
    message.ClearField("features")
    assert message == train.Example()


def test_a_sequence_is_built_step_by_step():
    message = train.SequenceExample()
    message.context.feature["id"].bytes_list.value.append(b"u")
    for step in 1, 2:
        message.feature_lists.feature_list["n"].feature.add().int64_list.value.append(step)
    for twin in copy.deepcopy(message), pickle.loads(pickle.dumps(message)):
        assert twin == message and twin is not message
        assert [f.int64_list.value[0] for f in twin.feature_lists.feature_list["n"].feature] == [
            1,
            2,
        ]


def test_mistakes_are_named_and_change_nothing():
    message = train.Example.FromString(example(a=[1]))
    values = message.features.feature["a"].int64_list
    with pytest.raises(TypeError):
        values.value.extend([2, "3"])
    with pytest.raises(AttributeError, match="append, extend or CopyFrom"):
        values.value = [2]
    with pytest.raises(AttributeError, match="It has features"):
        message.feature  # noqa: B018
    with pytest.raises(TypeError, match="encode"):
        train.BytesList(value=["text"])
    assert message.SerializeToString() == example(a=[1])
