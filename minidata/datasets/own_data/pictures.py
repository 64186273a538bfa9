"""A folder of pictures as examples. Each folder inside it is one label."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from minidata.datasets.own_data.examples import Examples, split
from minidata.errors import InvalidArgumentError, UsageError
from minidata.io.images import decode_image
from minidata.wording import counted

MAX_FILES, MAX_FILE_BYTES = 5_000, 50_000_000
MAX_NOTES = 10
SIDE, THUMBNAIL_SIDE = 16, 64
SYSTEM_FILES = "thumbs.db", "desktop.ini", "__macosx"


def read_pictures(folder: Path) -> Examples:
    """Read `folder/LABEL/*`. A file that is no whole picture is left out, with a note."""
    entries = _listed(folder)
    paths = [path for entry in entries if entry.is_dir() for path in _listed(entry)]
    name = spelt(folder.resolve().name)
    if len({path.parent for path in paths}) < 2:
        raise UsageError(
            f"{name} needs a folder for each label, and two or more, as in {name}/cats/1.jpg."
        )
    if len(paths) > MAX_FILES:
        raise UsageError(f"{name} has {len(paths):,} files, and the limit is {MAX_FILES:,}.")
    notes = [
        f"Left out {spelt(e.name)}: it is in no label's folder." for e in entries if e.is_file()
    ]
    inputs, labels, captions, thumbnails = [], [], [], []
    for path in paths:
        caption = spelt(path.relative_to(folder).as_posix())
        try:
            picture = _thumbnail(path)
        except (InvalidArgumentError, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition(": it begins")[0]
            notes.append(f"Left out {caption}: {cause[:1].lower()}{cause[1:].rstrip('.')}.")
            continue
        picture.save(png := io.BytesIO(), "PNG", compress_level=1)
        inputs.append(np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BOX)).ravel())
        labels.append(spelt(path.parent.name))
        captions.append(caption)
        thumbnails.append(png.getvalue())
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"Left out {counted(len(notes) - MAX_NOTES, 'more file')}."]
    try:
        is_test = split(labels, name)
    except UsageError as error:
        raise UsageError("\n".join([str(error), *notes])) from None
    pixels = np.array(inputs, np.float32) / 255
    pixels -= pixels[~is_test].mean(axis=0)
    description = f"each picture's colours, at {SIDE} by {SIDE} pixels"
    target = "folder that a picture belongs in"
    return Examples(pixels, labels, is_test, captions, thumbnails, description, notes, target)


def _listed(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir())
    return [p for p in paths if not p.name.startswith(".") and p.name.lower() not in SYSTEM_FILES]


def spelt(name: str) -> str:
    """Make a file's name fit to print, even if its bytes are in no known encoding."""
    return name.encode(errors="replace").decode()


def _thumbnail(path: Path) -> Image.Image:
    """Return a small square of a picture: upright, in colour, and on white if it is transparent."""
    if not path.is_file():
        raise InvalidArgumentError("it is no file. Pictures stand directly in their label's folder")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InvalidArgumentError(f"it is over the limit of {MAX_FILE_BYTES:,} bytes")
    pixels = decode_image(path.read_bytes(), expand_animations=False)
    picture = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels)
    picture = picture.resize((THUMBNAIL_SIDE,) * 2, Image.Resampling.BOX).convert("RGBA")
    with Image.open(path) as stored:  # A camera stores which way is up, and turns no pixel.
        picture.info["exif"] = stored.info.get("exif", b"")
    ImageOps.exif_transpose(picture, in_place=True)
    return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
