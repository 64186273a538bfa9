import numpy as np
import pytest
from PIL import Image

import minidata as md
from minidata import datasets
from minidata.recipes.images import example_to_image, folders_to_records, image_dataset, parse_cifar


def test_the_digits_go_from_folders_to_over_95_percent(tmp_path):
    datasets.write_digit_folders(tmp_path)
    assert folders_to_records(tmp_path / "train", 3) == list("0123456789")
    folders_to_records(tmp_path / "test", 1)
    train = image_dataset(str(tmp_path / "train-*.tfrecord"), training=True, seed=0)
    test = image_dataset(str(tmp_path / "test-*.tfrecord"), training=False, seed=0)
    images, labels = next(iter(test.batch(1000)))
    held_out, due = datasets.held_out_digits()
    np.testing.assert_allclose(images[..., 0], held_out[np.argsort(due, stable=True)], atol=0.002)
    in_memory = md.Dataset.from_tensor_slices(next(iter(train.batch(2000)))).shuffle(2000, seed=0)
    assert datasets.train_network(in_memory.batch(32).repeat(10)).accuracy(images, labels) > 0.95


def test_folders_keep_shapes_and_pass_over_other_files(tmp_path):
    for name, mode in ("dog/a.JPG", "RGB"), ("cat/b.png", "L"):
        (tmp_path / "pets" / name).parent.mkdir(parents=True)
        Image.new(mode, (3, 2)).save(tmp_path / "pets" / name)
    for name in "cat/notes.txt", "cat/._b.png":
        (tmp_path / "pets" / name).touch()
    assert folders_to_records(tmp_path / "pets", 1) == ["cat", "dog"]
    pairs = md.TFRecordDataset(tmp_path / "pets-0.tfrecord").map(example_to_image)
    assert [(image.shape, label) for image, label in pairs] == [((2, 3, 1), 0), ((2, 3, 3), 1)]
    with pytest.raises(md.errors.NotFoundError):
        folders_to_records(tmp_path / "pets" / "cat", 1)


def test_the_cifar_digits_are_the_digits(tmp_path):
    datasets.write_cifar_digits(tmp_path / "d.bin", 3)
    records = md.FixedLengthRecordDataset(tmp_path / "d.bin", 3073)
    pairs = [parse_cifar(record, 32, 32) for record in records]
    assert [label for _, label in pairs] == [0, 1, 2]
    np.testing.assert_allclose(
        pairs[0][0][::4, ::4, 0], datasets.load_digits()[0][0] * 255, atol=0.5
    )
