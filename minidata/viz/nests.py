"""A nest as a tree, and a nest of tensors cut into elements."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from minidata.elements.structure import flatten, paths
from minidata.viz import style
from minidata.viz.elements import arrow, brief, draw_element
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

MAX_LEAVES = 12
MAX_ROWS = 8


class Node(NamedTuple):
    """A place in a nest. Leaves lie one to a row, in flat order; a parent is amid its children."""

    text: str
    key: str
    depth: int
    row: float
    children: list["Node"] | None  # None for a leaf.


def tree_of(nest: Any) -> Node:
    """Lay a nest out as a tree.

    >>> [(node.key, node.text, node.row) for node in tree_of({"b": [1], "a": 2}).children]
    [("'a'", '2', 0), ("'b'", '[1]', 1)]
    """
    rows = iter(range(MAX_LEAVES))

    def place(value: Any, key: str, depth: int) -> Node:
        if isinstance(value, dict):
            items = [(repr(name), value[name]) for name in sorted(value)]
        elif isinstance(value, tuple):
            names = getattr(value, "_fields", [str(i) for i in range(len(value))])
            items = list(zip(names, value, strict=True))
        else:
            return Node(brief(value), key, depth, next_row(), None)
        children = [place(child, name, depth + 1) for name, child in items]
        row = (children[0].row + children[-1].row) / 2 if children else next_row()
        return Node(type(value).__name__, key, depth, row, children)

    def next_row() -> int:
        if (row := next(rows, None)) is None:
            raise FigureError(f"No figure: a tree has room for {MAX_LEAVES} leaves.")
        return row

    return place(nest, "", 0)


def _nodes(node: Node) -> list[Node]:
    return [node, *(below for child in node.children or [] for below in _nodes(child))]


@guarded
def nest_tree(title: str, **nests: Any) -> Picture:
    """Draw each nest as a tree under its name, with its leaves numbered in flat order."""
    trees = {name: _nodes(tree_of(nest)) for name, nest in nests.items()}
    rows = max(node.row for nodes in trees.values() for node in nodes) + 1
    figure, axes = style.panels(title, 1, len(trees), height=0.9 + 0.45 * rows)
    for ax, (name, nodes) in zip(axes, trees.items(), strict=True):
        _draw_tree(ax, nodes, rows)
        style.label(ax, title=name.replace("_", " "))
    listed = "; ".join(
        f"{name.replace('_', ' ')} has {', '.join(map(brief, flatten(nest))) or 'none'}"
        for name, nest in nests.items()
    )
    return Picture(figure, f"A tree for each nest, with its leaves in order: {listed}.")


def _draw_tree(ax: Axes, nodes: list[Node], rows: float) -> None:
    deepest = max(node.depth for node in nodes)
    ground = {"fc": style.GROUND, "lw": 0, "pad": 1}
    leaves = [node for node in nodes if node.children is None]
    for node in nodes:
        for child in node.children or []:
            end = child.depth if child.children is not None else deepest
            xs, ys = [node.depth, node.depth, end], [node.row, child.row, child.row]
            ax.plot(xs, ys, color=style.MUTED, lw=1, zorder=1)
            style.note(ax, node.depth + 0.54, child.row, child.key, ha="center", bbox=ground)
        if node.children is not None:
            look = {"fc": style.FAINT, "lw": 0, "boxstyle": "round,pad=0.35"}
            style.note(ax, node.depth, node.row, node.text, ha="center", bbox=look)
    for number, leaf in enumerate(leaves):
        look = {"fc": style.tint(style.DATA, 0.25), "lw": 0, "boxstyle": "square,pad=0.35"}
        text = f"leaf {number}: {leaf.text}"
        style.note(ax, deepest, leaf.row, text, bbox=look)
    ax.set(xlim=(-0.3, max(deepest, 1) * 1.75 + 0.2), ylim=(rows - 0.5, -0.5), xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


@guarded
def first_axis_cut(
    tensors: Any, elements: Iterable[Any], title: str = "Each element gets one row of every tensor"
) -> Picture:
    """Draw a nest of short tensors above the elements that were cut from it."""
    leaves, names = flatten(tensors), paths(tensors, "data")
    cut = at_most(elements, MAX_ROWS, "the slicing")
    if not leaves or not all(0 < len(leaf) <= MAX_ROWS for leaf in leaves):
        raise FigureError(f"No figure: it needs tensors of 1 to {MAX_ROWS} rows.")
    count, step, top = len(leaves), 1.5, len(leaves) + 0.9
    figure, ax = style.canvas(title, height=0.6 + 0.55 * (top + count + 1))
    for y, leaf in enumerate(leaves):
        band = Rectangle((-0.7, y - 0.46), len(leaf) * step - 0.1, 0.92, lw=0, zorder=0)
        ax.add_patch(band).set_facecolor(style.tint(style.SOURCE))
        for i, row in enumerate(leaf):
            draw_element(ax, i * step, y, row, style.SOURCE)
        style.note(ax, -0.9, y, f"{names[y]}\nshape {leaf.shape}", ha="right")
    length = max(map(len, leaves))
    for i in range(1, length):
        ax.plot([(i - 0.5) * step] * 2, [-0.6, count - 0.4], color=style.INK, ls="--", lw=1)
    style.note(ax, -0.7, -0.85, "first axis →", style.MUTED)
    for i, element in enumerate(cut):
        parts = flatten(element)
        frame = Rectangle((i * step - 0.55, top - 0.52), 1.1, len(parts) + 0.04, lw=0, zorder=0)
        ax.add_patch(frame).set_facecolor(style.tint(style.DATA, 0.2))
        arrow(ax, (i * step, count - 0.45), (i * step, top - 0.58), style.MUTED)
        for y, part in enumerate(parts):
            draw_element(ax, i * step, top + y, part, style.DATA)
        style.note(ax, i * step, top + len(parts) - 0.2, f"element {i}", ha="center")
    if cut:
        for y, (name, part) in enumerate(zip(paths(cut[0]), flatten(cut[0]), strict=True)):
            style.note(ax, -0.9, top + y, f"{name}\nshape {getattr(part, 'shape', ())}", ha="right")
    right = max(length, len(cut)) * step - 0.6
    ax.set(xlim=(-3.2, right), ylim=(top + count + 0.1, -1.1), aspect="equal")
    listed = "; ".join(map(brief, cut)) or "none"
    return Picture(figure, f"{brief(tensors)} is cut into {len(cut)} elements: {listed}.")
