"""Cropping, padding, flipping and turning. Each result is a new array."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minidata.image.resizing import as_images, resize


def flip_left_right(image: ArrayLike) -> NDArray[Any]:
    """Reverse the columns."""
    return np.flip(as_images(image), -2).copy()


def flip_up_down(image: ArrayLike) -> NDArray[Any]:
    """Reverse the rows."""
    return np.flip(as_images(image), -3).copy()


def rot90(image: ArrayLike, k: int = 1, name: str | None = None) -> NDArray[Any]:
    """Make `k` quarter turns, counterclockwise."""
    return np.rot90(as_images(image), k, (-3, -2)).copy()


def transpose(image: ArrayLike, name: str | None = None) -> NDArray[Any]:
    """Swap the rows and the columns."""
    return as_images(image).swapaxes(-3, -2).copy()


def crop_to_bounding_box(
    image: ArrayLike, offset_height: int, offset_width: int, target_height: int, target_width: int
) -> NDArray[Any]:
    """Cut out the box that has this top left corner and this size."""
    pixels = as_images(image)
    box = _box((offset_height, offset_width), (target_height, target_width), pixels.shape[-3:-1])
    return np.array(pixels[box])


def pad_to_bounding_box(
    image: ArrayLike, offset_height: int, offset_width: int, target_height: int, target_width: int
) -> NDArray[Any]:
    """Put an image at this offset in a frame of zeros of this size."""
    pixels, size = as_images(image), (target_height, target_width)
    box = _box((offset_height, offset_width), pixels.shape[-3:-1], size)
    frame = np.zeros((*pixels.shape[:-3], *size, pixels.shape[-1]), pixels.dtype)
    frame[box] = pixels
    return frame


def central_crop(image: ArrayLike, central_fraction: float) -> NDArray[Any]:
    """Keep this share of the height and of the width, in the middle."""
    if not 0 < central_fraction <= 1:
        raise ValueError(f"central_fraction must be above 0 and at most 1, not {central_fraction}.")
    height, width = (pixels := as_images(image)).shape[-3:-1]
    top, left = (int((size - size * central_fraction) / 2) for size in (height, width))
    return crop_to_bounding_box(pixels, top, left, height - 2 * top, width - 2 * left)


def resize_with_crop_or_pad(
    image: ArrayLike, target_height: int, target_width: int
) -> NDArray[Any]:
    """Reach a size without scaling: crop the middle, or pad evenly with zeros.

    >>> resize_with_crop_or_pad([[[1], [2], [3]]], 3, 1).ravel().tolist()
    [0, 2, 0]
    """
    old = np.array((pixels := as_images(image)).shape[-3:-1])
    new = np.array([target_height, target_width])
    kept = np.minimum(old, new)
    cropped = crop_to_bounding_box(pixels, *(old - kept) // 2, *kept)
    return pad_to_bounding_box(cropped, *(new - kept) // 2, *new)


def resize_with_pad(
    image: ArrayLike,
    target_height: int,
    target_width: int,
    method: str = "bilinear",
    antialias: bool = False,
) -> NDArray[Any]:
    """Scale an image to fit a size without distorting it, and pad the rest with zeros."""
    old = np.array((pixels := as_images(image)).shape[-3:-1], np.float32)
    new = np.array([target_height, target_width], np.float32)
    fitted = old / (old / new).max()
    top, left = ((new - fitted) / 2).astype(int)
    scaled = resize(pixels, fitted.astype(int), method, antialias=antialias)
    return pad_to_bounding_box(scaled, top, left, target_height, target_width)


def _box(corner: tuple[int, ...], size: tuple[int, ...], room: tuple[int, ...]) -> Any:
    spans = [slice(start, start + length) for start, length in zip(corner, size, strict=True)]
    if not all(0 <= span.start < span.stop <= end for span, end in zip(spans, room, strict=True)):
        raise ValueError(
            "A box of {} by {} pixels at row {}, column {} does not fit in {} by {}.".format(
                *size, *corner, *room
            )
        )
    return ..., *spans, slice(None)
