"""The stated limits, in a process that has 1 GB of memory."""

import os
import struct
import subprocess
import sys

import pytest

from minidata.io.checksum import masked_crc
from minidata.io.files import OutputFile
from minidata.io.tfrecord import MAX_RECORD_BYTES, frame_record
from minidata.io.wire import encode_varint
from tests.io.records import write

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")]

PROGRAM = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))
import minidata as md
from minidata.cli import main
path = sys.argv[1]
try:
    {}
except md.errors.OpError as error:
    print(type(error).__name__, error)
"""
READ = "print(sum(map(len, md.TFRecordDataset(path, 'GZIP'))))"
INSPECT = "main(['inspect', path])"


def capped(code, path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(code), path],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def inflating(path, start, piece, count):
    """Write a small GZIP file that holds `start`, and then `piece` many times."""
    members = []
    for data in start, piece:
        file = OutputFile(path, "GZIP")
        file.write(data)
        file.close()
        members.append(path.read_bytes())
    path.write_bytes(members[0] + members[1] * count)
    return path


@pytest.mark.parametrize("size", [MAX_RECORD_BYTES + 1, 2**31, 2**64 - 1])
def test_a_record_past_the_limit_is_refused(tmp_path, size):
    length = struct.pack("<Q", size)
    header = length + struct.pack("<I", masked_crc(length))
    path = inflating(tmp_path / "f", header, bytes(2**24), 129)
    for code in READ, INSPECT:
        assert f"it has {size:,} bytes, and the limit is" in capped(code, path)


def test_records_at_the_limit_are_read(tmp_path):
    path = inflating(tmp_path / "f", b"", frame_record(bytes(MAX_RECORD_BYTES)), 3)
    assert capped(READ, path) == f"{3 * MAX_RECORD_BYTES}\n"
    assert "too large to look into" in capped(INSPECT, path)


def test_a_file_larger_than_memory_streams(tmp_path):
    path = inflating(tmp_path / "f", b"", frame_record(bytes(10**6)), 1100)
    assert capped(READ, path) == "1100000000\n"


def test_deep_nesting_is_not_followed(tmp_path):
    heads, size = [], 0
    for _ in range(200_000):
        heads.append(b"\x0a" + encode_varint(size))
        size += len(heads[-1])
    nested, groups = b"".join(reversed(heads)), b"\x0b" * 10**6
    parse = (
        "[md.io.parse_single_example(record, {'a': md.io.FixedLenFeature([], md.int64)})"
        " for record in md.TFRecordDataset(path)]"
    )
    for record in nested, groups:
        path = write(tmp_path / "f", [record])
        message = capped(parse, path)
        assert message.startswith("InvalidArgumentError") and len(message) < 2200
        assert "not read as Examples" in capped(INSPECT, path)
