import numpy as np
import pytest

import minidata as md
from minidata.datasets import digit_record_files, held_out_digits, training_digits
from tests.io.example_cases import CASES, outcome
from tests.io.records import example, write


@pytest.mark.parametrize("code", CASES)
def test_a_corner_is_as_in_tensorflow(code):
    assert outcome(md, code) == CASES[code]


def refusal(parse, *arguments):
    with pytest.raises(md.errors.InvalidArgumentError) as caught:
        parse(*arguments)
    return str(caught.value)


def test_errors_say_what_the_record_has():
    record, parse = example(label=[1, 2, 3], other=[0.5]), md.io.parse_single_example
    message = refusal(parse, record, {"Label": md.io.FixedLenFeature([3], md.int64)})
    assert "'Label'" in message and "['label', 'other']" in message
    message = refusal(parse, record, {"label": md.io.FixedLenFeature([4], md.int64)})
    assert "has 3 values, but shape [4] needs 4" in message
    spec = {"label": md.io.FixedLenFeature([3], md.int64)}
    assert "It starts with b'label,1'" in refusal(parse, b"label,1", spec)
    assert "At index 1 of the batch" in refusal(md.io.parse_example, [record, b""], spec)


def test_scalars_are_numpy_scalars_or_bytes():
    spec = {
        name: md.io.FixedLenFeature([], dtype)
        for name, dtype in {"s": md.string, "f": md.float32, "n": md.int64}.items()
    }
    parsed = md.io.parse_single_example(example(n=[1], f=[0.5], s=[b"\x01\0\0\0"]), spec)
    assert [type(value) for value in parsed.values()] == [bytes, np.float32, np.int64]
    assert parsed["s"] == b"\x01\0\0\0"


@pytest.mark.parametrize(
    "text",
    [
        "0a10 1005 0a0c 0a016e 1207 1a05 0a03 01ac02",  # An unknown field in Features.
        "0a10 0a0e 0a016e 1209 1a07 0a0101 0a02ac02",  # Two packed runs.
        "0a0e 0a0c 1207 1a05 0a03 01ac02 0a016e",  # The name after the Feature.
    ],
)
def test_all_that_protobuf_allows_is_read(text):
    spec = {"n": md.io.FixedLenFeature([2], md.int64)}
    assert md.io.parse_single_example(bytes.fromhex(text), spec)["n"].tolist() == [1, 300]


def test_parsing_before_and_after_batching_agree(tmp_path):
    records = [example(v=[1, 2], n=[0.5]), example(n=[1.5]), example(v=[3], n=[2.5])]
    dataset = md.TFRecordDataset(write(tmp_path / "f", records))
    spec = {"v": md.io.VarLenFeature(md.int64), "n": md.io.FixedLenFeature([], md.float32)}
    before = dataset.map(lambda record: md.io.parse_single_example(record, spec)).batch(3)
    after = dataset.batch(3).map(lambda batch: md.io.parse_example(batch, spec))
    for [batch] in before, after, after.unbatch().batch(3):
        assert batch["v"].to_dense(-1).tolist() == [[1, 2], [-1, -1], [3, -1]]
        assert batch["n"].tolist() == [0.5, 1.5, 2.5]


def test_sparse_strings_become_dense_with_their_nuls():
    spec = {"s": md.io.VarLenFeature(md.string)}
    sparse = md.io.parse_example([example(s=[b"a\0"]), b""], spec)["s"]
    assert sparse.to_dense().tolist() == [[b"a\0"], [b""]]
    assert sparse.to_dense("?\0").tolist() == [[b"a\0"], [b"?\0"]]


def test_the_files_that_tensorflow_wrote_hold_the_digits():
    spec = {
        "pixels": md.io.FixedLenFeature([8, 8], md.int64),
        "label": md.io.FixedLenFeature([], md.int64),
    }
    for path, load in zip(digit_record_files(), (training_digits, held_out_digits), strict=True):
        parsed = md.io.parse_example(list(md.TFRecordDataset(path, "GZIP")), spec)
        images, labels = load(raw=True)
        assert np.array_equal(parsed["pixels"], images)
        assert np.array_equal(parsed["label"], labels)


@pytest.mark.parametrize("dtype", ["string", bytes, str, object, np.dtypes.StringDType()])
def test_a_feature_takes_any_spelling_of_string(dtype):
    assert md.io.VarLenFeature(dtype) == md.io.VarLenFeature(md.string)


def test_a_feature_does_not_take_any_class_for_string():
    with pytest.raises(TypeError, match="got the class dict"):
        md.io.FixedLenFeature([], dict)
