"""The output folder, in which shards get their names only when all of them are whole."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from minidata.errors import UsageError
from minidata.io.paths import discard, file_system, glob, inside, is_url, pattern_inside, rename

_HEX = "[0-9a-f]" * 8


def shard_pattern(folder: str) -> str:
    """Return the pattern that matches a folder's shards."""
    return pattern_inside(folder, "*.tfrecord")


def draft_name(folder: str, run: str, shard: int) -> str:
    """Make up a name for one attempt at a shard. Spark may make two attempts at once."""
    return inside(folder, f"_{run}-{shard:05d}-{os.urandom(4).hex()}.partial")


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
def staged(folder: str, finals: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Offer a name for this run, and a list to fill with a draft for each of the `finals`.

    On success rename those, and remove all other drafts, a killed run's too. On failure remove
    all that this run wrote.
    """
    run = os.urandom(4).hex()
    local_folders = [] if is_url(folder) else [Path(folder), *Path(folder).parents]
    new_folders = [path for path in local_folders if not path.exists()]
    drafts: list[str] = []
    renamed = []
    try:
        _make_folder(folder)
        yield run, drafts
        check_is_free(folder)
        for draft, final in zip(drafts, finals, strict=True):
            renamed.append(final)
            rename(draft, final)
    except BaseException:
        for final in renamed:
            discard(final)
        _remove_drafts(folder, run)
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()
        raise
    _remove_drafts(folder, _HEX)


def _remove_drafts(folder: str, run: str) -> None:
    with suppress(Exception):
        for draft in glob(pattern_inside(folder, f"_{run}-[0-9]*.partial")):
            discard(draft)


def _make_folder(name: str) -> None:
    system, path = file_system(name)
    try:
        system.makedirs(path, exist_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot make the folder {name}: {error.strerror or error}.") from None
