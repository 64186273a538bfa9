"""What every figure function returns: a drawing, and a sentence that says what it shows."""

import base64
import html
import io
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from minidata.viz import style, theme


@dataclass(repr=False, eq=False)
class Picture:
    """A matplotlib figure with its alt text.

    The alt text is also the picture's `repr`, which is what notebook tests compare. So it should
    give the numbers that make the figure's point, rounded until they are the same everywhere.

    >>> figure, [ax] = style.panels("Squares grow")
    >>> _ = ax.plot([0, 1, 4, 9])
    >>> Picture(figure, "A curve that rises from 0 to 9.")
    A curve that rises from 0 to 9.
    """

    figure: Figure
    alt: str

    def __repr__(self) -> str:
        return self.alt

    def image(self) -> Image.Image:
        """Render the figure, on an opaque white ground."""
        self.figure.set_facecolor(style.GROUND)
        canvas: Any = FigureCanvasAgg(self.figure)
        canvas.draw()
        return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    @cached_property
    def png(self) -> bytes:
        """The picture as a PNG of 256 colours, small enough to keep in a notebook."""
        return _encode(self.image().quantize(256, Image.Quantize.MAXCOVERAGE), effort=9)

    def html(self, quick: bool = False) -> str:
        """Return the picture with its alt text, in the page's theme. A quick one is larger."""
        png = _encode(self.image(), effort=1) if quick else self.png
        width, height = map(int, self.figure.bbox.size)
        image = (
            f'<img alt="{html.escape(self.alt)}" width="{width}" height="{height}" '
            'style="max-width:100%;height:auto" '
            f'src="data:image/png;base64,{base64.b64encode(png).decode()}">'
        )
        return theme.themed(image, self.figure)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture in the format that the name asks for: .png, .svg, .pdf and more."""
        if Path(path).suffix.lower() == ".png":
            Path(path).write_bytes(self.png)
        else:
            self.figure.savefig(path, facecolor=style.GROUND)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Offer HTML, since JupyterLab gives a bare PNG no alt text, and a PNG for exporters."""
        png = base64.b64encode(self.png).decode()
        data = {"text/plain": self.alt, "text/html": self.html(), "image/png": png}
        return data, {"image/png": {"alt": self.alt}}


def _encode(image: Image.Image, effort: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=effort)
    return file.getvalue()
