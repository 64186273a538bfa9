"""The base of every widget: a piece that the browser draws, and a still that Python draws."""

import html
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import traitlets
from IPython.core.getipython import get_ipython
from IPython.display import display

from minidata import exercise
from minidata.viz import piece
from minidata.viz.guard import FigureError, guarded
from minidata.viz.picture import Picture

OLD = "Out of date: you have changed `{}` since this was drawn. Run this cell again."
MAX_EXACT = 2**53  # A browser would round a larger seed, and show another order.

_watched: list["Widget"] = []  # Those on show that recorded an answer which is still current.


class Control(traitlets.HasTraits):
    """A setting of a widget. Its `value` is one of `options`, or is kept from `min` to `max`."""

    value: Any = traitlets.Any()

    def __init__(self, value: Any, low: int = 0, high: int = 0, options: Iterable[Any] = ()):
        self.options = tuple(options)
        if not self.options and not isinstance(value, Real):
            raise FigureError(f"No figure: a slider needs a number, not {value!r}.")
        self.min, self.max = (low, high) if self.options else (min(low, value), max(high, value))
        super().__init__(value=value)

    @traitlets.validate("value")
    def _allowed(self, proposal: Any) -> Any:
        if not self.options:
            return min(max(int(proposal.value), self.min), self.max)
        if proposal.value not in self.options:
            raise traitlets.TraitError(f"{proposal.value!r} is not one of {self.options}.")
        return proposal.value


@dataclass(frozen=True)
class Live:
    """What the browser draws: the module `web/NAME.js`, given the values and `data(**values)`."""

    name: str
    data: Callable[..., dict[str, Any]]
    yours: bool = False  # Whether the data is a recording of the reader's code,
    exercise: str = ""  # and of which exercise's answer, if it is one.
    is_fixed: bool = False  # Whether `data` gives the same recording for good.


class Widget:
    """Calls `draw` with the controls' values, by name, at first and whenever one of them is set.

    The cell's one output holds that still and the `live` piece, which needs no kernel. So what
    the reader does in the browser stays there, and `controls` say where the piece starts.

    >>> from minidata.viz import style
    >>> def draw(n):
    ...     return Picture(style.figure("Nothing yet"), f"n is {n}")
    >>> widget = Widget(draw, {"n": Control(1, 0, 9)})
    >>> widget.controls["n"].value = 5
    >>> widget
    n is 5
    """

    def __init__(
        self,
        draw: Callable[..., Picture],
        controls: Mapping[str, Any],
        layout: Iterable[Any] | None = None,
        live: Live | None = None,
    ) -> None:
        """Without a live piece, `layout` or else any controls that are ipywidgets are shown."""
        self.controls = dict(controls)
        self._layout = [c for c in layout or self.controls.values() if not isinstance(c, Control)]
        self._draw, self._live = guarded(draw), live
        self._id = ""
        self._code = self._answer()
        self.picture: Picture | None = self._draw(**self.values)
        self._data = guarded(live.data)(**self.values) if live else {}
        self.problem = ""  # The line that stands in for the picture after a failed move.
        for control in self.controls.values():
            control.observe(self._redraw, "value")

    @property
    def values(self) -> dict[str, Any]:
        """What each control is set to."""
        return {name: control.value for name, control in self.controls.items()}

    def html(self) -> str:
        """Return the widget as HTML that works in any page."""
        if not self.picture:
            return html.escape(self.problem)
        is_huge = any(isinstance(v, int) and abs(v) > MAX_EXACT for v in self.values.values())
        if not self._live or is_huge:
            return self.picture.html()
        data = {"values": self.values, **self._data}
        shown = piece.as_html(self._live.name, data, self.picture.html(), self._live.yours)
        if self._answer() == self._code:
            return shown
        notice = html.escape(OLD.format(self._live.exercise))
        return f'<p role="alert"><b>{notice}</b></p><div style="opacity:0.5">{shown}</div>'

    def __repr__(self) -> str:
        return self.picture.alt if self.picture else self.problem

    def _ipython_display_(self) -> None:
        self._id = self._id or uuid.uuid4().hex
        display(*self._layout)
        self._show(update=False)

    def _answer(self) -> object:
        """Return something that changes when the recorded exercise gets another answer."""
        answer = exercise.latest(self._live.exercise) if self._live else None
        return getattr(answer, "__code__", answer)

    def _redraw(self, change: object) -> None:
        try:
            self.picture, self.problem = self._draw(**self.values), ""
            if self._live and not self._live.is_fixed:
                self._data, self._code = guarded(self._live.data)(**self.values), self._answer()
        except (FigureError, exercise.UnsolvedError) as error:
            self.picture, self.problem = None, str(error)
        if self._id:
            self._show(update=True)

    def _show(self, update: bool) -> None:
        still = self.picture._repr_mimebundle_()[0] if self.picture else {}
        bundle = still | {"text/plain": repr(self), "text/html": self.html()}
        display(bundle, raw=True, display_id=self._id, update=update)
        shell = get_ipython()
        if shell and self._live and self._live.exercise and self._answer() == self._code:
            _watched.append(self)
            if _mark_old not in shell.events.callbacks["post_run_cell"]:
                shell.events.register("post_run_cell", _mark_old)


def _mark_old(result: object) -> None:
    """After a cell has run, mark each recording whose answer has been replaced."""
    old = {widget for widget in _watched if widget._answer() != widget._code}
    _watched[:] = [widget for widget in _watched if widget not in old]
    for widget in old:
        widget._show(update=True)
