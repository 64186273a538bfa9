"""Figures for image input: grids of labelled images, and what augmentation costs."""

import itertools
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from minidata.viz import style
from minidata.viz.guard import guarded
from minidata.viz.picture import Picture


def brightness(image: NDArray[Any]) -> NDArray[Any]:
    """Return an image as RGB from 0 to 1. Integers run to 255, and floats to 1.

    >>> brightness(np.full((1, 1, 1), 51, np.uint8)).tolist()
    [[[0.2, 0.2, 0.2]]]
    """
    scaled = np.atleast_3d(image) / (255 if image.dtype.kind in "iu" else 1)
    return np.broadcast_to(scaled[..., :3].clip(0, 1), (*scaled.shape[:2], 3))


@guarded
def image_rows(title: str, rows: Mapping[str, Iterable[Any]], count: int = 10) -> Picture:
    """Draw the first `count` `(image, label)` pairs of each named row."""
    figure = style.figure(title, height=0.3 + 1.25 * len(rows))
    parts = figure.subfigures(len(rows), squeeze=False).flat
    said = []
    for part, (name, elements) in zip(parts, rows.items(), strict=True):
        pairs = list(itertools.islice(elements, count))
        part.suptitle(name, x=0.012, ha="left", size=style.TEXT, color=style.INK)
        axes = part.subplots(1, count, squeeze=False)[0]
        for ax in axes[len(pairs) :]:
            ax.set_axis_off()
        for ax, (image, label) in zip(axes, pairs, strict=False):
            ax.imshow(brightness(image), interpolation="nearest")
            ax.set(xticks=[], yticks=[], anchor="N")
            ax.set_xlabel(f"label {label}", size=style.SMALL, color=style.MUTED, labelpad=2)
        labels = " ".join(str(label) for _, label in pairs)
        said.append(f"{name}: labels {labels}, {_where_bright([image for image, _ in pairs])}")
    return Picture(figure, f"{title}. {'; '.join(said)}.")


def _where_bright(images: list[Any]) -> str:
    """Say enough of where the ink lies to tell a scrambled, mirrored or shifted row apart."""
    top = left = edge = 0.0
    for image in map(brightness, images):
        height, width = image.shape[:2]
        top += image[: max(height // 2, 1)].mean() / len(images)
        left += image[:, : max(width // 2, 1)].mean() / len(images)
        edge += image[:, : max(width // 8, 1)].mean() / len(images)
    return f"top halves {top:.0%} bright, left halves {left:.0%}, left edges {edge:.0%}"


@guarded
def augmentation_scores(accuracies: Mapping[str, float]) -> Picture:
    """Draw each test accuracy, and how far it lies from the first."""
    scores = 100 * np.array(list(accuracies.values()))
    title = "On 8×8 digits, shifts and mirrors cost accuracy"
    if (scores[1:] >= scores[0]).any():
        title = "Test accuracy, by what was done to the training images"
    figure, [ax] = style.panels(title, height=1.2 + 0.4 * len(scores))
    ax.axvline(scores[0], color=style.MUTED, lw=1, ls=":")
    for row, score in enumerate(scores):
        colour = style.BAD if score < scores[0] else style.DATA
        ax.plot([score, scores[0]], [row, row], color=colour, lw=2)
        ax.plot(score, row, "o", color=colour)
        change = f" ({round(score, 1) - round(scores[0], 1):+.1f})" if row else ""
        style.note(ax, min(score, scores[0]) - 0.3, row, f"{score:.1f}%{change}", ha="right")
    ax.set(xlim=(scores.min() - 4 - (100 - scores.min()) / 20, 100), ylim=(len(scores) - 0.5, -0.5))
    ax.set_yticks(range(len(scores)), list(accuracies), color=style.INK, size=style.TEXT)
    style.label(ax, "test accuracy (%)")
    said = ", ".join(f"{name} {score:.0f}%" for name, score in zip(accuracies, scores, strict=True))
    return Picture(figure, f"Test accuracy: {said}.")
