"""What an engineer tries first, with the values that TensorFlow 2.21 gives where it has any."""

import collections
import io
import os
import pickle
import threading
import time
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import minidata as md
from minidata.elements.structure import map_structure


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def plain(value):
    return map_structure(lambda leaf: leaf.tolist() if hasattr(leaf, "tolist") else leaf, value)


def read(dataset):
    return [plain(element) for element in dataset]


def put(name, data=b""):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "wb") as file:
        file.write(data)
    return name


def red_pixels(kind, **options):
    Image.new("RGB", (2, 1), (255, 0, 0)).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def rows(*lists):
    return md.Dataset.from_generator(
        lambda: lists, output_signature=md.TensorSpec([None], md.int32)
    )


def sparse(indices, values, shape):
    return md.io.SparseTensor(np.int64(indices), np.int32(values), np.int64(shape))


def one_bad_file_then_a_good_one():
    with md.io.TFRecordWriter("good") as writer:
        for record in (b"aaaa", b"bbbb", b"cccc"):
            writer.write(record)
    with open("good", "rb") as file:
        data = bytearray(file.read())
    data[33] ^= 1
    return md.TFRecordDataset([put("bad", data), "good"])


def test_threads_can_share_an_iterator():
    def slowly():
        for number in range(12):
            time.sleep(0.01)
            yield number

    def consume():
        try:
            for number in elements:
                seen.append(int(number))
        except Exception as error:
            errors.append(repr(error))

    elements, seen, errors = iter(md.Dataset.from_generator(slowly, md.int64)), [], []
    threads = [threading.Thread(target=consume) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (sorted(seen), errors) == (list(range(12)), [])


def test_spec_after_map_does_not_fix_a_length_that_varies():
    dataset = md.Dataset.range(1, 4).map(np.arange)
    assert list(dataset.padded_batch(2).element_spec.shape) == [None, None]


def test_asking_for_the_spec_loses_no_element():
    waiting = collections.deque(range(4))

    def drain():
        while waiting:
            yield waiting.popleft()

    dataset = md.Dataset.from_generator(drain, md.int64, ()).map(lambda x: x + 0)
    _ = dataset.element_spec
    assert read(dataset) == [0, 1, 2, 3]


def test_six_hundred_datasets_can_be_concatenated():
    joined = md.Dataset.range(1)
    for start in range(1, 600):
        joined = joined.concatenate(md.Dataset.range(start, start + 1))
    assert read(joined) == list(range(600))


def test_a_caret_negates_a_class_in_a_pattern():
    put("d/_scratch"), put("d/part")
    assert read(md.Dataset.list_files("d/[^_]*", shuffle=False)) == [b"d/part"]


def test_sparse_tensor_takes_lists():
    tensor = md.io.SparseTensor(indices=[[0, 1]], values=[7], dense_shape=[1, 2])
    assert md.Dataset.from_tensors(tensor).element_spec.dtype == md.int32


def test_sparse_spec_has_the_dense_shape():
    assert list(md.Dataset.from_tensors(sparse([[0, 1]], [7], [3, 4])).element_spec.shape) == [3, 4]


def test_floats_in_an_object_array_are_not_rounded_in_silence():
    got = read(md.Dataset.from_tensor_slices(np.array([16777217.0], object)))
    assert got == [16777217.0]


def test_a_dataset_can_be_pickled():
    dataset = md.Dataset.from_tensor_slices([-1, -2, -3]).map(abs).batch(2)
    assert read(pickle.loads(pickle.dumps(dataset))) == [[1, 2], [3]]


def test_a_column_that_cannot_convert_is_named():
    columns = {"age": [30, 41], "town": np.array(["Oslo", np.nan], object)}
    with pytest.raises(ValueError, match="town"):
        md.Dataset.from_tensor_slices(columns)


def test_none_pads_a_whole_branch_by_default():
    dataset = rows([1], [2, 3]).map(lambda x: (x, {"mask": x}))
    got = read(dataset.padded_batch(2, padding_values=(-1, None)))
    assert got == [([[1, -1], [2, 3]], {"mask": [[1, 0], [2, 3]]})]


def test_none_can_be_a_component_of_slices():
    assert read(md.Dataset.from_tensor_slices(([1, 2], None))) == [(1, None), (2, None)]


def test_a_count_from_numpys_ceil_is_taken():
    assert read(md.Dataset.range(4).take(np.ceil(1.5))) == [0, 1]


TABLE = b"town,age,fare,y\nOslo,30,1.5,1\nRiga,,2,0\nBern,41,3,1\n"


def test_make_csv_dataset_infers_columns():
    batches = md.make_csv_dataset(
        put("t.csv", TABLE), 2, label_name="y", num_epochs=1, shuffle=False
    )
    first = {"town": [b"Oslo", b"Riga"], "age": [30, 0], "fare": [1.5, 2.0]}
    assert read(batches) == [
        (first, [1, 0]),
        ({"town": [b"Bern"], "age": [41], "fare": [3.0]}, [1]),
    ]
    kinds = {name: spec.dtype for name, spec in batches.element_spec[0].items()}
    assert kinds == {"town": md.string, "age": md.int32, "fare": md.float32}


def test_decode_jpeg():
    for decode in (md.io.decode_jpeg, md.image.decode_jpeg):
        assert plain(decode(red_pixels("JPEG"), channels=3)) == [[[254, 0, 0]] * 2]


def test_py_function_casts_and_decorates():
    assert plain(md.py_function(lambda x: 1.5, [1], md.float32)) == 1.5
    double = md.py_function(Tout=md.int64)(lambda x: x * 2)
    assert read(md.Dataset.range(3).map(double)) == [0, 2, 4]


def test_read_file():
    assert read(md.Dataset.list_files(put("f", b"a\0\n")).map(md.io.read_file)) == [b"a\0\n"]
    with pytest.raises(md.errors.NotFoundError):
        md.io.read_file("absent")


MATRIX = b'\x08\x03\x12\x08\x12\x02\x08\x01\x12\x02\x08\x02"\x08\x01\0\0\0\x02\0\0\0'


def test_serialize_tensor():
    assert plain(md.io.serialize_tensor(np.int32([[1, 2]]))) == MATRIX
    assert (
        plain(md.io.serialize_tensor([b"a", b""])) == b"\x08\x07\x12\x04\x12\x02\x08\x02B\x01aB\0"
    )


def test_counter():
    assert read(md.Dataset.counter(5, -2).take(3)) == [5, 3, 1]
    assert (read(md.Counter().take(2)), int(md.Counter().cardinality())) == ([0, 1], -1)


def test_convert_image_dtype():
    assert plain(md.image.convert_image_dtype(np.uint8([[[0, 255]]]), md.float32)) == [[[0.0, 1.0]]]
    assert plain(md.image.convert_image_dtype(np.float32([[[0.5, 1]]]), md.uint8)) == [[[127, 255]]]


def test_gfile_glob():
    put("d/b.rec"), put("d/a.rec"), put("d/c.txt")
    assert sorted(md.io.gfile.glob("d/*.rec")) == ["d/a.rec", "d/b.rec"]


def test_rejection_resample():
    balanced = md.Dataset.range(20).rejection_resample(
        lambda x: md.cast(x % 4 == 0, md.int32), [0.5, 0.5], [0.75, 0.25], seed=1
    )
    assert read(balanced.take(8)) == [
        (1, 0),
        (1, 0),
        (0, 1),
        (0, 2),
        (0, 3),
        (1, 4),
        (1, 4),
        (1, 8),
    ]


def test_sample_from_datasets():
    parts = [md.Dataset.range(4), md.Dataset.range(10, 14)]
    mixed = md.Dataset.sample_from_datasets(parts, [0.5, 0.5], seed=3)
    assert read(mixed) == [10, 11, 12, 0, 13, 1, 2, 3]


def test_options_and_with_options():
    options = md.Options()
    options.deterministic = False
    dataset = md.Dataset.range(2).with_options(options)
    assert (read(dataset), dataset.options().deterministic) == ([0, 1], False)


def test_encode_jpeg():
    data = plain(md.io.encode_jpeg(np.full((2, 2, 3), 128, np.uint8)))
    assert (data[:3], plain(md.io.decode_image(data))) == (b"\xff\xd8\xff", [[[128] * 3] * 2] * 2)


def test_checkpoint_resumes_an_iterator_in_mid_epoch():
    def start():
        return iter(md.Dataset.range(6).shuffle(6, seed=1).repeat(2))

    first, second = start(), start()
    assert [plain(next(first)) for _ in range(4)] == [4, 5, 1, 2]
    saved = md.train.Checkpoint(iterator=first).save("saved/position")
    md.train.Checkpoint(iterator=second).restore(saved)
    assert read(second) == [3, 0, 4, 3, 1, 5, 0, 2]


def test_ignore_errors_goes_on_with_the_next_file():
    assert read(one_bad_file_then_a_good_one().ignore_errors()) == [
        b"aaaa",
        b"aaaa",
        b"bbbb",
        b"cccc",
    ]


def test_cache_in_a_file():
    assert read(md.Dataset.range(3).cache("kept")) == [0, 1, 2]
    assert read(md.Dataset.range(0).cache("kept")) == [0, 1, 2]


def test_resize_method():
    wide = md.image.resize(np.uint8([[[1], [2]]]), [1, 4], md.image.ResizeMethod.NEAREST_NEIGHBOR)
    assert plain(wide) == [[[1], [1], [2], [2]]]


def test_assert_cardinality_gives_a_length():
    assert len(md.Dataset.range(5).filter(lambda x: x < 3).apply(md.assert_cardinality(3))) == 3


def test_decode_image_reads_bmp_gif_and_webp():
    for data in (red_pixels("BMP"), red_pixels("GIF"), red_pixels("WEBP", lossless=True)):
        assert plain(md.io.decode_image(data, 3, expand_animations=False)) == [[[255, 0, 0]] * 2]


def test_an_iterator_has_a_spec_and_a_next_method():
    assert list(iter(md.Dataset.from_tensors([1, 2])).element_spec.shape) == [2]
    assert plain(md.Dataset.range(2).as_numpy_iterator().next()) == 0


def test_sparse_to_dense_as_a_function():
    assert plain(md.sparse.to_dense(sparse([[1]], [7], [3]), -1)) == [-1, 7, -1]


def test_bucket_by_sequence_length():
    dataset = rows([1], [4] * 4, [2, 2], [3]).map(lambda x: (x, x[0]))
    buckets = dataset.bucket_by_sequence_length(lambda x, length: length, [4], [2, 2])
    assert [batch for batch, _ in read(buckets)] == [[[1, 0], [2, 2]], [[3]], [[4] * 4]]


def test_a_read_only_memory_map_is_not_loaded_whole():
    np.memmap("tokens", np.uint16, "w+", shape=(10_000, 1000)).flush()
    tokens = np.memmap("tokens", np.uint16, "r", shape=(10_000, 1000))
    tracemalloc.start()
    try:
        next(iter(md.Dataset.from_tensor_slices(tokens).batch(8)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < tokens.nbytes / 4, (
        f"{peak:,} bytes were allocated for a file of {tokens.nbytes:,}"
    )
