"""Lesson 10: the TFRecord frame, and its checksums."""

import struct
import zlib
from itertools import accumulate, count, islice
from numbers import Integral
from typing import Any

from minidata.errors import DataLossError
from minidata.io import checksum, tfrecord
from minidata.school.checks.expectations import (
    Slip,
    diagnosing,
    expect,
    fail,
    first,
    iterator,
    same,
)
from minidata.school.checks.probes.byte_streams import ByteStream
from minidata.school.checks.probes.hexadecimal import Hex, as_bytes, expect_bytes
from minidata.school.checks.showing import Words, show
from minidata.school.checks.tasks import Answer, Checks, Question, Rng
from minidata.wording import error_text

TITLE = "TFRecord"

OFFSET = 0xA282EAD8


def _expect_number(got: Any, due: int, *slips: Slip, promise: str) -> None:
    if not isinstance(got, Integral):
        fail(f"It returned a `{type(got).__name__}`. Return an `int`.", expected=due, got=got)
    if got != due:
        cause = next((why for wrong, why in slips if got == wrong), promise)
        fail(cause, expected=Words(f"{due:#x}"), got=Words(f"{int(got):#x}"))


mask_checks = Checks(
    checksum.mask_crc,
    hints=(
        "A rotation is two shifts, one each way, joined with `|`.",
        "`crc >> 15` is the part that stays. The 15 bits that it drops belong 32 - 15 places "
        "further left than they were. The last line removes all bits above the lowest 32.",
        "Set `rotated` to `crc` shifted right by 15, joined with `crc` shifted left by 17.",
    ),
)


@mask_checks.add("adds the constant")
def adds(mask_crc: Answer, rng: Rng) -> None:
    promise = "Zero rotates to zero, which leaves the constant, 0xA282EAD8."
    _expect_number(mask_crc(0), OFFSET, (0, "The constant was not added."), promise=promise)


@mask_checks.add("rotates right by 15 places")
def rotates(mask_crc: Answer, rng: Rng) -> None:
    for before, after in (15, 0), (31, 16), (16, 1), (0, 17), (13, 30):
        got = mask_crc(1 << before)
        promise = f"Bit {before} must become bit {after}, and then the constant is added."
        slips = [
            ((OFFSET + (1 << bit)) % 2**32, f"{promise} It became bit {bit}.") for bit in range(32)
        ]
        if before < 15:
            slips.append((OFFSET, f"{promise} It was lost, and did not come back in."))
        _expect_number(got, OFFSET + (1 << after), *slips, promise=promise)


@mask_checks.add("keeps 32 bits of the sum")
def wraps(mask_crc: Answer, rng: Rng) -> None:
    for masked in 0, 0xFFFFFFFF, OFFSET - 1, *rng.integers(2**32, size=20).tolist():
        bits = f"{(masked - OFFSET) % 2**32:032b}"
        _expect_number(
            mask_crc(int(bits[15:] + bits[:15], 2)),
            masked,
            (masked + 2**32, "It has 33 bits. Add first, and then cut the sum: `& 0xFFFFFFFF`."),
            promise="All 32 bits are rotated. The result is the lowest 32 bits of the sum.",
        )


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
@diagnosing(
    TypeError,
    "can't concat int",
    "'int' and 'bytes'",
    cause="An `int` is used where bytes are needed. `masked_crc` takes bytes, such as the packed "
    "length, and gives an `int`. `struct.pack` turns an `int` into bytes.",
)
def lays_out(frame_record: Answer, rng: Rng) -> None:
    for data in _some_records(rng):
        frame, size = as_bytes(frame_record(data)), len(data)
        promise = f"A frame is 8 bytes (`<Q`), 4 bytes (`<I`), the {size} of `data`, and 4 (`<I`)."
        expect(len(frame), size + 16, of="the frame's size", promise=promise)
        expect_bytes(
            frame[:8],
            size.to_bytes(8, "little"),
            (size.to_bytes(8, "big"), "That is big-endian. `<` means little-endian."),
            ((size + 16).to_bytes(8, "little"), "That is the frame's length. Store the data's."),
            of="the first 8 bytes",
            promise="They must be the length of the data, little-endian.",
        )
        promise = "The order is: the length, its checksum, the data, its checksum."
        expect_bytes(frame[12:-4], data, of="the bytes from index 12 on", promise=promise)


def _expect_checksum(got: bytes, guarded: bytes, *slips: Slip, of: str, promise: str) -> None:
    expect_bytes(
        got,
        _stored(guarded),
        (_stored(guarded)[::-1], "They are big-endian. `<` means little-endian."),
        *slips,
        of=of,
        promise=promise,
    )


