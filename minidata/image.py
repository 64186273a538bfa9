"""Operations on images: TensorFlow's `tf.image`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minidata.elements.conversion import to_tensor
from minidata.errors import InvalidArgumentError

__all__ = ["resize"]


def resize(
    images: ArrayLike,
    size: ArrayLike,
    method: str = "bilinear",
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
    name: str | None = None,
) -> NDArray[Any]:
    """Resize an image (height, width, channels), or a batch of them, to `size`: (height, width).

    "bilinear" blends the four nearest pixels, and gives float32 on the input's scale. "nearest"
    copies one, and keeps the dtype. With `preserve_aspect_ratio` the result fits inside `size`.

    >>> resize([[[0], [8]]], (1, 4))[0, :, 0]
    array([0., 2., 6., 8.], dtype=float32)
    >>> resize([[[0], [8]]], (1, 4), "nearest")[0, :, 0].tolist()
    [0, 0, 8, 8]
    """
    pixels, wanted = np.asarray(to_tensor(images)), np.asarray(size)
    if pixels.ndim not in (3, 4):
        raise ValueError(
            f"images must have 3 or 4 axes, not shape {pixels.shape}. "
            "A grey image needs a channel axis: image[..., None]."
        )
    if wanted.shape != (2,) or wanted.dtype.kind not in "iu":
        raise ValueError(f"size must be two integers, (height, width), not {size!r}.")
    if method not in ("bilinear", "nearest"):
        raise ValueError(f'method must be "bilinear" or "nearest", not {method!r}.')
    if antialias and method == "bilinear":
        raise ValueError("antialias=True is not supported.")
    if preserve_aspect_ratio and pixels.size:
        old = np.array(pixels.shape[-3:-1], np.float32)
        wanted = np.rint(old * (wanted.astype(np.float32) / old).min()).astype(int)
    if min(*wanted, *pixels.shape[-3:]) < 1:
        raise InvalidArgumentError(f"Cannot resize shape {pixels.shape} to {wanted.tolist()}.")
    along = _resize_bilinear if method == "bilinear" else _resize_nearest
    return along(along(pixels, int(wanted[1]), axis=-2), int(wanted[0]), axis=-3)


def _centres(old: int, new: int) -> NDArray[Any]:
    """Return where each new pixel's centre lies, measured in old pixels from the edge."""
    return (np.arange(new, dtype=np.float32) + 0.5) * (np.float32(old) / np.float32(new))


def _resize_nearest(pixels: NDArray[Any], new: int, axis: int) -> NDArray[Any]:
    return pixels.take(_centres(pixels.shape[axis], new).astype(int), axis, mode="clip")


def _resize_bilinear(pixels: NDArray[Any], new: int, axis: int) -> NDArray[Any]:
    places = _centres(pixels.shape[axis], new) - 0.5
    before, after = (
        pixels.take(rounded(places).astype(int), axis, mode="clip").astype(np.float32)
        for rounded in (np.floor, np.ceil)
    )
    share = (places - np.floor(places)).reshape((new,) + (1,) * (-1 - axis))
    return np.asarray(before + (after - before) * share)
