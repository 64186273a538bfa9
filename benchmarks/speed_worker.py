"""One library's process in `speed.py`: `python speed_worker.py LIBRARY`.

It answers each line of JSON, [action, folder, workload, variant], with a line of JSON. The answer
is `null` if the library cannot do the workload.
"""

import hashlib
import json
import sys
import time
from collections import deque
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import speed_pipelines


def digests(batches: Iterable[Any]) -> dict[str, str]:
    """Hash every batch's types, shapes and values: in order, and as rows in any order."""
    layout, rows = [], []
    for batch in batches:
        if isinstance(batch, dict):
            batch = tuple(batch[name] for name in sorted(batch))
        leaves = list(map(_as_array, batch if isinstance(batch, tuple) else [batch]))
        layout.append([(leaf.dtype.str, leaf.shape) for leaf in leaves])
        columns = [
            leaf.tolist() if leaf.dtype == object else [row.tobytes() for row in leaf]
            for leaf in leaves
        ]
        rows += [hashlib.sha256(b"|".join(row)).digest() for row in zip(*columns, strict=True)]
    start = repr(layout).encode()
    return {
        "in order": hashlib.sha256(start + b"".join(rows)).hexdigest(),
        "in any order": hashlib.sha256(start + b"".join(sorted(rows))).hexdigest(),
    }


def _as_array(leaf: Any) -> Any:
    """Make a batch of one of a string or a list, and a dense array of sparse strings."""
    if isinstance(leaf, bytes | list):
        return np.array([leaf], object if isinstance(leaf, bytes) else None)
    if isinstance(leaf, np.ndarray):
        return leaf
    dense = np.full(leaf.shape, b"absent", object)
    dense[tuple(leaf.indices.T)] = leaf.values
    return np.array([b",".join(row) for row in dense], object)


def peak_bytes() -> int:
    """Return the most memory that this process has held."""
    status = Path("/proc/self/status")
    if status.exists():  # On Linux, `ru_maxrss` starts from the parent's.
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


@cache
def _built(library: str, folder: str, workload: str, variant: str) -> speed_pipelines.Pass | None:
    build = getattr(speed_pipelines, library)(Path(folder), variant).get(workload)
    return build() if build else None


def _first_batch(library: str) -> dict[str, Any]:
    """Import the library, and take a first batch. The clock has run since the process began."""
    if library == "numpy":
        batches = np.array([[1, 2]])
    elif library == "minidata":
        import minidata as md

        batches = md.Dataset.from_tensor_slices([1, 2, 3]).batch(2)
    elif library == "tensorflow":
        import tensorflow as tf

        batches = tf.data.Dataset.from_tensor_slices([1, 2, 3]).batch(2).as_numpy_iterator()
    else:
        import grain

        batches = grain.MapDataset.source([1, 2, 3]).batch(2)
    assert next(iter(batches)).tolist() == [1, 2]
    return {"cpu": time.process_time(), "peak": peak_bytes()}


def _answer(library: str, action: str, folder: str, workload: str, variant: str) -> Any:
    if action == "start":
        return _first_batch(library)
    one_pass = _built(library, folder, workload, variant)
    if one_pass is None:
        return None
    with (
        sys.modules["minidata.runtime.fast_path"].switched_off()
        if variant == "plain"
        else nullcontext()
    ):
        if action == "check":
            return digests(one_pass())
        cpu, wall = time.process_time(), time.perf_counter()
        deque(one_pass(), maxlen=0)
        cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    return {"cpu": cpu, "wall": wall, "peak": peak_bytes()}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(_answer(sys.argv[1], *json.loads(line))), flush=True)
