import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests import needs

ROOT = Path(__file__).parents[2]


def coarse_frames(path):
    """Shrink each frame, until another version of a font makes no difference."""
    with Image.open(path) as image:
        frames = ImageSequence.Iterator(image)
        return np.array([frame.convert("RGB").resize((20, 12)) for frame in frames], float)


@pytest.mark.slow
@pytest.mark.chromium
def test_the_readmes_pictures_are_what_the_command_draws(tmp_path, monkeypatch):
    monkeypatch.setenv("MINIDATA_CHROMIUM", needs.chromium())
    runpy.run_path(str(ROOT / "tools" / "readme_images.py"))["main"](tmp_path)
    assert len(coarse_frames(tmp_path / "shuffle.gif")) > 100
    for fresh in tmp_path.iterdir():
        stored = coarse_frames(ROOT / "docs" / "images" / fresh.name)[[0, -1]]
        assert np.abs(coarse_frames(fresh)[[0, -1]] - stored).mean() < 3, (
            "Run tools/readme_images.py"
        )
