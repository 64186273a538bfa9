"""The output folder, in which shards get their names only when all of them are whole."""

import glob as local_glob
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from minidata.errors import UsageError
from minidata.io.paths import explained, file_system, glob, is_url


def inside(folder: str, name: str) -> str:
    """Return the path or URL of a file in a folder.

    >>> inside("s3://bucket/clicks/", "a.tfrecord")
    's3://bucket/clicks/a.tfrecord'
    """
    return f"{folder.removesuffix('/')}/{name}" if is_url(folder) else os.path.join(folder, name)


def shard_pattern(folder: str) -> str:
    """Return the pattern that matches a folder's shards, even if its name has a `[` in it."""
    return inside(folder if is_url(folder) else local_glob.escape(folder), "*.tfrecord")


def check_is_free(folder: str) -> None:
    """Refuse a folder that has shards already: they would be replaced, or read with the new."""
    if not is_url(folder) and os.path.exists(folder) and not os.path.isdir(folder):
        raise UsageError(f"{folder} is a file. --out names a folder for the shards.")
    if existing := glob(shard_pattern(folder)):
        raise UsageError(
            f"{existing[0]} exists already, and nothing is overwritten. "
            "Choose another folder with --out, or move the old shards away."
        )


@contextmanager
def staged(folder: str, finals: list[str]) -> Iterator[list[str]]:
    """Offer a draft name for each file. Rename all on success, and remove all on failure."""
    run = uuid.uuid4().hex[:8]
    drafts = [inside(folder, f"_{run}-{index:05d}.partial") for index in range(len(finals))]
    local_folders = [] if is_url(folder) else [Path(folder), *Path(folder).parents]
    new_folders = [path for path in local_folders if not path.exists()]
    renamed = []
    try:
        _make_folder(folder)
        yield drafts
        check_is_free(folder)
        for draft, final in zip(drafts, finals, strict=True):
            renamed.append(final)
            _rename(draft, final)
    except BaseException:
        for name in drafts + renamed:
            with suppress(Exception):  # The first failure is the one to report.
                system, inner = file_system(name)
                system.rm_file(inner)
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise


def _make_folder(name: str) -> None:
    system, path = file_system(name)
    try:
        system.makedirs(path, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {name}: {error.strerror or error}.") from None


def _rename(old: str, new: str) -> None:
    with explained(new):
        system, path = file_system(old)
        system.mv(path, file_system(new)[1])
