"""A pass's state as JSON values, and the runner that goes on from one.

docs/resuming.md describes the format.
"""

import json
from typing import Any
from weakref import WeakKeyDictionary

from minidata.errors import DataLossError, FailedPreconditionError, InvalidArgumentError
from minidata.ops.caching import Memory
from minidata.pipeline import seeds
from minidata.pipeline.seeds import Dealer, Epochs
from minidata.pipeline.stage import Stage
from minidata.resume import files, identity
from minidata.resume.reach import extras_of, stages_of
from minidata.resume.seeking import Restart, Seeking, restarts
from minidata.runtime.iteration import Runner
from minidata.runtime.journal import Dealt, Journal, Origin

FORMAT = 1

State = dict[str, Any]
_stamps: WeakKeyDictionary[Journal, files.Stamps] = WeakKeyDictionary()


def state_of(runner: Runner, position: int) -> State:
    """Return the state of the pass that a runner has started, after `position` elements."""
    stages, journal = stages_of(runner.stage), runner.journal
    shuffles, dealers = extras_of(stages, Epochs), _dealers(stages)
    if journal not in _stamps:
        _stamps[journal] = files.Stamps(files.listed(stages))
    chosen, before = restarts(runner.stage, position, journal)
    with journal.lock:
        dealt = {d: _without(runs, before.get(d, 0)) for d, runs in journal.dealt.items()}
        counts = [dealer.count for dealer in dealers]
    origins = [
        None if journal.counts.get(id(memory), 0) > before.get(id(memory), 0) else memory.origin
        for memory in extras_of(stages, Memory)
    ]  # A cache that has been filled since the mark is filled in that same way again.
    state = {
        "format": FORMAT,
        "position": position,
        "marks": {path: list(restart) for path, restart in chosen.items()},
        "key": journal.key,
        "global_seed": _global_seed(),
        "seeds": [list(epochs.pair) for epochs in shuffles],
        "counts": counts,
        "dealt": _listed(dealt, dealers),
        "caches": [o and [o.key, o.path, _listed(o.dealt, dealers)] for o in origins],
        "pipeline": [identity.row_of(stage) for stage in stages],
        "python": identity.PYTHON,
        "files": _stamps[journal].saved(list(journal.files)),
    }
    return state | {"checksum": _checksum(state)}


def check(stage: Stage, state: Any) -> None:
    """Refuse a state that is damaged, or that belongs to another pipeline or other files."""
    if not isinstance(state, dict) or "format" not in state:
        raise TypeError(f"set_state takes the dict that get_state returned, got {state!r:.80}")
    if state["format"] != FORMAT:
        raise InvalidArgumentError(
            f"this state has format {state['format']!r:.20}, and this minidata reads {FORMAT}"
        )
    if state.get("checksum") != _checksum(state):
        raise DataLossError("this state is damaged or was edited: its checksum does not fit")
    stages = stages_of(stage)
    if state["global_seed"] != _global_seed():
        raise InvalidArgumentError(
            f"this state was taken after set_seed({state['global_seed']}), "
            f"but set_seed({_global_seed()}) is in force"
        )
    now = files.Stamps(files.listed(stages))
    identity.check_pipeline(stages, state["pipeline"], state["python"])
    now.check(state["files"])


def runner_at(stage: Stage, state: State) -> Runner:
    """Put the pipeline's shuffles and caches back as they were, and return the runner to go on."""
    stages = stages_of(stage)
    dealers = _dealers(stages)
    for epochs, pair in zip(extras_of(stages, Epochs), state["seeds"], strict=True):
        epochs.pair = tuple(pair)
    for dealer, count in zip(dealers, state["counts"], strict=True):
        dealer.count = count
    for memory, saved in zip(extras_of(stages, Memory), state["caches"], strict=True):
        origin = saved and Origin(saved[0], saved[1], _dealt(saved[2], dealers))
        if origin is None or origin[:2] != (memory.origin or ())[:2]:
            memory.elements, memory.origin = None, origin
    journal = Journal(state["key"], _dealt(state["dealt"], dealers))
    journal.files = dict.fromkeys(state["files"]["met"])
    marks = {path: Restart(*restart) for path, restart in state["marks"].items()}
    return Seeking(stage, journal=journal, position=state["position"], restarts=marks)


def _dealers(stages: list[Stage]) -> list[Dealer]:
    return extras_of(stages, Epochs) + ([] if seeds.series is None else [seeds.series])


def _global_seed() -> str | None:
    return None if seeds.series is None else str(seeds.series.seed)


def _without(runs: list[range], count: int) -> list[range]:
    """Leave out the first `count` numbers."""
    left = []
    for run in runs:
        left.append(run[count:])
        count = max(0, count - len(run))
    return [run for run in left if run]


def _listed(dealt: Dealt, dealers: list[Dealer]) -> list[list[list[int]]]:
    if dealt.keys() - set(dealers):
        raise FailedPreconditionError(
            "this pass cannot be saved: a function in it gives a shuffled dataset that was built "
            "before the pass, and is not among the function's variables; or set_seed was called "
            "during the pass. Build that dataset inside the function."
        )
    return [[[run.start, run.stop] for run in dealt.get(dealer, [])] for dealer in dealers]


def _dealt(listed: list[list[list[int]]], dealers: list[Dealer]) -> Dealt:
    return {d: [range(*run) for run in runs] for d, runs in zip(dealers, listed, strict=True)}


def _checksum(state: State) -> str:
    rest = {name: value for name, value in state.items() if name != "checksum"}
    return identity.digest(json.dumps(rest, sort_keys=True, default=repr))
