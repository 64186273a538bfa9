"""Lesson 10: the TFRecord frame, and its checksums."""

import struct
from itertools import accumulate, count, islice
from numbers import Integral
from typing import Any

from minidata.errors import DataLossError
from minidata.io import checksum, tfrecord
from minidata.school.checks.expectations import diagnosing, expect, fail, first, iterator, same
from minidata.school.checks.probes.hexadecimal import Hex, as_bytes, expect_bytes
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng

TITLE = "TFRecord"


def _expect_number(got: Any, due: int, cause: str) -> None:
    if not isinstance(got, Integral):
        fail("Return an `int`.", expected=due, got=got)
    if got != due:
        fail(cause, expected=Words(f"{due:#x}"), got=Words(f"{int(got):#x}"))


mask_checks = Checks(
    checksum.mask_crc,
    hints=(
        "A rotation is two shifts, one each way, joined with `|`.",
        "`crc >> 15` is the part that stays. The 15 bits that fell off belong 32 - 15 places "
        "further left than they were. The last line cuts off whatever sticks out.",
        "Set `rotated` to `crc` shifted right by 15, joined with `crc` shifted left by 17.",
    ),
)


@mask_checks.add("adds the constant")
def adds(mask_crc: Answer, rng: Rng) -> None:
    cause = "Zero rotates to zero, which leaves the constant. Does your code reach the last line?"
    _expect_number(mask_crc(0), 0xA282EAD8, cause)


@mask_checks.add("rotates right by 15 places")
def rotates(mask_crc: Answer, rng: Rng) -> None:
    for before, after in (15, 0), (31, 16), (16, 1):
        cause = f"Bit {before} should move right to bit {after}, and then the constant is added."
        _expect_number(mask_crc(1 << before), 0xA282EAD8 + (1 << after), cause)
    for before, after in (0, 17), (13, 30):
        cause = f"Bit {before} falls off the low end, and should come back in as bit {after}."
        _expect_number(mask_crc(1 << before), 0xA282EAD8 + (1 << after), cause)


@mask_checks.add("keeps 32 bits of the sum")
def wraps(mask_crc: Answer, rng: Rng) -> None:
    for masked in 0, 0xFFFFFFFF, 0xA282EAD7, *rng.integers(2**32, size=20).tolist():
        bits = f"{(masked - 0xA282EAD8) % 2**32:032b}"
        cause = "Add with `+`, and only then cut the sum to 32 bits, with `& 0xFFFFFFFF`."
        _expect_number(mask_crc(int(bits[15:] + bits[:15], 2)), masked, cause)


frame_checks = Checks(
    tfrecord.frame_record,
    hints=(
        "Make each of the four parts as `bytes`, then join them with `+`.",
        '`struct.pack("<Q", n)` gives 8 bytes and `struct.pack("<I", n)` gives 4. The first '
        "checksum is that of the 8 packed bytes, so keep those in a variable.",
        "Pack the length. Return that, plus its packed `masked_crc`, plus the data, plus the "
        "data's packed `masked_crc`.",
    ),
)


def _some_records(rng: Rng) -> list[bytes]:
    return [b"hi", b"", b"\0a\n\0", rng.bytes(int(rng.integers(300, 400))), rng.bytes(70_000)]


def _stored(data: bytes) -> bytes:
    return checksum.masked_crc(data).to_bytes(4, "little")


@frame_checks.add("puts the length first, and the data after a header of 12 bytes")
def lays_out(frame_record: Answer, rng: Rng) -> None:
    for data in _some_records(rng):
        frame = as_bytes(frame_record(data))
        cause = "That is the frame's size. It should be 8 + 4 bytes, the data, and 4 more."
        expect(len(frame), equals=len(data) + 16, cause=cause)
        cause = "These are the first 8 bytes: the length of the data alone, little-endian."
        expect_bytes(frame[:8], len(data).to_bytes(8, "little"), cause=cause)
        expect_bytes(frame[12:-4], data, cause="The data itself should start at byte 12.")


