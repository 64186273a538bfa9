"""Iterators' states in files, under TensorFlow's names. `minidata.train` offers them."""

import json
import os
from pathlib import Path
from typing import Any, Self

from minidata.errors import DataLossError, InvalidArgumentError, OpError
from minidata.io.atomic import replacing
from minidata.io.paths import PathLike, explained, is_url, path_text

FORMAT = 1
INDEX = "checkpoints.json"  # In a folder of checkpoints: their names, the oldest first.


class Checkpoint:
    """Saves and restores iterators, or anything else with `get_state` and `set_state`, by name.

    A file takes the place of an older one in a single step, so a kill leaves one of them whole.
    """

    def __init__(self, **tracked: Any) -> None:
        for name, value in tracked.items():
            if not (hasattr(value, "get_state") and hasattr(value, "set_state")):
                raise TypeError(
                    f"{name} must be an iterator, as iter(dataset) gives, or have get_state and "
                    f"set_state; got {value!r:.80}"
                )
        self.tracked = tracked
        self.save_counter = 0

    def write(self, file_prefix: PathLike) -> str:
        """Write one file of exactly this name, and return the name."""
        states = {name: value.get_state() for name, value in self.tracked.items()}
        path = _local(file_prefix)
        _write(path, {"save_counter": self.save_counter, "states": states})
        return path_text(file_prefix)

    def save(self, file_prefix: PathLike) -> str:
        """Write `file_prefix-1`, next time `-2`, and so on, for `latest_checkpoint` to find."""
        self.save_counter += 1
        name = self.write(f"{path_text(file_prefix)}-{self.save_counter}")
        _write_index(Path(name).parent, [Path(name).name])
        return name

    def restore(self, save_path: PathLike | None) -> Self:
        """Set the states from a file. `None`, as from a folder with no checkpoint, does nothing."""
        if save_path is None:
            return self
        path = _local(save_path)
        saved = _read(path, save_counter=int, states=dict)
        if missing := self.tracked.keys() - saved["states"].keys():
            raise InvalidArgumentError(
                f"{path} holds {sorted(saved['states'])}, and nothing for {sorted(missing)}"
            )
        for name, value in self.tracked.items():
            try:
                value.set_state(saved["states"][name])
            except OpError as error:
                error.add_note(f"It is the state of {name!r} in {path}.")
                raise
        self.save_counter = saved["save_counter"]
        return self

    read = restore


class CheckpointManager:
    """Saves numbered checkpoints in a folder, and keeps the newest. With `None`, it keeps all."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: PathLike,
        max_to_keep: int | None,
        *,
        checkpoint_name: str = "ckpt",
    ) -> None:
        if max_to_keep is not None and max_to_keep < 1:
            raise ValueError(f"max_to_keep must be at least 1, or None; got {max_to_keep}")
        self.checkpoint, self.directory = checkpoint, _local(directory)
        self._max_to_keep, self._name = max_to_keep, checkpoint_name

    @property
    def checkpoints(self) -> list[str]:
        """The files that are kept, the oldest first."""
        return [str(self.directory / name) for name in _read_index(self.directory)]

    @property
    def latest_checkpoint(self) -> str | None:
        return latest_checkpoint(self.directory)

    def save(self, checkpoint_number: int | None = None) -> str:
        """Write a checkpoint, and only then remove those that are too old."""
        names = _read_index(self.directory)
        self.checkpoint.save_counter += 1
        number = self.checkpoint.save_counter if checkpoint_number is None else checkpoint_number
        path = self.checkpoint.write(self.directory / f"{self._name}-{int(number)}")
        names = [name for name in names if name != Path(path).name] + [Path(path).name]
        kept = names[-(self._max_to_keep or len(names)) :]
        _write_index(self.directory, kept)
        for name in names[: -len(kept)]:
            (self.directory / name).unlink(missing_ok=True)
        return path

    def restore_or_initialize(self) -> str | None:
        """Restore the newest checkpoint, if there is one, and return its name."""
        latest = self.latest_checkpoint
        self.checkpoint.restore(latest)
        return latest


def latest_checkpoint(checkpoint_dir: PathLike) -> str | None:
    """Return the name of the checkpoint that was last saved in a folder, or `None`."""
    folder = _local(checkpoint_dir)
    names = _read_index(folder)
    return str(folder / names[-1]) if names else None


def _local(path: PathLike) -> Path:
    if is_url(name := path_text(path)):
        raise InvalidArgumentError(
            f"{name}: a checkpoint is a local file. Elsewhere, store get_state() as JSON."
        )
    return Path(name)


def _write_index(folder: Path, names: list[str]) -> None:
    _write(folder / INDEX, {"checkpoints": names})


def _read_index(folder: Path) -> list[str]:
    if not (folder / INDEX).exists():
        return []
    return [
        os.path.basename(str(n)) for n in _read(folder / INDEX, checkpoints=list)["checkpoints"]
    ]


def _write(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps({"format": FORMAT, **content})
    with explained(str(path)), replacing(path) as file:
        file.write(text.encode())


def _read(path: Path, **kinds: type) -> dict[str, Any]:
    with explained(str(path)):
        data = path.read_bytes()
    try:
        content = dict(json.loads(data))
    except (ValueError, TypeError, RecursionError):
        content = {}
    if content.get("format", FORMAT) != FORMAT:
        raise InvalidArgumentError(
            f"{path} has format {content['format']!r:.20}, and this minidata reads {FORMAT}"
        )
    if not all(isinstance(content.get(name), kind) for name, kind in kinds.items()):
        raise DataLossError(f"{path} is damaged, or was not written by md.train.Checkpoint")
    return content
