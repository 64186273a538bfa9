"""Time a move of the shuffle explorer at 10,000 elements: `python benchmarks/explorer.py`.

A move is all that the kernel does: shuffle, measure, draw, and encode the picture as HTML.
Its peer, timed in turn with it, is one scatter of 10,000 points that matplotlib saves as a PNG.
"""

import argparse
import io
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from minidata import viz
from minidata.viz.explorer import BUFFER_SIZES
from minidata.viz.widget import Widget

N = 10_000


def move(explorer: Widget, buffer_size: int) -> None:
    explorer.controls["buffer_size"].value = buffer_size
    assert explorer.picture, explorer.problem
    explorer.picture.html(quick=True)


def plain_scatter() -> None:
    figure = Figure(figsize=(7.6, 5.5))
    figure.subplots().scatter(np.arange(N), np.random.default_rng(0).permutation(N), s=1)
    figure.savefig(io.BytesIO(), format="png")


def seconds(job: Callable[[], None]) -> tuple[float, float]:
    """Return the wall time and the processor time that a job takes."""
    wall, processor = time.perf_counter(), time.process_time()
    job()
    return time.perf_counter() - wall, time.process_time() - processor


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, help="default: one to each place of the slider")
    sizes = BUFFER_SIZES[: parser.parse_args().moves]
    explorer = viz.shuffle_explorer(N, 100)
    pairs = [(seconds(partial(move, explorer, s)), seconds(plain_scatter)) for s in sizes]
    print(f"{len(pairs)} moves of the buffer's slider, at {N:,} elements")
    for clock, name in enumerate(["wall", "processor"]):
        moves = [ours[clock] for ours, _ in pairs]
        ratio = statistics.median(ours[clock] / peer[clock] for ours, peer in pairs)
        print(
            f"{name:>9} time: median {statistics.median(moves):.2f} s, slowest {max(moves):.2f} s, "
            f"{ratio:.1f} times a plain scatter"
        )


if __name__ == "__main__":
    main()
