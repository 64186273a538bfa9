import gzip
import io
import os
import random
import subprocess
import sys
import tracemalloc
import zlib

import fsspec
import numpy as np
import pytest
from fsspec.implementations.memory import MemoryFileSystem

from minidata import errors
from minidata.errors import FailedPreconditionError
from minidata.io.chunk_stream import ChunkStream
from minidata.io.compression import CHUNK_BYTES
from minidata.io.files import OutputFile, file_size, read_chunks
from minidata.io.paths import explained, glob, path_text
from tests.io.records import COMPRESS, until_error

NOISE = random.Random(0).randbytes(3 * CHUNK_BYTES + 5)


def write(path, data, compression=""):
    file = OutputFile(path, compression)
    file.write(data)
    file.close()
    return path


def read(path, compression=""):
    return b"".join(read_chunks(path, compression))


@pytest.fixture(params=["local", "memory"])
def folder(request, tmp_path):
    return str(tmp_path) if request.param == "local" else f"memory:///{tmp_path.name}"


@pytest.mark.parametrize("compression", ["", "GZIP", "zlib"])
def test_what_is_written_is_read(folder, compression):
    for data in b"", b"a", NOISE, bytes(CHUNK_BYTES), bytes(5 * CHUNK_BYTES + 1):
        chunks = list(read_chunks(write(f"{folder}/f", data, compression), compression))
        assert b"".join(chunks) == data
        assert all(0 < len(chunk) <= CHUNK_BYTES for chunk in chunks)


def test_other_programs_read_what_is_written(tmp_path):
    assert gzip.decompress(write(tmp_path / "g", NOISE, "GZIP").read_bytes()) == NOISE
    assert zlib.decompress(write(tmp_path / "z", NOISE, "ZLIB").read_bytes()) == NOISE


@pytest.mark.parametrize("form", [str, os.fsencode, lambda p: p, lambda p: np.array(bytes(p), "O")])
def test_any_form_of_any_name_works_and_is_readable_in_errors(tmp_path, form):
    assert read(write(form(tmp_path / "données 数据.bin"), b"x")) == b"x"
    with pytest.raises(errors.NotFoundError, match="pas là 无"):
        read(form(tmp_path / "pas là 无"))


def test_what_is_no_name_is_refused():
    with pytest.raises(TypeError, match="not 3"):
        path_text(3)
    with pytest.raises(errors.InvalidArgumentError, match="its content"):
        path_text(b"\x04\0\0")


def test_missing_files_and_folders_are_named(folder, tmp_path):
    with pytest.raises(errors.NotFoundError, match="nothing: no such file"):
        read(f"{folder}/nothing")
    with pytest.raises(errors.NotFoundError, match="nowhere"):
        OutputFile(tmp_path / "nowhere" / "f")
    write(f"{folder}/f", b"abc")
    assert file_size(f"{folder}/f") == 3
    with pytest.raises(errors.FailedPreconditionError, match="a folder"):
        read(folder)


@pytest.mark.parametrize("actual", COMPRESS)
@pytest.mark.parametrize("asked", COMPRESS)
def test_a_wrong_compression_names_the_right_one(tmp_path, actual, asked):
    for data in b"short", NOISE:
        path = write(tmp_path / "f", data, actual)
        if actual == asked:
            assert read(path, asked) == data
        else:
            with pytest.raises(errors.DataLossError, match=f'f: .*compression_type="{actual}"'):
                read(path, asked)


