"""One mended line for all the faults of a chain of stages.

Mending one fault can leave another, or make one: a fixed split freezes the batches. So each
mend is tried on a copy of the chain, and the rules are asked again until they are silent.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from minidata.analysis.advice import CACHE, REPEAT, SPLIT, faults_in
from minidata.analysis.findings import Fault, Finding, finding
from minidata.analysis.frozen_advice import FROZEN, RESHUFFLED, frozen_order
from minidata.analysis.routes import BATCHES, ONE_FOR_ONE, Route, chains, was_split
from minidata.analysis.zip_advice import zip_out_of_step
from minidata.pipeline import cardinality, late_binding
from minidata.pipeline.stage import Stage

MAX_ROUNDS = 30
FIRST = (SPLIT, CACHE, REPEAT)  # Mending these settles which elements the other stages see.


def findings(last: Stage) -> list[Finding]:
    """Find every fault, from the sources on. Those that share a line are one finding."""
    found = [f for stage in last.walk() if stage.name == "zip" for f in zip_out_of_step(stage)]
    found += [f for stage in last.walk() for f in _changed_variables(stage)]
    faults = faults_in(last)
    for chain in chains(last):
        own = _within(chain, faults)
        faults = [fault for fault in faults if fault not in own]
        own = own or frozen_order(chain, last, even_once=False)
        if own:
            found.append(_mended_together(own, chain, last))
    found += [finding([fault], fault.route, fault.mended) for fault in faults]
    places = {stage: place for place, stage in enumerate(last.walk())}
    unique = {(f.mended, *f.inputs.values()): f for f in found}.values()
    return sorted(unique, key=lambda f: places[f.stage])


def _within(chain: Route, faults: list[Fault]) -> list[Fault]:
    return [fault for fault in faults if fault.route[0] in chain and fault.route[-1] in chain]


def _changed_variables(stage: Stage) -> Iterator[Finding]:
    """Advise on a function, made in a loop, whose outer variable has since moved on."""
    for name, problem in late_binding.advice(stage):
        lines = f"lambda x: ... {name} ...", f"lambda x, {name}={name}: ... {name} ..."
        yield Finding("changed variable", stage, problem, *lines, {})


def _mended_together(faults: list[Fault], chain: Route, last: Stage) -> Finding:
    marked = [replace(s, extras=s.extras | {"was_split": was_split(s)}) for s in chain]
    mended, last = _in_place_of(chain, marked, last)
    before = after = len(chain)  # How many stages at each end no mend has touched.
    for _ in range(MAX_ROUNDS):
        fault = _next_fault(mended, last)
        if fault is None:
            break
        if fault.kind == FROZEN and faults[0].kind != FROZEN:
            faults[-1] = replace(faults[-1], remark=RESHUFFLED)
        start, stop = mended.index(fault.route[0]), mended.index(fault.route[-1]) + 1
        before, after = min(before, start), min(after, len(mended) - stop)
        mended, last = _in_place_of(mended, mended[:start] + fault.mended + mended[stop:], last)
    return finding(faults, chain[before : len(chain) - after], mended[before : len(mended) - after])


def _next_fault(chain: Route, last: Stage) -> Fault | None:
    own = _within(chain, faults_in(last))
    own.sort(key=lambda fault: FIRST.index(fault.kind) if fault.kind in FIRST else len(FIRST))
    return next(iter(own or frozen_order(chain, last, even_once=True)), None)


def _in_place_of(chain: Route, stages: Route, last: Stage) -> tuple[Route, Stage]:
    """Copy the pipeline with other stages for a chain. Return their copies, and its new end."""
    copies = [chain[0].inputs[0]]
    for stage in stages:
        copies.append(_fed_by(stage, copies[-1]))
    kept = {stage: stage for stage in copies[0].walk()} | {chain[-1]: copies[-1]}

    def copy(stage: Stage, *inputs: Stage) -> Stage:
        return stage if inputs == stage.inputs else _fed_by(stage, *inputs)

    return copies[1:], last.fold(copy, kept)


def _fed_by(stage: Stage, *inputs: Stage) -> Stage:
    """Copy a stage onto other inputs. The copy is for asking the rules, not for running."""
    return replace(stage, inputs=inputs, cardinality=_count(stage, [s.cardinality for s in inputs]))


def _count(stage: Stage, counts: list[int]) -> int:
    n, given = counts[0], stage.arguments
    if counts == [source.cardinality for source in stage.inputs]:
        return stage.cardinality
    if stage.name in ONE_FOR_ONE:
        return n
    if stage.name in BATCHES:
        return cardinality.batched(n, given["batch_size"], given["drop_remainder"])
    if stage.name == "shard":
        return cardinality.sharded(n, given["num_shards"], given["index"])
    rules: dict[str, Any] = {
        "take": cardinality.taken,
        "skip": cardinality.skipped,
        "repeat": cardinality.repeated,
    }
    if stage.name in rules:
        return int(rules[stage.name](n, -1 if given["count"] is None else given["count"]))
    return cardinality.UNKNOWN
