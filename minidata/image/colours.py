"""Changing the values of an image's pixels."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from minidata.elements.conversion import to_tensor
from minidata.elements.tensors import as_dtype, float32
from minidata.image.resizing import as_images

_GREY_WEIGHTS = np.array([0.2989, 0.587, 0.114], np.float32)


def convert_image_dtype(
    image: ArrayLike, dtype: Any, saturate: bool = False, name: str | None = None
) -> NDArray[Any]:
    """Change the type and the scale: floats run up to 1, and integers up to their type's largest.

    With `saturate`, a value that is out of range becomes the nearest that is in it.

    >>> convert_image_dtype(np.uint8([0, 255]), "float32"), convert_image_dtype([0.5], "uint8")
    (array([0., 1.], dtype=float32), array([127], dtype=uint8))
    """
    pixels, new = np.asarray(to_tensor(image)), as_dtype(dtype)
    old = pixels.dtype
    if old.kind not in "iuf" or new.kind not in "iuf":
        raise TypeError(f"An image holds integers or floats, so {old} cannot become {new}.")
    if new.kind == "f":
        scale = 1 if old.kind == "f" else 1 / np.iinfo(old).max
        return np.asarray(pixels.astype(new) * new.type(scale))
    limits, factor = np.iinfo(new), 1
    if old.kind == "f":
        pixels = pixels * old.type(limits.max + 0.5)
    elif (largest := np.iinfo(old).max) > limits.max:
        pixels = pixels // old.type((largest + 1) // (limits.max + 1))
    else:
        factor = (limits.max + 1) // (largest + 1)
    if saturate:
        pixels = pixels.astype(np.float64).clip(limits.min, np.nextafter(limits.max + 1.0, 0))
    return np.asarray(pixels.astype(new) * new.type(factor))


def rgb_to_grayscale(images: ArrayLike, name: str | None = None) -> NDArray[Any]:
    """Mix three channels into one."""
    pixels = _with_channels(images, 3)
    grey = convert_image_dtype(pixels, float32) @ _GREY_WEIGHTS
    return convert_image_dtype(grey[..., None], pixels.dtype)


def grayscale_to_rgb(images: ArrayLike, name: str | None = None) -> NDArray[Any]:
    """Repeat one channel three times."""
    return _with_channels(images, 1).repeat(3, axis=-1)


def adjust_brightness(image: ArrayLike, delta: float) -> NDArray[Any]:
    """Add `delta`, on the scale of 0 to 1, to every value."""
    pixels = np.asarray(to_tensor(image))
    brighter = convert_image_dtype(pixels, float32) + np.float32(delta)
    return convert_image_dtype(brighter, pixels.dtype, saturate=True)


def adjust_contrast(images: ArrayLike, contrast_factor: float) -> NDArray[Any]:
    """Multiply each value's distance from its channel's mean."""
    pixels = as_images(images)
    values = convert_image_dtype(pixels, float32)
    mean = values.mean((-3, -2), np.float64, keepdims=True).astype(float32)
    adjusted = (values - mean) * np.float32(contrast_factor) + mean
    return convert_image_dtype(adjusted, pixels.dtype, saturate=True)


def per_image_standardization(image: ArrayLike) -> NDArray[Any]:
    """Give each image mean 0 and, unless it is nearly uniform, standard deviation 1."""
    values, axes = as_images(image).astype(np.float64), (-3, -2, -1)
    spread = np.maximum(values.std(axes, keepdims=True), np.prod(values.shape[-3:]) ** -0.5)
    return np.asarray((values - values.mean(axes, keepdims=True)) / spread, float32)


def _with_channels(images: ArrayLike, count: int) -> NDArray[Any]:
    pixels = np.asarray(to_tensor(images))
    if pixels.shape[-1:] != (count,):
        raise ValueError(f"The last axis must have size {count}, but the shape is {pixels.shape}.")
    return pixels
