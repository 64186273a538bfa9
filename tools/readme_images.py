"""Draw the README's pictures from lesson 07's figures: `python tools/readme_images.py [DIR]`."""

import sys
from pathlib import Path

from PIL import Image

from minidata import datasets, viz


def animation(path: Path) -> None:
    """Save the step-through as a GIF, one frame for each place of its slider."""
    player = viz.step_through(12, buffer_size=4, seed=6)
    slider, frames = player.controls["step"], []
    for step in range(slider.min, slider.max + 1):
        slider.value = step
        assert player.picture, player.problem
        frames.append(player.picture.image().quantize(64, Image.Quantize.MAXCOVERAGE))
    milliseconds = [1800, *[900] * (len(frames) - 2), 2500]
    frames[0].save(path, save_all=True, append_images=frames[1:], duration=milliseconds, loop=0)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    animation(folder / "shuffle.gif")
    viz.shuffle_report(1000, buffer_size=100).save(folder / "shuffle_explorer.png")
    _, labels = datasets.training_digits(by_label=True)
    viz.label_mix_by_buffer(labels, [1, 100, 300, len(labels)]).save(folder / "label_mix.png")
    print(f"Wrote shuffle.gif, shuffle_explorer.png and label_mix.png to {folder}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs" / "images")
