"""Draw the manual's pictures from lesson 07's figures: `python tools/readme_images.py [DIR]`.

The widgets are photographed in Chromium.
"""

import io
import os
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from minidata import datasets, viz

N, FRAMES = 14, 10  # Elements, and frames to a step.
HOLD_AT = """(lab, milliseconds) => {
    for (const each of lab.getRootNode().getAnimations()) {
        each.pause();
        each.currentTime = milliseconds;
    }
}"""


def photograph(page: Page) -> Image.Image:
    box = page.locator(".lab").bounding_box()
    return Image.open(io.BytesIO(page.screenshot(clip=box))).convert("RGB")


def animation(page: Page, path: Path) -> None:
    """Save the step-through as a GIF, with one element followed."""
    page.set_content(viz.step_through(N, buffer_size=4, seed=6).html())
    page.get_by_role("button", name="Element 1 is").dispatch_event("click")
    page.get_by_role("button", name="Previous step").dispatch_event("click")
    lab = page.locator(".lab")
    lab.evaluate(HOLD_AT, 1000)
    frames, milliseconds = [photograph(page)], [900]
    for _ in range(N):
        page.get_by_role("button", name="Next step").dispatch_event("click")
        for frame in range(1, FRAMES + 1):
            lab.evaluate(HOLD_AT, 1000 * frame / FRAMES)
            frames.append(photograph(page))
            milliseconds.append(260 if frame == FRAMES else 60)
    milliseconds[-1] = 2500
    palette = frames[len(frames) // 2].quantize(255)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        browser = os.environ.get("MINIDATA_CHROMIUM") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=browser).new_page()
        page.set_viewport_size({"width": 776, "height": 900})
        animation(page, folder / "shuffle.gif")
        page.set_content(viz.shuffle_explorer(2000, buffer_size=400).html())
        photograph(page).save(folder / "shuffle_explorer.png", optimize=True)
    _, labels = datasets.training_digits(by_label=True)
    viz.label_mix_by_buffer(labels, [1, 100, 300, len(labels)]).save(folder / "label_mix.png")
    print(f"Wrote shuffle.gif, shuffle_explorer.png and label_mix.png to {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images")
