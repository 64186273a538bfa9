"""Where a pipeline's time goes. Times differ from run to run, so the alt texts hold none."""

import threading
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from minidata.viz import style
from minidata.viz.guard import FigureError, at_most, guarded
from minidata.viz.picture import Picture

Work = Callable[[Any], Any]
Pipeline = Callable[[Work], Iterable[Any]]

MAX_STEPS = 24


class Span(NamedTuple):
    """One call: what it was given, in which thread, and from when to when in milliseconds."""

    element: str
    thread: threading.Thread
    start: float
    end: float


@dataclass
class Run:
    """The calls of one pass through a pipeline."""

    loads: list[Span] = field(default_factory=list)
    steps: list[Span] = field(default_factory=list)

    def lanes(self) -> list[list[Span]]:
        """Group the loads by their thread."""
        threads = dict.fromkeys(span.thread for span in sorted(self.loads, key=lambda s: s.start))
        return [[span for span in self.loads if span.thread is thread] for thread in threads]

    def summary(self) -> str:
        apart = not {span.thread for span in self.loads} & {span.thread for span in self.steps}
        where = "outside" if apart else "in"
        order = " ".join(span.element for span in self.steps)
        return f"{len(self.loads)} loads, {where} the training thread, and steps on {order}"


def record(pipeline: Pipeline, load: Work, train: Work) -> Run:
    """Call `train` on each element of `pipeline(load)`, and time every call of both.

    >>> record(lambda load: map(load, range(2)), abs, abs).summary()
    '2 loads, in the training thread, and steps on 0 1'
    """
    run, zero = Run(), time.perf_counter()

    def timed(work: Work, spans: list[Span]) -> Work:
        def call(element: Any) -> Any:
            start = time.perf_counter()
            result = work(element)
            times = (1000 * (moment - zero) for moment in (start, time.perf_counter()))
            spans.append(Span(f"{element!s:.4}", threading.current_thread(), *times))
            return result

        return call

    at_most(map(timed(train, run.steps), pipeline(timed(load, run.loads))), MAX_STEPS)
    if not run.steps:
        raise FigureError("No figure: the pipeline gave no element.")
    return run


@guarded
def timeline(title: str, pipelines: Mapping[str, Pipeline], load: Work, train: Work) -> Picture:
    """Run each pipeline, a function that is given `load`, and draw who worked when."""
    runs = {name: record(pipeline, load, train) for name, pipeline in pipelines.items()}
    rows = [len(run.lanes()) + 1 for run in runs.values()]
    height = 0.9 + 0.4 * len(rows) + 0.27 * sum(rows)
    figure, axes = style.panels(title, len(runs), height=height, sharex=True, height_ratios=rows)
    longest = max(run.steps[-1].end for run in runs.values())
    for ax, (name, run) in zip(axes, runs.items(), strict=True):
        _draw_run(ax, run)
        style.label(ax, "milliseconds" if ax is axes[-1] else "", title=name)
        ax.set_xlim(0, 1.11 * longest)
    told = " ".join(f"{name}: {run.summary()}." for name, run in runs.items())
    return Picture(figure, f"Timelines, as measured just now. {told}")


def _draw_run(ax: Axes, run: Run) -> None:
    lanes = run.lanes()
    for row, spans in enumerate([*lanes, run.steps]):
        color = style.DATA if spans is run.steps else style.SOURCE
        for element, _, start, end in spans:
            middle, width = (start + end) / 2, end - start
            style.box(ax, middle, -row, element, color, width, edgecolor=style.GROUND, lw=0.8)
    end = run.steps[-1].end
    style.note(ax, end, -len(lanes), f"  {end:.0f} ms", weight="bold")
    ax.set_yticks(range(0, -len(lanes) - 1, -1), ["load"] * len(lanes) + ["train"])
    ax.set_ylim(-len(lanes) - 0.6, 0.5)
    ax.tick_params(axis="y", length=0)


def best_time(dataset: Iterable[Any]) -> tuple[float, int]:
    """Return the milliseconds of the quickest of three passes, and the length of a pass."""
    times, length = [], 0
    for _ in range(3):
        start = time.perf_counter()
        length = len(at_most((None for _ in dataset), 1_000_000))
        times.append(1000 * (time.perf_counter() - start))
    return min(times), length


@guarded
def pass_times(title: str, datasets: Mapping[str, Iterable[Any]]) -> Picture:
    """Draw how long a pass over each dataset takes."""
    found = {name: best_time(dataset) for name, dataset in datasets.items()}
    times = [milliseconds for milliseconds, _ in found.values()]
    figure, [ax] = style.panels(title, height=1.1 + 0.4 * len(found))
    ax.barh(list(found), times, 0.6, color=style.DATA)
    for row, milliseconds in enumerate(times):
        style.note(ax, milliseconds, row, f"  {milliseconds:.1f} ms")
    ax.set_xlim(0, 1.15 * max(times))
    ax.invert_yaxis()
    style.label(ax, "milliseconds for one pass, the best of three")
    told = " ".join(f"{name}: {length} elements." for name, (_, length) in found.items())
    return Picture(figure, f"Bars of the time for a pass, as measured just now. {told}")
