import struct

import numpy as np

from tests.school.lessons.samples import right, wrong

FLOATS = "reads little-endian float32 numbers into a list"
LENGTH = "refuses a length that is not a multiple of four"


@right("decode_floats")
def with_numpy(data):
    return np.frombuffer(data, "<f4").tolist()


@right("decode_floats")
def one_at_a_time(data):
    if len(data) % 4:
        raise ValueError("left over")
    return [value for (value,) in struct.iter_unpack("<f", data)]


@wrong("decode_floats", fails=FLOATS, says="gives a tuple")
def returns_the_tuple(data):
    return struct.unpack(f"<{len(data) // 4}f", data)


@wrong("decode_floats", fails=FLOATS, says="little-endian")
def big_endian(data):
    return list(struct.unpack(f">{len(data) // 4}f", data))


@wrong("decode_floats", fails=FLOATS, says="Only the first float")
def only_the_first(data):
    return list(struct.unpack("<f", data[:4]))


@wrong("decode_floats", fails=LENGTH, says="left over")
def drops_the_rest(data):
    return list(struct.unpack_from(f"<{len(data) // 4}f", data))


POSITIVE = "leaves numbers below 2**63 as they are"
NEGATIVE = "makes numbers from 2**63 up negative"
HIGH = "ignores bits above the lowest 64"


@right("to_int64")
def by_remainder(unsigned):
    return (unsigned + 2**63) % 2**64 - 2**63


@right("to_int64")
def through_bytes(unsigned):
    return struct.unpack("<q", struct.pack("<Q", unsigned % 2**64))[0]


@wrong("to_int64", fails=POSITIVE, says="result for 32 bits")
def uses_32_bits(unsigned):
    return (unsigned + 2**31) % 2**32 - 2**31


@wrong("to_int64", fails=NEGATIVE, says="from 2**63 on")
def misses_the_least(unsigned):
    unsigned %= 2**64
    return unsigned - 2**64 if unsigned > 2**63 else unsigned


@wrong("to_int64", fails=NEGATIVE, says="exactly 2**64 less")
def sign_and_magnitude(unsigned):
    return -(unsigned % 2**63) if unsigned >> 63 & 1 else unsigned % 2**63


@wrong("to_int64", fails=HIGH, says="high bits are still there")
def does_not_mask(unsigned):
    return unsigned - 2**64 if unsigned >= 2**63 else unsigned


ONE = "writes 0 to 127 as one byte"
GROUPS = "writes seven bits a byte, lowest first"
TEN = "writes a negative number as ten bytes"


def groups_of(value):
    return [value >> shift & 127 for shift in range(0, max(value.bit_length(), 1), 7)]


def flagged(groups):
    return bytes([group + 128 for group in groups[:-1]] + groups[-1:])


@right("encode_varint")
def counts_the_groups_first(value):
    return flagged(groups_of(value + 2**64 if value < 0 else value))


@right("encode_varint")
def recursive(value):
    rest, low = divmod(value & (2**64 - 1), 128)
    return bytes([low + 128]) + recursive(rest) if rest else bytes([low])


@wrong("encode_varint", fails=ONE, says="Zero takes one byte")
def skips_zero(value):
    return flagged(groups_of(value % 2**64)) if value else b""


@wrong("encode_varint", fails=ONE, says="Return `bytes`")
def returns_a_bytearray(value):
    return bytearray(flagged(groups_of(value % 2**64)))


@wrong("encode_varint", fails=GROUPS, says="wrong order")
def highest_first(value):
    return flagged(groups_of(value % 2**64)[::-1])


@wrong("encode_varint", fails=GROUPS, says="every byte but the last")
def sets_no_flags(value):
    return bytes(groups_of(value % 2**64))


@wrong("encode_varint", fails=GROUPS, says="more than seven bits are left")
def lets_128_fit(value):
    value %= 2**64
    return bytes([value & 127 | 128]) + lets_128_fit(value >> 7) if value > 128 else bytes([value])


@wrong("encode_varint", fails=TEN, says="value + 2**64")
def negatives_in_32_bits(value):
    return flagged(groups_of(value + 2**32 if value < 0 else value))


@wrong("encode_varint", fails=TEN, says="value + 2**64")
def drops_the_sign(value):
    return flagged(groups_of(abs(value)))


