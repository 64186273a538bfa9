"""The settings of a run."""

import dataclasses
from numbers import Integral
from typing import Any, Self

from minidata.io.paths import PathLike


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but None or a whole number of at least `least`."""
    if value is not None and not (isinstance(value, Integral) and int(value) >= least):
        raise ValueError(f"{name} must be a whole number of at least {least}, but got {value!r}.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunConfig:
    """Where and how often an Estimator saves, and how it reports.

    A checkpoint is saved when `train` ends, and on the way after every `save_checkpoints_steps`
    or `save_checkpoints_secs` (600 if neither is given). The newest `keep_checkpoint_max` are
    kept, or all if that is 0 or None. Progress is printed every `log_step_count_steps`, or else
    every few seconds; 0 turns it off. `tf_random_seed` seeds the shuffles of each `input_fn`.

    >>> RunConfig(save_checkpoints_steps=50).replace(keep_checkpoint_max=2).keep_checkpoint_max
    2
    """

    model_dir: PathLike | None = None
    tf_random_seed: int | None = None
    save_checkpoints_steps: int | None = None
    save_checkpoints_secs: float | None = None
    keep_checkpoint_max: int | None = 5
    log_step_count_steps: int | None = None

    def __post_init__(self) -> None:
        for name in ("save_checkpoints_steps", "keep_checkpoint_max", "log_step_count_steps"):
            check_count(name, getattr(self, name), least=0)
        seconds = self.save_checkpoints_secs
        if seconds is not None and self.save_checkpoints_steps is not None:
            raise ValueError("Give save_checkpoints_steps or save_checkpoints_secs, not both.")
        if seconds is not None and seconds < 0:
            raise ValueError(f"save_checkpoints_secs cannot be negative, but got {seconds!r}.")
        if not isinstance(self.tf_random_seed, Integral | None):
            raise ValueError(f"tf_random_seed must be an integer, not {self.tf_random_seed!r}.")

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some settings changed."""
        if changes.keys() & {"save_checkpoints_steps", "save_checkpoints_secs"}:
            changes = {"save_checkpoints_steps": None, "save_checkpoints_secs": None} | changes
        return dataclasses.replace(self, **changes)
