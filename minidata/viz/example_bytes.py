"""An Example's bytes, annotated by the plugged-in `read_fields`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from minidata.io import wire
from minidata.io.example import KINDS
from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

MAX_ROWS, MAX_BYTES = 24, 8
_FIELD_NAMES = {
    "Example": {1: "map"},
    "map": {1: "entry"},
    "entry": {1: "name", 2: "Feature"},
    "Feature": KINDS,
    **{kind: {1: "values"} for kind in KINDS.values()},
}


class Row(NamedTuple):
    """One field: how deep it lies, its tag, its size, its bytes if it is a leaf, its meaning."""

    depth: int
    tag: bytes
    size: bytes
    payload: bytes
    meaning: str


def annotate(data: bytes, message: str = "Example", depth: int = 0) -> Iterator[Row]:
    """Yield a row for each field of a message and of the messages in it, in the bytes' order.

    >>> [row.meaning for row in annotate(bytes.fromhex("1a 03 0a 01 07"), "Feature")]
    ['field 3: int64_list, 3 bytes', 'field 1: values [7]']
    """
    for number, wire_type, value in at_most(wire.read_fields(data), MAX_ROWS, "read_fields"):
        name = _FIELD_NAMES[message].get(number)
        if name is None or wire_type != wire.SIZED:
            raise FigureError(
                f"No figure: field {number} of wire type {wire_type} is not what TensorFlow "
                f"writes in this {message}."
            )
        head = wire.encode_varint(8 * number + wire_type), wire.encode_varint(len(value))
        if name in _FIELD_NAMES:
            yield Row(depth, *head, b"", f"field {number}: {name}, {len(value)} bytes")
            yield from annotate(value, name, depth + 1)
        else:
            yield Row(depth, *head, value, f"field {number}: {name} {_decoded(value, message):.24}")


def _decoded(value: bytes, message: str) -> str:
    if message == "int64_list":
        return str(wire.decode_int64s(value))
    if message == "float_list":
        return f"[{', '.join(f'{number:g}' for number in wire.decode_floats(value))}]"
    return repr(value.decode("utf-8", "replace") if message == "entry" else value)


@guarded
def example_map(serialized: bytes) -> Picture:
    """Draw a small Example one field a row, each indented under the field that holds it."""
    rows = list(islice(annotate(serialized), MAX_ROWS + 1))
    if not 0 < len(rows) <= MAX_ROWS:
        raise FigureError(f"No figure: there is room for an Example of 1 to {MAX_ROWS} fields.")
    title = "An Example is fields inside fields: a tag, a size, then the payload"
    figure, ax = style.canvas(title, height=0.9 + 0.29 * len(rows))
    colors = {"tag": style.SOURCE, "size": style.tint(style.HELD, 0.6), "payload": style.DATA}
    for y, row in enumerate(rows):
        parts = {"tag": row.tag, "size": row.size, "payload": row.payload[:MAX_BYTES]}
        cells = [(f"{byte:02x}", colors[name]) for name, part in parts.items() for byte in part]
        if len(row.payload) > MAX_BYTES:
            cells.append(("…", style.FAINT))
        for x, (text, color) in enumerate(cells, row.depth):
            style.box(ax, x, y, text, color)
        ax.plot([row.depth + len(cells) - 0.3, 15.2 + row.depth / 2], [y, y], c=style.FAINT, lw=0.8)
        style.note(ax, 15.5 + row.depth / 2, y, row.meaning, weight="bold" if row.payload else None)
    for name, centre, width in ("tag", 0.5, 1.9), ("size", 2.7, 1.9), ("payload", 5.3, 2.8):
        style.box(ax, centre, -1.3, name, colors[name], width)
    ax.set(xlim=(-0.6, 27), ylim=(len(rows) - 0.5, -1.8))
    leaves = "; ".join(row.meaning.partition(": ")[2] for row in rows if row.payload)
    return Picture(figure, f"{len(serialized)} bytes in {len(rows)} nested fields: {leaves}.")
