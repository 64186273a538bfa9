import io
import json
import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image

import minidata as md
from minidata.errors import InvalidArgumentError
from tests import needs

PIXELS = np.random.default_rng(0).integers(0, 256, (9, 7, 3), dtype=np.uint8)
IN_TENSORFLOW = """
import json, sys
import numpy as np, tensorflow as tf
cases = json.load(sys.stdin)
resized = [tf.image.resize(np.uint8(x), *args).numpy().tolist() for x, *args in cases["resize"]]
files = [(bytes.fromhex(x), n) for x, n in cases["jpeg"]]
jpegs = [
    [tf.io.decode_jpeg(x, n, dct_method=dct).numpy().tolist() for x, n in files]
    for dct in ("INTEGER_ACCURATE", "")
]
print(json.dumps([resized, *jpegs]))
"""


def encoded(kind, pixels=PIXELS, **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def test_a_png_comes_back_exactly_and_can_be_changed():
    image = md.io.decode_image(encoded("PNG"))
    np.testing.assert_array_equal(image, PIXELS, strict=True)
    assert image.flags.writeable


@pytest.mark.parametrize(("channels", "due"), [(None, [200, 100, 50]), (1, [124])])
def test_a_jpeg_comes_back_nearly(channels, due):
    flat = np.full((8, 16, 3), [200, 100, 50], np.uint8)
    image = md.io.decode_image(encoded("JPEG", flat, quality=95), channels)
    assert image.shape == (8, 16, len(due)) and np.abs(image.astype(int) - due).max() <= 1


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_cut_image_is_refused_or_whole(kind):
    data = encoded(kind)
    whole, refused = md.io.decode_image(data), 0
    for cut in range(len(data)):
        try:
            np.testing.assert_array_equal(md.io.decode_image(data[:cut]), whole)
        except InvalidArgumentError:
            refused += 1
    assert refused >= len(data) - 4  # What may be missing is the mark at the very end.


def test_a_flipped_bit_never_changes_a_png():
    data = encoded("PNG")
    for position in range(len(data)):
        damaged = data[:position] + bytes([data[position] ^ 4]) + data[position + 1 :]
        try:
            np.testing.assert_array_equal(md.io.decode_image(damaged), PIXELS)
        except InvalidArgumentError:
            continue


@pytest.mark.parametrize("side", [9_000, 100_000])
def test_a_huge_image_is_refused_before_it_is_decoded(side):
    data = encoded("PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    with pytest.raises(InvalidArgumentError, match="limit of 80,000,000 pixels"):
        md.io.decode_image(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])


@pytest.mark.parametrize(
    ("contents", "message"),
    [(b"cat.png", "read the file first"), ("cat.png", "not str"), (encoded("TIFF"), "PNG, JPEG")],
)
def test_what_is_no_image_is_named(contents, message):
    with pytest.raises(InvalidArgumentError, match=message):
        md.io.decode_image(contents)


def test_matched_names_are_sorted_and_fixed(tmp_path):
    for name in "b.x", "a.x", "c.y", "d.z":
        (tmp_path / name).touch()
    names = md.io.match_filenames_once([tmp_path / "*.y", str(tmp_path / "*.x")])
    assert names.tolist() == [bytes(tmp_path / name) for name in ("a.x", "b.x", "c.y")]


@pytest.mark.slow
@pytest.mark.tensorflow
def test_random_resizes_and_jpegs_give_tensorflows_values():
    rng = np.random.default_rng(1)
    resizes = [
        [
            rng.integers(0, 256, (*rng.integers(8, 30, 2), 2)).tolist(),
            rng.integers(4, 50, 2).tolist(),
            ["bilinear", "nearest"][case % 2],
            case % 3 == 0,
        ]
        for case in range(300)
    ]
    jpegs = [(encoded("JPEG", x).hex(), n) for x in (PIXELS, PIXELS[..., 0]) for n in (0, 1, 3)]
    done = subprocess.run(
        [needs.tensorflow(), "-c", IN_TENSORFLOW],
        input=json.dumps({"resize": resizes, "jpeg": jpegs}).encode(),
        capture_output=True,
        check=True,
    )
    resized, accurate, fast = json.loads(done.stdout)
    for (image, *arguments), due in zip(resizes, resized, strict=True):
        assert md.image.resize(np.uint8(image), *arguments).tolist() == due
    for (data, channels), exact, rough in zip(jpegs, accurate, fast, strict=True):
        image = md.io.decode_image(bytes.fromhex(data), channels)
        assert image.tolist() == exact
        assert np.abs(image - np.array(rough)).max() <= 4
