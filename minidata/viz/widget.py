"""The base of every widget: controls, and below them a picture that they redraw."""

import html
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets
from IPython.display import display

from minidata.exercise import UnsolvedError
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture


class Widget:
    """Calls `draw` with the controls' values, by name, at first and whenever one of them moves.

    The picture is an ordinary output of the cell, updated in place. So a saved notebook keeps
    the last one, and shows it to a reader who has no kernel.

    >>> from minidata.viz import style
    >>> def draw(n):
    ...     return Picture(style.figure("Nothing yet"), f"n is {n}")
    >>> widget = Widget(draw, {"n": slider("n", 1, 0, 9)})
    >>> widget.controls["n"].value = 5
    >>> widget
    n is 5
    """

    def __init__(
        self,
        draw: Callable[..., Picture],
        controls: Mapping[str, Any],
        layout: Iterable[Any] | None = None,
    ) -> None:
        """`layout` lists the ipywidgets to show, if they are not just the controls."""
        self.controls = dict(controls)
        self._draw = guarded(draw)
        self._id = uuid.uuid4().hex
        self._shown = False
        self.picture: Picture | None = self._draw(**self.values)
        self.problem = ""  # The line that stands in for the picture after a failed move.
        self.panel = ipywidgets.HBox(
            list(layout or self.controls.values()),
            layout={"flex_flow": "row wrap", "align_items": "center"},
        )
        for control in self.controls.values():
            control.observe(self._redraw, "value")

    @property
    def values(self) -> dict[str, Any]:
        """What each control is set to."""
        return {name: control.value for name, control in self.controls.items()}

    def __repr__(self) -> str:
        return self.picture.alt if self.picture else self.problem

    def _ipython_display_(self) -> None:
        self._shown = True
        text = "(Run this cell in Jupyter to get its controls.)"
        display(self.panel._repr_mimebundle_() | {"text/plain": text}, raw=True)
        display(self.picture or self._bundle(), raw=not self.picture, display_id=self._id)

    def _redraw(self, change: object) -> None:
        try:
            self.picture, self.problem = self._draw(**self.values), ""
        except (FigureError, UnsolvedError) as error:
            self.picture, self.problem = None, str(error)
        if self._shown:
            display(self._bundle(), raw=True, display_id=self._id, update=True)

    def _bundle(self) -> dict[str, str]:
        shown = self.picture.html(quick=True) if self.picture else html.escape(self.problem)
        return {"text/plain": repr(self), "text/html": shown}


def slider(name: str, value: int, low: int, high: int) -> Any:
    """Return a slider over the integers from `low` to `high`."""
    return ipywidgets.IntSlider(value, low, high, description=name, **_look())


def stops(name: str, value: int, choices: Iterable[int]) -> Any:
    """Return a slider that stops only at `choices`, and at `value`."""
    options = [(f"{choice:,}", choice) for choice in sorted({*choices, value})]
    return ipywidgets.SelectionSlider(options=options, value=value, description=name, **_look())


def menu(name: str, value: Any, options: Iterable[tuple[str, Any]]) -> Any:
    """Return a drop-down menu of `(label, value)` options."""
    return ipywidgets.Dropdown(options=list(options), value=value, description=name, **_look())


def _look() -> dict[str, Any]:
    return {
        "style": {"description_width": "initial"},
        "layout": {"width": "240px", "margin": "2px 12px 2px 2px"},
    }
