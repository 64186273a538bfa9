"""Checkpoints: a model's variables, saved so that a later run can go on from them.

`model.ckpt-STEP.npz` is a plain NumPy archive with no pickle in it. In format 1 it holds
`format`, the variables' `names`, and their values in that order as `arr_0`, `arr_1` and so on.
"""

import re
import time
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from minidata.errors import DataLossError, FailedPreconditionError
from minidata.estimator.config import RunConfig
from minidata.estimator.variables import Variables
from minidata.io.atomic import replacing
from minidata.io.paths import explained

FORMAT = 1
DEFAULT_SECONDS = 600
_NAME = re.compile(r"model\.ckpt-([0-9]+)\.npz")


def check_savable(variables: dict[str, Any]) -> None:
    """Refuse what only a pickle could hold."""
    for name, value in variables.items():
        if not isinstance(name, str) or np.asarray(value).dtype.hasobject:
            raise TypeError(
                f"variables[{name!r}] = {value!r:.60} cannot be saved. A checkpoint holds "
                "numbers and arrays of numbers, under names that are str."
            )


def write_checkpoint(path: Path, variables: dict[str, Any]) -> None:
    """Write under another name, then rename: a file at `path` is whole or is not there."""
    check_savable(variables)
    with explained(str(path)), replacing(path, draft=path.with_suffix(".partial")) as file:
        np.savez(file, *variables.values(), format=FORMAT, names=list(variables))


def read_checkpoint(path: Path) -> Variables:
    """Return the variables that a checkpoint holds."""
    with explained(str(path)):
        file = path.open("rb")
    try:
        with file, zipfile.ZipFile(file) as archive:
            if archive.testzip() is not None:
                raise ValueError("a checksum is wrong")
            file.seek(0)
            stored = np.load(file, allow_pickle=False)
            if (version := int(stored["format"])) == FORMAT:
                names = stored["names"].tolist()
                return Variables({name: stored[f"arr_{i}"] for i, name in enumerate(names)})
    except Exception as error:  # zipfile and NumPy have a dozen classes for a damaged file.
        raise DataLossError(
            f"{path} is damaged, or is not a checkpoint ({error}). "
            "Move it away to go on from the one before."
        ) from error
    raise FailedPreconditionError(
        f"{path} has format {version}, and this minidata reads format {FORMAT}. Update minidata."
    )


class Checkpoints:
    """The checkpoints in one folder, as one run sees them."""

    def __init__(self, folder: Path, config: RunConfig) -> None:
        self._folder, self._config = folder, config
        self._saved_step, self._saved_at = 0, time.monotonic()

    def paths(self) -> list[Path]:
        """Return the checkpoints, oldest first."""
        matches = filter(None, (_NAME.fullmatch(path.name) for path in self._folder.glob("*.npz")))
        return [self._folder / match[0] for match in sorted(matches, key=lambda m: int(m[1]))]

    def restore(self) -> Variables:
        """Return the newest saved variables, or only a `global_step` of 0 if there are none."""
        paths = self.paths()
        variables = read_checkpoint(paths[-1]) if paths else Variables(global_step=np.int64(0))
        self._saved_step = int(variables["global_step"])
        return variables

    def is_due(self, step: int) -> bool:
        """Tell whether enough steps, or enough time, have passed since the last save."""
        if steps := self._config.save_checkpoints_steps:
            return step - self._saved_step >= steps
        seconds = self._config.save_checkpoints_secs or DEFAULT_SECONDS
        return time.monotonic() - self._saved_at >= seconds

    def save(self, variables: dict[str, Any]) -> None:
        """Save the variables, unless their step is saved already; then drop old checkpoints."""
        step = int(variables["global_step"])
        if step == self._saved_step:
            return
        write_checkpoint(self._folder / f"model.ckpt-{step}.npz", variables)
        self._saved_step, self._saved_at = step, time.monotonic()
        keep = self._config.keep_checkpoint_max
        old = self.paths()[:-keep] if keep else []
        for path in [*old, *self._folder.glob("model.ckpt-*.partial")]:
            path.unlink(missing_ok=True)
