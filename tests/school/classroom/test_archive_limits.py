"""`collect` on zips at and past the stated limits, in a process that has 1 GB of memory.

A refusal is quick if little was unpacked before it, so the tests count bytes, not seconds.
"""

import bz2
import io
import os
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib
from dataclasses import dataclass

import pytest

from minidata.school.classroom import uploads, wheels
from tests.school.classroom.generated import LESSON, RIGHT, Paper

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

MB = 10**6
PROGRAM = """
import resource, sys, zlib
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
from minidata.cli import main

class Counting:
    total = 0
    def __init__(self, *arguments, real=zlib.decompressobj):
        self.real = real(*arguments)
    def __getattr__(self, name):
        return getattr(self.real, name)
    def decompress(self, *arguments):
        data = self.real.decompress(*arguments)
        Counting.total += len(data)
        return data

zlib.decompressobj = Counting
status = main(["class", "collect", "07", sys.argv[1]])
print(Counting.total)
sys.exit(status)
"""


@dataclass
class Packed:
    """A member's bytes as they lie in a zip, and what the zip's list says of them."""

    data: bytes
    size: int
    method: int = zipfile.ZIP_DEFLATED
    crc: int | None = None  # If not that of `data`.


def zeros(megabytes, stated=None):
    packer = zlib.compressobj(9, wbits=-15)
    piece = packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH)
    return Packed(piece * megabytes + packer.flush(), stated or megabytes * MB)


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            if isinstance(member, bytes):
                archive.writestr(name, member, zipfile.ZIP_DEFLATED)
            else:
                archive.writestr(name, member.data)
                listed = archive.getinfo(name)
                listed.file_size, listed.compress_type = member.size, member.method
                listed.CRC = member.crc or listed.CRC
    return file.getvalue()


def listing(name, count):
    """Make a zip that lists one empty file many times, and claims at its end to list one."""
    whole = zipped({name: b""})
    start = whole.index(b"PK\x01\x02")
    entries = whole[start:-22] * count
    end = struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, len(entries), start, 0)
    return whole[:start] + entries + end


@pytest.fixture
def collect(course, tmp_path):
    """Collect a download, and return all that is printed. No more than `unpacking` is inflated."""

    def run(download, status=0, unpacking=MB):
        (path := tmp_path / "download.zip").write_bytes(download)
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, path],
            capture_output=True,
            text=True,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        path.unlink()
        assert done.returncode == status, done.stderr
        *lines, unpacked = done.stdout.splitlines()
        assert int(unpacked) <= unpacking
        return "\n".join(lines) + done.stderr

    return run


@pytest.fixture
def refusals(course, collect):
    """Collect 007's file, and 008's own zip of it, beside the sound work of 009."""

    def run(member):
        sound = Paper(course).answer("shuffle", RIGHT).data()
        own = zipped({"a.ipynb": member})
        download = {"007/a.ipynb": member, "008/own.zip": Packed(own, len(own), zipfile.ZIP_STORED)}
        printed = collect(zipped(download | {"009/a.ipynb": sound}))
        assert (course.work("submitted", "009", LESSON) / f"{LESSON}.ipynb").read_bytes() == sound
        lines = dict(line.strip().split(": ", 1) for line in printed.splitlines() if ": " in line)
        assert lines["007"] == lines["008"]
        return lines["007"]

    return run


def test_a_huge_member_is_refused_unread(refusals):
    assert refusals(zeros(3000)) == "a.ipynb is too large: 3,000 MB, where the limit is 50 MB."


def test_a_member_is_read_no_further_than_its_stated_size(refusals):
    assert "is not what the zip says it is" in refusals(zeros(3000, stated=1000))


def test_bzip2_is_refused_since_it_unpacks_all_at_once(refusals):
    packer = bz2.BZ2Compressor()
    data = b"".join(packer.compress(bytes(MB)) for _ in range(700)) + packer.flush()
    assert "packed with bzip2" in refusals(Packed(data, 1000, zipfile.ZIP_BZIP2))


