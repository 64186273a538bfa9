"""TensorFlow's options for a pipeline. They tune its runtime, so here they are only kept."""

import copy
import enum
from dataclasses import dataclass, field, fields
from types import SimpleNamespace
from typing import Any


class AutoShardPolicy(enum.IntEnum):
    """The values of `options.experimental_distribute.auto_shard_policy`."""

    OFF = -1
    AUTO = 0
    FILE = 1
    DATA = 2
    HINT = 3


class OptionGroup(SimpleNamespace):
    """A group of options, such as `threading`. One that was not set is `None`."""

    def __getattr__(self, name: str) -> None:
        if name.startswith("_"):
            raise AttributeError(name)


@dataclass(slots=True)
class Options:
    """What `with_options` takes. No option changes what a pipeline does.

    >>> first, second = Options(), Options()
    >>> first.deterministic, second.threading.private_threadpool_size = False, 4
    >>> first.merge(second).deterministic, first.merge(second).threading
    (False, OptionGroup(private_threadpool_size=4))
    """

    deterministic: bool | None = None
    dataset_name: str | None = None
    experimental_deterministic: bool | None = None
    experimental_external_state_policy: Any = None
    experimental_slack: bool | None = None
    experimental_symbolic_checkpoint: bool | None = None
    experimental_warm_start: bool | None = None
    autotune: OptionGroup = field(default_factory=OptionGroup)
    threading: OptionGroup = field(default_factory=OptionGroup)
    experimental_distribute: OptionGroup = field(default_factory=OptionGroup)
    experimental_optimization: OptionGroup = field(default_factory=OptionGroup)
    experimental_threading: OptionGroup = field(default_factory=OptionGroup)

    def merge(self, options: "Options") -> "Options":
        """Return a copy of these options, overruled by whatever is set in the others."""
        if not isinstance(options, Options):
            raise TypeError(f"options must be an md.Options, got {options!r:.80}")
        merged = copy.deepcopy(self)
        for option in fields(self):
            if isinstance(value := getattr(options, option.name), OptionGroup):
                vars(getattr(merged, option.name)).update(vars(value))
            elif value is not None:
                setattr(merged, option.name, value)
        return merged
