"""Every released module and documented name that has moved, so that old programs keep working.

An old module path imports as the very module that it became, and an old attribute reads and sets
the new one. Nothing else in the package knows an old name.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from types import ModuleType
from typing import Any

# From a released module's path to today's. A package takes its modules along, and one that
# then moved on is listed under the package's new name, where `from package import it` looks.
MOVED = {
    "analysis.mending": "analysis.findings",
    "analysis.pairing": "analysis.zip_advice",
    "analysis.spelling": "analysis.code_text",
    "analysis.steps": "analysis.stage_rows",
    "arguments": "pipeline.arguments",
    "authoring": "school.authoring",
    "captures": "tf1.placeholder_search",
    "cardinality": "pipeline.cardinality",
    "classroom": "school.classroom",
    "conversion": "elements.conversion",
    "crews": "runtime.thread_scope",
    "feeds": "tf1.feed_context",
    "iterators": "tf1.iterators",
    "passes": "runtime.iteration",
    "philox": "pipeline.philox",
    "placeholders": "tf1.placeholders",
    "probing": "runtime.spec_probe",
    "recipes.dealing": "recipes.shard_writing",
    "school.classroom.files": "school.files",
    "school.classroom.founding": "school.classroom.creation",
    "school.workspace.rewriting": "school.rewriting",
    "school.workspace.shipped": "school.shipped",
    "seeds": "pipeline.seeds",
    "signatures": "elements.signatures",
    "sparse": "elements.sparse",
    "specs": "elements.specs",
    "splits": "pipeline.split_warning",
    "stage": "pipeline.stage",
    "starts": "runtime.steps",
    "structure": "elements.structure",
    "tensors": "elements.tensors",
    "tutor.assistance": "tutor.hints",
    "tutor.catalogue": "school.catalogue",
    "tutor.chance": "school.checks.chance",
    "tutor.checks": "school.checks.tasks",
    "tutor.child": "school.judge.child",
    "tutor.expectations": "school.checks.expectations",
    "tutor.judging": "school.judge.judging",
    "tutor.lessons": "school.lessons",
    "tutor.probes": "school.checks.probes",
    "tutor.report": "school.judge.report",
    "tutor.shipping": "school.judge.pickling",
    "tutor.showing": "school.checks.showing",
    "tutor.source": "school.source",
    "tutor.trial": "school.judge.trial",
    "tutor.watchdog": "school.judge.limits",
    "tutor.workspace": "school.workspace",
    "twins": "runtime.fast_path",
}
# Renamed attributes, by their module of today. Where none is listed, each MOST_X is now MAX_X.
_TIMES = {"CPU_SECONDS": "MAX_CPU_SECONDS", "WALL_SECONDS": "MAX_WALL_SECONDS"}
RENAMED = {
    "analysis.orders": {},
    "analysis.trace": {"Step": "ShuffleStep"},
    "pipeline.cardinality": {},  # For `_Cardinality`.
    "runtime.thread_scope": {"Crew": "ThreadScope", "MOST_THREADS": "MAX_THREADS"},
    "school.checks.chance": {},
    "school.checks.probes.sources": {},
    "school.checks.showing": {},
    "school.classroom.collecting": {},
    "school.classroom.creation": {"found": "create_course"},
    "school.classroom.spreadsheets": {},
    "school.classroom.uploads": {},
    "school.classroom.workers": {},
    "school.judge.limits": _TIMES | {"MOST_BYTES": "MAX_MEMORY_BYTES"},
    "school.workspace.intake": {},
    "tutor": {},  # For its submodules.
    "viz.guard": _TIMES | {"MEMORY_BYTES": "MAX_MEMORY_BYTES"},
}


def home_of(module: str) -> str:
    """Return today's name of a module, given by its full name.

    >>> home_of("minidata.classroom.kits"), home_of("minidata.dataset")
    ('minidata.school.classroom.kits', 'minidata.dataset')
    """
    path: list[str] = []
    for name in module.split(".")[1:]:
        inside = ".".join([*path, name])
        path = MOVED.get(inside, inside).split(".")
    return ".".join(["minidata", *path])


def old_submodule(package: str, name: str) -> ModuleType:
    """Return what was the attribute `name` of a package, as `minidata.structure` was."""
    if home_of(path := f"{package}.{name}") == path:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return importlib.import_module(path)


class _ModuleWithOldNames(ModuleType):
    """Holds a renamed attribute under both its names, and keeps the two equal."""

    def __getattr__(self, name: str) -> ModuleType:
        return old_submodule(self.__name__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        pair = next((pair for pair in _renamed(self).items() if name in pair), [name])
        vars(self).update(dict.fromkeys(pair, value))

    def __reduce__(self) -> tuple[Any, ...]:  # An answer that uses the module is sent to its check.
        return importlib.import_module, (self.__name__,)


class _Cardinality(_ModuleWithOldNames):
    """`md.cardinality` was a module, and in TensorFlow is a function. It serves as both."""

    def __call__(self, dataset: Any) -> Any:
        return dataset.cardinality()


def _renamed(module: ModuleType) -> dict[str, str]:
    """Map the old names of a module's attributes to the new."""
    listed = RENAMED.get(module.__name__.removeprefix("minidata."))
    return listed or {n.replace("MAX_", "MOST_"): n for n in vars(module) if n.startswith("MAX_")}


class _LoaderWithOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).update({old: vars(module)[new] for old, new in _renamed(module).items()})
        is_cardinality = module.__name__ == "minidata.pipeline.cardinality"
        module.__class__ = _Cardinality if is_cardinality else _ModuleWithOldNames


class Importer:
    """Stands first in `sys.meta_path`, and leaves all but the names above to Python."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        if not name.startswith("minidata."):
            return None
        if (home := home_of(name)) != name:
            return ModuleSpec(name, self) if find_spec(home) else None  # type: ignore[arg-type]
        if name.removeprefix("minidata.") not in RENAMED:
            return None
        if spec := PathFinder.find_spec(name, path):
            spec.loader = _LoaderWithOldNames(name, str(spec.origin))
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = importlib.import_module(home_of(module.__name__))


sys.meta_path.insert(0, Importer())
