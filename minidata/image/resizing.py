"""Scaling an image to another size."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minidata.elements.conversion import to_tensor
from minidata.errors import InvalidArgumentError


class ResizeMethod:
    """The names of the methods that `resize` takes."""

    AREA = "area"
    BICUBIC = "bicubic"
    BILINEAR = "bilinear"
    GAUSSIAN = "gaussian"
    LANCZOS3 = "lanczos3"
    LANCZOS5 = "lanczos5"
    MITCHELLCUBIC = "mitchellcubic"
    NEAREST_NEIGHBOR = "nearest"


def _cubic(near: list[float], far: list[float], x: Any) -> Any:
    return np.where(x < 1, np.polyval(near, x), np.polyval(far, x) * (x < 2))


# How much an old pixel counts, by its distance from the centre of a new one.
_KERNELS: dict[str, Callable[[Any], Any]] = {
    "bicubic": partial(_cubic, [1.5, -2.5, 0, 1], [-0.5, 2.5, -4, 2]),
    "bilinear": lambda x: np.maximum(1 - x, 0),
    "gaussian": lambda x: np.exp(-2 * x**2) * (x < 1.5),
    "lanczos3": lambda x: np.sinc(x) * np.sinc(x / 3) * (x < 3),
    "lanczos5": lambda x: np.sinc(x) * np.sinc(x / 5) * (x < 5),
    "mitchellcubic": partial(_cubic, [7 / 6, -2, 0, 8 / 9], [-7 / 18, 2, -10 / 3, 16 / 9]),
}


def as_images(images: ArrayLike) -> NDArray[Any]:
    """Return an image, or a batch of them, as an array."""
    pixels = np.asarray(to_tensor(images))
    if pixels.ndim not in (3, 4):
        raise ValueError(
            f"images must have 3 or 4 axes, not shape {pixels.shape}. "
            "A grey image needs a channel axis: image[..., None]."
        )
    return pixels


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
    `ResizeMethod` names the smoother ones. With `antialias`, shrinking blends every old pixel in.

    >>> resize([[[0], [8]]], (1, 4))[0, :, 0]
    array([0., 2., 6., 8.], dtype=float32)
    >>> resize([[[0], [8]]], (1, 4), "nearest")[0, :, 0].tolist()
    [0, 0, 8, 8]
    """
    pixels, wanted = as_images(images), np.asarray(size)
    if wanted.shape != (2,) or wanted.dtype.kind not in "iu":
        raise ValueError(f"size must be two integers, (height, width), not {size!r}.")
    if method not in (methods := ["area", "nearest", *_KERNELS]):
        raise ValueError(f"method must be one of {methods}, not {method!r}.")
    if preserve_aspect_ratio and pixels.size:
        old = np.array(pixels.shape[-3:-1], np.float32)
        wanted = np.rint(old * (wanted.astype(np.float32) / old).min()).astype(int)
    if min(*wanted, *pixels.shape[-3:]) < 1:
        raise InvalidArgumentError(f"Cannot resize shape {pixels.shape} to {wanted.tolist()}.")
    along: Callable[..., NDArray[Any]] = partial(_resize_smoothly, method, antialias)
    if method == "nearest":
        along = _resize_nearest
    elif method == "bilinear" and not antialias:
        along = _resize_bilinear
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


def _resize_smoothly(
    method: str, antialias: bool, pixels: NDArray[Any], new: int, axis: int
) -> NDArray[Any]:
    old = pixels.shape[axis]
    distances = abs(np.arange(old, dtype=np.float32) + 0.5 - _centres(old, new)[:, None])
    if method == "area":  # How far each new pixel overlaps each old one.
        weights = ((1 + old / new) / 2 - distances).clip(0, min(1, old / new))
    else:
        weights = _KERNELS[method](distances / (max(old / new, 1) if antialias else 1))
    weights = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return np.moveaxis(np.tensordot(pixels.astype(np.float32), weights, (axis, 1)), -1, axis)
