"""How a figure follows the page into a dark theme, with no script and no second picture.

A filter turns the lightness over and keeps the hues, so each colour keeps its meaning. Images of
the data are left out of it: a digit or a photograph must look as it is stored.
"""

from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from minidata.viz import style

DARK_PAGES = ("[data-jp-theme-light=false]", "html[theme=dark]", ".vscode-dark")
DARK = "color-scheme:dark;--night:invert(.933) hue-rotate(180deg)"  # White becomes #111.
RULES = (
    f":is({','.join(DARK_PAGES)}) .minidata-figure{{{DARK}}}"
    ".minidata-figure{position:relative;width:fit-content}"
    ".minidata-figure>img{display:block}"
    ".minidata-figure>img:only-child{filter:var(--night)}"
    ".minidata-figure>span{position:absolute;inset:0;pointer-events:none;"
    "backdrop-filter:var(--night)}"
)


def themed(image: str, figure: Figure) -> str:
    """Wrap the `<img>` of a figure that has been drawn."""
    holes = [
        corner
        for each in figure.findobj(AxesImage)
        if each.get_cmap().name != style.AMOUNT.name
        for corner in _corners(each, figure)
    ]
    outline = ",".join(["evenodd", "0 0", "100% 0", "100% 100%", "0 100%", "0 0", *holes])
    veil = f'<span style="clip-path:polygon({outline})"></span>' if holes else ""
    return f'<div class="minidata-figure">{image}{veil}</div><style>{RULES}</style>'


def _corners(image: AxesImage, figure: Figure) -> list[str]:
    """Go round an image, just inside its edge, and back to where the polygon starts."""
    (x0, y0), (x1, y1) = image.get_window_extent().get_points()
    left, right = ((x + d) / figure.bbox.width for x, d in ((min(x0, x1), 1), (max(x0, x1), -1)))
    low, high = (1 - (y + d) / figure.bbox.height for y, d in ((min(y0, y1), 1), (max(y0, y1), -1)))
    ring = [(left, high), (right, high), (right, low), (left, low), (left, high)]
    return [*(f"{x:.2%} {y:.2%}" for x, y in ring), "0 0"]