READS = "reads a varint of one to ten bytes"
PLACE = "starts at position, and stops at the varint's end"


def find_end(data, position, most=10):
    for end in range(position, min(len(data), position + most)):
        if data[end] < 128:
            return end + 1
    raise ValueError("no end")


def value_of(part):
    return sum(byte % 128 * 128**i for i, byte in enumerate(part))


@right("decode_varint")
def finds_the_end_first(data, position):
    end = find_end(data, position)
    return value_of(data[position:end]) % 2**64, end


@right("decode_varint")
def with_a_while_loop(data, position):
    value = shift = 0
    while shift < 70 and position < len(data):
        value += (data[position] & 127) << shift
        shift, position = shift + 7, position + 1
        if not data[position - 1] & 128:
            return value, position
    raise ValueError


@wrong("decode_varint", fails=READS, says="Return a tuple")
def gives_only_the_value(data, position):
    return value_of(data[position : find_end(data, position)])


@wrong("decode_varint", fails=READS, says="highest group")
def reads_highest_first(data, position):
    end = find_end(data, position)
    return value_of(data[position:end][::-1]), end


@wrong("decode_varint", fails=READS, says="unsigned")
def makes_it_signed(data, position):
    value, end = finds_the_end_first(data, position)
    return by_remainder(value), end


@wrong("decode_varint", fails=PLACE, says="counted in `data`")
def gives_the_length(data, position):
    value, end = finds_the_end_first(data, position)
    return value, end - position


@wrong("decode_varint", fails="accepts a varint that is longer than necessary", says="padded")
def refuses_padding(data, position):
    value, end = finds_the_end_first(data, position)
    if end - position > len(groups_of(value)):
        raise ValueError("padded")
    return value, end


@wrong("decode_varint", fails="raises ValueError if the data ends first", says="IndexError")
def runs_off_the_end(data, position):
    end = position
    while data[end] > 127:
        end += 1
    return value_of(data[position : end + 1]), end + 1


@wrong("decode_varint", fails="raises ValueError past ten bytes", says="Count the bytes")
def allows_eleven(data, position):
    end = find_end(data, position, most=11)
    return value_of(data[position:end]), end


@wrong(
    "decode_floats", fails="reads little-endian float32 numbers into a list", says="`count` floats"
)
def always_one_float(data):
    return list(struct.unpack("<f", data))


@wrong("decode_varint", fails="raises ValueError if the data ends first", says="past the end")
def never_tests_for_the_end(data, position):
    value = 0
    for i in range(10):
        value |= (data[position + i] & 0x7F) << (7 * i)
        if data[position + i] < 0x80:
            return value, position + i + 1
    raise ValueError("too long")


@wrong("encode_varint", fails="writes a negative number as ten bytes", says="`value + 2**64`")
def hands_bytes_a_negative_number(value):
    groups = []
    while value > 127:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*groups, value])


@wrong("encode_varint", fails=TEN, says="`-1 >> 7` is -1")
def shifts_a_negative_number_for_ever(value):
    groups = [value & 0x7F]
    while value := value >> 7:
        groups.append(value & 0x7F)
    return flagged(groups)


@wrong("encode_varint", fails=ONE, says="makes n zeros")
def forgets_the_list(value):
    return bytes(value)


@wrong("decode_varint", fails=READS, says="stopped after one byte")
def compares_the_top_bit_with_one(data, position):
    end = position
    while data[end] & 0x80 == 1:
        end += 1
    return value_of(data[position : end + 1]), end + 1


@wrong("decode_varint", fails=READS, says="top bits are in the value")
def keeps_the_top_bits(data, position):
    end = find_end(data, position)
    return sum(byte << 7 * i for i, byte in enumerate(data[position:end])), end


@wrong("decode_floats", fails=FLOATS, says="before the quotes")
def forgets_the_f_string(data):
    return list(struct.unpack("<{count}f", data))


@wrong("to_int64", fails=POSITIVE, says="`^` is not a power")
def takes_xor_for_a_power(unsigned):
    low = unsigned & (2 ^ 64 - 1)
    return low - 2**64 if low >= 2**63 else low


@wrong("decode_floats", fails=FLOATS, says="`x[0]` takes out")
def keeps_a_tuple_for_each_float(data):
    return [struct.unpack("<f", data[at : at + 4]) for at in range(0, len(data), 4)]
