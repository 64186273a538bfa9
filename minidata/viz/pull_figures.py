"""Who pulls from whom, and where each element goes."""

from minidata.dataset import Dataset
from minidata.viz import style
from minidata.viz.elements import arrow, brief, draw_element
from minidata.viz.guard import guarded
from minidata.viz.picture import Picture
from minidata.viz.pulls import record, spots


@guarded
def pull_trace(
    dataset: Dataset, title: str = "Requests travel to the source, and elements travel back"
) -> Picture:
    """Draw every request and reply of one pass over a short pipeline, from the top down."""
    recording = record(dataset)
    lanes, events = [*recording.names, "your loop"], recording.events
    figure, ax = style.diagram(title, height=1.0 + 0.19 * len(events))
    for x in range(len(lanes)):
        ax.axvline(x, color=style.FAINT, lw=5, zorder=0)
    for y, (kind, stage, reader, value) in enumerate(events):
        ends, middle = [(stage, y), (reader, y)], stage + 0.5
        text, color = {
            "ask": ("next?", style.MUTED),
            "give": (brief(value), style.DATA),
            "end": ("no more", style.INK),
        }[kind]
        start, end = ends[::-1] if kind == "ask" else ends
        arrow(ax, start, end, color, dashed=kind == "ask")
        ground = {"fc": style.GROUND, "lw": 0, "pad": 1.5}
        weight = "normal" if kind == "ask" else "bold"
        style.note(ax, middle, y, text, color, ha="center", bbox=ground, weight=weight, zorder=4)
    ax.set(xlim=(-0.4, len(lanes) - 0.6), ylim=(len(events), -1), yticks=[])
    ax.set_xticks(range(len(lanes)), lanes, family=style.MONO)
    ax.xaxis.tick_top()
    ax.tick_params(length=0, labelsize=style.TEXT, labelcolor=style.INK)
    style.label(ax, y="← time")
    gifts = "; ".join(
        f"{name} gave {', '.join(map(brief, recording.given(stage))) or 'nothing'}"
        for stage, name in enumerate(recording.names)
    )
    return Picture(figure, f"Arrows between the stages, in the order of time: {gifts}.")


@guarded
def element_flow(
    dataset: Dataset, title: str = "Each element goes as far as it can before the next is read"
) -> Picture:
    """Draw what each stage of a short pipeline yields: a row a stage, with time going right."""
    recording = record(dataset)
    names, found = recording.names, spots(recording)
    columns = max([8, *(spot.column + 1 for spot in found)])
    step = 1.35
    height = 0.9 + len(names) * step * min(0.62, 5.4 / columns)
    figure, ax = style.diagram(title, height=height)
    used = {spot.after for spot in found}
    dropped = [s for s in found if s.stage < len(names) - 1 and (s.column, s.stage) not in used]
    for column, stage, value, after in found:
        last = stage == len(names) - 1
        draw_element(ax, column, stage * step, value, style.DATA if last else style.SOURCE)
        if after:
            start = (after[0], after[1] * step + 0.42)
            arrow(ax, start, (column, stage * step - 0.42), style.MUTED)
    for spot in dropped:
        style.note(ax, spot.column, (spot.stage + 1) * step, "×", style.BAD, ha="center", size=16)
    ax.set(xlim=(-0.6, columns - 0.4), ylim=((len(names) - 1) * step + 0.5, -0.5), xticks=[])
    ax.set_aspect("equal")
    ax.set_yticks([stage * step for stage in range(len(names))], names, family=style.MONO)
    ax.tick_params(length=0, labelcolor=style.INK)
    key = "      (× marks an input that gave no output)" if dropped else ""
    style.label(ax, x=f"time →{key}")
    counts = ", ".join(f"{len(recording.given(i))} from {name}" for i, name in enumerate(names))
    return Picture(figure, f"A row of elements for each stage: {counts}.")
