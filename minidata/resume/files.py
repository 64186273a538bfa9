"""Telling whether a pipeline's files are as they were, by their sizes and what they hold.

Times are left out, so a copy of the files on another machine passes.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from minidata.elements.structure import flatten
from minidata.elements.tensors import string
from minidata.errors import FailedPreconditionError, NotFoundError
from minidata.io.paths import explained, file_system, is_url
from minidata.pipeline.stage import Stage
from minidata.resume.identity import SAMPLE_BYTES, digest
from minidata.wording import counted

MAX_GROUPS = 64  # More files share a digest with their neighbours, which keeps a state small.
MAX_READ = 10_000  # Of more files than this, only the sizes are compared.
_MET_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 20


def listed(stages: Iterable[Stage]) -> list[str]:
    """List the files that are named in a pipeline: to a reader, a pattern, or in an array."""
    names: list[Any] = []
    for stage in stages:
        given = stage.arguments.get("filenames") or stage.extras.get("paths") or []
        names += given if isinstance(given, list) else [given]
        for leaf in flatten(stage.arguments.get("tensors", ())):
            strings: Any = np.ravel(leaf) if getattr(leaf, "dtype", None) == string else []
            if len(strings) and isinstance(strings[0], bytes) and os.path.isfile(strings[0]):
                names += list(strings)
    return list(dict.fromkeys(map(os.fsdecode, names)))


class Stamps:
    """The digests of one pass's files. Each is read once, however often a state is taken."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        share = SAMPLE_BYTES // len(names) if 0 < len(names) <= MAX_READ else 0
        self._groups = [digest([_stamp(n, share) for n in group]) for group in _grouped(names)]
        self._met: dict[str, str] = {}

    def saved(self, met: Iterable[Any]) -> dict[str, Any]:
        """Return what a state holds. `met` are the files that the pass has opened."""
        for name in set(map(os.fsdecode, met)).difference(self.names, self._met):
            self._met[name] = _stamp(name, _MET_BYTES)
        met = dict(sorted(self._met.items()))
        return {"count": len(self.names), "groups": list(self._groups), "met": met}

    def check(self, saved: dict[str, Any]) -> None:
        """Refuse a state whose files differ, and name the first that does."""
        if saved["count"] != len(self.names):
            first = f", from {self.names[0]} to {self.names[-1]}" if self.names else ""
            raise FailedPreconditionError(
                f"this state is from {counted(saved['count'], 'file')}, but now the pipeline has "
                f"{len(self.names):,}{first}"
            )
        groups = zip(_grouped(self.names), self._groups, saved["groups"], strict=True)
        changed = [group for group, now, then in groups if now != then]
        changed += [
            [n] for n, then in self.saved(saved["met"])["met"].items() if then != saved["met"][n]
        ]
        if changed:
            first, *others = changed[0]
            which = f"one of the files from {first} to {others[-1]}" if others else first
            raise FailedPreconditionError(
                f"{which} has changed, or is missing, since this state was taken"
            )


def _grouped(names: list[str]) -> list[list[str]]:
    size = 1 + max(0, len(names) - 1) // MAX_GROUPS
    return [names[start : start + size] for start in range(0, len(names), size)]


def _stamp(name: str, share: int) -> str:
    """Digest a file's size, and about `share` bytes from all over it. A URL gives its start."""
    if is_url(name):
        system, path = file_system(name)
        with suppress(NotFoundError), explained(name):
            size = system.size(path)
            wanted = min(size or 0, share, _MET_BYTES)
            return digest([size, system.cat_file(path, 0, wanted) if wanted else b""])
    if not os.path.isfile(name):  # Reading a pipe would take its data.
        return "none"
    size, blocks = os.path.getsize(name), []
    if not share:
        return digest([size])
    with explained(name), open(name, "rb") as file:
        if size <= share:
            return digest([size, file.read()])
        count = max(2, share // _BLOCK_BYTES)
        for number in range(count):
            file.seek((size - share // count) * number // (count - 1))
            blocks.append(file.read(share // count))
    return digest([size, blocks])
