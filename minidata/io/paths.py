"""File names: local paths, URLs that fsspec knows, and patterns of either."""

import glob as local_glob
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import SimpleNamespace
from typing import Any

from minidata.elements.tensors import unwrapped
from minidata.errors import FailedPreconditionError, InvalidArgumentError, NotFoundError
from minidata.wording import error_text

PathLike = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+::)*([A-Za-z][A-Za-z0-9+.-]+)://")
_DRIVERS = {"s3": "s3fs", "s3a": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "hdfs": "pyarrow"}


def path_text(path: object) -> str:
    """Return a file name given as `str`, `bytes`, `Path` or a scalar tensor, as `str`.

    >>> path_text("données.csv".encode())
    'données.csv'
    """
    path = unwrapped(path)
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"A file name must be a str, bytes or Path, not {path!r}.")
    text = str(os.fsdecode(path))
    if "\0" in text:
        raise InvalidArgumentError(f"A file name cannot hold a NUL. Is {text[:40]!r} its content?")
    return text


def is_url(name: str) -> bool:
    """Tell a URL from a local path.

    >>> is_url("s3://bucket/key"), is_url("C://data")
    (True, False)
    """
    return _URL.match(name) is not None


def file_system(name: str) -> tuple[Any, str]:
    """Return fsspec's file system for a URL, and the path inside it.

    A local path gets the standard library's functions, under the names that fsspec gives them.
    """
    if not is_url(name):
        local = SimpleNamespace(open=open, makedirs=os.makedirs, mv=os.replace, rm_file=os.remove)
        local.size, local.exists, local.isdir = os.path.getsize, os.path.exists, os.path.isdir
        local.ls = lambda path, detail: os.listdir(path)
        return local, name
    scheme = name.partition("://")[0].rpartition("::")[2]
    try:
        import fsspec  # Slow to load, and local files do not need it.

        with explained(name, unless=(ImportError, ValueError)):
            system, path = fsspec.core.url_to_fs(name)
    except ImportError as error:
        advice = f"Run: pip install {_DRIVERS[scheme]}" if scheme in _DRIVERS else str(error)
        raise FailedPreconditionError(
            f"{name}: the driver for {scheme}:// is not installed. {advice}"
        ) from error
    except ValueError as error:
        raise InvalidArgumentError(f"{name}: this URL cannot be used. {error}") from error
    system.invalidate_cache()  # A remembered listing would give stale names and sizes.
    return system, path


@contextmanager
def explained(name: str, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turn a failure to reach a file into one of TensorFlow's errors, which names the file."""
    try:
        yield
    except unless:
        raise
    except (FileNotFoundError, NotADirectoryError):
        raise NotFoundError(f"{name}: no such file or folder.") from None
    except Exception as error:  # Each driver has error classes of its own.
        reason = getattr(error, "strerror", None) or error_text(error)
        if os.path.isdir(name):
            reason = "this is a folder, not a file"
        raise FailedPreconditionError(f"{name}: {reason.rstrip('.')}.") from error


def inside(folder: str, name: str) -> str:
    """Return the path or URL of a file in a folder.

    >>> inside("s3://bucket/clicks/", "a.tfrecord")
    's3://bucket/clicks/a.tfrecord'
    """
    return f"{folder.removesuffix('/')}/{name}" if is_url(folder) else os.path.join(folder, name)


def pattern_inside(folder: str, pattern: str) -> str:
    """Return the pattern for files in a folder, even one that has a `[` or `*` in its name."""
    return inside(local_glob.escape(folder), pattern)


@contextmanager
def drafted(name: str) -> Iterator[str]:
    """Offer a name to write a file under. At the end it becomes `name`; on failure it is gone."""
    draft = f"{name}.{os.urandom(4).hex()}.partial"
    try:
        yield draft
        rename(draft, name)
    except BaseException:
        discard(draft)
        raise


def discard(name: str) -> None:
    """Delete a file if that can be done. It is for tidying up, where no error may hide another."""
    with suppress(Exception):
        system, path = file_system(name)
        system.rm_file(path)


def rename(old: str, new: str) -> None:
    """Give a file another name in the same file system, in place of any file that has it."""
    system, path = file_system(old)
    with explained(new):
        if is_url(old) and local_glob.escape(path) != path:  # fsspec's `mv` would see a pattern.
            system.cp_file(path, file_system(new)[1])
            system.rm_file(path)
        else:
            system.mv(path, file_system(new)[1])


def glob(pattern: PathLike) -> list[str]:
    """Return the sorted names that match a pattern with `*`, `?`, `[...]` or `[^...]`.

    As in TensorFlow, no wildcard matches a `/`, so `**` is the same as `*`. URLs stay URLs.

    >>> glob("no-such-folder/*.tfrecord")
    []
    """
    text = re.sub(r"\[\^(?=.+\])", "[!", re.sub(r"\*+", "*", path_text(pattern)))
    if not is_url(text):
        return sorted(local_glob.glob(text, include_hidden=True))
    system, path = file_system(text)
    with explained(text):
        return sorted(_as_url(match, text, system, path) for match in system.glob(path))


def _as_url(match: str, pattern: str, system: Any, path: str) -> str:
    """Give a match what the URL `pattern` has beside its `path`, such as a host or a chain."""
    before, link, after = re.split(r"(://(?:(?!::[A-Za-z][\w+.-]+:[:/]).)*)", pattern, maxsplit=1)
    if "::" not in before + after and link[3:].strip("/") == path.strip("/"):
        return str(system.unstrip_protocol(match))
    parts = link.rstrip("/").split("/")
    count = min(len(parts) - 2, len(path.strip("/").split("/")))
    fixed = parts[: max(len(parts) - count, 2)]
    return before + "/".join(fixed + match.split("/")[-count:]) + after
