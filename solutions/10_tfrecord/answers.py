import struct
import zlib

from minidata.errors import DataLossError
from minidata.io.checksum import masked_crc
from tests.school.lessons.samples import right, wrong

DELTA = 0xA282EAD8
ROTATES = "rotates right by 15 places"
WRAPS = "keeps 32 bits of the sum"


@right("mask_crc")
def by_arithmetic(crc):
    high, low = divmod(crc, 2**15)
    return (low * 2**17 + high + DELTA) % 2**32


@right("mask_crc")
def by_text(crc):
    bits = format(crc, "032b")
    return (int(bits[-15:] + bits[:-15], 2) + DELTA) & (2**32 - 1)


@wrong("mask_crc", fails="adds the constant", says="was not added")
def only_rotates(crc):
    return (crc >> 15 | crc << 17) % 2**32


@wrong("mask_crc", fails=ROTATES, says="come back in")
def only_shifts(crc):
    return ((crc >> 15) + DELTA) % 2**32


@wrong("mask_crc", fails=ROTATES, says="It became bit 30")
def rotates_left(crc):
    return ((crc << 15 | crc >> 17) + DELTA) % 2**32


@wrong("mask_crc", fails=WRAPS, says="cut the sum")
def lets_the_sum_grow(crc):
    return (crc >> 15 | crc << 17) % 2**32 + DELTA


LAYOUT = "puts the length first, and the data after a header of 12 bytes"
GUARDS = "guards the length and the data with a checksum each"


def crc(data):
    return masked_crc(data).to_bytes(4, "little")


@right("frame_record")
def with_to_bytes(data):
    parts = len(data).to_bytes(8, "little"), data
    return b"".join(part + crc(part) for part in parts)


@right("frame_record")
def in_one_pack(data):
    size = len(data)
    return struct.pack(
        f"<QI{size}sI", size, masked_crc(struct.pack("<Q", size)), data, masked_crc(data)
    )


@wrong("frame_record", fails=LAYOUT, says="frame's size")
def short_length(data):
    length = struct.pack("<I", len(data))
    return length + crc(length) + data + crc(data)


@wrong("frame_record", fails=LAYOUT, says="little-endian")
def big_endian_length(data):
    length = struct.pack(">Q", len(data))
    return length + crc(length) + data + crc(data)


@wrong("frame_record", fails=GUARDS, says="of the 8 length bytes")
def guards_the_data_twice(data):
    return struct.pack("<Q", len(data)) + crc(data) + data + crc(data)


@wrong("frame_record", fails=GUARDS, says="of the data alone")
def guards_the_whole_frame(data):
    start = with_to_bytes(data)[:-4]
    return start + crc(start)


SOUND = "yields the records of an undamaged file"
LAZY = "reads no further than the record that it yields"
DAMAGE = "raises DataLossError where a checksum is wrong"
CUT = "raises DataLossError where the file is cut inside a frame"


def guarded(stream, size, start=b""):
    block = start + stream.read(size + 4 - len(start))
    if block[size:] != crc(block[:size]):
        raise DataLossError("bad")
    return block[:size]


def length_from(stream, start):
    return int.from_bytes(guarded(stream, 8, start), "little")


@right("read_records")
def with_one_helper(stream):
    while start := stream.read(1):
        yield guarded(stream, length_from(stream, start))


@right("read_records")
class Cursor:
    def __init__(self, stream):
        self.stream = stream

    def __iter__(self):
        return self

    def __next__(self):
        if not (start := self.stream.read(8)):
            raise StopIteration
        return guarded(self.stream, length_from(self.stream, start))


@wrong("read_records", fails=SOUND, says="An empty record is a record")
def stops_at_an_empty_record(stream):
    for record in with_one_helper(stream):
        if not record:
            return
        yield record


@wrong("read_records", fails=SOUND, says="taken for damage")
def takes_the_end_for_a_cut(stream):
    while True:
        yield guarded(stream, length_from(stream, b""))


@wrong("read_records", fails=SOUND, says="whole file")
def reads_it_all(stream):
    yield stream.read()