@frame_checks.add("guards the length and the data with a checksum each")
def guards(frame_record: Answer, rng: Rng) -> None:
    for data in _some_records(rng):
        frame = as_bytes(frame_record(data))
        cause = "These are bytes 8 to 11: `masked_crc` of the 8 length bytes, little-endian."
        expect_bytes(frame[8:12], _stored(frame[:8]), cause=cause)
        cause = "These are the last 4 bytes: `masked_crc` of the data alone, little-endian."
        expect_bytes(frame[-4:], _stored(data), cause=cause)


read_checks = Checks(
    tfrecord.read_records,
    hints=(
        "Read one frame in the order in which you wrote it. After each `read`, ask: did I get as "
        "many bytes as I asked for?",
        "Read 12 bytes. None at all is the proper end, and 1 to 11 is a cut. "
        '`struct.unpack("<QI", header)` gives the length and its checksum, which you compare '
        "with `masked_crc(header[:8])` before you read on.",
        "Loop: read the header; return if it is empty; raise if it is short or its checksum is "
        "wrong; read the data, then 4 bytes; raise if these are short or the checksum is wrong; "
        "yield the data.",
    ),
)


class _Stream:
    """A file of records that offers only `read`, and watches how it is used."""

    def __init__(self, data: bytes, story: str, false_length: int | None = None) -> None:
        self._data, self._story, self._false_length = data, story, false_length
        self.position = self._reads = 0

    def read(self, size: int | None = None) -> bytes:
        self._reads += 1
        if size is None or size < 0:
            fail("That reads the whole file, which may not fit in memory. Say how many bytes.")
        if self._false_length and size >= self._false_length:
            cause = "A damaged length went to `read`. Verify its checksum before you use it."
            fail(cause, got=Words(f"read({size})"))
        if self._reads > len(self._data) + 1_000:
            fail('Your code keeps reading after the end. `read` gives `b""` there: stop.')
        data = self._data[self.position : self.position + size]
        self.position += len(data)
        return data

    def __repr__(self) -> str:
        return f"<{self._story}>"


def _file_of(records: list[bytes]) -> tuple[bytes, list[int], str]:
    """Return a file's bytes, where each frame ends, and how a report speaks of it."""
    frames = [tfrecord.frame_record(record) for record in records]
    sizes = [len(record) for record in records]
    story = f"a file of {records}" if sum(sizes) < 30 else f"a file with records of {sizes} bytes"
    return b"".join(frames), list(accumulate(map(len, frames))), story


def _expect_loss(read_records: Answer, stream: _Stream, whole: list[bytes], cause: str) -> None:
    """Fail unless the `whole` records come, and `DataLossError` follows."""
    records, ending = [], "no error"
    try:
        for record in islice(iterator(read_records(stream)), 100):
            records.append(record)
    except DataLossError:
        ending = "DataLossError"
    if len(records) < len(whole):
        cause = "Whole records were lost. Yield each one before you look at the next frame."
    if ending != "DataLossError" or not same(records, whole):
        expected, got = f"{show(whole)}, then DataLossError", f"{show(records)}, then {ending}"
        fail(cause, expected=Words(expected), got=Words(got))


@read_checks.add("yields the records of a sound file")
def reads_sound_files(read_records: Answer, rng: Rng) -> None:
    nested = [tfrecord.frame_record(b"inner")]
    for records in [b"hi"], [b"a", b"bc"], [], [b"a", b"", b"b"], nested, _some_records(rng):
        data, _, story = _file_of(records)
        cause = (
            "Nothing is wrong with this file. Is the end of the stream, or an empty record, "
            "taken for damage? Is each checksum compared with that of the right bytes, and as a "
            "number? `struct.unpack` gives a tuple, even of one."
        )
        with diagnosing(DataLossError, cause=cause):
            got = first(read_records(_Stream(data, story)), 100)
        cause = "Yield the data of every frame, as `bytes`. An empty record is a record too."
        expect(got, equals=records, cause=cause)


@read_checks.add("reads no further than the record that it yields")
def reads_lazily(read_records: Answer, rng: Rng) -> None:
    data, ends, story = _file_of([b"a", b"", rng.bytes(9), b"z"])
    stream = _Stream(data, story)
    output = iterator(read_records(stream))
    for number, end in enumerate(ends, 1):
        first(output, 1)
        cause = f"That many bytes had been read when record {number} came. Read frame by frame."
        expect(stream.position, at_most=end, cause=cause)


