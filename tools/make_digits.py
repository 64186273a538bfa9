"""Write minidata/datasets/data/digits.npz from scikit-learn's copy of the UCI digits.

Run it with a Python that has scikit-learn: `python tools/make_digits.py`.
"""

from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

TARGET = Path(__file__).parents[1] / "minidata" / "datasets" / "data" / "digits.npz"

if __name__ == "__main__":
    digits = load_digits()
    images, labels = digits.images.astype(np.uint8), digits.target.astype(np.uint8)
    np.savez_compressed(TARGET, images=images, labels=labels)
    print(f"{TARGET.name}: {len(labels):,} digits in {TARGET.stat().st_size:,} bytes")