@wrong("read_records", fails=LAZY, says="frame by frame")
def gathers_first(stream):
    yield from list(with_one_helper(stream))


@wrong("read_records", fails=DAMAGE, says="The data no longer matches")
def ignores_the_data_checksum(stream):
    while start := stream.read(1):
        yield stream.read(length_from(stream, start) + 4)[:-4]


@wrong("read_records", fails=DAMAGE, says="The length no longer matches")
def ignores_the_length_checksum(stream):
    while header := stream.read(12):
        yield guarded(stream, int.from_bytes(header[:8], "little"))


@wrong("read_records", fails=DAMAGE, says="before you yield")
def yields_before_it_verifies(stream):
    while start := stream.read(1):
        data = stream.read(length_from(stream, start))
        yield data
        if stream.read(4) != crc(data):
            raise DataLossError("bad")


@wrong("read_records", fails="never trusts a damaged length", says="before you use it")
def verifies_too_late(stream):
    while header := stream.read(12):
        data = guarded(stream, int.from_bytes(header[:8], "little"))
        if header[8:] != crc(header[:8]):
            raise DataLossError("bad")
        yield data


@wrong("read_records", fails=CUT, says="inside a header")
def ends_quietly_in_a_header(stream):
    while len(header := stream.read(12)) == 12:
        yield guarded(stream, length_from(stream, header))


@wrong("read_records", fails=CUT, says="fewer bytes than you asked for")
def accepts_a_short_checksum(stream):
    while start := stream.read(1):
        data = stream.read(length_from(stream, start))
        if int.from_bytes(stream.read(4), "little") != masked_crc(data):
            raise DataLossError("bad")
        yield data


STANDARD = "gives the standard values"


def register_after(data, register=0xFFFFFFFF, constant=0x82F63B78, steps=8):
    for byte in data:
        register ^= byte
        for _ in range(steps):
            register = register >> 1 ^ constant * (register & 1)
    return register


TABLE = [register_after([byte], 0) for byte in range(256)]


@right("crc32c")
def with_a_table(data):
    register = 0xFFFFFFFF
    for byte in data:
        register = TABLE[(register ^ byte) & 255] ^ register >> 8
    return ~register & 0xFFFFFFFF


@right("crc32c")
def as_one_long_number(data):
    register = int.from_bytes(data, "little") ^ 0xFFFFFFFF
    return register_after(bytes(len(data)), register) ^ 0xFFFFFFFF


@wrong("crc32c", fails="gives 0 for no bytes", says="at the end")
def forgets_the_last_xor(data):
    return register_after(data)


@wrong("crc32c", fails=STANDARD, says="plain CRC-32")
def the_other_crc(data):
    return zlib.crc32(data)


@wrong("crc32c", fails=STANDARD, says="eight shifts")
def seven_shifts(data):
    return register_after(data, steps=7) ^ 0xFFFFFFFF


@wrong("crc32c", fails=STANDARD, says="start with all ones")
def starts_from_zero(data):
    return register_after(data, register=0)


@wrong(
    "read_records", fails="yields the records of an undamaged file", says="DataLossError: bad data"
)
def compares_a_tuple(stream):
    while header := stream.read(12):
        data = stream.read(struct.unpack("<QI", header)[0])
        if struct.unpack("<I", stream.read(4)) != masked_crc(data):
            raise DataLossError("bad data")
        yield data


@wrong("frame_record", fails=LAYOUT, says="`masked_crc` takes bytes")
def checksums_the_number(data):
    return struct.pack("<QI", len(data), masked_crc(len(data))) + data + crc(data)


@wrong("read_records", fails=SOUND, says="`read` needs an `int`, and got a `tuple`")
def reads_a_tuple_of_bytes(stream):
    while header := stream.read(12):
        yield stream.read(struct.unpack("<Q", header[:8]))


@wrong("read_records", fails=SOUND, says="Only one frame")
def has_no_loop(stream):
    if start := stream.read(1):
        yield guarded(stream, length_from(stream, start))