def test_text_that_starts_like_zlib_is_plain(tmp_path):
    for text in b"x^2\n", b"x^2 + y^2 = 1\n" * 200, b"80,HK\n" * 300, b"hb,x\n1,2\n":
        assert read(write(tmp_path / "f", text)) == text


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_joined_streams_are_all_read_and_trailing_bytes_are_an_error(tmp_path, compression):
    parts = [b"one", b"", NOISE, bytes(CHUNK_BYTES), b"two"]
    joined = b"".join(map(COMPRESS[compression], parts))
    assert read(write(tmp_path / "f", joined), compression) == b"".join(parts)
    for tail in b"junk", b"j", bytes(9):
        chunks, error = until_error(read_chunks(write(tmp_path / "f", joined + tail), compression))
        assert b"".join(chunks) == b"".join(parts)
        assert error


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_a_cut_stream_gives_all_that_zlib_can_recover(tmp_path, compression):
    stored = COMPRESS[compression](bytes(200_000) + NOISE)
    for size in [*range(1, 400, 13), CHUNK_BYTES, len(stored) - 1]:
        path = write(tmp_path / "f", stored[:size])
        chunks, error = until_error(read_chunks(path, compression))
        assert b"".join(chunks) == zlib.decompressobj(47).decompress(stored[:size])
        assert "ends early" in error


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_memory_is_bounded_on_highly_compressed_input(tmp_path, compression):
    path = write(tmp_path / "f", bytes(20_000_000), compression)
    tracemalloc.start()
    size = sum(map(len, read_chunks(path, compression)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == 20_000_000
    assert peak < 1_000_000


def test_a_stream_takes_no_chunk_that_it_does_not_need():
    chunks = iter([b"ab", b"cd", b"ef"])
    stream = ChunkStream(chunks)
    assert [stream.read(0), stream.read(1), stream.read(3)] == [b"", b"a", b"bcd"]
    assert list(chunks) == [b"ef"]


def test_glob_sorts_and_keeps_the_scheme(folder):
    for name in "b.rec", "a.rec", "c.txt":
        write(f"{folder}/{name}", name.encode())
    assert [read(name) for name in glob(f"{folder}/*.rec")] == [b"a.rec", b"b.rec"]
    assert glob(f"{folder}/*.none") == glob(f"{folder}/none/*") == []


def test_two_readers_of_one_url_do_not_disturb_each_other():
    url = write("memory://shared", NOISE)
    pairs = list(zip(read_chunks(url), read_chunks(url), strict=True))
    assert [b"".join(chunks) for chunks in zip(*pairs, strict=True)] == [NOISE, NOISE]


class Dropping(io.BytesIO):
    def read(self, size=-1):
        if data := super().read(size):
            return data
        raise ConnectionResetError("reset")


@pytest.mark.parametrize(("file", "words"), [(io.BytesIO, "only 70,000 of"), (Dropping, "reset")])
def test_a_transfer_that_stops_early_is_an_error(monkeypatch, file, words):
    url = write("memory://transfer", NOISE)
    monkeypatch.setattr(MemoryFileSystem, "open", lambda *_, **__: file(NOISE[:70_000]))
    chunks, error = until_error(read_chunks(url))
    assert b"".join(chunks) == NOISE[:70_000]
    assert error.startswith(url) and words in error


def test_a_missing_driver_is_named(monkeypatch):
    def no_driver(url):
        raise ImportError("no module")

    monkeypatch.setattr(fsspec.core, "url_to_fs", no_driver)
    for use in read, OutputFile, glob:
        with pytest.raises(errors.FailedPreconditionError, match="pip install gcsfs"):
            use("gs://bucket/file")


def test_an_unknown_scheme_or_compression_is_refused(tmp_path):
    with pytest.raises(errors.InvalidArgumentError, match="nonesuch"):
        read("nonesuch://file")
    with pytest.raises(errors.InvalidArgumentError, match="'BZIP2'"):
        read(tmp_path / "f", "BZIP2")


def test_local_files_do_not_load_fsspec():
    code = (
        "import sys; from minidata.io.files import read_chunks;"
        "list(read_chunks(sys.argv[1])); sys.exit('fsspec' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, __file__]).returncode == 0


def test_a_drivers_own_full_stop_is_not_doubled():
    with pytest.raises(FailedPreconditionError) as raised, explained("s3://b/f"):
        raise OSError(121, "Please try again.")
    assert str(raised.value) == "s3://b/f: Please try again."