def test_lzma_is_refused_since_its_header_can_ask_for_any_memory(refusals):
    packer = zipfile.LZMACompressor()
    data = packer.compress(bytes(1000)) + packer.flush()
    greedy = data[:5] + struct.pack("<L", 2**31) + data[9:]  # The size of its dictionary.
    assert "packed with lzma" in refusals(Packed(greedy, 1000, zipfile.ZIP_LZMA))


def test_a_download_that_unpacks_to_too_much_is_refused_unread(collect):
    download = zipped(dict.fromkeys((f"007/{n}.ipynb" for n in range(101)), zeros(50)))
    assert "holds more than 50,000 files or 5,000 MB" in collect(download, status=2)


@pytest.mark.parametrize(
    ("name", "count", "reason"),
    [
        ("a", uploads.MAX_FILES + 1, "it holds more than 50,000 files"),
        (".hidden", 3_000_000, "its list of files is over 16 MB"),
    ],
)
def test_a_download_of_too_many_files_is_refused(collect, name, count, reason):
    assert f"download.zip is too large: {reason}" in collect(listing(name, count), status=2)


def test_a_students_zip_past_a_limit_costs_only_that_student(course, collect):
    download = {
        "007/own.zip": zipped({f"{n}.ipynb": zeros(50) for n in range(5)}),
        "008/own.zip": listing("a", 1_000_000),
        "009/own.zip": zeros(3000),
        "010/own.zip": wheels.zipped({"a.ipynb": Paper(course).data()}),
    }
    printed = collect(zipped(download), unpacking=200 * MB)
    assert "007: own.zip is too large: it holds more than 50,000 files or 200 MB" in printed
    assert "008: own.zip is too large: its list of files is over 16 MB" in printed
    assert "009: own.zip is too large: 3,000 MB" in printed
    assert "4 new" in printed and "010" not in printed


def test_a_zip_in_a_students_zip_is_not_opened(collect):
    nested = zipped({"a.ipynb": zeros(50)})
    for _ in range(3):
        nested = zipped({f"{n}.zip": nested for n in range(10)})
    assert "007: No notebook was handed in" in collect(zipped({"007/own.zip": nested}))


def test_a_member_said_to_lie_beyond_any_file_is_refused(collect):
    with zipfile.ZipFile(own := io.BytesIO(), "w") as archive:
        archive.writestr("a.ipynb", b"{}")
        archive.getinfo("a.ipynb").header_offset = 2**64 - 1
    assert "007: a.ipynb cannot be read" in collect(zipped({"007/own.zip": own.getvalue()}))


def test_many_zips_of_one_student_are_not_held_in_memory_together(course, collect):
    own = zipped({"a.ipynb": b"{}", "padding": Packed(bytes(49 * MB), 49 * MB, zipfile.ZIP_STORED)})
    packed = Packed(zlib.compress(own, wbits=-15), len(own), crc=zlib.crc32(own))
    many = {f"{n}.ipynb": b"" for n in range(51)}
    download = {f"007/{n}.zip": packed for n in range(20)} | {"007/last.zip": zipped(many)}
    assert "007: It has more than 50 notebooks" in collect(zipped(download), unpacking=3000 * MB)
    shutil.rmtree(course.root / "collected")  # It holds a gigabyte.


def test_the_longest_lists_that_are_allowed_fit(collect):
    longest = listing(".a", uploads.MAX_LISTING_BYTES // 48 - 10)
    with zipfile.ZipFile(file := io.BytesIO(longest), "a") as archive:
        for name in "007/a.zip", "007/b.zip":
            archive.writestr(name, longest, zipfile.ZIP_DEFLATED)
    assert "007: No notebook was handed in" in collect(file.getvalue(), unpacking=100 * MB)


def test_many_zips_of_many_notebooks_are_not_all_listed(collect):
    own = listing("a.ipynb", uploads.MAX_FILES)
    download = zipped({f"007/{n}.zip": own for n in range(40)})
    assert "007: It has more than 50 notebooks" in collect(download, unpacking=400 * MB)
