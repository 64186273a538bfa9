"""The files in a download or a folder."""

import contextlib
import hashlib
import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from minidata.errors import UsageError
from minidata.school.classroom.labels import label_of
from minidata.school.classroom.roster import RESERVED, is_in_word
from minidata.school.workspace import intake

MAX_FILE_BYTES = intake.MAX_BYTES
MAX_ARCHIVE_BYTES = 5_000_000_000  # Unpacked, and not counting files that are refused anyway.
MAX_ZIP_BYTES = 200_000_000  # The notebooks in one student's own zip.
MAX_FILES = 50_000
MAX_LISTING_BYTES = 16_000_000  # A zip's list of files, which takes ten times that in memory.
CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
DAMAGE = (BadZipFile, zlib.error, EOFError, OverflowError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class Upload:
    """One file. Its `parts` come from a stranger, and are never used as a path."""

    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]] | None  # A link is never followed.

    def __str__(self) -> str:
        return "/".join(self.parts)

    @cached_property
    def digest(self) -> str:
        """What tells this file from others: a hash of its content, or else its size."""
        try:
            return hashlib.sha256(self.read()).hexdigest()
        except UsageError:
            return f"{self.size}"

    def equals(self, path: Path) -> bool:
        return self.digest == hashlib.sha256(path.read_bytes()).hexdigest()

    def read(self) -> bytes:
        """Return the content, or raise `UsageError` with the reason why not."""
        if self.open is None:
            raise UsageError(f"{self.parts[-1]} is a link, not a file")
        if self.size > MAX_FILE_BYTES:
            raise UsageError(too_large(self.parts[-1], self.size))
        try:
            with self.open() as file:
                return file.read(self.size + 1)
        except (BadZipFile, OverflowError):
            reason = "it is damaged, or is not what the zip says it is"
        except DAMAGE as error:
            reason = str(error) or "it is cut short"
        raise UsageError(f"{self.parts[-1]} cannot be read: {reason}")


@contextlib.contextmanager
def uploads_in(path: Path) -> Iterator[list[Upload]]:
    """List the files in a zip or a folder, or just the one at `path`."""
    if not path.exists():
        raise UsageError(f"There is no file or folder {path}.")
    if path.is_dir():
        yield _within_limits(str(path), _walk(path))
    elif path.suffix.lower() == ".zip" and not label_of(path.name):
        with path.open("rb") as file:
            archive = _open_zip(str(path), file)
            yield _within_limits(str(path), _members(archive, archive.open))
    else:
        yield [_file(path.resolve(), path.resolve().parent)]


def notebooks_in(upload: Upload) -> list[Upload]:
    """Return an upload if it may be a notebook, or the notebooks in it if it is a zip."""
    name = upload.parts[-1].lower()
    if name.endswith(".zip"):
        members = _members(_own_zip(upload), lambda member: _own_zip(upload).open(member))
        found = (member for member in members if member.parts[-1].lower().endswith(".ipynb"))
        return _within_limits(upload.parts[-1], found, max_bytes=MAX_ZIP_BYTES)
    return [upload] if ".ipynb" in name or name.endswith(".json") else []


def too_large(name: str, size: int) -> str:
    limit = MAX_FILE_BYTES / 1e6
    return f"{name} is too large: {size / 1e6:,.0f} MB, where the limit is {limit:.0f} MB"


def safe_name(name: str) -> str:
    """Make a stranger's text fit to be one file's name on any system.

    >>> safe_name("../a:b.ipynb")
    '_a_b.ipynb'
    """
    name = "".join(c if is_in_word(c) or c in " .()@+,'-" else "_" for c in name)
    name = name.encode()[-120:].decode(errors="ignore").strip(". ")
    return f"_{name}" if not name or RESERVED.match(name) else name


class _ZipSource:
    """A file that refuses long reads until it `is_listed`.

    `ZipFile` reads the whole list of files at once, and makes an object for each, whatever number
    of them the zip states.
    """

    def __init__(self, name: str, file: IO[bytes]) -> None:
        self.name, self.is_listed = name, False
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable
        self._read = file.read

    def read(self, size: int = -1) -> bytes:
        if size > MAX_LISTING_BYTES and not self.is_listed:
            limit = f"{MAX_LISTING_BYTES / 1e6:.0f} MB"
            raise UsageError(f"{self.name} is too large: its list of files is over {limit}.")
        return self._read(size)


def _open_zip(name: str, file: IO[bytes]) -> zipfile.ZipFile:
    source = _ZipSource(name, file)
    try:
        archive = zipfile.ZipFile(source)
    except DAMAGE:
        raise UsageError(f"{name} is not a whole zip file. Was the download cut short?") from None
    source.is_listed = True
    return archive


@lru_cache(maxsize=1)  # A student may hand in more zips than fit in memory together.
def _own_zip(upload: Upload) -> zipfile.ZipFile:
    return _open_zip(upload.parts[-1], io.BytesIO(upload.read()))


def _members(
    archive: zipfile.ZipFile, opening: Callable[[zipfile.ZipInfo], IO[bytes]]
) -> Iterator[Upload]:
    for member in archive.infolist():
        parts = tuple(p for p in re.split(r"[/\\]", _member_name(member)) if p.strip("."))
        if parts and not member.is_dir() and not any(map(_is_clutter, parts)):
            # The other methods unpack without a bound on memory.
            usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            opener = partial(opening if usual else _refuse_compression, member)
            link = stat.S_ISLNK(member.external_attr >> 16)
            yield Upload(parts, member.file_size, None if link else opener)


def _refuse_compression(member: zipfile.ZipInfo) -> IO[bytes]:
    names = {zipfile.ZIP_BZIP2: "bzip2", zipfile.ZIP_LZMA: "lzma"}
    method = names.get(member.compress_type, "an unusual method")
    raise ValueError(f"it is packed with {method}. Zip it again with the usual one, deflate")


def _member_name(member: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 names without setting the flag that says so."""
    with contextlib.suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename


def _walk(root: Path) -> Iterator[Upload]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        links = [name for name in folders if Path(folder, name).is_symlink()]
        for name in sorted(files + links):
            if not _is_clutter(name):
                yield _file(Path(folder, name), root)


def _file(path: Path, root: Path) -> Upload:
    status = path.lstat()
    opener = (lambda: path.open("rb")) if stat.S_ISREG(status.st_mode) else None
    return Upload(path.relative_to(root).parts, status.st_size, opener)


def _is_clutter(name: str) -> bool:
    return name in CLUTTER or name.startswith(".")


def _within_limits(
    name: str, uploads: Iterator[Upload], max_bytes: int = MAX_ARCHIVE_BYTES
) -> list[Upload]:
    found, total = [], 0
    for upload in uploads:
        found.append(upload)
        total += upload.size if upload.size <= MAX_FILE_BYTES else 0
        if len(found) > MAX_FILES or total > max_bytes:
            limits = f"{MAX_FILES:,} files or {max_bytes / 1e6:,.0f} MB"
            raise UsageError(f"{name} is too large: it holds more than {limits}.")
    return found
