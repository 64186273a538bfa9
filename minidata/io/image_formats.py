"""TensorFlow's functions for single image formats. Each decoder here reads all the formats."""

import io
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from minidata.elements.conversion import to_tensor
from minidata.errors import InvalidArgumentError
from minidata.io.images import decode_image
from minidata.io.raw import one_string


def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> NDArray[Any]:
    """Return (height, width, channels). The arguments after `ratio` change nothing.

    >>> decode_jpeg(encode_jpeg(np.full((1, 2, 1), 9, np.uint8)), channels=3).tolist()
    [[[9, 9, 9], [9, 9, 9]]]
    """
    if ratio != 1:
        raise InvalidArgumentError("ratio is left out of minidata. Use md.image.resize afterwards.")
    return decode_image(contents, channels, expand_animations=False)


def decode_and_crop_jpeg(
    contents: Any, crop_window: Any, channels: int = 0, **options: Any
) -> NDArray[Any]:
    """Decode the part of an image at `crop_window`: (top, left, height, width)."""
    top, left, height, width = map(int, crop_window)
    part = decode_jpeg(contents, channels, **options)[top : top + height, left : left + width]
    if min(top, left) < 0 or not part.size or part.shape[:2] != (height, width):
        raise InvalidArgumentError(f"The crop_window {crop_window} does not fit in the image.")
    return part.copy()


def decode_png(
    contents: Any, channels: int = 0, dtype: DTypeLike = np.uint8, name: str | None = None
) -> NDArray[Any]:
    """Return (height, width, channels), as uint8 or uint16."""
    return decode_image(contents, channels, dtype, expand_animations=False)


def decode_bmp(contents: Any, channels: int = 0, name: str | None = None) -> NDArray[Any]:
    """Return (height, width, channels)."""
    return decode_image(contents, channels, expand_animations=False)


def decode_gif(contents: Any, name: str | None = None) -> NDArray[Any]:
    """Return (frames, height, width, 3)."""
    return decode_webp(contents, 3)


def decode_webp(
    contents: Any, channels: int = 0, dtype: DTypeLike = np.uint8, name: str | None = None
) -> NDArray[Any]:
    """Return (frames, height, width, channels), even for a still image."""
    frames = decode_image(contents, channels, dtype)
    return frames if frames.ndim == 4 else frames[None]


def is_jpeg(contents: Any, name: str | None = None) -> np.bool_:
    """Tell whether a file's bytes begin as a JPEG's do."""
    return np.bool_(one_string(contents, "is_jpeg").startswith(b"\xff\xd8\xff"))


def extract_jpeg_shape(
    contents: Any, output_type: DTypeLike = np.int32, name: str | None = None
) -> NDArray[Any]:
    """Return (height, width, channels) from a JPEG's header."""
    from PIL import JpegImagePlugin

    data = one_string(contents, "extract_jpeg_shape")
    try:
        with JpegImagePlugin.JpegImageFile(io.BytesIO(data)) as image:
            return np.array([image.height, image.width, len(image.getbands())], output_type)
    except (OSError, SyntaxError):
        raise InvalidArgumentError(f"This is no JPEG: it begins with {data[:24]!r}.") from None


def encode_jpeg(
    image: ArrayLike,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    name: str | None = None,
) -> bytes:
    """Return the JPEG file of a uint8 image with 1 or 3 channels."""
    if format not in ("", "grayscale", "rgb") or not 0 <= quality <= 100:
        raise InvalidArgumentError(
            f'format must be "", "grayscale" or "rgb", and quality 0 to 100; '
            f"got {format!r} and {quality}."
        )
    channels = {"": (1, 3), "grayscale": (1,), "rgb": (3,)}[format]
    pixels = np.asarray(to_tensor(image))
    halved = 2 if chroma_downsampling and pixels.shape[-1:] == (3,) else 0
    options = {"progressive": progressive, "optimize": optimize_size, "subsampling": halved}
    return _encoded(pixels, channels, "JPEG", quality=int(quality), **options)


def encode_png(image: ArrayLike, compression: int = -1, name: str | None = None) -> Any:
    """Return the PNG file of a uint8 image or a grey uint16 one; for a batch, an array."""
    pixels = np.asarray(to_tensor(image))
    if pixels.ndim > 3:
        return np.array([encode_png(each, compression) for each in pixels], object)
    return _encoded(pixels, (1, 2, 3, 4), "PNG", compress_level=compression)


def _encoded(pixels: NDArray[Any], channels: tuple[int, ...], kind: str, **options: Any) -> bytes:
    from PIL import Image

    if pixels.ndim != 3 or not pixels.size or pixels.shape[2] not in channels:
        raise InvalidArgumentError(
            f"A {kind} is made from (height, width, channels) with "
            f"{' or '.join(map(str, channels))} channels, not shape {pixels.shape}."
        )
    is_grey = pixels.shape[2] == 1
    if pixels.dtype != np.uint8 and not (pixels.dtype == np.uint16 and kind == "PNG" and is_grey):
        raise InvalidArgumentError(
            f"This {kind} is made from uint8, not {pixels.dtype}. Use md.image.convert_image_dtype."
        )
    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if is_grey else pixels).save(file, kind, **options)
    return file.getvalue()
