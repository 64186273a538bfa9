"""A small TFRecord file as a map of its bytes, written and read by the plugged-in code."""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from minidata.errors import DataLossError
from minidata.io import tfrecord
from minidata.viz import style
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture

MAX_RECORDS, MAX_BYTES = 8, 8
_COLORS = {"length": style.SOURCE, "checksum": style.tint(style.HELD, 0.6), "data": style.DATA}


def byte_roles(frame_size: int) -> list[str]:
    """Name what each byte of a frame is for.

    >>> byte_roles(17)[7:14]
    ['length', 'checksum', 'checksum', 'checksum', 'checksum', 'data', 'checksum']
    """
    data = ["data"] * (frame_size - tfrecord.FRAME_BYTES)
    return (["length"] * 8 + ["checksum"] * 4 + data + ["checksum"] * 4)[:frame_size]


def verdicts(data: bytes, records: Sequence[bytes]) -> list[str]:
    """Say what becomes of each record when `data`, a damaged file of them, is read."""
    found, ending = [], "lost, no error"
    try:
        for record, got in zip(records, tfrecord.read_records(io.BytesIO(data)), strict=False):
            found.append("read" if got == record else "read wrongly")
    except DataLossError:
        found.append("DataLossError")
        ending = "never reached"
    return found + [ending] * (len(records) - len(found))


@guarded
def record_map(records: Sequence[bytes]) -> Picture:
    """Draw the file of a few short records, one frame a row."""
    frames = _frames(records)
    title = "A frame gives each record a length and two checksums"
    figure, ax = _draw_frames(title, frames, b"".join(frames))
    for row, record in enumerate(records):
        style.note(ax, max(map(len, frames)), row, f"{record!r:.16}", family=style.MONO)
    sizes = ", ".join(str(len(frame)) for frame in frames)
    return Picture(figure, f"A file of {sum(map(len, frames))} bytes, in frames of {sizes}.")


@guarded
def damage_map(
    records: Sequence[bytes], *, flip: int | None = None, cut: int | None = None
) -> Picture:
    """Flip the low bit of byte `flip`, or keep only `cut` bytes, and show what is then read."""
    frames = _frames(records)
    data = bytearray(b"".join(frames))
    if [flip, cut].count(None) != 1 or not 0 <= (flip or cut or 0) < len(data):
        raise FigureError(f"No figure: give either flip or cut, from 0 to {len(data) - 1}.")
    if flip is not None:
        data[flip] ^= 1
    damaged = bytes(data[:cut])
    found = verdicts(damaged, records)
    harm = f"one bit of byte {flip} flipped" if cut is None else f"the file cut to {cut} bytes"
    title = f"With {harm}, {found.count('read')} of {len(records)} records can be read"
    figure, ax = _draw_frames(title, frames, damaged, flip)
    for row, verdict in enumerate(found):
        color = {"read": style.GOOD, "never reached": style.MUTED}.get(verdict, style.BAD)
        style.note(ax, max(map(len, frames)), row, verdict, color, weight="bold")
    return Picture(figure, f"With {harm}, the records are: {'; '.join(found)}.")


def _frames(records: Sequence[bytes]) -> list[bytes]:
    if not 0 < len(records) <= MAX_RECORDS or max(map(len, records)) > MAX_BYTES:
        limits = f"1 to {MAX_RECORDS} records of up to {MAX_BYTES} bytes"
        raise FigureError(f"No figure: there is room for {limits}.")
    return [bytes(tfrecord.frame_record(record))[:40] for record in records]


def _draw_frames(
    title: str, frames: list[bytes], data: bytes, flipped: int | None = None
) -> tuple[Figure, Axes]:
    figure, ax = style.canvas(title, height=0.95 + 0.4 * len(frames))
    offset = 0
    for row, frame in enumerate(frames):
        style.note(ax, -0.9, row, f"byte {offset}", style.MUTED, ha="right")
        for column, role in enumerate(byte_roles(len(frame))):
            if offset >= len(data):
                style.box(ax, column, row, "", style.FAINT)
            elif offset == flipped:
                text = f"{data[offset]:02x}"
                style.box(ax, column, row, text, style.BAD, edgecolor=style.INK, lw=2)
            else:
                style.box(ax, column, row, f"{data[offset]:02x}", _COLORS[role])
            offset += 1
    end = len(frames[0]) - 4
    for start, stop, name in (0, 8, "length"), (8, 12, "its checksum"), (12, end, "data"):
        if stop > start:
            style.note(ax, (start + stop - 1) / 2, -0.75, name, ha="center")
    style.note(ax, end + 1.5, -0.75, "its checksum", ha="center")
    ax.set(xlim=(-3, max(map(len, frames)) + 4.2), ylim=(len(frames) - 0.5, -1.1))
    return figure, ax
