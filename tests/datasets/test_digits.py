import subprocess
import sys

import numpy as np

from minidata.datasets import held_out_digits, load_digits, training_digits


def rows(images, labels):
    return [(int(label), image.tobytes()) for image, label in zip(images, labels, strict=True)]


def test_the_digits_are_those_of_the_uci_set():
    images, labels = load_digits(raw=True)
    assert (images.dtype, labels.dtype) == (np.uint8, np.int64)
    assert np.bincount(labels).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]
    assert images[0, 0].tolist() == [0, 0, 5, 13, 9, 1, 0, 0]
    assert images.sum() == 561718


def test_pixels_are_scaled_by_sixteen():
    assert load_digits()[0].dtype == np.float32
    assert np.array_equal(load_digits()[0] * 16, load_digits(raw=True)[0])


def test_every_fifth_row_is_held_out_and_the_rest_train():
    everything = rows(*load_digits())
    assert rows(*held_out_digits()) == everything[::5]
    del everything[::5]
    assert rows(*training_digits()) == everything
    assert rows(*training_digits(by_label=True)) == sorted(everything, key=lambda row: row[0])


def test_changing_the_arrays_does_not_change_the_next_load():
    load_digits(raw=True)[0][:] = 0
    assert load_digits(raw=True)[0].any()


def test_importing_the_data_loads_nothing_heavy():
    code = "import sys, minidata.datasets; print({'matplotlib', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
