"""Stage 2: CRC-32C and its mask, in plain Python."""

import sys
import zlib
from numbers import Integral
from types import FrameType
from typing import Any

from minidata.io.checksum import known_crc32c
from minidata.school.checks.bench import Bench
from minidata.school.checks.expectations import fail
from minidata.school.checks.showing import Words
from minidata.school.checks.tasks import Contract, Rng
from minidata.school.lessons.project2_package import planted

own_checksum = Contract(
    "own_checksum",
    ("masked_crc",),
    asks="Stage 2: masked_crc(data), with a lookup table.",
    hints=(
        "There are three parts: a table, the CRC, and the mask. Which of them is the same for all "
        "data, and so belongs outside the function? Get the slow CRC right first.",
        "Write the eight steps as a function of the register, and call it for 0 to 255 to fill a "
        "list. Then the formula in the task replaces the eight steps by one index into that list.",
        "Start the register at `0xFFFFFFFF`. For each byte: XOR it into the register, then set the "
        "register to the table's entry for its low byte, XOR the register shifted right by 8. "
        "After the loop, XOR with `0xFFFFFFFF`. Return that number, masked.",
    ),
)
LINES_A_BYTE, LINES_A_CALL = 8, 50
ONES, OFFSET = 2**32 - 1, 0xA282EAD8


def _expect_checksum(bench: Bench, data: bytes) -> None:
    bench.begin()
    got, due = bench.value(f"masked_crc({data!r})"), planted.checksum(data)
    if got is None:
        fail("`masked_crc` gave nothing back. Is a `return` missing?", got=got)
    if not isinstance(got, Integral):
        fail("Return the checksum as an integer.", expected=Words(f"{due:#x}"), got=got)
    crc, got = known_crc32c(data), int(got)
    from_zero = crc ^ known_crc32c(bytes(len(data))) ^ ONES  # A CRC is linear in its start.
    masked = planted.masked
    slips = {
        masked(crc, 17): "The mask rotates left. It must rotate right.",
        ((crc >> 15) + OFFSET) % 2**32: "The 15 bits shifted out must come back in at the top.",
        masked(zlib.crc32(data)): "That is CRC-32, as in `zlib`. CRC-32C has another constant.",
        masked(crc ^ ONES): "The register must be XORed with `0xFFFFFFFF` before it is masked.",
        masked(from_zero): "The register must start as `0xFFFFFFFF`.",
        crc: "That is the right CRC-32C. Now mask it.",
    }
    if got != due:
        cause = slips.get(got, f"That is another number. Before the mask, the CRC is {crc:#x}.")
        if got % 2**32 == due:
            cause = "The low 32 bits are right. Keep only those, with `& 0xFFFFFFFF`."
        fail(cause, expected=Words(f"{due:#x}"), got=Words(f"{got:#x}"))


@own_checksum.add("gives the masked CRC-32C")
def is_right(bench: Bench, rng: Rng) -> None:
    for data in b"123456789", b"a", b"", b"\0\0", rng.bytes(5):
        _expect_checksum(bench, data)


@own_checksum.add("is right for every value of a byte")
def has_a_whole_table(bench: Bench, rng: Rng) -> None:
    for byte in range(256):
        _expect_checksum(bench, bytes([byte]))
    _expect_checksum(bench, rng.bytes(24))


@own_checksum.add(f"runs at most {LINES_A_BYTE} lines for each byte")
def is_fast(bench: Bench, rng: Rng) -> None:
    _expect_checksum(bench, b"a")  # A table may be made at the first call.
    short, long = (_lines_run(bench, size) for size in (1, 201))
    if long - short > LINES_A_BYTE * 200:
        cause = "The numbers may be right, but it is too slow. Look the eight steps up in a table."
        due, got = f"at most {LINES_A_BYTE} lines a byte", f"{(long - short) / 200:.0f}"
        fail(cause, expected=Words(due), got=Words(got))
    if _lines_run(bench, 1) > LINES_A_CALL + LINES_A_BYTE:
        cause = "Much is done even for one byte. Is the table made again at each call?"
        fail(cause, expected=Words(f"at most {LINES_A_CALL + LINES_A_BYTE} lines"), got=short)


def _lines_run(bench: Bench, size: int) -> int:
    """Count lines, not seconds, so that the verdict is the same on a busy machine."""
    lines = 0

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += event == "line"
        return on_event

    bench.begin()
    bench.note(f"masked_crc(bytes(range({size})))")
    masked_crc, data, before = bench.subjects["masked_crc"], bytes(range(size)), sys.gettrace()
    sys.settrace(on_event)
    try:
        masked_crc(data)
    finally:
        sys.settrace(before)
    return lines
