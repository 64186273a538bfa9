"""The picture of a profile. Times differ from run to run, so the alt text holds none."""

from minidata.analysis.profiling import Profile
from minidata.viz import style
from minidata.viz.elements import clipped
from minidata.viz.picture import Picture
from minidata.wording import counted

MAX_BARS = 24
MAX_CALL_LENGTH = 40


def profile_bars(profile: Profile) -> Picture:
    """Draw each stage's own time, from the source down. Of many stages, draw the slowest."""
    slowest = profile.slowest
    longest = {id(row) for row in sorted(profile.stages, key=lambda row: -row.seconds)[:MAX_BARS]}
    rows = [row for row in profile.stages if id(row) in longest]
    title = f"The slowest stage is {clipped(slowest.call, MAX_CALL_LENGTH)}"
    figure, [ax] = style.panels(title, height=1.1 + 0.36 * len(rows))
    for place, row in enumerate(rows):
        milliseconds = 1000 * row.seconds
        text = f"  {milliseconds:,.1f} ms, {counted(row.count, 'element')}"
        if row.only_waits:
            ax.barh(place, milliseconds, 0.6, color=style.GROUND, edgecolor=style.HELD, hatch="//")
            text += "\n  waiting for the stages above"
        else:
            color = style.DATA if row is slowest else style.tint(style.DATA, 0.45)
            ax.barh(place, milliseconds, 0.6, color=color)
        style.note(ax, milliseconds, place, text, weight="bold" if row is slowest else "normal")
    calls = [clipped(row.call, MAX_CALL_LENGTH) for row in rows]
    ax.set_yticks(range(len(rows)), calls, parse_math=False)
    ax.tick_params(axis="y", length=0, labelcolor=style.INK)
    ax.set_xlim(0, 1700 * max(row.seconds for row in rows))
    ax.invert_yaxis()
    style.label(ax, f"own time in milliseconds, of {1000 * profile.seconds:,.0f} in all")
    told = " ".join(f"{row.call}: {counted(row.count, 'element')}." for row in rows)
    return Picture(figure, f"Bars of each stage's own time, as measured just now. {title}. {told}")
