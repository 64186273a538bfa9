"""Whole files and folders, local or at a URL: TensorFlow's `tf.io.gfile`."""

import functools
import io
import os
import shutil
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from minidata import left_out
from minidata.errors import AlreadyExistsError, NotFoundError
from minidata.io import paths
from minidata.io.files import read_chunks
from minidata.io.paths import PathLike, explained, file_system, inside, is_url, path_text
from minidata.io.raw import one_string

__all__ = [
    "GFile",
    "copy",
    "exists",
    "glob",
    "isdir",
    "join",
    "listdir",
    "makedirs",
    "mkdir",
    "remove",
    "rename",
    "rmtree",
    "walk",
]


def read_file(filename: PathLike, name: str | None = None) -> bytes:
    """Return all of a file's bytes, as they are stored.

    >>> write_file("memory://notes/today.txt", "rain")
    >>> read_file("memory://notes/today.txt"), listdir("memory://notes")
    (b'rain', ['today.txt'])
    """
    return b"".join(read_chunks(filename, is_plain=lambda start: True))


def write_file(filename: PathLike, contents: Any, name: str | None = None) -> None:
    """Write one string as a file, and make its folder if there is none."""
    data, text = one_string(contents, "write_file"), path_text(filename)
    if not is_url(text):
        makedirs(os.path.dirname(text) or ".")
    with explained(text), GFile(text, "wb") as file:
        file.write(data)


def GFile(name: PathLike, mode: str = "r") -> Any:
    """Open a file as Python's `open` does. Text is UTF-8, and keeps its line endings."""
    file = _call("open", name, mode.replace("b", "").replace("t", "") + "b")
    return file if "b" in mode else io.TextIOWrapper(file, "utf-8", newline="\n")


def glob(pattern: Any) -> list[str]:
    """Return the sorted names that match a pattern, or each of a list of patterns in turn."""
    patterns = pattern if isinstance(pattern, list | tuple) else [pattern]
    return [name for each in patterns for name in paths.glob(each)]


def join(path: PathLike, *paths: PathLike) -> str:
    """Join the parts of a path or URL."""
    return functools.reduce(inside, map(path_text, paths), path_text(path))


def exists(path: PathLike) -> bool:
    """Tell whether there is a file or a folder of this name."""
    return bool(_call("exists", path))


def isdir(path: PathLike) -> bool:
    """Tell whether there is a folder of this name."""
    return bool(_call("isdir", path))


def listdir(path: PathLike) -> list[str]:
    """Return the sorted names in a folder, without the folder's own."""
    if not isdir(path):
        raise NotFoundError(f"{path_text(path)}: no such folder.")
    names = _call("ls", path, detail=False)
    return sorted(name.rstrip("/").rpartition("/")[2] for name in names)


def walk(top: PathLike) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield a folder and each one inside it, with the names of its folders and of its files."""
    if not isdir(top):
        return
    names = listdir(top)
    folders = [name for name in names if isdir(join(top, name))]
    yield path_text(top), folders, sorted(set(names) - set(folders))
    for folder in folders:
        yield from walk(join(top, folder))


def makedirs(path: PathLike) -> None:
    """Make a folder and those that it lies in, unless they exist."""
    _call("makedirs", path, exist_ok=True)


mkdir = makedirs


def remove(path: PathLike) -> None:
    """Delete a file."""
    _call("rm_file", path)


def rmtree(path: PathLike) -> None:
    """Delete a folder with all that is in it."""
    if not is_url(name := path_text(path)):
        with explained(name):
            return shutil.rmtree(name)
    for child in (join(name, each) for each in listdir(name)):  # fsspec's `rm` would see a pattern.
        delete = rmtree if isdir(child) else remove
        delete(child)
    if exists(name):
        _call("rmdir", name)


def copy(src: PathLike, dst: PathLike, overwrite: bool = False) -> None:
    """Copy a file, also from one file system to another."""
    _check_target(dst, overwrite)
    name = path_text(dst)
    with (
        paths.drafted(name) as draft,
        GFile(src, "rb") as source,
        explained(name),
        GFile(draft, "wb") as target,
    ):
        shutil.copyfileobj(source, target)


def rename(src: PathLike, dst: PathLike, overwrite: bool = False) -> None:
    """Give a file another name in the same file system."""
    if not exists(src):
        raise NotFoundError(f"{path_text(src)}: no such file or folder.")
    _check_target(dst, overwrite)
    paths.rename(path_text(src), path_text(dst))


def _check_target(path: PathLike, overwrite: bool) -> None:
    if not overwrite and exists(path):
        raise AlreadyExistsError(f"{path_text(path)} exists already. Pass overwrite=True.")


def _call(method: str, path: PathLike, *arguments: Any, **options: Any) -> Any:
    system, inner = file_system(name := path_text(path))
    with explained(name):
        return getattr(system, method)(inner, *arguments, **options)


if not TYPE_CHECKING:
    __getattr__ = left_out.module_getattr(__name__)