@frame_checks.add("guards the length and the data with a checksum each")
def guards(frame_record: Answer, rng: Rng) -> None:
    for data in _some_records(rng):
        frame = as_bytes(frame_record(data))
        promise = "They must be `masked_crc` of the 8 length bytes, little-endian."
        zeros = "`bytes(n)` makes n zeros. Use the length as `struct.pack` gives it."
        _expect_checksum(
            frame[8:12],
            frame[:8],
            (_stored(data), f"They are the checksum of the data. {promise}"),
            (_stored(bytes(len(data))), zeros),
            of="bytes 8 to 11",
            promise=promise,
        )
        promise = "They must be `masked_crc` of the data alone, little-endian."
        _expect_checksum(
            frame[-4:],
            data,
            (frame[8:12], f"They are the checksum of the length again. {promise}"),
            (_stored(frame[:-4]), f"They are the checksum of the header and the data. {promise}"),
            of="the last 4 bytes",
            promise=promise,
        )


read_checks = Checks(
    tfrecord.read_records,
    hints=(
        "Read one frame in the order in which you wrote it. After each `read`, ask: did I get as "
        "many bytes as I asked for?",
        "Read 12 bytes. No bytes is the normal end, and 1 to 11 is a cut file. "
        '`struct.unpack("<QI", header)` gives the length and its checksum, which you compare '
        "with `masked_crc(header[:8])` before you read on.",
        "Loop: read the header; return if it is empty; raise if it is short or its checksum is "
        "wrong; read the data, then 4 bytes; raise if these are short or the checksum is wrong; "
        "yield the data.",
    ),
)


def _file_of(records: list[bytes]) -> tuple[bytes, list[int], str]:
    """Return a file's bytes, where each frame ends, and code that makes the file."""
    frames = [tfrecord.frame_record(record) for record in records]
    code = " + ".join(f"frame_record({show(record)})" for record in records)
    return b"".join(frames), list(accumulate(map(len, frames))), code


def _flipped(data: bytes, place: int, bit: int, false_length: int | None = None) -> ByteStream:
    damaged = bytearray(data)
    damaged[place] ^= bit
    return ByteStream(bytes(damaged), f"bytes.fromhex({damaged.hex()!r})", false_length)


def _expect_loss(read_records: Answer, stream: ByteStream, whole: list[bytes], damage: str) -> None:
    """Fail unless the `whole` records come, and `DataLossError` follows."""
    records, ending = [], "no error"
    try:
        for record in islice(iterator(read_records(stream)), 100):
            records.append(record)
    except DataLossError:
        ending = "DataLossError"
    if len(records) > len(whole):
        cause = "A record came from that frame or a later one. Test the frame before you yield."
    elif not same(records, whole):
        cause = "The whole records before that frame must come first."
    elif ending != "DataLossError":
        cause = "Your reader ended as if nothing were wrong. Raise the error."
    else:
        return
    expected, got = f"{show(whole)}, then DataLossError", f"{show(records)}, then {ending}"
    fail(f"{damage} {cause}", expected=Words(expected), got=Words(got))


def _false_alarm(
    got: list[bytes], records: list[bytes], stream: ByteStream, ends: list[int]
) -> str:
    """Say where in an undamaged file the reader was when it raised `DataLossError`."""
    if len(got) >= len(records) and stream.is_exhausted:
        return 'The end was taken for damage. `read` gives `b""` between frames: just stop there.'
    if len(got) >= len(records):
        return "The error came after the last record. Read the test above this line."
    read = stream.position - [0, *ends][len(got)]
    if read and not records[len(got)]:
        return "The error came at an empty record. That is a record too, with a whole frame."
    part = "header" if read <= 12 else "data"
    return (
        f"The error came after the {part} of record {len(got) + 1} was read. Print both sides of "
        "the test above this line. `masked_crc` gives an `int`, `read` gives `bytes`, and "
        "`struct.unpack` gives a tuple, even of one value."
    )


@read_checks.add("yields the records of an undamaged file")
@diagnosing(
    struct.error,
    "requires a buffer",
    cause="`unpack` needs exactly the bytes of its format: 8 for `<Q`, 4 for `<I`, 12 for `<QI`. "
    'It got another number. At the end of the file, `read` gives `b""`.',
)
def reads_sound_files(read_records: Answer, rng: Rng) -> None:
    nested = [tfrecord.frame_record(b"inner")]
    for records in [b"hi"], [b"a", b"bc"], [], [b"a", b"", b"b"], nested, _some_records(rng):
        data, ends, code = _file_of(records)
        stream, got = ByteStream(data, code), []
        try:
            for record in islice(iterator(read_records(stream)), 100):
                got.append(record)
        except DataLossError as error:
            cause = f"This file is not damaged. {_false_alarm(got, records, stream, ends)}"
            fail(cause, expected=records, got=Words(f"{show(got)}, then {error_text(error)}"))
        empty = "An empty record is a record too. Only an empty header means the end."
        expect(
            got,
            records,
            (records[: records.index(b"")] if b"" in records else None, empty),
            ([record for record in records if record], empty),
            (records[:1], "Only one frame was read. Read frames in a loop, until the end."),
            ([record + _stored(record) for record in records], "The checksum is not data."),
            promise="Yield the data of every frame, as `bytes`.",
        )


