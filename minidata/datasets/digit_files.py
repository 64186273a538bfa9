"""The digits, written out in the two forms in which image sets are commonly published."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.datasets.digits import held_out_digits, load_digits, training_digits

_INKS = np.array([(255, 180, 90), (110, 190, 255), (100, 230, 160), (255, 120, 200)])
_ZOOMS = ((1, 1), (2, 2), (3, 2), (3, 3))


def write_cifar_digits(path: Path, count: int = 100) -> None:
    """Write digits as CIFAR-10 stores its photographs: 3,073 bytes each, 32×32 and in colour."""
    images, labels = load_digits()
    with open(path, "wb") as file:
        for index, (image, label) in enumerate(zip(images[:count], labels, strict=False)):
            planes = _zoomed(image, 4, 4) * _INKS[index % len(_INKS), :, None, None]
            file.write(bytes([label]) + planes.round().astype(np.uint8).tobytes())


def write_digit_folders(folder: Path) -> None:
    """Write each digit as a grey PNG, in one of four sizes, in `train/LABEL/` or `test/LABEL/`."""
    from PIL import Image

    for part, (images, labels) in {"train": training_digits(), "test": held_out_digits()}.items():
        for label in set(labels):
            (folder / part / str(label)).mkdir(parents=True, exist_ok=True)
        for index, (image, label) in enumerate(zip(images, labels, strict=True)):
            pixels = (255 * _zoomed(image, *_ZOOMS[index % len(_ZOOMS)])).round().astype(np.uint8)
            Image.fromarray(pixels).save(folder / part / str(label) / f"{index:04d}.png")


def _zoomed(image: NDArray[Any], down: int, across: int) -> NDArray[Any]:
    return image.repeat(down, axis=0).repeat(across, axis=1)
