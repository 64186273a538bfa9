"""The essay on shuffle buffers: one page that holds its own style, pictures and scripts."""

from html import escape
from pathlib import Path
from string import Template

from minidata import analysis, viz
from minidata.school.authoring import rendering
from minidata.viz import piece, shard_mixing
from minidata.viz.shards import mixing

TITLE = "What a shuffle buffer does"
N = 10_000
FIRST_SIZES = {
    "n": 10**6,
    "buffer": 10**4,
    "bytes": 10**5,
    "shards": 1000,
    "open": 16,
    "batch": 256,
}
PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body class="essay">
<main>
{body}
</main>
</body>
</html>
"""


def page(course: str) -> str:
    """Return the essay, which ends with a link to `course`. Every number in it is computed."""
    figures = {
        "steps": viz.step_through(16, 4, seed=6).html(),
        "explorer": viz.shuffle_explorer(2000, 200).html(),
        "playground": viz.order_playground().html(),
        "shards": viz.shard_mixer(N).html(),
        "calculator": piece.as_html("calculator", {"values": FIRST_SIZES}),
    }
    text = Template(Path(__file__).with_suffix(".md").read_text(encoding="utf-8")).substitute(
        {name: f"<figure>${name}</figure>" for name in figures},
        tenth=f"{analysis.expected_score(N, N // 10):.2f}",
        half=f"{analysis.expected_score(N, N // 2):.2f}",
        needed=f"{analysis.smallest_buffer(N, 0.9) / N:.0%}",
        one_open=_labels_a_batch(1, 100),
        many_open=_labels_a_batch(32, 100),
        full=_labels_a_batch(1, N, shuffle_files=False),
        course="COURSE",
    )
    body = rendering.markdown(text).replace('href="COURSE"', 'href="$course"')
    shown = {name: rendering.for_readers(figure) for name, figure in figures.items()}
    body = Template(body).substitute(shown, course=escape(course))
    return PAGE.format(title=TITLE, style=rendering.style_sheet(), body=body)


def _labels_a_batch(cycle_length: int, buffer_size: int, shuffle_files: bool = True) -> str:
    order = shard_mixing.shard_order(N, 100, cycle_length, buffer_size, shuffle_files, 0)
    return f"{mixing(order.tolist(), shard_mixing.stored_labels(N), 32)[1]:.1f}"
