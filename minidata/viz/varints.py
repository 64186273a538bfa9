"""Varints, bit by bit and by size, as the plugged-in `encode_varint` writes them."""

from matplotlib.axes import Axes

from minidata.io import wire
from minidata.viz import style
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture

MAX_GROUPS = 4


def seven_bit_groups(value: int) -> list[str]:
    """Write a number in binary, in groups of seven bits, highest first.

    >>> seven_bit_groups(300)
    ['0000010', '0101100']
    """
    bits = f"{value:b}"
    bits = "0" * (-len(bits) % 7) + bits
    return [bits[start : start + 7] for start in range(0, len(bits), 7)]


@guarded
def varint_bits(value: int) -> Picture:
    """Draw where each bit of a number from 0 to 2**28 - 1 lands in its varint."""
    if not 0 <= value < 2 ** (7 * MAX_GROUPS):
        raise FigureError("No figure: there is room for numbers from 0 to 2**28 - 1.")
    groups, encoded = seven_bit_groups(value), bytes(wire.encode_varint(value))[: MAX_GROUPS + 1]
    title = "A varint holds seven bits a byte, the lowest seven first"
    figure, ax = style.canvas(title, height=2.7)
    colors = [style.DATA, style.SOURCE, style.OTHER, style.GOOD, style.FAINT]
    for place, group in enumerate(reversed(groups)):
        left = 9 * (len(groups) - 1 - place) + 1
        _draw_bits(ax, left, 3, group, colors[place])
        style.note(ax, left + 3, 3.8, f"bits {7 * place + 6} to {7 * place}", ha="center")
        style.arrow(ax, (left + 3, 2.5), (9 * place + 4, 0.5), style.MUTED)
    for place, byte in enumerate(encoded):
        style.box(ax, 9 * place, 0, str(byte >> 7), style.HELD, edgecolor=style.INK, lw=1)
        _draw_bits(ax, 9 * place + 1, 0, f"{byte & 0x7F:07b}", colors[place])
        style.note(ax, 9 * place, -0.8, "more" if byte >> 7 else "last", ha="center")
        style.note(ax, 9 * place + 4, -0.8, f"= 0x{byte:02x}", ha="center", family=style.MONO)
    style.note(ax, -1.2, 3, f"{value:,}\nin binary", ha="right", size=style.TEXT)
    style.note(ax, -1.2, 0, "your\nvarint", ha="right", size=style.TEXT)
    ax.set(xlim=(-6, max(9 * len(encoded), 9 * len(groups), 22)), ylim=(-1.3, 4.3))
    bits = " ".join(f"{byte:08b}" for byte in encoded)
    return Picture(figure, f"{value:,} is {' '.join(groups)} in binary. Its varint is {bits}.")


def _draw_bits(ax: Axes, left: int, y: float, bits: str, color: str) -> None:
    for offset, bit in enumerate(bits):
        style.box(ax, left + offset, y, bit, color)


def sizes_by_magnitude(sign: int) -> dict[int, int]:
    """Return the size of the varint of 1, and of each side of each power of 128, with this sign."""
    values = [1, *(128**power + step for power in range(1, 9) for step in (-1, 0)), 2**63 - 1]
    return {value: len(wire.encode_varint(sign * value)) for value in values}


@guarded
def varint_sizes() -> Picture:
    """Draw a varint's size against its value, for both signs."""
    negative, positive = sizes_by_magnitude(-1), sizes_by_magnitude(1)
    magnitudes = [float(value) for value in positive]
    figure, [ax] = style.panels("Small numbers are cheap, unless they are negative", height=3.0)
    ax.plot(magnitudes, list(positive.values()), color=style.DATA, lw=2)
    ax.plot(magnitudes, list(negative.values()), color=style.BAD, lw=2, ls="--")
    ax.axhline(8, color=style.MUTED, lw=1, ls=":")
    style.note(ax, 1.3, 10.6, "varint of a negative number", style.BAD)
    style.note(ax, 1.3, 7.4, "an int64 of fixed size", style.MUTED)
    style.note(ax, 4e6, 3.2, "varint of a positive number", style.DATA)
    ax.set(xscale="log", xlim=(1, 2.0**63), ylim=(0, 11.3), yticks=range(0, 11, 2))
    ax.set_xticks([10.0**power for power in range(0, 19, 3)])
    style.label(ax, "the number, without its sign", "bytes")
    shown = ", ".join(f"{positive[value]} for {value:,}" for value in (127, 128, 16_384))
    return Picture(
        figure, f"A staircase of a varint's size in bytes: {shown}, {negative[1]} for -1."
    )
