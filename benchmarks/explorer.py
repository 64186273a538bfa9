"""Time a move of the lab's sliders at 10,000 elements: `python benchmarks/explorer.py`.

A move runs in Chromium, from the slider's event until the frame is painted. Its peer, timed in turn
with it, is the kernel's work to draw the still for the same size: what a move took when each one
asked the kernel for a picture. On a busy machine, go by the processor times.
"""

import argparse
import os
import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from minidata import viz

N = 10_000
MOVES = {
    "the explorer's buffer": (lambda: viz.shuffle_explorer(N, 100), "buffer size", "buffer_size"),
    "the mixer's shards": (lambda: viz.shard_mixer(N), "shards", "shards"),
}
MOVE = """(slider, share) => new Promise((done) => requestAnimationFrame(() => {
    const start = performance.now();
    slider.value = Math.round(share * slider.max);
    slider.dispatchEvent(new Event("input"));
    const afterPaint = new MessageChannel();
    afterPaint.port1.onmessage = () => done([performance.now() - start, slider.ariaValueText]);
    afterPaint.port2.postMessage(null);
}))"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=20, help="spread over the slider")
    moves = parser.parse_args().moves
    print(f"{moves} moves of each slider, at {N:,} elements")
    with sync_playwright() as playwright:
        browser = os.environ.get("MINIDATA_CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=browser).new_page()
        meter = page.context.new_cdp_session(page)
        meter.send("Performance.enable")

        def processor_seconds() -> float:
            metrics = meter.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "ProcessTime")

        for name, (make, label, control) in MOVES.items():
            widget, rows = make(), []
            page.set_content(widget.html())
            slider = page.get_by_role("slider", name=label).element_handle()
            for move in range(moves):
                before = processor_seconds()
                milliseconds, value = slider.evaluate(MOVE, (move + 0.5) / moves)
                ours = milliseconds, 1000 * (processor_seconds() - before)
                start = time.perf_counter(), time.process_time()
                widget.controls[control].value = int(value.replace(",", ""))
                assert widget.picture, widget.problem
                widget.picture.html(quick=True)
                still = time.perf_counter() - start[0], time.process_time() - start[1]
                rows.append([(own, 1000 * peer) for own, peer in zip(ours, still, strict=True)])
            for clock, pairs in zip(["wall", "processor"], zip(*rows, strict=True), strict=True):
                times, peers = zip(*pairs, strict=True)
                median, peer = statistics.median(times), statistics.median(peers)
                print(
                    f"{name}, {clock} time: median {median:.0f} ms, slowest {max(times):.0f} ms; "
                    f"{median / peer:.3f} of the still's {peer:.0f} ms"
                )


if __name__ == "__main__":
    main()
