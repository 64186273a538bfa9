"""A pattern means the same on a disk as in a URL, and a match can be opened."""

import zipfile
from pathlib import Path

import fsspec
import pytest
from fsspec.implementations.memory import MemoryFileSystem

import minidata as md
from minidata.errors import InvalidArgumentError

NAMES = ["_a.txt", "b.txt", "x/c.txt", "x/y/d.txt"]


class HostedFileSystem(MemoryFileSystem):
    """Files in memory that, as on HDFS, have a host in their URL and none in their path."""

    protocol = "hosted"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("hosted://node:8020"))


@pytest.fixture(params=["", "file://", "memory://", "hosted://node:8020", "zip", "simplecache"])
def spell(request, tmp_path):
    """Store the files, and return a function that makes a whole name or pattern of a short one."""
    if request.param == "zip":
        with zipfile.ZipFile(tmp_path / "d.zip", "w") as archive:
            for name in NAMES:
                archive.writestr(name, name)
        return lambda name: f"zip://{name}::file://{tmp_path.as_posix()}/d.zip"
    fsspec.register_implementation("hosted", HostedFileSystem, clobber=True)
    scheme = request.param.replace("simplecache", "memory://")
    for name in NAMES:
        with fsspec.open(f"{scheme}{tmp_path.as_posix()}/{name}", "w") as file:
            file.write(name)
    chain = "simplecache::" if request.param == "simplecache" else ""
    return lambda name: f"{chain}{scheme}{tmp_path.as_posix()}/{name}"


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*.txt", NAMES[:2]),
        ("[^_]*.txt", ["b.txt"]),
        ("[!_]*.txt", ["b.txt"]),
        ("**/*.txt", ["x/c.txt"]),
        ("**.txt", NAMES[:2]),
        ("?/*/d.txt", ["x/y/d.txt"]),
        ("x/c.txt", ["x/c.txt"]),
    ],
)
def test_a_pattern_matches_the_same_everywhere_and_keeps_its_host_or_chain(spell, pattern, names):
    files = md.Dataset.list_files(spell(pattern), shuffle=False)
    assert [Path(file.decode()) for file in files] == [Path(spell(name)) for name in names]
    assert list(md.TextLineDataset(files)) == [name.encode() for name in names]


def test_two_stars_that_find_nothing_are_explained(spell):
    with pytest.raises(InvalidArgumentError, match="one folder deep"):
        md.Dataset.list_files(spell("**/d.txt"))