@read_checks.add("reads no further than the record that it yields")
def reads_lazily(read_records: Answer, rng: Rng) -> None:
    data, ends, code = _file_of([b"a", b"", rng.bytes(9), b"z"])
    stream = ByteStream(data, code)
    output = iterator(read_records(stream))
    for number, end in enumerate(ends, 1):
        first(output, 1)
        of = f"the number of bytes that had been read when record {number} came"
        expect(stream.position, at_most=end, of=of, promise="Read and yield frame by frame.")


@read_checks.add("raises DataLossError where a checksum is wrong")
def notices_damage(read_records: Answer, rng: Rng) -> None:
    records = [b"aaaa", rng.bytes(3), b"", b"cc"]
    data, ends, _ = _file_of(records)
    for index in 1, 0, 2, 3:
        start = [0, *ends][index]
        for place in *range(start + 12, ends[index]), *range(start + 8, start + 12):
            part = "length" if place < start + 12 else "data"
            damage = f"The {part} no longer matches its checksum in frame {index + 1} of 4."
            stream = _flipped(data, place, 1 << int(rng.integers(8)))
            _expect_loss(read_records, stream, records[:index], damage)


@read_checks.add("never trusts a damaged length")
def doubts_lengths(read_records: Answer, rng: Rng) -> None:
    data, ends, _ = _file_of([b"a", b"bc"])
    for place in range(7, -1, -1):
        bit = 1 << int(rng.integers(5, 8))
        stream = _flipped(data, ends[0] + place, bit, false_length=bit << 8 * place)
        _expect_loss(read_records, stream, [b"a"], "The second frame's length is damaged.")


@read_checks.add("raises DataLossError where the file is cut inside a frame")
def notices_cuts(read_records: Answer, rng: Rng) -> None:
    # A checksum that ends in a zero byte still gives the right number when that byte is lost.
    zero_last = next(b"%d" % n for n in count() if _stored(b"%d" % n).endswith(b"\0"))
    records = [b"aaaa", b"", zero_last, rng.bytes(3)]
    data, ends, _ = _file_of(records)
    for size in sorted(set(range(1, len(data))) - set(ends)):
        whole = sum(end < size for end in ends)
        part = "a header" if size - [0, *ends][whole] < 12 else "the data or its checksum"
        damage = f"The file ends inside {part}, so a `read` gives fewer bytes than you asked for."
        stream = ByteStream(data[:size], f"({_file_of(records[: whole + 1])[2]})[:{size}]")
        with diagnosing(struct.error, cause=f"{damage} Test their number before you unpack them."):
            _expect_loss(read_records, stream, records[:whole], damage)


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
        "23": "The length is not all that a frame adds. It also has two checksums.",
        "21": "The frame has a checksum after the data too.",
        "20": "A frame that is cut is not yielded. Count only whole frames.",
    },
)

crc_checks = Checks(
    checksum.crc32c,
    stretch=True,
    hints=(
        "You need two loops, one inside the other: over the bytes, and eight times for each.",
        "`^` is XOR. The bit that the shift will drop is `register & 1`: look before you shift.",
        "Start at 0xFFFFFFFF. For each byte: XOR it in. Eight times: note the low bit, "
        "shift right by one, and if that bit was set, XOR with the constant. At the end, "
        "XOR with 0xFFFFFFFF.",
    ),
)


@crc_checks.add("gives 0 for no bytes")
def starts_right(crc32c: Answer, rng: Rng) -> None:
    promise = "The register starts as 0xFFFFFFFF, and is XORed with 0xFFFFFFFF at the end."
    _expect_number(crc32c(b""), 0, promise=promise)


@crc_checks.add("gives the standard values")
def matches_the_standard(crc32c: Answer, rng: Rng) -> None:
    known = {
        b"\0": 0x527D5351,
        b"a": 0xC1D04330,
        b"123456789": 0xE3069283,
        b"\xff" * 32: 0x62A8AB43,
    }
    drawn = rng.bytes(int(rng.integers(40, 300)))
    known[drawn] = checksum.known_crc32c(drawn)
    for data, due in known.items():
        _expect_number(
            crc32c(Hex(data)),
            due,
            (zlib.crc32(data), "That is plain CRC-32. The constant of CRC-32C is 0x82F63B78."),
            (known.get(data[:1]), "Only the first byte counted. Is the `return` inside the loop?"),
            promise="Compare your steps with these: start with all ones, make eight shifts for "
            "each byte, read the low bit before each shift, and XOR with 0x82F63B78 after it.",
        )