@read_checks.add("raises DataLossError where a checksum is wrong")
def notices_damage(read_records: Answer, rng: Rng) -> None:
    records = [b"aaaa", rng.bytes(3), b"", b"cc"]
    data, ends, story = _file_of(records)
    for index in 1, 0, 2, 3:
        start = [0, *ends][index]
        for place in *range(start + 12, ends[index]), *range(start + 8, start + 12):
            damaged = bytearray(data)
            damaged[place] ^= 1 << int(rng.integers(8))
            part = "length" if place < start + 12 else "data"
            cause = f"The {part} no longer matches its checksum. Compare them before you yield."
            stream = _Stream(bytes(damaged), f"{story}, with a bit of byte {place} flipped")
            _expect_loss(read_records, stream, records[:index], cause)


@read_checks.add("never trusts a damaged length")
def doubts_lengths(read_records: Answer, rng: Rng) -> None:
    data, ends, story = _file_of([b"a", b"bc"])
    for place in range(7, -1, -1):
        damaged, bit = bytearray(data), 1 << int(rng.integers(5, 8))
        damaged[ends[0] + place] ^= bit
        told = f"{story}, with a bit of the second length flipped"
        stream = _Stream(bytes(damaged), told, false_length=bit << 8 * place)
        _expect_loss(read_records, stream, [b"a"], "The length no longer matches its checksum.")


@read_checks.add("raises DataLossError where the file is cut inside a frame")
def notices_cuts(read_records: Answer, rng: Rng) -> None:
    # A checksum that ends in a zero byte still gives the right number when that byte is lost.
    sly = next(b"%d" % n for n in count() if _stored(b"%d" % n).endswith(b"\0"))
    records = [b"aaaa", b"", sly, rng.bytes(3)]
    data, ends, story = _file_of(records)
    for size in sorted(set(range(1, len(data))) - set(ends)):
        whole = sum(end < size for end in ends)
        part = "a header" if size - [0, *ends][whole] < 12 else "the data or its checksum"
        cause = f"The file ends inside {part}. Did each `read` give as many bytes as you asked for?"
        stream = _Stream(data[:size], f"{story}, cut to {size} bytes")
        with diagnosing(struct.error, cause=f"{cause} Test that before you unpack them."):
            _expect_loss(read_records, stream, records[:whole], cause)


surviving_records = Question(
    "surviving_records",
    digest="bfc918928ed46f84",
    form="a whole number",
    hints=(
        "How many bytes does one record take in the file, with its frame?",
        "Only whole frames count. Divide, and round down.",
    ),
    mistakes={
        "29": "Each record also has a frame around it.",
        "21": "The frame has a checksum after the data too.",
        "20": "The last of those is cut short, so it does not come out.",
    },
)

crc_checks = Checks(
    checksum.crc32c,
    stretch=True,
    hints=(
        "You need two loops, one inside the other: over the bytes, and eight times for each.",
        "`^` is XOR. The bit that is about to fall off is `register & 1`: look before you shift.",
        "For each byte: XOR it in. Eight times: note the low bit, shift right by one, and if "
        "that bit was set, XOR with the constant. At the end, XOR with 0xFFFFFFFF.",
    ),
)


@crc_checks.add("gives 0 for no bytes")
def starts_right(crc32c: Answer, rng: Rng) -> None:
    cause = "The register starts as 0xFFFFFFFF, and is XORed with 0xFFFFFFFF at the end."
    _expect_number(crc32c(b""), 0, cause)


@crc_checks.add("gives the standard values")
def matches_the_standard(crc32c: Answer, rng: Rng) -> None:
    known = {
        b"\0": 0x527D5351,
        b"a": 0xC1D04330,
        b"123456789": 0xE3069283,
        b"\xff" * 32: 0x62A8AB43,
    }
    if checksum.compiled_crc32c:
        drawn = rng.bytes(int(rng.integers(40, 300)))
        known[drawn] = checksum.compiled_crc32c(drawn)
    for data, due in known.items():
        cause = (
            "Go through the steps again. Does the register start with all ones, is the low bit "
            "read before the shift, are there eight shifts a byte, and is the constant right?"
        )
        _expect_number(crc32c(Hex(data)), due, cause)
