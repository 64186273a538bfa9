"""Image files as arrays. Pillow does the decoding, and is loaded at the first call."""

import io
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from minidata.elements.tensors import unwrapped
from minidata.errors import InvalidArgumentError

MAX_PIXELS = 80_000_000
_FORMATS = ["PNG", "JPEG", "BMP", "GIF", "WEBP"]
_GREY_WEIGHTS = np.array([9797, 19234, 3737], np.uint32)  # libpng's red, green and blue, of 2¹⁵.


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: DTypeLike = np.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> NDArray[Any]:
    """Return the pixels of a PNG, JPEG, BMP, GIF or WebP file: (height, width, channels).

    `channels` is 1 for grey, 3 for RGB, 4 for RGBA, and 0 or `None` for what the file has.
    Values run up to 255 as uint8, 65,535 as uint16 and 1 as float32. A GIF or a WebP has a first
    axis of frames too, unless `expand_animations` is off.

    >>> from PIL import Image
    >>> Image.new("RGB", (3, 2), "red").save(file := io.BytesIO(), "PNG")
    >>> image = decode_image(file.getvalue())
    >>> image.shape, image[0, 0]
    ((2, 3, 3), array([255,   0,   0], dtype=uint8))
    """
    contents = unwrapped(contents)
    if not isinstance(contents, bytes):
        raise InvalidArgumentError(
            f"decode_image takes the bytes of one file, not {type(contents).__name__}."
        )
    if channels not in (None, 0, 1, 3, 4):
        raise InvalidArgumentError(f"channels must be 0, 1, 3 or 4, not {channels!r}.")
    if np.dtype(dtype) not in (np.uint8, np.uint16, np.float32):
        raise InvalidArgumentError(f"dtype must be uint8, uint16 or float32, not {dtype!r}.")
    pixels = _decode(contents, channels, expand_animations)
    return _rescale(_with_channels(pixels, channels) if channels else pixels, np.dtype(dtype))


def _decode(contents: bytes, channels: int | None, expand_animations: bool) -> NDArray[Any]:
    from PIL import Image, ImageSequence, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(contents), formats=_FORMATS) as image:
            has_frames = expand_animations and image.format in ("GIF", "WEBP")
            count = getattr(image, "n_frames", 1) if has_frames else 1
            if count * image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.verify()  # A PNG's checksums. Afterwards the file must be opened again.
        with Image.open(io.BytesIO(contents)) as image:
            frames = (
                np.atleast_3d(np.array(_in_plain_mode(frame, channels)))
                for frame in ImageSequence.Iterator(image)
            )
            return np.stack(list(frames)) if has_frames else next(frames)
    except Image.DecompressionBombError:
        raise InvalidArgumentError(
            f"The image has more than the limit of {MAX_PIXELS:,} pixels."
        ) from None
    except UnidentifiedImageError:
        raise InvalidArgumentError(
            f"This is not a whole PNG, JPEG, BMP, GIF or WebP file: it begins with "
            f"{contents[:24]!r}. "
            "If that is a file's name, read the file first. For bare pixels, use decode_raw."
        ) from None
    except (OSError, SyntaxError, ValueError, IndexError, EOFError) as error:
        raise InvalidArgumentError(f"The image is damaged or cut short ({error}).") from None


def _in_plain_mode(image: Any, channels: int | None) -> Any:
    """Expand palettes, single bits and CMYK, so that each channel is a plain number."""
    if image.format == "GIF":
        return image.convert("RGB")
    if image.format in ("JPEG", "MPO"):
        if channels == 4:
            raise InvalidArgumentError("A JPEG has no alpha channel: pass channels=3.")
        if channels == 1:
            image.draft("L", None)  # A JPEG stores its grey, so nothing need be mixed.
    has_alpha = "transparency" in image.info
    if image.mode == "P" or (has_alpha and channels == 4 and image.mode in ("L", "RGB")):
        return image.convert("RGBA" if has_alpha else "RGB")
    return image.convert({"1": "L", "CMYK": "RGB"}.get(image.mode, image.mode))


def _with_channels(pixels: NDArray[Any], channels: int) -> NDArray[Any]:
    colour, alpha = np.split(pixels, [3 if pixels.shape[-1] >= 3 else 1], axis=-1)
    if channels == 1:
        if colour.shape[-1] == 3:
            return np.asarray(colour @ _GREY_WEIGHTS >> 15, pixels.dtype)[..., None]
        return colour
    colour = colour.repeat(3 // colour.shape[-1], axis=-1)
    if channels == 3:
        return colour
    opaque = np.full_like(pixels[..., :1], np.iinfo(pixels.dtype).max)
    return np.concatenate([colour, alpha if alpha.size else opaque], axis=-1)


def _rescale(pixels: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if dtype == pixels.dtype:
        return pixels
    deep = pixels.astype(np.uint16) * np.uint16(257 if pixels.dtype == np.uint8 else 1)
    if dtype == np.float32:
        return deep.astype(np.float32) * np.float32(1 / 65535)
    return deep if dtype == np.uint16 else (deep >> 8).astype(np.uint8)
